"""A pull request that breaks a caller outside its diff and one inside, and a runner's checkout of it."""

from support.repository import ScratchRepository

BASE = {
    "billing.py": "def charge(amount):\n    return amount\n",
    "renew.py": "from billing import charge\n\ncharge(5)\n",
    "shop.py": "from billing import charge\n\n\ndef buy():\n    charge(1)\n\n\nbuy()\n",
}
BREAKING = {
    "billing.py": "def charge(amount, currency):\n    return amount, currency\n",
    "shop.py": BASE["shop.py"].replace("charge(1)", "charge(2)"),
}
BROKEN_LINE = 5


def propose(path, on_main=None):
    """Meanwhile main has put lines at the top of shop.py, so the test merge counts lines differently."""
    origin = ScratchRepository(path)
    origin.commit(BASE)
    origin.git("branch", "feature")
    origin.commit({"shop.py": "# The shop.\n\n" + BASE["shop.py"], **(on_main or {})})
    push(origin, BREAKING)
    return origin


def push(origin, files):
    origin.git("switch", "--quiet", "feature")
    origin.commit(files)
    origin.git("switch", "--quiet", "--detach", "main")
    origin.git("merge", "--quiet", "--no-edit", "feature")
    origin.git("update-ref", "refs/pull/7/merge", "HEAD")


def check_out(origin, ref="refs/pull/7/merge", depth=1):
    clone = ScratchRepository(origin.path.with_name("clone"))
    clone.git("config", "remote.origin.url", origin.path.as_uri())
    clone.git("fetch", "--quiet", *([f"--depth={depth}"] if depth else []), "origin", ref)
    clone.git("checkout", "--quiet", "FETCH_HEAD")
    return clone
