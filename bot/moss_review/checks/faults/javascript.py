"""The faults of JavaScript, TypeScript and their components. The finders are imported only if a change has any."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import extends
from moss_review.languages.registry import language_name
from moss_review.model.claims import Claim

SCRIPTS = ("javascript", "typescript", "typescript.tsx", "vue", "svelte")
COMPONENTS = ("vue", "svelte")


def touches(review: Review, languages: tuple[str, ...]) -> bool:
    return any(language_name(path or "") in languages for file in review.files for path in (file.old_path, file.path))


@extends("undefined-name")
def undefined_in_scripts(review: Review) -> Iterator[Claim]:
    """In JavaScript and TypeScript it finds a name that no scope binds, and a `let`, `const` or class that is read
    before its declaration. It stays quiet for the globals of browsers, Node and test runners, and for those that the
    project declares, assigns, configures or already used. It is critical where the name is a near miss, was in scope
    before, or is imported elsewhere. Types are not judged, and few names are where imports are automatic, as in Nuxt.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import bindings, names

        yield from names.undefined_names(review)
        yield from bindings.early_reads(review)


@extends("bad-operation")
def constant_assigned(review: Review) -> Iterator[Claim]:
    """In JavaScript and TypeScript it finds an assignment to a `const` or to an import."""
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import bindings

        yield from bindings.assigned_constants(review)


@extends("bad-import")
def unresolved_in_scripts(review: Review) -> Iterator[Claim]:
    """In JavaScript and TypeScript it finds an import or a `require` of a file that does not exist, that differs in
    letter case, or that lacks its extension where no bundler adds one, and of a package that no `package.json`
    declares. It stays quiet for built, ignored and virtual modules, within `try`, and for an alias that it cannot
    work out.
    """
    changes_manifest = any(file.path.endswith(("package.json", "config.json")) for file in review.files)
    removes_file = any(file.old_path not in (None, file.new_path) for file in review.files)
    has_scripts = removes_file and any(language_name(path) in SCRIPTS for path in review.head.source_paths)
    if changes_manifest or has_scripts or touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import imports, packages

        yield from imports.missing_files(review)
        yield from packages.undeclared_packages(review)


@extends("syntax-error")
def unparsable_scripts(review: Review) -> Iterator[Claim]:
    """In JavaScript and TypeScript, the proofs are brackets or JSX tags that no longer pair up, and a name that is
    declared twice in one block. Any other new error is a warning, unless it lies where the grammar is known to lag.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import bindings, syntax

        yield from syntax.syntax_errors(review)
        yield from bindings.double_declarations(review)


@extends("missing-attribute")
def missing_in_components(review: Review) -> Iterator[Claim]:
    """In a Vue component it finds a name, in the template or after `this.`, that no prop, data, computed value,
    method or mixin supplies, and a tag whose import or file is gone. It stays quiet if any of those cannot be listed,
    and for names that begin with `$`.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import components, tags

        yield from components.missing_members(review)
        yield from tags.lost_components(review)


@extends("bad-call")
def wrong_props(review: Review) -> Iterator[Claim]:
    """For the tag of a Vue or Svelte component, it warns of a required prop that is left out, and of one that was
    renamed or is misspelt. It cannot see what a spread passes.
    """
    if touches(review, COMPONENTS):
        from moss_review.checks.faults._javascript import props

        yield from props.wrong_props(review)
