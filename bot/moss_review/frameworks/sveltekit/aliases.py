"""`$lib`, and the aliases in `kit.alias`."""

from posixpath import dirname, join

from moss_review.frameworks.support.configuration import Aliases, Configured, alias, path_in, settings_named
from moss_review.model.symbols import SourceFile


class KitAliases(Configured):
    stems = ("svelte.config", "vite.config")

    def usual_aliases(self, configuration: SourceFile) -> Aliases:
        moved = [path_in(configuration, value) for value in settings_named(configuration, "lib")]
        return alias("$lib", *filter(None, moved), join(dirname(configuration.path), "src/lib"))


FRAMEWORK = KitAliases
