from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.frameworks.knowledge import Knowledge
from moss_review.languages.registry import language_name
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("broken-template", Severity.CRITICAL, on_merge=True)
def broken_template(review: Review) -> Iterator[Claim]:
    """A Django or Jinja template uses something that the change removed, or that it never had.

    A lost tag library, tag, filter, global or macro is critical, as are a missing `load` and arguments that do not
    fit. A lost attribute, module's constant, context variable or static file is a warning, since the page silently
    shows nothing; it is critical where Jinja goes on to call it or to read from it. A name that never existed is a
    warning. A template that is gone is a `broken-link`.

    Types come from the views that render a template, through loops, `with`, includes and parents. Where there is none,
    a lost member is reported if the variable has its class's name, or if nothing else has a member of that name. It
    cannot see into a package's tags, nor names that are put together at run time.
    """
    paths = [path for file in review.files for path in (file.old_path, file.new_path) if path]
    knowledge = review.base.derived(Knowledge)
    is_moved = any(file.old_path not in (None, file.new_path) for file in review.files)
    if not is_moved and not any(language_name(path) == "python" or knowledge.reads(path) for path in paths):
        return
    from moss_review.frameworks.templates.links import TEMPLATES, has_templates

    if not review.head.derived(has_templates) or not review.head.derived(Knowledge).space(TEMPLATES.name)[0]:
        return
    from moss_review.checks.callers._templates import attributes, callees, constants, files, variables

    for module in (callees, attributes, constants, variables, files):
        yield from module.claims(review)
