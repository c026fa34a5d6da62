"""Translation keys, as i18next, vue-i18n, next-intl and svelte-i18n look them up."""

from moss_review.frameworks.framework import Usage

USAGE = Usage(
    "javascript",
    packages=("i18n", "i18next", "next-intl", "use-intl"),
    files=("*/en.json", "*/en[-_]*.json", "*/en/*.json", "*/en[-_][Uu][Ss]/*.json", "*/en[-_][Gg][Bb]/*.json"),
)
