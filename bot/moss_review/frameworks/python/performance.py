"""The slow calls of the standard library, of HTTP clients and of database drivers."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.performance import ONE_STATEMENT, SlowCalls


class PythonPerformance(Framework):
    slow_calls = (
        SlowCalls("blocking", "Use `await asyncio.sleep`.", Names("time.sleep")),
        SlowCalls(
            "blocking",
            "Use an async client, or hand the call to `asyncio.to_thread`.",
            Names(
                "(requests(.api)?|httpx).(get|post|put|patch|delete|head|options|request|stream)",
                "(requests(.sessions)?.[Ss]ession|httpx.Client)()"
                ".(get|post|put|patch|delete|head|options|request|send|stream)",
                "urllib.request.(urlopen|urlretrieve)",
                "urllib3(.PoolManager())?.request",
                "http.client.HTTPS?Connection().(request|getresponse)",
                "socket.(create_connection|getaddrinfo|gethostbyname|gethostbyaddr)",
                "smtplib.SMTP(_SSL)?().(login|sendmail|send_message)",
                "(psycopg2?|pymysql|MySQLdb|mysql.connector).connect(()(.cursor())?.execute(many)?)?",
                r"pymongo.MongoClient()\S*.(find_one|(insert|update|delete)_(one|many))",
                "redis.(Redis|StrictRedis|from_url|Redis.from_url)()"
                ".(get|set|setex|delete|incr|hget|hset|blpop|brpop|publish)",
                r"boto3.client().(get|put|list|upload|download|send|receive|delete|describe)_(?!paginator|waiter)\w+",
            ),
        ),
        SlowCalls(
            "blocking",
            "Use `asyncio.create_subprocess_exec`, or hand the call to `asyncio.to_thread`.",
            Names(
                "subprocess.(run|call|check_call|check_output|getoutput|getstatusoutput)",
                "subprocess.Popen().(wait|communicate)",
                "os.(system|wait)",
            ),
        ),
        SlowCalls("blocking", "Hand the call to `asyncio.to_thread`.", Names("builtins.input", "getpass.getpass")),
        SlowCalls(
            "queries",
            ONE_STATEMENT,
            Names(
                r"(sqlite3|aiosqlite|psycopg2?|pymysql|MySQLdb|mysql|asyncpg)\b\S*.(execute|fetch|fetchrow|fetchval)",
                r"pymongo.\S*.(find|find_one|count_documents)",
            ),
            with_sql=("execute", "fetch", "fetchrow", "fetchval"),
        ),
    )


FRAMEWORK = PythonPerformance
