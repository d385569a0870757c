import gzip
import json
from pathlib import Path

import pytest
from support.filled import fill, state, take
from support.machine import Machine

from hardwon.model.errors import InvalidInput, Refused
from hardwon.operations.archives import export
from hardwon.store import reindex, tables


def rows(machine):
    """A loop's row names its file, which differs between stores."""
    return state(machine, "loops")


def exported(machine, name="memory.jsonl"):
    path = machine.home / name
    with machine.context() as ctx:
        export(ctx, str(path))
    return path


def test_an_archive_carries_everything_and_importing_it_twice_changes_nothing(machine, tools, other):
    ids = fill(tools)
    machine.run("export", "memory.jsonl")
    assert other.json("import", machine.home / "memory.jsonl")["errors"] == 0
    assert rows(other) == rows(machine)
    assert take(other, machine.home / "memory.jsonl").total("imported") == 0
    assert rows(other) == rows(machine)
    with other.connect() as there:
        assert there.call("mem_recall", q="profiled parser")["r"][0]["id"] == ids["step"]
        assert there.read("loop://upload.v2") == tools.read("loop://upload.v2")


def test_the_manual_names_every_table_of_the_store():
    manual = (Path(__file__).parents[2] / "docs" / "archives.md").read_text(encoding="utf-8")
    assert [name for name in tables.every() if f"`{name}`" not in manual] == []


def test_two_stores_that_went_their_own_ways_end_as_their_union(machine, tools, other):
    task = fill(tools)["task"]
    take(other, exported(machine))
    with other.connect() as there:
        for agent, word in ((tools, "here"), (there, "there")):
            agent.call("mem_record_step", tid=task, action=f"Went on {word}")
            agent.call("mem_commit_wiki", sections=[{"sec": "pat", "j": "shop", "x": f"Written {word}"}])
            agent.call("observe", pattern="pref:pm=pnpm", project="shop")
        take(other, exported(machine))
        assert there.call("get_instinct", pattern="pref:pm=pnpm")["confidence"] == 4
        there.call("mem_record_step", tid=task, action="And on")
    merged = rows(other)
    steps = [step["action"] for step in merged["steps"] if step["trace"] == task]
    assert steps == ["Profiled the parser", "Went on there", "Went on here", "And on"]
    assert [page["version"] for page in merged["wiki_pages"]] == [1, 2, 3, 4]


def test_an_import_indexes_what_it_brings_and_leaves_the_rest_of_the_index_alone(machine, tools, other):
    fill(tools)
    take(other, exported(machine))
    tools.call("mem_commit_wiki", sections=[{"sec": "pat", "j": "shop", "x": "Third walrus"}])
    tools.call("mem_store_entity", t="C", nm="parser", j="shop", obs=["Eats a walrus"])
    with other.context() as ctx, ctx.db.write():
        ctx.db.execute("UPDATE search_documents SET strength = 77 WHERE kind = 'step'")
    take(other, exported(machine))
    with other.context() as ctx, other.connect() as second:
        assert reindex.is_sound(ctx)
        assert set(ctx.db.column("SELECT strength FROM search_documents WHERE kind = 'step'")) == {77}
        assert second.call("mem_recall", q="walrus")["n"] == 2


def test_forgetting_holds_against_an_older_archive_and_travels_in_a_newer_one(machine, tools, other):
    ids = fill(tools)
    older = exported(machine).rename(machine.home / "older.jsonl")
    take(other, older)
    for doomed in (ids["task"], ids["entity"], "pref:pm=pnpm"):
        tools.call("forget", id=doomed)
    after_forgetting = rows(machine)
    take(machine, older)
    take(other, exported(machine))
    assert rows(machine) == rows(other) == after_forgetting


def test_a_loop_that_was_forgotten_there_loses_its_file_here(machine, tools, other):
    fill(tools)
    take(other, exported(machine))
    tools.call("forget", id=next(trace["id"] for trace in rows(machine)["traces"] if trace["kind"] == "loop"))
    take(other, exported(machine))
    assert list((other.data / "loops").iterdir()) == []


def test_a_refused_archive_erases_no_loop(machine, tools, other):
    fill(tools)
    take(other, exported(machine))
    tools.call("forget", id=rows(machine)["loop_entries"][0]["trace"])
    path = exported(machine)
    path.write_text(path.read_text().replace('"evidence":[', '"evidence":[7,'))
    with pytest.raises(InvalidInput, match="Nothing was imported"):
        take(other, path)
    assert len(list((other.data / "loops").glob("*.md"))) == 1


def test_a_repository_is_recognised_under_another_id(machine, other):
    remote = "https://example.com/team/shop.git"
    here, there = machine.repo("shop"), other.repo("checkout", remote)
    with machine.connect(here) as agent:
        agent.call("observe", pattern="fix:cache")
        machine.git(here, "remote", "add", "origin", remote)
    with machine.connect(here) as agent, other.connect(there) as second:
        agent.call("observe", pattern="fix:cache")
        second.call("observe", pattern="fix:cache")
        take(other, exported(machine))
        record = second.call("get_instinct", pattern="fix:cache")
    assert (record["confidence"], record["projects"]) == (3, ["shop"])


def test_an_archive_is_read_however_it_was_saved(machine, tools, other):
    fill(tools)
    path = exported(machine)
    path.write_bytes(("\n" + path.read_text()).replace("\n", "\r\n\r\n").rstrip().encode("utf-16"))
    take(other, path)
    assert rows(other) == rows(machine)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[1:], "without its first line"),
        (lambda lines: [line for line in lines if '"steps"' not in line], "records were written, and"),
        (lambda lines: [*lines[:5], lines[5][:30]], "line 6: not a JSON object"),
        (lambda lines: [lines[0].replace('"version":1', '"version":2'), *lines[1:]], "Upgrade"),
        (
            lambda lines: [line.replace('"tags":"[]"', '"tags":7') for line in lines],
            "tags is not valid: it must be text",
        ),
    ],
)
def test_an_unsound_archive_is_refused_whole(machine, tools, other, spoil, cause):
    fill(tools)
    path = exported(machine)
    path.write_text("\n".join(spoil(path.read_text().splitlines())))
    with pytest.raises(InvalidInput, match=cause):
        take(other, path)
    assert not any(rows(other).values())


def test_secrets_typed_into_an_archive_do_not_reach_the_store(machine, tools, other):
    fill(tools)
    path = exported(machine)
    path.write_text(
        path.read_text().replace("the parser", "PGPASSWORD=tr0ub4dor psql").replace("what CI does", "mysql -ptr0ub4dor")
    )
    take(other, path)
    assert "tr0ub4dor" not in json.dumps(rows(other))


def test_an_archive_named_gz_is_compressed_and_is_read_under_any_name(machine, tools, other):
    fill(tools)
    packed = exported(machine, "memory.jsonl.gz")
    assert gzip.decompress(packed.read_bytes()).splitlines()[1:] == exported(machine).read_bytes().splitlines()[1:]
    take(other, packed.rename(machine.home / "memory"))
    assert rows(other) == rows(machine)


@pytest.mark.parametrize("spoil", [lambda raw: raw[:-200], lambda raw: raw[:-200] + bytes(200), lambda raw: raw[:12]])
def test_a_damaged_compressed_archive_is_refused_whole(machine, tools, other, spoil):
    fill(tools)
    packed = exported(machine, "memory.jsonl.gz")
    packed.write_bytes(spoil(packed.read_bytes()))
    with pytest.raises(InvalidInput, match=r"damaged or cut short|not valid"):
        take(other, packed)
    assert not any(rows(other).values())


def test_what_only_a_newer_version_knows_is_skipped_and_a_later_import_adds_it(machine, tools, other):
    fill(tools)
    path = exported(machine)
    text = path.read_text()
    for known, new in [("watches", "clocks"), ("pattern", "recipe"), ("rated", "paused")]:
        text = text.replace(f'"{known}"', f'"{new}"')
    newer = path.with_name("newer.jsonl")
    newer.write_text(text.replace('"origin":', '"mood":"glad","origin":'))
    report = take(other, newer)
    assert report.counts["other records"]["errors"] == len(rows(machine)["watches"])
    assert all(name in " ".join(report.lines()) for name in ("'clocks'", "'recipe'", "'mood'", "Upgrade"))
    arrived = {lesson["kind"] for lesson in rows(other)["lessons"]}
    assert arrived == {lesson["kind"] for lesson in rows(machine)["lessons"]} - {"pattern"}
    take(other, path)
    assert rows(other)["lessons"] == rows(machine)["lessons"]


def test_a_dash_is_not_taken_for_a_file_name(machine):
    assert "give a file name" in machine.run("export", "-", status=2).stderr


def test_an_export_replaces_only_an_archive(machine):
    exported(machine)
    exported(machine).write_text("My notes")
    with pytest.raises(Refused, match="not an archive"):
        exported(machine)


@pytest.mark.postgres
def test_everything_travels_to_postgresql_and_back(tmp_path, postgres_url):
    laptop, server, next_laptop = (Machine(tmp_path / name) for name in ("laptop", "server", "next"))
    server.env["HARDWON_DB"] = postgres_url
    with laptop.connect() as agent:
        step, loop = fill(agent)["step"], agent.read("loop://upload.v2")
    for source, target in ((laptop, server), (server, next_laptop)):
        take(target, exported(source))
        assert rows(target) == rows(laptop)
        with target.connect() as agent:
            assert agent.call("mem_recall", q="profiled parser")["r"][0]["id"] == step
            assert agent.read("loop://upload.v2") == loop
