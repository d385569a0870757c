import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.machine import executable

from hardwon.store.search.semantic import embedding, models

needs_extra = pytest.mark.skipif(not models.is_installed(), reason="needs the [semantic] extra")
OTHER_WORDS = "the automobile engine fails to turn over"
NOTES = ["My car won't start", "Stream each large upload", "Sign releases with the hardware key"]


@pytest.fixture
def model(machine):
    """A copy of the model, as the local folder that the settings name."""
    if not (source := os.environ.get("SEMANTIC_MODEL_FOLDER")) or not models.is_installed():
        pytest.skip("needs the [semantic] extra, and SEMANTIC_MODEL_FOLDER as .ci/setup.d/search.sh sets it")
    machine.configure('semantic_model = "~/model"')
    return Path(shutil.copytree(source, machine.home / "model"))


def embed(machine):
    with machine.context() as ctx:
        embedding.keep_up(ctx)
        return embedding.status(ctx)


def test_without_a_model_nothing_is_fetched_or_said(machine, memory):
    note = memory.note(NOTES[0])
    assert embed(machine).embedded == 0
    assert memory.tools.call("mem_recall", q="car").keys() == {"n", "r"}
    assert memory.find("car") == [note]
    assert not (machine.data / "models").exists()


@needs_extra
def test_a_missing_folder_is_named(machine):
    machine.configure('semantic_model = "~/nowhere"')
    assert "nowhere must hold tokenizer.json" in machine.run("semantic", "index", status=1).stderr


@needs_extra
@pytest.mark.slow
def test_a_download_that_fails_says_so(machine):
    failed = machine.run("semantic", "download", env={"HF_HUB_OFFLINE": "1"}, status=1)
    assert "could not be downloaded" in failed.stderr
    with machine.connect() as tools:
        assert "note" not in tools.call("mem_recall", q="car")


@pytest.mark.semantic
class TestWithTheModel:
    def test_other_words_find_a_record_once_it_is_embedded(self, model, machine, memory):
        car, *_ = map(memory.note, NOTES)
        assert memory.find(OTHER_WORDS) == []
        embed(machine)
        assert memory.find(OTHER_WORDS) == [car]
        assert memory.find("sourdough bread recipe") == []
        assert not (machine.home / ".cache").exists(), "ONNX Runtime keeps its telemetry there"

    def test_what_is_not_embedded_yet_is_found_by_its_words(self, model, machine, memory):
        memory.note("The upload of avatars is slow")
        embed(machine)
        fresh = memory.note("The CSV upload times out")
        assert memory.find("csv upload")[0] == fresh

    def test_a_briefing_holds_a_lesson_in_other_words(self, model, machine, memory):
        wanted, _ = memory.patterns("Postgres queries take seconds without an index", NOTES[2])
        embed(machine)
        assert [item["id"] for item in memory.tools.call("mem_get_briefing", d="The database is slow")["pat"]] == [
            wanted
        ]

    def test_filters_changes_and_forgetting_hold(self, model, machine, memory):
        ours, theirs = (memory.note(NOTES[0], name="Trouble", j=project) for project in ("shop", "blog"))
        embed(machine)
        assert memory.find(OTHER_WORDS, j="shop") == [ours]
        memory.tools.text("forget", id=theirs)
        memory.note(NOTES[1], name="Trouble", j="shop")
        memory.note(NOTES[2])
        assert memory.find(OTHER_WORDS) == []

    @pytest.mark.parametrize("damage", [Path.unlink, lambda weights: weights.write_bytes(b"not a model")])
    def test_a_lost_model_leaves_search_by_words_and_says_so(self, model, machine, memory, damage):
        car = memory.note(NOTES[0])
        embed(machine)
        damage(model / models.WEIGHTS[0])
        reply = memory.tools.call("mem_recall", q="car")
        assert [hit["id"] for hit in reply["r"]] == [car]
        assert "by words alone" in reply["note"]
        assert not embed(machine).ready

    def test_a_changed_model_says_so_and_embeds_again(self, model, machine, memory):
        car = memory.note(NOTES[0])
        embed(machine)
        with open(model / models.TOKENIZER, "a") as file:
            file.write("\n")
        reply = memory.tools.call("mem_recall", q=OTHER_WORDS)
        assert reply["r"] == []
        assert "model has changed" in reply["note"]
        embed(machine)
        reply = memory.tools.call("mem_recall", q=OTHER_WORDS)
        assert ([hit["id"] for hit in reply["r"]], reply.get("note")) == ([car], None)

    @pytest.mark.slow
    def test_the_command_embeds_everything(self, model, machine, memory):
        memory.task("Chores", *(f"step {n}" for n in range(20)))
        assert machine.json("semantic", "status")["embedded"] == 0
        assert machine.json("semantic", "index")["embedded"] == 21

    @pytest.mark.slow
    def test_a_running_server_embeds_by_itself(self, model, machine):
        with machine.serve() as tools:
            tools.call("mem_store_entity", t="S", nm=NOTES[0])
            deadline = time.monotonic() + 120
            while not tools.call("mem_recall", q=OTHER_WORDS)["r"]:
                assert time.monotonic() < deadline
                time.sleep(0.3)

    @pytest.mark.slow
    @pytest.mark.sqlite
    def test_a_server_ends_cleanly_in_the_middle_of_embedding(self, model, machine, memory):
        memory.task("Chores", *(f"step {n} " * 60 for n in range(600)))
        server = subprocess.Popen([executable("hardwon"), "serve"], env=machine.env, stdin=subprocess.PIPE)
        with server, closing(sqlite3.connect(machine.settings.database)) as db:
            deadline = time.monotonic() + 120
            while not db.execute("SELECT 1 FROM search_vectors").fetchall():
                assert time.monotonic() < deadline
                time.sleep(0.05)
        assert server.returncode == 0

    def test_ask_answers_a_question_in_other_words(self, machine, model, converse):
        for said in NOTES:
            converse().answer(said)
        with machine.connect() as tools:
            assert NOTES[0] not in tools.text("ask", question=OTHER_WORDS)
            embed(machine)
            assert NOTES[0] in tools.text("ask", question=OTHER_WORDS)
            assert "Nothing" in tools.text("ask", question="how is sourdough baked?")
