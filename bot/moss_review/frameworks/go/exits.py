"""The calls that end the program, a goroutine or a test."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class GoExits(Framework):
    never_return = Names(
        "panic|os.Exit|runtime.Goexit",
        "log(.Logger())?.(Fatal|Panic)(f|ln)?",
        "testing.(T|B|F|TB)().(Fatalf?|FailNow|Skipf?|SkipNow)",
    )


FRAMEWORK = GoExits
