"""Views of results: terminal, Markdown, HTML, JUnit, SVG and skill-creator's files."""
