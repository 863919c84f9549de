"""Warns when a case's items rest on a file that neither code nor a grader could see."""

import re

from ..model import Case
from ..testset.fields import Log
from .specs import is_code

# Graders are shown text, the text of Word, Excel and PowerPoint files, PNG, JPEG, GIF, WebP and PDF.
_CLOSED = (
    "mp4|mov|webm|avi|mkv|mp3|wav|ogg|flac|m4a|tiff?|bmp|ico|heic|avif|psd|eps|ttf|otf|woff2?|stl|glb"
    "|doc|xls|ppt|od[tsp]|epub|zip|gz|7z|sqlite|parquet"
)
_SEEN_IN_PART = {"gif": "its first frame", "pptx": "its text", "svg": "its source", "html": "its source"}
_SUFFIXES = "|".join((_CLOSED, *_SEEN_IN_PART))
_FILE_KIND = re.compile(rf"(?:[\w*}}]\.({_SUFFIXES})|\b(gif|mp4|mp3|svg|pptx))\b(?![.(]\w)", re.IGNORECASE)
_RENDER = "Give the case a 'render' command that turns it into pictures"


def check_visibility(case: Case, log: Log) -> None:
    for item in filter(is_code, case.items):
        reads_file = item.type == "file" and (item.spec.get("contains") or item.spec.get("pattern"))
        for kind in _kinds(str(item.spec.get("path" if reads_file else "in"))) - _SEEN_IN_PART.keys():
            message = f"{item.id} needs the text of a .{kind} file, which cannot be read, so it will stay ungraded."
            log.warn("unseen-file", f"{message} Use a command or python check.")
    graded = [item.text for item in case.items if not is_code(item)]
    if not graded or case.render:
        return
    made = [item.spec["path"] for item in case.items if item.type == "file" and not item.spec.get("absent")]
    given = _kinds(" ".join(each.name for each in case.inputs))
    for kind in sorted(_kinds(" ".join(made)) | (_kinds(" ".join((case.prompt, *graded))) - given)):
        if kind in _SEEN_IN_PART:
            passes = " No item passes on one frame of an animation." * (kind == "gif")
            message = f"graders see only {_SEEN_IN_PART[kind]} when a run makes a .{kind} file."
            log.warn("unseen-file", f"{message} {_RENDER}, if any item is about how it looks.{passes}")
        else:
            message = f"no grader can open a .{kind} file, so an item that needs one will stay ungraded."
            log.warn("unseen-file", f"{message} {_RENDER}, or use a command or python check.")
    for kind in sorted(_kinds(" ".join((case.prompt, *graded))) & given - _SEEN_IN_PART.keys()):
        log.warn("unseen-file", f"no grader can open the .{kind} input. Say what it holds in 'ground_truth'.")


def _kinds(text: str) -> set[str]:
    """The kinds of file that a text names, among those that graders cannot see whole."""
    return {(suffix or word).lower() for suffix, word in _FILE_KIND.findall(text)}
