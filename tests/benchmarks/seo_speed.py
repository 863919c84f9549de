"""Times `seo.py score` on an ordinary page and on hostile ones, at 0.5 MB and 2 MB.

Linear time shows as a ratio near 4 or below; quadratic time as one near 16. Times are CPU seconds.
Run: python tests/benchmarks/seo_speed.py
"""

import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

from seo_judge.model import Request, Settings  # noqa: E402
from seo_judge.subject import Subject  # noqa: E402
from seo_judge.tools import TOOLS, to_json  # noqa: E402

SERP = ROOT / "fixtures" / "page-audit" / "article" / "serp.json"
SIZES = (500_000, 2_000_000)
JSONLD = '<script type="application/ld+json">'
SENTENCE = "Stir the ground coffee into cold water, leave it overnight and strain it in the morning. "
# Each page is a start, and a unit that is repeated with its number in place of every @.
PAGES = {
    "ordinary": (
        "<title>Notes</title><h1>Notes</h1>",
        f'<div class="note"><h2>Note @</h2><p>{SENTENCE * 3}<a href="/notes/@">brewing note @</a></p>'
        '<img src="/img/@.jpg" alt="A jar of coffee"></div>\n',
    ),
    "unfinished tags": ("", "<a "),
    "unfinished quotes": ("", '<a x="'),
    "unfinished comments": ("", "<!--"),
    "unfinished declarations": ("", "<![<?"),
    "unfinished end of script": ("<script>", "</script "),
    "bare brackets": ("", "<"),
    "one tag's attributes": ("<a ", "x@=1 "),
    "deep nesting": ("", "<div>x"),
    "stray end tags": ("<div>" * 20_000, "</span>"),
    "nested headings and links": ("", "<h2><a href=/@>ratio @"),
    "nested microdata": ("<div itemscope>", "<div itemprop=a itemscope>word "),
    "microdata references": ("<p id=a>" + "<b itemprop=x>y</b>" * 5000 + "</p>", "<i itemscope itemref=a></i>"),
    "endless entity": ("&#", "9"),
    "one word": ("<title>", "a"),
    "deep JSON-LD": (JSONLD, "["),
    "many JSON-LD blocks": ("", JSONLD + '{"name": @</script>'),
    "JSON-LD references": (
        JSONLD + '{"\\u0040id": "a", "address": [' + "{}," * 20_000 + "{}]}</script>",
        JSONLD + '{"\\u0040type": "Event", "location": {"\\u0040id": "a"}}</script>',
    ),
    "robots rules": ('<meta name=robots content="noindex">', '<meta name=robots content="a@:none, mon">'),
}


def seconds(path, start, unit, size):
    body = "".join(unit.replace("@", str(number)) for number in range(size // len(unit)))
    path.write_text((start + body)[:size], encoding="utf-8")
    began = time.process_time()
    to_json(TOOLS["score"].run(Subject(Request(str(path), serp=str(SERP)), Settings(allow_external=False))))
    return time.process_time() - began


def main():
    print(f"{'page':28}{'0.5 MB':>8}{'2 MB':>8}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for name, (start, unit) in PAGES.items():
            small, large = (seconds(Path(folder, "page.html"), start, unit, size) for size in SIZES)
            print(f"{name:28}{small:8.2f}{large:8.2f}{large / max(small, 0.001):8.1f}", flush=True)


if __name__ == "__main__":
    main()
