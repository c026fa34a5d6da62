"""Which file a component's tag means, and the tags of a Vue template that no longer mean any."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scripts import base_version, changed_scripts, scripts_holding
from moss_review.languages.documents.components import pascal_case
from moss_review.languages.javascript.modules import NpmPackages
from moss_review.model.claims import Claim
from moss_review.model.facts import Binding, Call, Import, Name, Role, Text, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

COMPONENTS = (".vue", ".svelte")
CAPITAL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
MOST_HOPS = 6
REGISTRARS = ("nuxt", "unplugin-vue-components", "vitepress", "vuepress")
"""These make a component known by its file's name."""


def possible_users(code: Codebase, paths: list[str]) -> list[SourceFile]:
    names = [name for path in paths for name in registered_names(path)]
    return scripts_holding(code, [spelling for name in names for spelling in (name, CAPITAL.sub("-", name).lower())])


def registered_names(path: str) -> list[str]:
    """What a component is called where nothing imports it: by its file, or as in Nuxt by its folders too."""
    parts = [pascal_case(part) for part in path.rpartition(".")[0].rpartition("components/")[2].split("/")]
    if parts[-1] == "Index" and len(parts) > 1:
        parts.pop()
    return list(dict.fromkeys([parts[-1], "".join(parts), basename(path).partition(".")[0]]))


def _by_registered_name(code: Codebase) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in code.source_paths:
        if path.endswith(".vue") and "components/" in path:
            for name in registered_names(path):
                by_name.setdefault(name, []).append(path)
    return by_name


def tags_in(code: Codebase, file: SourceFile) -> Iterator[tuple[Call, SourceFile]]:
    """Each tag whose component is certainly a file of the repository."""
    for _, tag in file.calls():
        path = "" if tag.end or tag.arguments else _component_path(code, file, tag)
        if path.endswith(COMPONENTS) and (component := code.source(path)):
            yield tag, component


def _component_path(code: Codebase, file: SourceFile, tag: Call) -> str:
    packages, target = code.derived(NpmPackages), file[tag.target]
    if isinstance(target, Text):
        # One word alone, such as `Button`, may as well be a library's. So may a name that the script registers.
        is_telling = bool(CAPITAL.search(target.value)) and "components" not in file.facts.mentions
        paths = code.derived(_by_registered_name).get(target.value, []) if is_telling else []
        own = [path for path in paths if packages.package_of(path) is packages.package_of(file.path)]
        return own[0] if len(own) == 1 and "nuxt" in packages.dependencies_in(dirname(file.path)) else ""
    bindings = bindings_of(file, tag.target, target)[1] if isinstance(target, Name) else []
    return _imported_component(code, file, bindings, MOST_HOPS)


def _imported_component(code: Codebase, file: SourceFile, bindings: list[Binding], hops: int) -> str:
    """The file whose default export a name holds, also through index files that pass it on."""
    source = file[bindings[0].value] if len(bindings) == 1 and hops else None
    if isinstance(source, Name):
        return _imported_component(code, file, file.module.definition.bindings.get(source.name, []), hops - 1)
    if not isinstance(source, Import):
        return ""
    path = code.derived(NpmPackages).locate(file.path, source.module) or ""
    if path.endswith(COMPONENTS):
        return path if source.name == "default" else ""
    index = code.source(path)
    if not index:
        return ""
    return _imported_component(code, index, index.module.definition.bindings.get(source.name, []), hops - 1)


def lost_components(review: Review) -> Iterator[Claim]:
    head = review.head
    gone = [old.path for _, old, new in review.sources if old and old.language == "vue" and old.path not in head.paths]
    for file in dict.fromkeys([*changed_scripts(review), *possible_users(head, gone)]):
        old = base_version(review, file)
        if file.language != "vue" or not old or file.facts.damaged or file.module.has(Trait.OPEN):
            continue
        unbound = {text.value: tag for _, tag in file.calls() if isinstance(text := file[tag.target], Text)}
        for former, component in tags_in(review.base, old) if unbound else ():
            target = old[former.target]
            name = target.value if isinstance(target, Text) else old.name_of(former.target)
            tag = unbound.pop(name, None)
            if tag and not _may_be_registered(head, file, name):
                was_imported = isinstance(target, Name)
                cause = f"{quoted(name)} is no longer {'imported' if was_imported else 'the name of any component'}"
                yield Claim(
                    Place(file.path, tag.line, tag.line),
                    name,
                    f"{cause}, but this still shows it.",
                    [Evidence(component.path, 1, "it was this file", review.base.id)],
                    cause,
                    confidence=Confidence.LIKELY,
                    fault=f"undefined:{name}",
                )


def _may_be_registered(code: Codebase, file: SourceFile, name: str) -> bool:
    """Whether anything may make a component known everywhere, or the file names it in another way."""
    is_key = any(isinstance(key := file[at], Text) and key.role is Role.KEY for at in file.spelling(name))
    if is_key or not all(_is_tag(file, at) for at in file.facts.mentions.get(name, ())):
        return True
    packages = code.derived(NpmPackages)
    has_file = name in code.derived(_by_registered_name)
    if has_file and not packages.dependencies_in(dirname(file.path)).isdisjoint(REGISTRARS):
        return True
    registering = [each for each in scripts_holding(code, ["component"]) if _registers(each)]
    texts = [code.text(each.path) for each in registering]
    return any(name in text or "import.meta.glob" in text or "require.context" in text for text in texts)


def _is_tag(file: SourceFile, position: int) -> bool:
    found = file[position]
    return isinstance(found, Text) and found.role is Role.CALLED


def _registers(file: SourceFile) -> bool:
    return any(each.role is Role.CALLED for _, each in file.references_to("component"))
