"""C#."""

from moss_review.languages.csharp.hooks import CSharp

LANGUAGE = CSharp()
