"""Names for kinds of flaw: CWE entries, and the category of each in the OWASP Top 10 of 2021."""

from moss_review.frameworks.support.security import Hazard
from moss_review.model.report import Severity

_CATEGORIES = {
    "A01:2021 Broken Access Control": (22, 23, 200, 284, 285, 352, 377, 601, 639, 732, 862, 863),
    "A02:2021 Cryptographic Failures": (319, 321, 326, 327, 328, 330, 338, 347, 916),
    "A03:2021 Injection": (20, 74, 77, 78, 79, 80, 88, 89, 90, 91, 94, 95, 116, 155, 643, 917, 1336),
    "A04:2021 Insecure Design": (209, 256, 434, 522, 1007),
    "A05:2021 Security Misconfiguration": (489, 605, 611, 614, 776, 942, 1004),
    "A07:2021 Identification and Authentication Failures": (259, 287, 295, 297, 306, 384, 798),
    "A08:2021 Software and Data Integrity Failures": (345, 494, 502, 829, 915),
    "A09:2021 Security Logging and Monitoring Failures": (117, 532),
    "A10:2021 Server-Side Request Forgery": (918,),
}
"""A few entries, such as 1336, are in no category's official list. They stand with their nearest kin."""

HAZARDS = {
    Hazard.SQL: (89, "SQL injection", "Keep the SQL constant and pass the value as a bound parameter."),
    Hazard.COMMAND: (78, "Command injection", "Run a fixed program with a list of arguments, and no shell."),
    Hazard.CODE: (95, "Code injection", "Parse the text with `json.loads` or `ast.literal_eval`."),
    Hazard.TEMPLATE: (1336, "Template injection", "Keep the template constant and pass the value as a variable."),
    Hazard.PATH: (22, "Path traversal", "Resolve the path, and check that it lies in the intended folder."),
    Hazard.HTML: (79, "Cross-site scripting", "Render a template, or escape the value with `html.escape`."),
    Hazard.FETCH: (918, "Request forgery", "Check the URL's host against a list of allowed hosts first."),
    Hazard.REDIRECT: (601, "Open redirect", "Redirect to a named route, or check the URL's host first."),
    Hazard.OBJECTS: (502, "Unsafe deserialisation", "Use JSON, or another format that holds only data."),
}
"""The CWE entry, the common name and the remedy."""

SCRIPT_REMEDIES = {
    Hazard.CODE: "Parse the text with `JSON.parse`.",
    Hazard.HTML: "Write the value as text, or sanitise the HTML first.",
}
"""Where those for JavaScript differ."""

CREDENTIAL = 798
_KIN = {259: CREDENTIAL, 321: CREDENTIAL, 94: 95, 328: 327, 77: 78, 80: 79}


def fault_name(cwe: int) -> str:
    """A claim's `fault`. Tools file one flaw under neighbouring entries."""
    return cwe_name(_KIN.get(cwe, cwe))


def cwe_name(cwe: int) -> str:
    return f"CWE-{cwe}" if cwe else ""


def owasp_name(cwe: int) -> str:
    return next((category for category, entries in _CATEGORIES.items() if cwe in entries), "")


def lowered(severity: Severity) -> Severity | None:
    return {Severity.CRITICAL: Severity.WARNING, Severity.WARNING: Severity.SUGGESTION}.get(severity)
