"""File formats: Markdown, JSON, YAML, Office and figures."""
