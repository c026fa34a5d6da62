"""Sample reports, for the tests of whatever shows or posts one."""

from hashlib import sha256

from msgspec.structs import replace

from moss_review.model.report import (
    Caller,
    Change,
    Evidence,
    FileDiff,
    Finding,
    Fix,
    Hunk,
    Ignore,
    Report,
    Severity,
    Skipped,
)

BASE = "b" * 40
HEAD = "a" * 40


def link(commit, path, line):
    return f"https://example.com/shop/blob/{commit or HEAD}/{path}#L{line}"


def finding(**fields):
    line = fields.get("line", 40)
    defaults = {
        "check": "callers",
        "rule": "broken-call",
        "severity": Severity.CRITICAL,
        "path": "shop/api.py",
        "line": line,
        "end_line": line,
        "symbol": "charge",
        "message": "`charge` now requires `currency`, which this call omits.",
        "evidence": [],
        "fingerprint": sha256(ascii(fields).encode()).hexdigest()[:16],
    }
    return Finding(**defaults | fields)


def change(**fields):
    defaults = {"symbol": "charge", "path": "shop/billing.py", "line": 1, "kind": "behaviour", "risk": "low"}
    return Change(**defaults | {"drift": [], "tests": []} | fields)


def report(*findings, **fields):
    defaults = {"base": BASE, "head": HEAD, "complete": True, "changes": [], "skipped": []}
    return Report(**defaults | {"findings": list(findings)} | fields)


def edited(path):
    return FileDiff(path, path, [Hunk(1, 50, 1, 50)])


def clean_report():
    tested = change(drift=["`>` became `>=`"], tests=["tests/test_billing.py::test_charge"], verdict="tested")
    return report(changes=[tested], files=[edited("shop/billing.py")])


def usual_report():
    broken = {
        "cause": "`charge` now requires `currency`",
        "evidence": [Evidence("shop/billing.py", 1, "`currency` added here")],
        "remedy": "Pass `currency`, or give it a default.",
    }
    return report(
        finding(within="checkout", excerpt=["    receipt = charge(cart.total)"], **broken),
        finding(
            path="jobs/renew.py",
            line=18,
            end_line=20,
            within="renew",
            excerpt=["    charge(", "        plan.price,", "    )"],
            **broken,
        ),
        finding(
            check="tests",
            rule="untested-change",
            severity=Severity.WARNING,
            path="shop/billing.py",
            line=12,
            symbol="refund",
            within="refund",
            message="`refund` changed, and no test reaches it. Its guard `amount > 0` was removed.",
        ),
        finding(
            check="security",
            rule="bandit/B506",
            severity=Severity.WARNING,
            path="shop/tax.py",
            line=9,
            symbol="rates",
            message="`yaml.load` can build any object that its input names.",
            excerpt=["    return yaml.load(text)"],
            remedy="Use `yaml.safe_load`.",
            fix=Fix("    return yaml.safe_load(text)"),
            cwe="CWE-20",
        ),
        finding(
            check="dead-code",
            rule="test-only",
            severity=Severity.SUGGESTION,
            path="shop/tax.py",
            line=40,
            symbol="_round_up",
            message="Only tests use `_round_up` now.",
            evidence=[Evidence("shop/tax.py", 22, "its last call was removed from `total`", BASE)],
        ),
        changes=[
            change(symbol="total", path="shop/tax.py", line=20, drift=["no longer calls `_round_up`"]),
            change(
                kind="signature",
                risk="high",
                drift=["now requires `currency`"],
                tests=["tests/test_billing.py::test_charge"],
                verdict="tested",
                callers=[Caller("checkout", "shop/api.py", 40), Caller("renew", "jobs/renew.py", 18)],
            ),
            change(
                symbol="refund",
                line=12,
                risk="medium",
                drift=["the guard `amount > 0` was removed", "`a | b` became `a & b`"],
                verdict="untested",
                callers=[Caller("Order.__exit__", "shop/orders.py", 7), Caller("renew", "jobs/renew.py", 25)],
            ),
            change(symbol="rates", path="shop/tax.py", line=8, kind="added"),
            change(symbol="tidy", line=30, kind="cosmetic"),
            change(symbol="test_charge", path="tests/test_billing.py", in_test=True),
        ],
        skipped=[Skipped("static/app.min.js", "larger than 1 MB")],
        ignores=[Ignore("shop/tax.py", 50, "unused-new", "called from the admin console")],
        files=[edited("shop/billing.py"), edited("shop/tax.py")],
    )


def large_report(files=300):
    """One cause breaks a call in every fifth file, and each file has a finding of its own."""
    usual = usual_report()
    findings, changes = [], []
    paths = [f"services/region_{number // 20}/handlers/orders_{number}.py" for number in range(files)]
    for number, path in enumerate(paths):
        symbol = f"OrderHandler{number}.submit"
        if number % 5 == 0:
            findings.append(replace(usual.findings[0], path=path, within=symbol, fingerprint=path))
        findings.append(
            finding(
                check="tests",
                rule="untested-change",
                severity=Severity.WARNING if number % 3 else Severity.SUGGESTION,
                path=path,
                symbol=symbol,
                message=f"`{symbol}` changed, and no test reaches it.",
            )
        )
        callers = [Caller(f"route_{number}_{index}", "services/routes.py", index + 1) for index in range(5)]
        changes.append(change(symbol=symbol, path=path, drift=["`<` became `<=`"], callers=callers))
    return report(
        *usual.findings,
        *findings,
        changes=usual.changes + changes,
        skipped=[Skipped("services/schema.py", "larger than 1 MB", changed_source=True)],
        files=usual.files + [edited(path) for path in paths],
    )
