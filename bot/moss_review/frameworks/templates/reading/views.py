"""What Django's generic views work out from a class's attributes: the template's name, and some of its variables."""

from moss_review.frameworks.support.classes import attribute, library_bases, value_of
from moss_review.frameworks.support.names import text_of
from moss_review.frameworks.templates.reading.supplied import GENERIC_VIEW_VARIABLES
from moss_review.model.facts import Call, Member, Shape
from moss_review.model.symbols import Symbol
from moss_review.model.values import ANYTHING, Class, Container, Instance, Values
from moss_review.resolve.codebase import Codebase

NAME_SUFFIXES = {
    "DetailView": "_detail",
    "ListView": "_list",
    "CreateView": "_form",
    "UpdateView": "_form",
    "DeleteView": "_confirm_delete",
}


def _django_bases(code: Codebase, cls: Symbol) -> list[str]:
    return [name.rpartition(".")[2] for name in library_bases(code, cls) if name.startswith("django.")]


def is_view(code: Codebase, cls: Symbol) -> bool:
    """Whether it is a class of Django's that renders its `template_name`, as forms and widgets do too."""
    return bool(_django_bases(code, cls))


def _class_in(code: Codebase, view: Symbol, *names: str) -> Symbol | None:
    """`Order` in `model = Order` or in `queryset = Order.objects.filter(...)`."""
    for field in filter(None, (attribute(code, view, name) for name in names)):
        file, expr = field.file, value_of(field)
        while True:
            values, step = code.resolver(file).values(file, expr), file[expr]
            if len(values) == 1 and isinstance(values[0], Class):
                return values[0].symbol
            if not isinstance(step, Call | Member):
                break
            expr = step.target if isinstance(step, Call) else step.owner
    return None


def implied_template(code: Codebase, view: Symbol) -> str | None:
    """`shop/order_list.html` for a `ListView` of `shop.models.Order` that names no template."""
    suffix = next((NAME_SUFFIXES[base] for base in _django_bases(code, view) if base in NAME_SUFFIXES), None)
    overrides = "template_name template_name_suffix get_template_names render_to_response get post".split()
    if not suffix or any(attribute(code, view, name) for name in overrides):
        return None
    model = _class_in(code, view, "model", "queryset")
    parts = model.path.removesuffix(".py").split("/") if model else []
    if not model or "models" not in parts[1:]:
        return None
    return f"{parts[parts.index('models', 1) - 1]}/{model.name.lower()}{suffix}.html"


def view_variables(code: Codebase, view: Symbol) -> dict[str, Values]:
    """What a view gives its template without saying so."""
    bases = _django_bases(code, view)
    is_generic = any(base.endswith("View") and base != "View" for base in bases)
    variables = dict.fromkeys(GENERIC_VIEW_VARIABLES, ANYTHING) if is_generic else {}
    variables["view"] = (Instance(view),)
    if form := _class_in(code, view, "form_class"):
        variables["form"] = (Instance(form),)
    model, field = _class_in(code, view, "model", "queryset"), attribute(code, view, "context_object_name")
    chosen = text_of(field.file, value_of(field)) if field else None
    one: Values = (Instance(model),) if model else ANYTHING
    own_name = model.name.lower() if model else ""
    if any(base.endswith(("ListView", "ArchiveView", "IndexView")) for base in bases):
        many: Values = (Container(Shape.SEQUENCE, (one,)),)
        variables |= dict.fromkeys(("object_list", "page_obj", chosen or f"{own_name}_list"), many)
    elif is_generic:
        variables |= dict.fromkeys(("object", chosen or own_name), one)
    elif model:
        # A project's own generic views keep to Django's convention.
        variables["object"] = one
    return variables


def name_words(name: str) -> list[str]:
    """What a file holds if it names a template, or has a generic view that implies it."""
    file_name = name.rpartition("/")[2]
    return [file_name, *(view for view, suffix in NAME_SUFFIXES.items() if file_name.endswith(f"{suffix}.html"))]
