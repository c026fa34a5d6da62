"""Nuxt's aliases, and the names that it imports by itself since version 3."""

from posixpath import dirname, join

from moss_review.frameworks.support.configuration import Aliases, Configured, alias, settings_named
from moss_review.frameworks.support.names import Names, text_of
from moss_review.languages.javascript.modules import NpmPackages
from moss_review.model.paths import within
from moss_review.model.symbols import SourceFile
from moss_review.model.values import NOT_KNOWN, Lookup, Module

APP_FOLDERS = ("composables", "utils", "stores")
SERVER_FOLDERS = ("server/utils",)
SHARED_FOLDERS = ("shared/utils", "shared/types")


class NuxtModules(Configured):
    stems = ("nuxt.config", "nitro.config")
    brings_packages = Names("vue(-router|-meta|x)?|h3|ofetch|ufo|defu|consola|nitropack", r"@(nuxt|vue|unhead)/\S+")

    def usual_aliases(self, configuration: SourceFile) -> Aliases:
        root, sources = dirname(configuration.path), self._source_folders(configuration)
        aliases = alias("#shared", join(root, "shared"))
        for mark in "~@":
            aliases |= alias(mark, *sources) | alias(mark * 2, root)
        return aliases

    def global_name(self, file: SourceFile, name: str) -> Lookup | None:
        """Any of its modules may add names, so one that the project's own folders lack is not known to be absent."""
        folder = dirname(file.path)
        if self._is_version_2(folder) or not (configurations := self.configurations(folder)):
            return None
        root = dirname(configurations[0].path)
        scanned = [join(root, each) for each in SHARED_FOLDERS]
        if file.path.startswith(join(root, "server/")):
            scanned += [join(root, each) for each in SERVER_FOLDERS]
        else:
            scanned += [join(outer, each) for outer in self._source_folders(configurations[0]) for each in APP_FOLDERS]
        holders = self.code.load(path for path in self.code.containing(name) if dirname(path) in scanned)
        offering = [each.path for each in holders if name in (each.facts.exports or ())]
        if len(offering) != 1:
            return NOT_KNOWN
        return self.code.resolver(file).member((Module(offering[0], (offering[0],)),), name)

    def _source_folders(self, configuration: SourceFile) -> list[str]:
        """Version 4 keeps the sources in `app/`, if there is one."""
        root = dirname(configuration.path)
        stated = [text_of(configuration, value) for value in settings_named(configuration, "srcDir")]
        return [within(root, each) for each in stated if each] or [join(root, "app"), root]

    def _is_version_2(self, folder: str) -> bool:
        packages = self.code.derived(NpmPackages)
        versions = [str(each.dependencies.get("nuxt", "")) for each in packages.packages_around(folder)]
        adds_imports = not packages.dependencies_in(folder).isdisjoint(("@nuxt/bridge", "@nuxt/bridge-edge"))
        return not adds_imports and any(version.lstrip("^~>= ").startswith("2") for version in versions)


FRAMEWORK = NuxtModules
