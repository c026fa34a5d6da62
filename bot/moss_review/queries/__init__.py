"""Questions about one snapshot, each declared once for the API, the CLI, `batch` and MCP."""
