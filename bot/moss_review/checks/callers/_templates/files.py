"""Static files that are gone, and new uses of templates that never existed."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._named_in_strings import is_new
from moss_review.checks.callers._reshaped import expects
from moss_review.checks.callers._templates.places import renaming
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.templates.links import STATIC_FILES, TEMPLATES
from moss_review.frameworks.templates.reading.folders import Folders
from moss_review.model.claims import Claim
from moss_review.model.links import Key
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity

LIBRARY_FOLDERS = ("admin/", "rest_framework/")


def claims(review: Review) -> Iterator[Claim]:
    for file in review.all_files:
        if file.old_path and file.old_path != file.new_path:
            yield from _lost_static_file(review, file.old_path, file.new_path)
    for file in review.files:
        if file.new_path and not review.head.is_test(file.new_path):
            yield from _unknown_templates(review, file.new_path)


def _lost_static_file(review: Review, old_path: str, new_path: str | None) -> Iterator[Claim]:
    folders = review.head.derived(Folders)
    for name in review.base.derived(Folders).static_names_of(old_path):
        if folders.has_static_file(name) or name.startswith(LIBRARY_FOLDERS) or review.head.may_appear(old_path):
            continue
        # A build may make it now, from a source that was moved out of the static folder or changed its kind.
        new_name = next(iter(folders.static_names_of(new_path or "")), None)
        if (new_path and not new_name) or name.partition("/")[0] in folders.library_apps:
            continue
        cause = f"The static file {code(name)} was {f'renamed to {code(new_name)}' if new_name else 'removed'}"
        evidence = [Evidence(old_path, 1, "it was here", review.base.id)]
        for link in review.head.derived(Knowledge).links_to(Key(STATIC_FILES, name)):
            fix = renaming(review, link.place, name, new_name, after="[\"']/?") if new_name else None
            message = f"{cause}, but this still links to it."
            yield Claim(link.place, name, message, evidence, cause, Severity.WARNING, fix=fix)


def _unknown_templates(review: Review, path: str) -> Iterator[Claim]:
    """Only a name in a folder that the repository keeps templates in. Any other may be a library's."""
    knowledge, folders = review.head.derived(Knowledge), review.head.derived(Folders)
    for link in knowledge.links_in(path):
        key = link.target
        if not isinstance(key, Key) or key.space != TEMPLATES.name or not link.is_certain or not is_new(review, link):
            continue
        # What follows a `#` is a partial inside the template.
        is_known = folders.has_file_ending(key.name.partition("#")[0]) or review.base.derived(Folders).paths_of(
            key.name
        )
        if is_known or not folders.has_folder_of(key.name) or folders.may_be_built(key.name):
            continue
        if not knowledge.may_exist(key) and not expects(link.file, link.expr, TEMPLATES.errors):
            cause = f"There is no template {code(key.name)}"
            yield Claim(link.place, key.name, f"{cause}, but this asks for it.", (), cause, Severity.WARNING)
