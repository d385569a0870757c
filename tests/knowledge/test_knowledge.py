import json
import re

import pytest

ISO = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"


def store(tools, nm, t="C", **more):
    return tools.call("mem_store_entity", t=t, nm=nm, **more)["id"]


def recalled(tools, q, **more):
    return [(hit["tbl"], hit["id"]) for hit in tools.call("mem_recall", q=q, **more)["r"]]


def test_everything_written_is_found_under_the_id_that_its_write_returned(tools):
    tid = tools.call("mem_start_task", d="Repair the zeppelin")["tid"]
    written = {
        "zeppelin": ("traces", tid),
        "gondola": ("trace_steps", tools.call("mem_record_step", tid=tid, action="Look", result="gondola loose")["id"]),
        "helium": ("corrections", tools.call("mem_record_correction", tid=tid, wrong="Hydrogen", fix="Helium")["id"]),
        "ballast": ("patterns", tools.call("mem_commit_synthesis", tid=tid, patterns=["Check the ballast"])["ids"][0]),
        "mooring": ("entities", store(tools, "Mast", d="For mooring")),
        "rudder": ("observations", store(tools, "Tail", obs=["The rudder sticks"])),
        "hangar": ("wiki_pages", tools.call("mem_commit_wiki", sections=[{"sec": "pat", "x": "Hangar 2"}])["ids"][0]),
    }
    for word, (table, record) in written.items():
        assert recalled(tools, word)[0] == (table, record)
        assert tools.call("mem_get_entity", id=record)["id"] == record


def test_recall_filters_by_project_and_type(tools):
    error, code = store(tools, "Parser crash", "E", j="shop"), store(tools, "Parser module", j="blog")
    assert len(recalled(tools, "parser")) == 2
    assert recalled(tools, "parser", j="blog") == [("entities", code)]
    assert recalled(tools, "parser", t="error") == [("entities", error)]
    assert recalled(tools, "parser", j="unheard-of") == []
    assert "t must be one of" in tools.error("mem_recall", q="parser", t="Z")


def test_an_entity_of_the_same_name_is_added_to(tools):
    first = store(tools, "Parser", obs=["Slow"], tags=["csv"])
    assert store(tools, "Parser", d="Reads rows", obs=["Slow", "Leaks"], tags=["io"]) == first
    assert store(tools, "Parser", j="blog") != first
    entity = tools.call("mem_get_entity", id=first)
    assert [seen["x"] for seen in entity["obs"]] == ["Leaks", "Slow"]
    assert (entity["ta"], entity["meta"]) == ("csv|io", {"d": "Reads rows"})


def test_edges_join_any_records_once_and_can_be_read_in_both_codecs(machine, tools):
    tid = tools.call("mem_start_task", d="Fix the crash")["tid"]
    error = store(tools, "Crash", "error", d="On start")
    edge = tools.call("mem_add_relationship", src=error, tgt=tid, rel="resolved_by")["id"]
    assert tools.call("mem_add_relationship", src=error, tgt=tid, rel="RB")["id"] == edge
    assert "tgt" in tools.error("mem_add_relationship", src=error, tgt="nothing", rel="RB")
    assert "depends_on" in tools.error("mem_add_relationship", src=error, tgt=tid, rel="likes")
    compact = tools.call("mem_get_entity", id=error)
    assert (compact["eg"], compact["ts"]) == ([f"{error}>RB>{tid}"], "just now")
    with machine.connect(env={"SELF_LEARNING_MCP_CODEC": "verbose"}) as verbose_tools:
        verbose = verbose_tools.call("mem_get_entity", id=error)
    assert verbose["edges"] == [{"id": edge, "rel": "RB", "src": error, "tgt": tid}]
    assert verbose["meta"] == {"description": "On start"}
    assert re.fullmatch(ISO, verbose["ts"]) and verbose["ts"] == compact["at"]


def test_an_unknown_entity_is_a_result_and_not_an_error(tools):
    assert tools.call("mem_get_entity", id="nothing") == {"error": "Entity not found", "id": "nothing"}


def test_the_graph_is_filtered_by_type_link_project_and_age(tools, clock):
    old = store(tools, "Old", "E", j="shop")
    clock.advance(minutes=90)
    new = store(tools, "New")
    tid = tools.call("mem_start_task", d="Work")["tid"]
    clock.advance(minutes=5)
    (anti,) = tools.call("mem_commit_synthesis", tid=tid, anti=["Guessing"])["anti_ids"]
    tools.call("mem_add_relationship", src=old, tgt=new, rel="CB")

    def listed(**filters):
        return [row["id"] for row in tools.call("mem_query_graph", **filters)["r"]]

    assert [row["ts"] for row in tools.call("mem_query_graph")["r"]] == ["just now", "5m", "2h"]
    assert listed(t="E") == [anti, old]
    assert listed(rel="caused_by") == [new, old]
    assert listed(j="shop") == [old]
    assert listed(since="30m") == [anti, new]
    assert listed(since="1mo", n="1") == [anti]


@pytest.mark.parametrize(("argument", "value"), [("since", "soon"), ("n", -1), ("t", "thing"), ("n", "many")])
def test_a_bad_graph_filter_is_named(tools, argument, value):
    assert tools.error("mem_query_graph", **{argument: value}).startswith(f"{argument} must be")


def test_the_wiki_shows_and_finds_only_the_newest_version(tools):
    for text in ("Use walrus", "Use penguin"):
        tools.call("mem_commit_wiki", sections=[{"sec": "pat", "j": "shop", "x": text}])
    page = {"sec": "pat", "j": "shop", "x": "Use penguin", "ver": 2}
    assert tools.call("mem_get_wiki")["pages"] == [page]
    assert tools.call("mem_get_wiki", j="blog")["pages"] == []
    assert [row["content"] for row in json.loads(tools.read("memory://wiki/latest"))] == ["Use penguin"]
    assert (len(recalled(tools, "penguin")), recalled(tools, "walrus")) == (1, [])


def test_the_wiki_material_covers_every_project_when_none_is_named(tools):
    tid = tools.call("mem_start_task", d="Work", j="shop")["tid"]
    tools.call("mem_record_correction", tid=tid, wrong="Guess", fix="Measure")
    tools.call("mem_commit_synthesis", tid=tid, patterns=["Profile first"], anti=["Tuning blind"])
    tools.call("mem_commit_wiki", sections=[{"sec": "pat", "j": "shop", "x": "So far"}])
    material = tools.call("mem_regenerate_wiki")["cx"]
    assert [material[part][0]["j"] for part in ("pat", "cor", "anti")] == ["shop"] * 3
    assert (material["existing_wiki"][0]["x"], material["entity_counts"]) == ("So far", {"E": 1})


@pytest.mark.sqlite
@pytest.mark.parametrize("kind", ["pattern", "task", "entity", "wiki"])
def test_what_is_forgotten_leaves_no_word_on_disk(machine, tools, kind):
    word = "xylophonic"
    tid = tools.call("mem_start_task", d=f"A {word} task" if kind == "task" else "A task")["tid"]
    tools.call("mem_set_watch", condition="marimba")
    if kind == "task":
        tools.call("mem_record_step", tid=tid, action=f"echo {word} marimba")
    record = {
        "task": lambda: tid,
        "pattern": lambda: tools.call("mem_commit_synthesis", tid=tid, patterns=[f"Be {word}"])["ids"][0],
        "entity": lambda: store(tools, word, obs=[f"Very {word} marimba"]),
        "wiki": lambda: tools.call("mem_commit_wiki", sections=[{"sec": "a", "x": word}] * 2)["ids"][1],
    }[kind]()
    assert recalled(tools, word)
    tools.call("forget", id=record)
    assert recalled(tools, word) == []
    assert "id" in tools.error("forget", id=record)
    assert not [path for path in machine.data.iterdir() if path.is_file() and b"xylophon" in path.read_bytes()]
