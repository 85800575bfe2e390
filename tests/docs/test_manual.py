"""The manual's links lead somewhere, and the commands that it shows exist."""

import re
import shlex

import pytest
import typer

from plyfit.cli.app import build_app
from plyfit.study.layout import ROOT

PAGES = [
    path
    for pattern in ("*.md", "config/*.md", "docs/*.md", "notebooks/*.ipynb")
    for path in sorted(ROOT.glob(pattern))
]
FENCED = re.compile(r"^```.*?^```", re.M | re.S)
# A line of a block that is fenced or indented, and a span within a sentence.
IN_BLOCK = re.compile(r"^(?:\$ )?plyfit (.*)", re.M)
IN_TEXT = re.compile(r"^    plyfit (.*)|`plyfit\s([^`]*)`", re.M)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def command_lines(page):
    blocks = "\n".join(FENCED.findall(page.read_text("utf-8")))
    for line in IN_BLOCK.findall(blocks) + list(map("".join, IN_TEXT.findall(prose(page)))):
        yield shlex.split(re.split(r" [>|&]", line)[0], comments=True)


def unknown_words(command, words):
    """The commands and flags among `words` that `command` does not have."""
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    flags = {
        "--help",
        *(flag for each in command.params for flag in each.opts + each.secondary_opts),
    }
    if not hasattr(command, "commands"):
        words = [word for word in words if re.match(r"--?[a-zA-Z]", word)]
    return [word for word in words if word not in flags]


@pytest.fixture(scope="module")
def plyfit():
    return typer.main.get_command(build_app([]))


@each_page
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


@each_page
def test_commands_and_flags_exist(page, plyfit):
    assert [words for words in command_lines(page) if unknown_words(plyfit, words)] == []


def test_mistakes_are_found(tmp_path, plyfit):
    (page := tmp_path / "page.md").write_text(
        "# A title\n[a](#a-title) [b](page.md#gone) [c](gone.md) `plyfit fit x --fold 1 --gone`\n"
        "```sh\n$ plyfit experiment gone > file\nplyfit check  # --comment\n```\n"
        "    plyfit gone\n"
    )
    assert list(broken_links(page)) == ["page.md#gone", "gone.md"]
    found = [unknown_words(plyfit, words) for words in command_lines(page)]
    assert found == [["gone"], [], ["--gone"], ["gone"]]
