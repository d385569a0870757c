import json
import os

import pytest
from support import samples
from support.machine import Machine

from hardwon.clients.recordings import Recording
from hardwon.clients.setup.documents import document_for
from hardwon.exchange.sync import folder
from hardwon.model.errors import InvalidInput, SettingsError
from hardwon.model.files import read_text
from hardwon.operations.importing import import_path

SAVINGS = {
    "BOM, CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16, no final newline": lambda text: text.rstrip().encode("utf-16"),
    "UTF-16 unmarked": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
}


def settings(machine, _path):
    return machine.settings[4:]


def edited(_machine, path):
    saved = read_text(path)
    document = document_for(str(path), saved)
    document.put(("servers", "hardwon"), {"command": "hardwon"})
    path.write_bytes(saved.encode(document.text))
    return document_for(str(path), read_text(path)).data


def imported(machine, path):
    with machine.context(origin="user") as ctx:
        counts = import_path(ctx, str(path)).counts
        queries = ("key, text, confidence FROM lessons", "action, output FROM steps", "content FROM wiki_pages")
        return counts, [sorted(ctx.db.all(f"SELECT {query}")) for query in queries]


def shared(_machine, path):
    contents = folder.read(path.parents[1])
    if contents.problems:
        raise InvalidInput(contents.problems[0])
    return list(contents.files.values())


def told(_machine, path):
    os.utime(path, (1e9, 1e9))
    return [event._replace(stamp="") for event in Recording(str(path)).events()]


STRICT = {
    ".hardwon/config.toml": (samples.CONFIG, settings),
    "settings.jsonc": (samples.JSON_SETTINGS, edited),
    "settings.toml": (samples.TOML_SETTINGS, edited),
    "AGENTS.md": (samples.RULES, imported),
    "loop.md": (samples.LOOP_FILE, imported),
    "list.json": (json.dumps(samples.LISTING, indent=2, ensure_ascii=False), imported),
    "memory.jsonl": (samples.lines(*samples.ARCHIVE), imported),
    "shop/lessons/one.json": (json.dumps(samples.SHARED, indent=2, ensure_ascii=False), shared),
}
FILES = STRICT | {f"{client}.jsonl": (samples.lines(*records), told) for client, records in samples.TRANSCRIPTS.items()}


def result(home, name, save):
    text, read = FILES[name]
    machine = Machine(home)
    path = machine.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save(text))
    return read(machine, path)


@pytest.mark.parametrize("name", FILES)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, name):
    plain = result(tmp_path / "plain", name, str.encode)
    assert "Zoë" in str(plain) or "dark" in str(plain)
    others = {how: result(tmp_path / how, name, save) for how, save in SAVINGS.items()}
    assert others == dict.fromkeys(SAVINGS, plain)


@pytest.mark.parametrize("name", STRICT)
def test_a_legacy_code_page_is_refused_with_its_line(tmp_path, name):
    line = FILES[name][0].partition("ë")[0].count("\n") + 1
    with pytest.raises(SettingsError if "config" in name else InvalidInput, match=f"line {line}: not valid UTF-8"):
        result(tmp_path, name, lambda text: text.encode("cp1252"))


@pytest.mark.parametrize(
    ("name", "mebibytes"),
    {".hardwon/config.toml": 1, "AGENTS.md": 1, "loop.md": 16, "list.json": 16, "shop/lessons/one.json": 16}.items(),
)
def test_a_file_beyond_its_limit_is_refused_with_the_limit(tmp_path, name, mebibytes):
    with pytest.raises((SettingsError, InvalidInput), match=f"limit of {mebibytes * 2**20:,} bytes"):
        result(tmp_path, name, lambda text: text.encode() + b" " * mebibytes * 2**20)


@pytest.mark.parametrize("value", ["[" * 5_000, "9" * 5_000], ids=["deep", "long"])
def test_toml_that_is_too_much_for_the_parser_is_refused_too(tmp_path, value):
    with pytest.raises(SettingsError, match="not valid TOML"):
        result(tmp_path, ".hardwon/config.toml", lambda _: f"rule_at = {value}".encode())
