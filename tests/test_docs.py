"""The manual's examples work, and its links lead somewhere."""

import json
import re
import shlex
from importlib.metadata import version
from pathlib import Path

import click
import pytest

import hardwon
from hardwon.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def comparable(text):
    """Without what differs from run to run: ids, dates and where lines wrap."""
    return "".join(re.sub(r"(?<=[(\[])[a-z2-7]{12}(?=[)\]])|\d{4}-\d\d-\d\d", "", text).split())


def pattern(shown):
    return ".*".join(re.escape(comparable(part)) for part in shown.split("…"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.stem)
def test_console_examples_print_what_they_show(machine, page):
    """A page's examples run in order, in a new repository named shop. `…` stands for anything."""
    shop = machine.repo("shop")
    (shop / "README.md").write_text("# shop\n")
    machine.git(shop, "add", ".")
    machine.git(shop, "commit", "-m", "Add a README")
    for example in "".join(blocks(page, "console")).split("$ hardwon ")[1:]:
        command, _, shown = example.partition("\n")
        done = machine.run(*shlex.split(command, comments=True), cwd=shop)
        assert re.fullmatch(pattern(shown), comparable(done.stdout + done.stderr)), done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.sqlite
def test_the_readme_quotes_the_demo(machine):
    printed = machine.run("demo").stdout
    quotes = blocks(ROOT / "README.md", "text")
    assert len(quotes) == 3
    assert [quote for quote in quotes if not re.search(pattern(quote), comparable(printed))] == [], printed


def test_the_readme_has_no_figure_that_the_benchmarks_lack():
    def figures(text):
        return set(re.findall(r"\d+ of \d+|\d+(?:[.,]\d+)*", text))

    summary = (ROOT / "README.md").read_text(encoding="utf-8").split("## How well it works")[1].split("\n## ")[0]
    assert figures(summary) - figures((ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")) == set()


@each_page
def test_every_command_and_flag_that_a_page_names_exists(page):
    text = page.read_text(encoding="utf-8")
    lines = [
        line for block in blocks(page, "sh") for line in re.findall(r"^(?:\S+=\S+ )*hardwon ([^#|;&\n]+)", block, re.M)
    ]
    for line in lines + re.findall(r"`hardwon ([a-z][^`\n]*)`", text):
        command, words = cli, line.split()
        while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {"--help", *(name for option in command.params for name in option.opts + option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", re.sub(r"\"[^\"]*\"", "", " ".join(words)))) <= known, line


@each_page
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_registry_entry_describes_this_version():
    entry = json.loads((ROOT / "server.json").read_text())
    assert {entry["version"], entry["packages"][0]["version"], version("hardwon")} == {hardwon.__version__}
    assert f"mcp-name: {entry['name']} " in (ROOT / "README.md").read_text(encoding="utf-8")
