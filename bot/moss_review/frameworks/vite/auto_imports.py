"""`unplugin-auto-import` adds imports while it builds, from presets and folders that we do not list."""

from posixpath import dirname

from moss_review.frameworks.framework import Framework
from moss_review.languages.javascript.modules import NpmPackages
from moss_review.model.symbols import SourceFile
from moss_review.model.values import NOT_KNOWN, Lookup


class AutoImports(Framework):
    def global_name(self, file: SourceFile, name: str) -> Lookup | None:
        dependencies = self.code.derived(NpmPackages).dependencies_in(dirname(file.path))
        return NOT_KNOWN if "unplugin-auto-import" in dependencies else None


FRAMEWORK = AutoImports
