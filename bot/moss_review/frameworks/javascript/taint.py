"""What the runtimes, the browser and the database drivers do with a client's data."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.fetch import ADDRESS, FETCH_REQUEST, NODE_REQUEST
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import NO_HAZARD, Hazard, RequestSource, Sanitiser, Sink, ValueShape

LOCATION = RequestSource(Names("((window|document).)?location"), dict.fromkeys(("hash", "search", "href"), ADDRESS))
NOT_HTML = frozenset({Hazard.HTML})


class JavaScriptDataFlow(Framework):
    request_sources = (FETCH_REQUEST, NODE_REQUEST, LOCATION)
    sinks = (
        Sink(Hazard.COMMAND, Names("child_process(.default)?.exec(Sync)?", "shelljs(.default)?.exec")),
        Sink(Hazard.COMMAND, Names("child_process(.default)?.(spawn|execFile)(Sync)?"), needs="shell"),
        Sink(Hazard.CODE, Names("eval", r"vm(.default)?.runIn\w*Context")),
        Sink(
            Hazard.SQL, Names(r"(pg|mysql2?(/promise)?|mariadb|mssql|sequelize|typeorm)(.\S+|()\S*)?.(query|execute)")
        ),
        Sink(Hazard.SQL, Names(r"(better-sqlite3|sqlite3?|bun:sqlite)\S*Database().(prepare|exec|all|each)")),
        Sink(Hazard.SQL, Names(r"better-sqlite3(.default)?().(prepare|exec)", r"postgres\S*.unsafe")),
        Sink(Hazard.SQL, Names(r"knex\S*.(raw|\w+Raw)", r"sequelize\S*.literal", "(drizzle-orm|kysely).sql.raw")),
        Sink(Hazard.SQL, Names("@prisma/client.Prisma.raw")),
        Sink(Hazard.SQL, Names(r"typeorm\S*QueryBuilder\S*.((and|or)(Where|Having)|where|having)")),
        Sink(Hazard.HTML, Names("(window.)?document.write(ln)?")),
        Sink(Hazard.HTML, Names("Response", "next/server.NextResponse"), needs="html header"),
    )
    sanitisers = (
        Sanitiser(Names("escape-html(.default)?", "xss(.default)?", "sanitize-html(.default)?"), NOT_HTML),
        Sanitiser(Names("(isomorphic-)?dompurify(.default)?.sanitize"), NOT_HTML),
        Sanitiser(Names("shell-quote(.default)?.quote"), frozenset({Hazard.COMMAND})),
        # These change only its form.
        Sanitiser(Names("String", "marked(.marked)?(.parse)?"), NO_HAZARD),
        Sanitiser(Names("path(.default)?.(basename|normalize)"), frozenset({Hazard.PATH})),
        Sanitiser(Names("JSON.parse"), NO_HAZARD, ValueShape.OTHER),
        Sanitiser(Names("Object.fromEntries"), NO_HAZARD, ValueShape.FORM),
        Sanitiser(Names("Object.(keys|values|entries)", "Array.from"), NO_HAZARD, ValueShape.COLLECTION),
        Sanitiser(Names("(url.)?URL"), NO_HAZARD, ValueShape.URL),
        Sanitiser(Names("(url.)?URLSearchParams"), NO_HAZARD, ValueShape.FORM, decodes=True),
        Sanitiser(Names("decodeURI(Component)?"), NO_HAZARD, decodes=True),
    )


FRAMEWORK = JavaScriptDataFlow
