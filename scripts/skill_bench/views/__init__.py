"""HTML, Markdown, JUnit and terminal parts that know no feature."""
