"""Where Vue's router takes in the page's URL."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import (
    FORM,
    NO_HAZARD,
    RequestMember,
    RequestSource,
    Sanitiser,
    ValueShape,
)

MEMBERS = {"query": FORM, "params": FORM, "hash": RequestMember(ValueShape.TEXT)}


class VueDataFlow(Framework):
    request_sources = (RequestSource(Names("vue-router.useRoute()"), MEMBERS),)
    sanitisers = (Sanitiser(Names("vue.(computed|ref|shallowRef)"), NO_HAZARD, ValueShape.OTHER),)


FRAMEWORK = VueDataFlow
