"""Other tools' test formats, read as ours."""
