"""Reads a page of the manual: its blocks of code, its links and its anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(
    r"^(?:<!-- not run: (?P<reason>\S.*) -->\n+)?"
    r" *```(?P<language>\w*)\n(?P<text>(?s:.*?))^ *```$",
    re.MULTILINE,
)


@dataclass
class Block:
    place: str
    language: str
    text: str
    reason: str | None  # why it is not run


def blocks_of(page):
    text = page.read_text()
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start("text"))
        yield Block(f"{page.name}:{line}", match["language"], match["text"], match["reason"])


def prose_of(page):
    return FENCED.sub("", page.read_text())


def spans_of(page):
    return re.findall("`([^`]+)`", prose_of(page))


def anchors_of(page):
    """As GitHub makes them of the headings."""
    titles = re.findall("^#+ (.*)", prose_of(page), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{name}-{k}" if k else name for name, count in names.items() for k in range(count)}


def broken_links(page):
    prose = re.sub(r"`[^`]+`|\$\$[^$]+\$\$|\$[^$]+\$", "", prose_of(page))
    for link in re.findall(r"\]\(([^)\s]+)", prose):
        if "://" in link:
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link
