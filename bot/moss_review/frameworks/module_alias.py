"""The aliases that module-alias reads from `_moduleAliases` in `package.json`."""

from posixpath import join

from moss_review.frameworks.framework import Framework, Usage
from moss_review.frameworks.support.configuration import Aliases, alias
from moss_review.languages.javascript.manifests import read_json, table
from moss_review.languages.javascript.modules import NpmPackages

USAGE = Usage("javascript", ("module-alias",))


class ModuleAlias(Framework):
    def module_aliases(self, folder: str) -> Aliases:
        found: Aliases = {}
        for package in reversed(self.code.derived(NpmPackages).packages_around(folder)):
            stated = table(read_json(self.code, join(package.folder, "package.json")).get("_moduleAliases"))
            for name, target in stated.items():
                found |= alias(name, join(package.folder, target)) if isinstance(target, str) else {}
        return found


FRAMEWORK = ModuleAlias
