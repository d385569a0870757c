import pytest

from hardwon.loops import importing
from hardwon.operations.tools import loops
from hardwon.store import traces

ORIGINAL = """\
---
status: BLOCKED
session_id: nightly.etl
current_step: 5
self_heal_strategy: >-
  Ask which warehouse
  to use
last_updated: '2026-03-02T09:40:00.000Z'
---
# Objective
Move the nightly job.

# System Instructions (Read Only)
Their guide.

# Active Context (Detailed)
Context was compacted. See history.


---
**Step 4** [2026-03-02T09:30:00.000Z]
*Action:* Read the crontab
*Result:* It holds
# run at midnight
0 0 * * * wombat

---
**Step 5** [2026-03-02T09:31:00.000Z]
*Action:* Connected
*Result:* Two warehouses answer

***
**BLOCKER REPORTED:**
Which warehouse?
***

# Compacted History (Summarized)
**Summary up to Step 3** [2026-03-02T09:20:00.000Z]
The job is found.
"""
LATER = ORIGINAL.replace("09:40", "10:40").replace("Two warehouses", "Three warehouses")


@pytest.fixture
def ctx(machine):
    with machine.context() as ctx:
        yield ctx


def test_a_folder_of_the_original_is_imported_once_and_can_be_carried_on(ctx, tmp_path, tools):
    folder = tmp_path / "original"
    folder.mkdir()
    for name, text in {"nightly_etl.md": ORIGINAL, "empty.md": "", "notes.md": "hi", "x.md.tmp.1": LATER}.items():
        (folder / name).write_text(text)

    assert [loop.result for loop in importing.import_path(ctx, str(folder))] == ["skipped", "added", "skipped"]
    assert importing.import_path(ctx, str(folder))[1].result == "unchanged"
    assert loops.read_loop(ctx, "nightly.etl") == ORIGINAL
    assert loops.list_loops(ctx)["loops"][0]["blockers"] == ["Which warehouse?"]

    loops.resume_loop(ctx, "nightly.etl", "The new one.")
    assert loops.log_step(ctx, "nightly.etl", "Switched", "ok", False).startswith("Logged step 6.")
    loops.compact_memory(ctx, "nightly.etl", "Moved.")
    assert "wombat" not in loops.read_loop(ctx, "nightly.etl") and ">>>wombat<<<" in tools.text(
        "mem_recall", q="wombat"
    )
    assert (folder / "nightly_etl.md").read_text() == ORIGINAL


def test_the_later_copy_wins_but_never_over_work_done_here(ctx):
    results = [importing.import_text(ctx, text, "x.md").result for text in (ORIGINAL, LATER, ORIGINAL)]
    assert results == ["added", "updated", "unchanged"]

    loops.resume_loop(ctx, "nightly.etl", "The new one.")
    assert importing.import_text(ctx, LATER.replace("'2026", "'2126"), "x.md").result == "skipped"
    loops.delete_loop(ctx, "nightly.etl")
    assert importing.import_text(ctx, LATER, "x.md").result == "forgotten"


def test_an_exported_loop_rejoins_its_trace_without_doubling_steps(ctx, loop):
    loop.log()
    loop.ask("Which?", "That.")
    loop.compact()
    loop.log()
    ((row, markdown),) = importing.exported(ctx)
    loop.file.unlink(missing_ok=True)
    with ctx.db.write():
        ctx.db.execute("DELETE FROM loops")
        ctx.db.execute("DELETE FROM loop_entries")

    assert importing.import_text(ctx, markdown, "archive", trace_id=row.trace).result == "added"
    assert loop.read() == markdown and traces.get(ctx, row.trace).step_count == 5


@pytest.mark.sqlite
def test_a_file_copied_into_the_folder_is_a_loop(loop, tools):
    loop.file.with_name("nightly_etl.md").write_text(ORIGINAL)
    assert "resumed" in tools.text("resume_loop", session_id="nightly.etl", user_input="The new one.")
