"""Pure readers: from text to passages, tables, numbers and stance."""
