"""Reading a page of the docs: its fenced blocks, its prose, and the anchors of its headings."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCED = re.compile(
    r"^(?P<fence> *(?:```+|~~~+))(?P<info>.*)\n(?P<text>(?s:.*?))^(?P=fence)$", re.MULTILINE
)


@dataclass
class Block:
    place: str
    language: str
    options: dict[str, str]
    text: str


def blocks_of(page):
    """Those inside an HTML comment count too, so a page can prepare what it need not show."""
    text = page.read_text()
    blocks = []
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        language, *words = match["info"].split() or [""]
        options = dict(word.partition("=")[::2] for word in words)
        blocks.append(Block(f"{page.relative_to(ROOT)}:{line}", language, options, match["text"]))
    return blocks


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them: punctuation is dropped, and a repeated heading gets a number."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1
