"""Where Next.js takes in a client's data: in route handlers, pages, API routes and the router's hooks."""

from moss_review.frameworks.support.fetch import (
    FETCH_REQUEST,
    METHODS,
    NODE_REQUEST,
    NODE_RESPONSE,
    export_name,
    file_stem,
    holding,
    whole,
)
from moss_review.frameworks.support.handlers import Serving
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import FORM, RequestMember, RequestSource
from moss_review.model.symbols import Symbol
from moss_review.model.values import Function


class NextDataFlow(Serving):
    request_sources = (
        RequestSource(Names("next/navigation.useSearchParams()"), {"get": FORM, "getAll": FORM}),
        RequestSource(Names("next/router.useRouter()"), {"query": FORM}),
    )

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        path, name = f"/{function.path}", export_name(function)
        if file_stem(function) == "route" and name in METHODS:
            return {0: whole(FETCH_REQUEST), 1: holding(params=FORM)}
        if name == "getServerSideProps":
            return {0: holding(query=FORM, params=FORM, req=whole(NODE_REQUEST))}
        if "/pages/api/" in path and self._is_default_export(function):
            return {0: whole(NODE_REQUEST), 1: NODE_RESPONSE}
        # A page's `params` stay percent-encoded.
        if "/app/" in path and file_stem(function) == "page" and self._is_default_export(function):
            return {0: holding(searchParams=FORM)}
        return {}

    def _is_default_export(self, function: Symbol) -> bool:
        found = self.code.resolver(function.file).scope_member(function.file.module, "default")
        return found is not None and any(
            isinstance(each, Function) and each.symbol is function for each in found.values
        )


FRAMEWORK = NextDataFlow
