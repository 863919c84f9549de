"""Reads the commands in a set: a probe's `command`, and a case's `setup` and `render`. None goes through a shell."""

from .fields import Fields, Log, is_number

MAX_WORDS = 1_000  # in one command
MAX_CHARACTERS = 100_000
MAX_SETUP_COMMANDS = 100
_SHELL_OPERATORS = frozenset({"|", "||", "&&", ">", ">>", "<", "2>", "2>&1"})


def read_command(given: object, log: Log) -> tuple[str, ...]:
    """A command's words. It is empty if none is given, or if the command is refused."""
    if given is None:
        return ()
    if not isinstance(given, list) or not all(isinstance(word, str) or is_number(word) for word in given):
        log.error("bad-command", 'it must be a list of words, such as ["python3", "tally.py", "week 1.csv"].')
        return ()
    words = tuple(map(str, given))
    if len(words) > MAX_WORDS or sum(map(len, words)) > MAX_CHARACTERS:
        log.error("too-large", f"the limit is {MAX_WORDS:,} words and {MAX_CHARACTERS:,} characters. Use a script.")
        return ()
    if not words or not words[0].strip() or any("\0" in word for word in words):
        log.error("bad-command", "it must start with a program's name, and hold no NUL character.")
        return ()
    if len(words) == 1 and " " in words[0] and not words[0].startswith(("/", "{", ".")):
        log.warn("no-shell", f"{words[0][:60]!r} is taken as a program's name. Give each word on its own.")
    elif operator := next((word for word in words if word in _SHELL_OPERATORS), None):
        log.warn("no-shell", f'no shell reads {operator!r}, so the program gets it as a word. Use ["sh", "-c", "..."].')
    return words


def read_setup(case: Fields) -> tuple[tuple[str, ...], ...]:
    """The commands that build a case's starting state, in order."""
    entries, log = case.entries("setup"), case.log
    if not all(isinstance(entry, list) for entry in entries):
        # Other tools use this key for prose, and their sets must still load.
        example = '[["git", "init"], ["git", "add", "-A"]]'
        report = log.error if any(isinstance(entry, list) for entry in entries) else log.warn
        report("unsupported", f"'setup' cannot be run unless it is a list of commands, such as {example}.")
        return ()
    if len(entries) > MAX_SETUP_COMMANDS:
        log.error("too-large", f"the limit is {MAX_SETUP_COMMANDS} 'setup' commands. Put them in a script.")
        return ()
    return tuple(read_command(entry, log.at(f"setup {position}")) for position, entry in enumerate(entries, 1))
