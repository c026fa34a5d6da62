"""Importing this prepares an interpreter: the runner's own, or one that a test starts."""

from . import read_plan
from .imports import Redirect
from .lines import Tracer

plan = read_plan()
tracer = Tracer(plan)
if plan["original"]:
    Redirect(plan).install()
