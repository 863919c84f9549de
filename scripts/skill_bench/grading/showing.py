"""Turns a text and its files into the parts that a grader is shown, scrubbed and within a size limit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Optional

from ..formats.documents import document_text
from ..formats.secrets import is_secret_file, mask, values_in
from .attachments import attachment_kind, is_animation
from .parts import MAX_FILES, Attachment, Shown, Size, share_room

Files = Mapping[str, Callable[[], bytes]]  # each file's name, and a function that reads it


def show(
    text: str,
    files: Files,
    limit: Size,
    scrub: Callable[[str], str],
    targets: Optional[Mapping[str, Sequence[str]]] = None,
) -> Shown:
    """Sorts the files into texts, attachments, and those that cannot be shown. `targets` has each item's files.

    Those files come first, and the text keeps three quarters of the room, so a heap of files crowds out neither.
    """
    targets = targets or {}
    wanted = {name for names in targets.values() for name in names}
    listed = sorted(files, key=lambda name: name not in wanted)[:MAX_FILES]
    titles = _titles([*listed, *sorted(wanted.difference(listed))], scrub)
    texts: dict[str, str] = {}
    attachments: list[Attachment] = []
    unreadable, withheld = [], []
    for name in listed:
        if is_secret_file(name):
            withheld.append(titles[name])
            continue
        data = files[name]()
        kind = attachment_kind(data)
        if kind and limit.holds([Size(0, kind[1], len(data)), Shown("", attachments=tuple(attachments)).size]):
            attachments.append(Attachment(name, titles[name], *kind, len(data), is_animation(kind[0], data)))
        elif not kind and (content := document_text(name, data)) is not None:
            texts[titles[name]] = scrub(content)
        else:
            unreadable.append(titles[name])
    text, lengths = scrub(text), [len(content) for content in texts.values()]
    kept_text = text[: limit.chars - min(sum(lengths), limit.chars // 4)]
    kept = {name: texts[name][:size] for name, size in zip(texts, share_room(lengths, limit.chars - len(kept_text)))}
    cut = ["the answer"] * (kept_text != text) + [name for name in kept if kept[name] != texts[name]]
    if len(files) > len(listed):
        cut.append(f"{len(files) - len(listed):,} more files")
    return Shown(
        kept_text,
        kept,
        tuple(cut),
        tuple(unreadable),
        withheld=tuple(withheld),
        attachments=tuple(attachments),
        targets={item: tuple(titles[name] for name in names) for item, names in targets.items()},
    )


def secret_masker(file_sets: Collection[Files]) -> Callable[[str], str]:
    """A function that masks the environment's secrets, and the values in the secret files among these.

    Withholding .env would be no use if an answer or a tool's result could repeat what it holds.
    """
    secret = (read for files in file_sets for name, read in files.items() if is_secret_file(name))
    values = frozenset(value for read in secret for value in values_in(read()))
    return lambda text: mask(text, values)


def _titles(names: Sequence[str], scrub: Callable[[str], str]) -> dict[str, str]:
    """Each file's scrubbed name. Two that are masked alike are told apart by a number."""
    names_by_title: dict[str, str] = {}
    for name in names:
        title = scrub(name)
        names_by_title[f"{title} ({len(names_by_title) + 1})" if title in names_by_title else title] = name
    return {name: title for title, name in names_by_title.items()}
