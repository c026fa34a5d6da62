"""What a file's path says about it, whatever its language."""

import re

CHANGELOG = re.compile(
    r"(?i)(^|/)(change(log|s)|history|news|release[-_ ]?notes|releases|upgrading|\.changeset|whatsnew)[^/]*(/|$)"
)
