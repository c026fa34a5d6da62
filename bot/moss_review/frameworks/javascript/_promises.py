"""The functions of runtimes and libraries that always give a promise."""

from moss_review.frameworks.support.names import Names

GIVE_PROMISES = Names(
    "Promise(.(all|allSettled|any|race|resolve|reject))?",
    "((window|globalThis).)?fetch(().(json|text|blob|arrayBuffer|formData))?",
    "(Request|Response|next/server.NextRequest)().(json|text|blob|arrayBuffer|formData)",
    r"(node:)?fs(/promises|(.default)?.promises)(.default)?.(access|readFile|readdir|stat|lstat|realpath|mkdtemp)",
    "axios(.default)?(.create())?.(get|post|put|patch|delete|head|request)",
    "argon2(.default)?.(verify|hash)",
    "jose.jwtVerify",
    "next-auth(/next)?.getServerSession",
    "next-auth/jwt.getToken",
    r"@prisma/client.PrismaClient().\w+.(findMany|count|aggregate|groupBy)",
)
UNLESS_CALLED_BACK = Names("bcrypt(js)?(.default)?.(compare|hash)")
"""These give one when they have two arguments, and so no callback."""
