"""The typed API. The command line, `batch` and MCP are views of it."""

from moss_review.api.options import ReviewOptions
from moss_review.api.project import Project, review
from moss_review.model.errors import ReviewError
from moss_review.model.report import Change, Finding, Report, Severity

__all__ = ["Change", "Finding", "Project", "Report", "ReviewError", "ReviewOptions", "Severity", "review"]
