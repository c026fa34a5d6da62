"""The links between Python and its templates, and from templates to routes, settings and static files.

Most repositories that use Django or Flask import this part, so what reads a template is imported only when needed.
"""

from collections.abc import Iterable

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.model.links import Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

TEMPLATES = Space(
    "template",
    "template",
    use="this still asks for it",
    errors=frozenset({"TemplateDoesNotExist", "TemplateNotFound", "TemplatesNotFound"}),
)
STATIC_FILES = "static-file"


class LinkedTemplates(Framework):
    spaces = (TEMPLATES,)

    def declares(self, file: SourceFile) -> list[Declaration]:
        if file.language == "python":
            return []
        from moss_review.frameworks.templates.reading.folders import Folders

        names = self.code.derived(Folders).names_of(file.path)
        return [Declaration(Key(TEMPLATES.name, name), Place(file.path, 1, 1), file.module) for name in names]

    def declaring_paths(self, key: Key) -> list[str]:
        if key.space != TEMPLATES.name:
            return []
        from moss_review.frameworks.templates.reading.folders import Folders

        return self.code.derived(Folders).paths_of(key.name)

    def may_exist(self, key: Key) -> bool:
        if key.space != TEMPLATES.name:
            return False
        from moss_review.frameworks.templates.reading.folders import Folders

        folders = self.code.derived(Folders)
        return folders.may_be_a_librarys(key.name) or folders.may_be_in_another_root(key.name)

    def words(self, target: Symbol | Key) -> list[str]:
        if not isinstance(target, Key) or target.space not in (TEMPLATES.name, STATIC_FILES):
            return []
        from moss_review.frameworks.templates.reading.views import name_words

        return name_words(target.name)

    def links(self, file: SourceFile) -> Iterable[Link]:
        if not self.code.derived(has_templates):
            return ()
        from moss_review.frameworks.templates.reading import linking

        return linking.from_python(self.code, file) if file.language == "python" else linking.to_keys(self.code, file)

    def linking_paths(self, target: Symbol | Key) -> Iterable[str]:
        if isinstance(target, Key) and target.space in (TEMPLATES.name, STATIC_FILES):
            return super().linking_paths(target)
        if isinstance(target, Key):
            # A template names a route or a setting by the same words as code does.
            words = self.code.derived(Knowledge).words(target)
            return [path for word in words for path in self.code.containing(word) if not path.endswith(".py")]
        if target.file.language != "python" or not self.code.derived(has_templates):
            return []
        from moss_review.frameworks.templates.reading import linking

        return linking.templates_naming(self.code, target)

    def costly_links(self, file: SourceFile, target: Symbol | None) -> Iterable[Link]:
        if file.language == "python" or (target and target.file.language != "python"):
            return ()
        from moss_review.frameworks.templates.reading import linking

        return linking.to_symbols(self.code, file, target)


def has_templates(code: Codebase) -> bool:
    return any("templates/" in path or path.endswith((".html", ".jinja", ".jinja2", ".j2")) for path in code.paths)


FRAMEWORK = LinkedTemplates
