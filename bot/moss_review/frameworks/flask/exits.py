"""The calls that end a request by raising."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class FlaskExits(Framework):
    never_return = Names("(flask(.helpers|_restful|_restx|_smorest)?|quart|werkzeug.exceptions).abort")


FRAMEWORK = FlaskExits
