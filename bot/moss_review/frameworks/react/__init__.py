"""React, React Router and Remix. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("javascript", ("react", "@remix-run"))
