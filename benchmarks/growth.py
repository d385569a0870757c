"""How the cost of each reader grows with its input: `python -m benchmarks.growth [NAME...]`.

Each is run on usual input, on ten times as much, and on lines that repeat one awkward piece of syntax. Growth in
proportion gives a ratio of about 10, and growth with the square about 100. Exits with 1 above `WORST_RATIO`.
"""

import json
import sys
import time
import tracemalloc
from collections.abc import Callable
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from benchmarks import report
from benchmarks.common import scratch_home
from hardwon.clients import prompts
from hardwon.clients.recordings import Recording
from hardwon.clients.setup.documents import document_for
from hardwon.exchange.archive import format
from hardwon.exchange.rules import block
from hardwon.exchange.sync import wire
from hardwon.loops.document import Document
from hardwon.model.errors import InvalidInput, Refused, SettingsError
from hardwon.model.files import TextFile
from hardwon.operations.importing import import_path
from hardwon.operations.session import local_context
from hardwon.parsing import commands, lint, outcomes, requests, risk, signals, signatures, tokenizer
from hardwon.store import gate
from hardwon.store.opening import load_settings
from hardwon.store.search import snippets

WORST_RATIO = 30
LINE = 4_000
"""A hostile line has this many characters, and then ten times as many."""
AWKWARD = (
    *(
        "a",
        " ",
        "\n",
        "1",
        "aA",
        "é",
        "解",
        "a ",
        "a.",
        "a-",
        "a/",
        "a=",
        "a:",
        "\\",
        '"',
        "'",
        "`",
        "` ``",
        "*a ",
        "[",
    ),
    *("(", "$(", "<", "<a>", "<!--", ">>>", "/*", "a|", "<<a\n", "- a\n", "---\n", "://", "\x1b[", "never ", "token="),
)
_FLOOR_SECONDS = 0.0005
"""Below this a time is mostly noise, so no ratio is taken against less."""
_turns = count()


class Reader(NamedTuple):
    read: Callable[[str], object]
    usual: Callable[[int], str]
    """Input of so many items."""
    items: int
    holding: Callable[[str], str] = str
    """Input with a given line in it."""


def main(names):
    rows = [_measured(name, reader) for name, reader in READERS.items() if not names or name in names]
    report.table(("Reader", "Usual KB", "ms", "CPU at 10×", "Memory at 10×", "Worst line", "ms", "CPU at 10×"), rows)
    return any(max(row[3], row[4], row[7]) > WORST_RATIO for row in rows)


def _measured(name, reader):
    small, large = reader.usual(reader.items), reader.usual(10 * reader.items)
    reader.read(small)  # Loads its modules, and fails if the usual input is refused.
    seconds, ratio = _growth(reader.read, small, large)
    memory = _peak(reader.read, large) / _peak(reader.read, small)
    lines = {
        piece: _growth(reader.read, *(reader.holding(piece * (size // len(piece))) for size in (LINE, 10 * LINE)))
        for piece in AWKWARD
    }
    worst = max(lines, key=lambda piece: lines[piece][1])
    base, growth = lines[worst]
    shown = json.dumps(worst, ensure_ascii=False).replace("|", "\\|").replace("`", "\\`").replace("<", "\\<")
    return name, len(small) / 1000, 1000 * seconds, ratio, memory, shown, 1000 * base * growth, growth


def _growth(read, small, large):
    """The seconds for `small`, and how many times that `large` takes. A high ratio is taken twice."""
    base, grown = max(_cpu(read, small), _FLOOR_SECONDS), _cpu(read, large)
    if grown > base * WORST_RATIO / 2:
        grown = min(grown, _cpu(read, large))
    return base, grown / base


def _cpu(read, text):
    text = _unseen(text)
    started = time.process_time()
    with suppress(InvalidInput, Refused, SettingsError):
        read(text)
    return time.process_time() - started


def _peak(read, text):
    text = _unseen(text)
    tracemalloc.start()
    read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _unseen(text):
    """Some readers remember their answers, so no text is given twice."""
    return text + f"{next(_turns):b}".replace("0", " ").replace("1", "\n")


@contextmanager
def _saved(name, text):
    with scratch_home() as env:
        path = Path(env["HOME"], name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        yield env, str(path)


def _config(text):
    with _saved(".hardwon/config.toml", text) as (env, _):
        load_settings(env)


def _settings(name):
    def edit(text):
        document = document_for(name, TextFile(text))
        document.put(("servers", "hardwon"), {"command": "hardwon"})
        document.remove(("servers", "hardwon"))

    return edit


def _importer(name):
    def take(text):
        with _saved(name, text) as (env, path), local_context(load_settings(env), "user", env["HOME"]) as ctx:
            import_path(ctx, path)

    return take


def _transcript(text):
    with _saved("one.jsonl", text) as (_, path):
        return sum(1 for _ in Recording(path).events())


def _command(text):
    return [commands.goal(command) for command in commands.work_in(text)], risk.risk(text)


def _output(text):
    return signatures.problems(text), lint.broken_rules(text), outcomes.judge("pytest | tail", text, None)


def _prompt(text):
    return requests.standing(prompts.typed(text)), signals.corrections(text)


def _each(template):
    return lambda items: "".join(template.replace("%d", str(number)) for number in range(items))


def _lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _loop_file(results):
    steps = "".join(
        f"\n---\n**Step {number}** [2026-03-02T09:30:00.000Z]\n*Action:* Ran the tests\n*Result:* {result}\n"
        for number, result in enumerate(results, 1)
    )
    return f"---\nsession_id: one\n---\n# Objective\nShip it.\n\n# Active Context (Detailed)\nSession started.\n{steps}"


def _conversation(texts):
    def turn(number, text):
        yield "user", text
        yield "assistant", [{"type": "tool_use", "id": str(number), "name": "Bash", "input": {"command": text}}]
        yield "user", [{"type": "tool_result", "tool_use_id": str(number), "content": text, "is_error": True}]

    said = (message for number, text in enumerate(texts) for message in turn(number, text))
    return _lines({"sessionId": "one", "type": who, "message": {"content": content}} for who, content in said)


def _archive(texts):
    pages = [
        {"id": f"page{number}", "section": "pat", "project": "", "content": text, "version": number, "created": 1}
        for number, text in enumerate(texts, 1)
    ]
    records = [{"table": "wiki_pages", "row": page} for page in pages]
    return _lines([format.header(), *records, format.ending(len(records))])


def _listing(texts):
    return json.dumps(
        [{"pattern": f"pref:key{n}=on", "confidence": 6, "explain": text} for n, text in enumerate(texts)]
    )


def _shared(texts):
    entry = {"kind": "observed", "origin": "user", "time": "2026-03-02T09:15:00.000Z"}
    evidence = [entry | {"id": f"e{number}", "content": {"text": text}} for number, text in enumerate(texts)]
    return json.dumps({"format": wire.FORMAT, "kind": "habit", "key": "pref:pm=pnpm", "evidence": evidence})


def _of_texts(read, file_of, items):
    """For a format that is a list of texts."""

    def usual(items):
        return file_of([f"Always run check{number} before a push" for number in range(items)])

    return Reader(read, usual, items, lambda line: file_of([line]))


_PROSE = _each("The parseRow%d test in src/upload.py failed, so never use npm there.\n")

READERS = {
    "config.toml": Reader(_config, _each("# A comment\nkey%d = 5\n"), 50, lambda line: f"author = '''{line}'''"),
    "JSON settings": Reader(
        _settings("a.json"),
        lambda items: "{\n" + _each('  // A comment\n  "key%d": {"on": [true]},\n')(items) + "}",
        100,
        lambda line: f'{{"a": {json.dumps(line)}, /* {line} */ "b": 1}}',
    ),
    "TOML settings": Reader(
        _settings("a.toml"), _each('[servers.s%d]\ncommand = "run"\n\n'), 100, lambda line: f"a = '''{line}'''\n"
    ),
    "marked block": Reader(lambda text: block.find(text, "AGENTS.md"), _PROSE, 1_000),
    "rule import": _of_texts(_importer("AGENTS.md"), lambda texts: "".join(f"- {text}\n" for text in texts), 50),
    "loop file": _of_texts(lambda text: Document.parse(text, "one.md").entries(), _loop_file, 100),
    "loop import": _of_texts(_importer("one.md"), _loop_file, 50),
    "archive": _of_texts(_importer("memory.jsonl"), _archive, 100),
    "instinct's JSON": _of_texts(_importer("list.json"), _listing, 50),
    "sync file": _of_texts(wire.read_file, _shared, 20),
    "transcript": _of_texts(_transcript, _conversation, 100),
    "command": Reader(_command, _each("CI=1 npm test -- 'case %d' 2>&1 | tail -5 && "), 10),
    "output": Reader(_output, _each("src/a%d.py:3:1: E501 line too long\nValueError: bad row %d\n"), 20),
    "prompt": Reader(_prompt, _PROSE, 20),
    "tokeniser": Reader(lambda text: (tokenizer.terms(text), snippets.snippet(text, "upload a")), _PROSE, 100),
    "gate": Reader(lambda text: gate.clean(text, len(text)), _each("curl -u dev:pa55word%d example.test/a?b=1\n"), 100),
}

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
