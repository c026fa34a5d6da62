"""What tools and servers use by its name, in a repository that need not import them.

Most frameworks need no entry. A decorator that is not known to be harmless may register what it decorates, and a
library class may call any public method of its subclasses. The `entry-points` setting adds to these.
"""

from fnmatch import fnmatchcase

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.model.symbols import Symbol

SETTINGS_FILES = ("*settings*.py", "*/settings/*", "*/config.py", "*/conf/*")
"""Every constant in capitals is read from these."""


class PythonConventions(Framework):
    entry_points = (
        # The options of models, forms and schemas, in many libraries
        "*::*.Meta",
        "*::*.Config",
        "*/migrations/*",
        # Servers, workers and serverless hosts
        "*::app",
        "*::application",
        "*::create_app",
        "*::make_app",
        "*/gunicorn*.py::*",
        "*/celeryconfig.py::*",
        "*::handler",
        "*::lambda_handler",
        # Examples that only a type checker reads
        "*/test*/typing*",
        "*/test*/type_check*",
        "*/test*/mypy*",
        # Visitors
        "*::*.visit_*",
        "*::*.leave_*",
        "*::*.depart_*",
        # Sphinx, build tools and task runners
        "*/conf.py::*",
        "*::setup",
        "*/setup.py::*",
        "*/noxfile.py::*",
        "*/fabfile.py::*",
        "*/dodo.py::*",
        "*/hook-*.py::*",
        # Benchmark runners
        "*/bench*::*Suite",
        "*/bench*::*.time_*",
        "*/bench*::*.setup",
    )
    inert_bases = Names(r"(builtins|typing|enum|abc|collections|msgspec|ast).\S+")
    signature_keepers = Names("atexit.register", r"tenacity.retry\S*", r"backoff.\S+")

    def is_entry_point(self, symbol: Symbol) -> bool:
        return symbol.name.isupper() and any(fnmatchcase(f"/{symbol.path}", pattern) for pattern in SETTINGS_FILES)


FRAMEWORK = PythonConventions
