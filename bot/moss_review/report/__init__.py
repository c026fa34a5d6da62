"""Views of a report: text, Markdown and the formats that other tools read."""
