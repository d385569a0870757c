"""The file belongs to the person."""

import codecs
import re

import pytest

from hardwon.loops import editing
from hardwon.loops.document import ACTIVE, Document
from hardwon.loops.entries import Entry
from hardwon.loops.markup import count_words
from hardwon.model.files import decode

pytestmark = pytest.mark.sqlite


def numbers(text):
    return [int(number) for number in re.findall(r"(?m)^\*\*Step (\d+)\*\*", text)]


@pytest.mark.parametrize(
    ("bom", "encoding", "newline"),
    [(b"", "utf-8", "\r\n"), (codecs.BOM_UTF8, "utf-8", "\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")],
)
def test_a_file_keeps_the_encoding_and_line_ends_that_it_was_saved_with(loop, bom, encoding, newline):
    loop.log("café")
    loop.file.write_bytes(bom + loop.read().rstrip().replace("\n", newline).encode(encoding))
    loop.log("thé")

    saved = decode(loop.file.read_bytes(), "task.md")
    assert (saved.bom, saved.encoding) == (bom, encoding)
    assert saved.text.count(newline) == saved.text.count("\n") and ("\r" in saved.text) == ("\r" in newline)
    assert numbers(saved.text) == [1, 2] and "café" in saved.text and saved.text == loop.read()


def test_line_ends_of_cr_alone_are_named_as_the_cause(loop, machine):
    elsewhere = machine.home / "task.md"
    elsewhere.write_bytes(loop.read().replace("\n", "\r").encode())
    assert "CR alone" in machine.run("import", elsewhere, status=1).stdout


def test_front_matter_keeps_its_order_comments_and_other_keys(loop):
    mine = "# mine\ntags:\n    - a   # first\n    - 'b'\n"
    front = f"last_updated: 2026-03-02T09:40:00Z\n{mine}self_heal_strategy: >-\n  long\n  plan\ncurrent_step: 41 # hi\n"
    loop.file.write_text(f"---\n{front}session_id: task\n---" + loop.read().split("---", 2)[2])

    assert loop.log().startswith("Logged step 42.")
    assert f"Z'\n{mine}current_step: 42 # hi\nsession_id: task\nstatus: IN_PROGRESS\n---\n" in loop.read()


def test_notes_and_added_sections_survive_steps_and_compaction(loop):
    loop.log("first", "line one\n\nline two")
    loop.edit("Session started.", "Session started.\nNote at the top")
    loop.edit("line two", "line two\n\nNote below a step\n\n# Links\nthe ticket")
    loop.edit("*Action:* first", "*Action:* first, on staging")
    loop.edit("(Summarized)\n", "(Summarized)\n\n# My notes\nDo not touch billing.\n")
    loop.edit("1. Call", "0. Be brief.\n1. Call")
    for _ in range(2):
        loop.log()
        assert "# Links\nthe ticket\n\n# Compacted" in loop.read()
        loop.compact()

    text = loop.read()
    for kept in ("Note at the top", "Note below a step", "on staging", "0. Be brief.", "# Links\nthe ticket"):
        assert text.count(kept) == 1
    assert text.endswith("\n\n# My notes\nDo not touch billing.\n") and "line one" not in text


def test_an_edited_objective_status_and_a_deleted_step_are_honoured(loop, tools):
    loop.log("mistake")
    loop.edit("large files", "gigantic spreadsheets")
    loop.edit(re.search(r"---\n\*\*Step 1.*\n.*\n.*", loop.read())[0], "")
    loop.edit("IN_PROGRESS", "blocked")
    assert "BLOCKED" in loop.refused("log_step", action="a", result="r", failed=False)

    loop.edit("blocked", "IN_PROGRESS")
    loop.log()
    assert numbers(loop.read()) == [2]
    assert ">>>gigantic<<<" in tools.text("mem_recall", q="gigantic")


def test_a_deleted_section_is_made_again(loop):
    loop.edit("# Active Context (Detailed)\nSession started.\n\n", "")
    loop.log()
    assert re.search(r"(?s)\n\n# Active Context \(Detailed\)\n---\n\*\*Step 1.*ok\n\n# Compacted", loop.read())


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("status: IN_PROGRESS", "status: [oops", 3),
        ("status: IN_PROGRESS", "status: a: b", 3),
        ("status: IN_PROGRESS", "status: SLEEPING", 3),
        ("current_step: 0", "current_step: many", 4),
        ("current_step: 0", "current_step: 0\ncurrent_step: 1", 5),
        ("session_id: task", "session_id: other", 2),
        ("'\n---\n", "'\n", 6),
        ("---\n", "", 1),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone_and_the_line_is_named(loop, tools, old, new, line):
    loop.edit(old, new)
    broken = loop.file.read_bytes()

    assert f"task.md, line {line}:" in tools.error("log_step", session_id="task", action="a", result="r", failed=False)
    tools.error("init_loop", session_id="task", objective="again")
    assert f"line {line}:" in tools.call("list_loops")["loops"][0]["problem"]
    assert loop.file.read_bytes() == broken


def test_no_id_leaves_the_folder_or_shares_a_file(start, machine):
    ids = [
        "a.b",
        "a/b",
        "a b",
        "a_b",
        "A_B",
        "上传",
        "下载",
        "../../x",
        "C:\\x",
        "con",
        "NUL",
        "007",
        "y" * 300,
        "y" * 301,
    ]
    started = [start(name, f"Objective {n}.") for n, name in enumerate(ids)]

    assert all(f"Objective {n}." in loop.read() for n, loop in enumerate(started))
    files = list(machine.home.rglob("*.md"))
    assert {file.parent for file in files} == {machine.data / "loops"}
    names = {file.stem.lower() for file in files}
    assert len(names) == len(ids) and not names & {"con", "nul"}
    assert all(re.fullmatch("[a-z0-9_-]{1,100}", name) for name in names)


def test_what_a_crash_or_a_stale_editor_left_out_is_added_by_the_next_call(loop):
    loop.log("one")
    stale = loop.file.read_bytes()
    loop.log("two")
    loop.ask("Which bucket?", "Staging.")
    loop.do("report_blocker", reason="And the region?")
    whole = loop.read()

    loop.file.write_bytes(stale + b"\n# Mine\nhello\n")
    assert loop.read() == whole + "\n# Mine\nhello\n" == loop.file.read_text()


def test_a_save_in_the_middle_of_a_call_is_kept(loop, machine):
    with machine.context() as ctx, editing.editing(ctx, "task") as editor:
        editor.add(Entry("step", "make", "ok"))
        loop.edit("large files", "small files")
    assert "small files" in loop.file.read_text() and numbers(loop.file.read_text()) == [1]


def test_an_emptied_file_is_filled_again_and_a_deleted_one_frees_its_id(loop, start, tools):
    loop.log()
    whole = loop.read()
    loop.file.write_bytes(b"")
    assert loop.read() == whole

    loop.file.unlink()
    assert "not found" in tools.error("read_loop", session_id="task")
    loop.file.with_name("fresh.md").touch()
    assert start().log().startswith("Logged step 1.") and start("fresh").file.read_text()


def test_a_renamed_file_is_still_its_loop(loop):
    loop.log()
    renamed = loop.file.rename(loop.file.with_name("my notes.md"))
    loop.log()
    assert numbers(renamed.read_text()) == [1, 2] and not loop.file.exists()


@pytest.mark.sqlite
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_a_step_is_added_to_a_long_file_as_to_a_short_one(machine, tools, encoding, newline):
    def log(number):
        return tools.text("log_step", session_id="long", action=f"Part {number}", result="é 解 w\n" * 900, failed=False)

    tools.text("init_loop", session_id="long", objective="Go on")
    for number in range(20):
        log(number)
    file = machine.data / "loops" / "long.md"
    edited = file.read_text("utf-8").replace("**Step 3**", "My note.\n\n**Step 70**")
    file.write_text(edited, encoding, newline=newline)
    reply = log("last")
    saved = file.read_bytes().decode(encoding)
    assert saved.count("\r\n") == (saved.count("\n") if newline == "\r\n" else 0)
    before, after = (Document.parse(text, "").section(ACTIVE) for text in (edited, saved))
    assert after.startswith(before) and after.removeprefix(before).count("**Step ") == 1
    assert reply.startswith("Logged step 71.") and f"{count_words(after)} words" in reply
