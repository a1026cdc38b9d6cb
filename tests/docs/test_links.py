"""Every relative link in the README and the manual leads to a file, and to a heading in it."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"^\[.+\]: (\S+)", text, re.MULTILINE)


def anchors(page):
    """As GitHub makes them from headings. A repeated one gets -1, -2 and so on."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchor = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    for link in links(page):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        names_heading = parts.fragment and target.suffix == ".md"
        if not target.exists() or (names_heading and parts.fragment not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert list(broken_links(page)) == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links(README)}
    assert set(MANUAL) - linked == set()


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        '# What "it" means\n\n```sh\n# comment\n[code](absent.md)\n```\n\n'
        "[fine](#what-it-means) [fine](page.md) [fine](https://example.org/absent.md)\n"
        "[`file`](absent.md) [heading](page.md#comment)\n"
    )
    assert list(broken_links(page)) == ["absent.md", "page.md#comment"]
