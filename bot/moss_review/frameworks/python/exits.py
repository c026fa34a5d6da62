"""The calls that end the program."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class Exits(Framework):
    never_return = Names(
        "sys.exit",
        "os.(_exit|abort)",
        "builtins.(exit|quit)",
        "typing.assert_never",
        "argparse.ArgumentParser().(error|exit)",
    )


FRAMEWORK = Exits
