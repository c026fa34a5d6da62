"""The variables that every template gets: from context processors, middleware and Jinja's globals."""

from moss_review.frameworks.support.dotted import follow
from moss_review.frameworks.support.names import text_of
from moss_review.frameworks.templates.reading.callees import Callees
from moss_review.frameworks.templates.reading.contexts import ContextReader
from moss_review.frameworks.templates.reading.folders import entries_named, python_files_with
from moss_review.frameworks.templates.reading.supplied import USUAL_VARIABLES
from moss_review.languages.documents.template.outline import TemplateUse, UseKind
from moss_review.model.facts import Collection
from moss_review.resolve.codebase import Codebase


def is_given_to_all(code: Codebase, name: str) -> bool:
    if name in USUAL_VARIABLES or name in code.derived(_from_django_processors):
        return True
    # Settings that are put together in steps hide their processors, which mostly keep to one file name.
    files = [file for file in python_files_with(code, name) if "context_processor" in file.path]
    files += python_files_with(code, name, "process_template_response", "context_processors")
    if any(file.spelling(name) for file in files):
        return True
    return code.derived(Callees).in_environment(TemplateUse(UseKind.GLOBAL, name, 0)) is not None


def _from_django_processors(code: Codebase) -> set[str]:
    reader = ContextReader(code)
    for file in python_files_with(code, "context_processors"):
        lists = [file[each] for each in entries_named(file, "context_processors")]
        paths = [text_of(file, item) for each in lists if isinstance(each, Collection) for item in each.items]
        for path in filter(None, paths):
            for function in follow(code.resolver(file), file.path, path)[-1].lookup.symbols:
                reader.add_returned(function)
    return set(reader.context.entries)
