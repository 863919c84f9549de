"""Ways to get an answer unattended: a task in, a result out."""
