"""The aliases in `resolve.alias`, and the `@` of Vue CLI."""

from posixpath import join

from moss_review.frameworks.support.configuration import Aliases, Configured, alias
from moss_review.languages.javascript.modules import NpmPackages


class WebpackAliases(Configured):
    stems = ("webpack.config", "webpack.common", "rspack.config", "vue.config", "craco.config", "next.config")

    def module_aliases(self, folder: str) -> Aliases:
        stated = super().module_aliases(folder)
        for package in self.code.derived(NpmPackages).packages_around(folder):
            if "@vue/cli-service" in package.dependencies:
                return alias("@", join(package.folder, "src")) | stated
        return stated


FRAMEWORK = WebpackAliases
