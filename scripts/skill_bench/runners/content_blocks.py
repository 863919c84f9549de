"""Pictures and PDFs as blocks of a message, for Claude Code and the Batches API alike."""

import base64
from collections.abc import Mapping
from pathlib import PurePosixPath

TOKENS = 1_600  # about what one picture, or one page, costs
MEDIA_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".webp": "image/webp",
}


def content(prompt: str, attachments: Mapping[str, bytes]) -> object:
    """A user message's content: each attachment under its name, then the prompt."""
    blocks: list[object] = []
    for name, data in attachments.items():
        media_type = MEDIA_TYPES[PurePosixPath(name).suffix.lower()]
        source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode("ascii")}
        kind = "image" if media_type.startswith("image/") else "document"
        blocks += [{"type": "text", "text": f"The file {name}:"}, {"type": kind, "source": source}]
    return [*blocks, {"type": "text", "text": prompt}] if blocks else prompt
