"""The calls that end the program or a test, and those that stop an error."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names

NEVER_TYPES = Names("typing(_extensions)?.(NoReturn|Never)")
SWALLOWING = Names("contextlib.suppress", "pytest.raises", r"unittest(.\w+)*TestCase(())?.assertRaises\w*")
"""Control goes on after a `with` of one of these, though its body raised."""


class PythonExits(Framework):
    never_return = Names(
        "sys.exit",
        "os.(_exit|abort|exec[lv]p?e?)",
        "builtins.(exit|quit)",
        "typing(_extensions)?.assert_never",
        "pytest.(fail|skip|xfail|exit)",
        r"unittest(.\w+)*TestCase(())?.(fail|skipTest)",
        "click(.core)?.(Context|get_current_context)().(abort|exit|fail)",
        "argparse.ArgumentParser().(error|exit)",
    )


FRAMEWORK = PythonExits
