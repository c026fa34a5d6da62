"""SQLAlchemy, what is built on it, and Alembic. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("python", ("sqlalchemy", "flask_sqlalchemy", "sqlmodel", "alembic"))
