"""Finds and runs the Jinja templates, ours or a team's."""

from collections.abc import Mapping
from pathlib import Path
from traceback import extract_tb

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from moss_review.model.errors import ReviewError
from moss_review.report.escape import one_line
from moss_review.report.markdown import cell

PACKAGE = Path(__file__).resolve().parents[1]
# The wheel holds them in the package; an editable install leaves them at the root of the checkout.
FOLDER = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parents[1] / "templates"
ORIGINAL = "default/"


class Templates:
    def __init__(self, overrides: Mapping[str, str] | None) -> None:
        self.overrides = overrides or {}
        ours = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.j2")}
        sources = {**ours, **{ORIGINAL + name: source for name, source in ours.items()}, **self.overrides}
        self.environment = ImmutableSandboxedEnvironment(
            loader=FunctionLoader(lambda name: (sources[name], name, None) if name in sources else None),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.environment.filters["cell"] = cell

    def render(self, name: str, **values: object) -> str:
        try:
            return self.environment.get_template(name).render(values).strip()
        except Exception as error:
            # A template is a program, and can raise anything.
            if not self.overrides:
                raise
            raise self.broken(error) from error

    def broken(self, error: Exception) -> ReviewError:
        frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename in self.overrides]
        culprit = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else ", ".join(self.overrides)
        reason = error.message if isinstance(error, TemplateSyntaxError) else str(error)
        return ReviewError(
            one_line(
                f"A template in .moss-review/templates/ is broken ({culprit}): "
                f"{(reason or type(error).__name__).rstrip('.')}. Mend it, or delete it to use the default."
            )
        )
