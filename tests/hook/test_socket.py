"""The hook's process forwards to a server. Whatever becomes of the server, each event is stored once."""

import json
import marshal
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.checks import CheckedProject
from support.hooks import Claude
from support.learning import NO_PYTEST, Project
from support.machine import Machine, executable
from support.wire import OPENING

import hardwon
from hardwon.clients.setup.destination import Destination
from hardwon.events import backlog, flow, spool
from hardwon.hook import main, start
from hardwon.server import hooks
from hardwon.store import heartbeat

pytestmark = [pytest.mark.sqlite, pytest.mark.skipif(os.name == "nt", reason="Windows has no socket")]

# With long waits, so that a busy machine does not decide which way an event goes.
HOOK = "from hardwon.hook import main; main.DEADLINE_SECONDS = 60; main._GREETING_SECONDS = {}; main._OWN_SECONDS = {}"


def start_hook(claude, payload, *, greeting=20, answer=40, env=None, cwd=None):
    command = [sys.executable, "-c", HOOK.format(greeting, 60 - answer) + "; main.main()", "claude-code"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    hook = subprocess.Popen(command, env=claude.machine.env | (env or {}), cwd=cwd or claude.folder, **pipes)
    hook.stdin.write(json.dumps(payload).encode())
    hook.stdin.close()
    return hook


def reply_of(hook):
    with hook:
        reply, complaints = hook.stdout.read(), hook.stderr.read()
    assert (hook.returncode, complaints) == (0, b"")
    return json.loads(reply)


def send(claude, payload, **options):
    return reply_of(start_hook(claude, payload, **options))


def ran(claude, command="make", **fields):
    """It has no id, so only its time tells it from a retry."""
    return claude.payload("PostToolUse", tool_name="Bash", tool_input={"command": command}, **fields)


def failed(claude):
    return ran(claude, "pytest tests/test_tax.py") | {
        "hook_event_name": "PostToolUseFailure",
        "error": f"Exit code 127\n{NO_PYTEST}",
    }


def actions(claude):
    with claude.machine.context() as ctx:
        backlog.drain(ctx)
    return [step.action for step in claude.steps]


def was_served(home):
    """Whether a server has answered since this was last asked."""
    served = heartbeat.last_events(str(home), served=True)
    shutil.rmtree(home / "last-served", ignore_errors=True)
    return bool(served)


def sockets(machine):
    return list((machine.data / main.SOCKETS).iterdir())


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def server(machine):
    with hooks.answering(str(machine.data)):
        yield


@contextmanager
def real_server(machine):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([executable("hardwon"), "serve"], env=machine.env, cwd=machine.home, **pipes) as process:
        try:
            process.stdin.write(json.dumps(OPENING[0]).encode() + b"\n")
            process.stdin.flush()
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


@pytest.fixture
def held(monkeypatch):
    """Holds the next event before it is stored, until `go` is set."""
    reached, go, handle = threading.Event(), threading.Event(), flow.handle

    def slowly(ctx, event):
        monkeypatch.setattr(flow, "handle", handle)
        reached.set()
        go.wait(60)
        return handle(ctx, event)

    monkeypatch.setattr(flow, "handle", slowly)
    yield reached, go
    go.set()


def test_both_ways_give_the_same_reply_and_store_the_same(machine):
    shop = Project(machine)
    shop.meet_trap()
    alone, served = Claude(machine, shop.folder), Claude(machine, shop.folder)
    reply = send(alone, failed(alone))
    assert "bin/test" in json.dumps(reply) and not was_served(machine.data)
    with hooks.answering(str(machine.data)):
        assert "bin/test" in json.dumps(send(served, failed(served)))
    assert was_served(machine.data)
    assert [step[1:9] for step in served.steps] == [step[1:9] for step in alone.steps] != []


def test_the_registered_line_works_with_a_server_without_one_and_after_its_script_has_moved(machine, claude):
    line = Destination(machine.settings, machine.env).hook_command("claude-code", "PostToolUse")

    def run(line, command):
        payload = json.dumps(ran(claude, command)).encode()
        done = subprocess.run(line, shell=True, input=payload, env=machine.env, capture_output=True, check=True)
        assert done.stdout == b"{}\n"

    run(line, "make alone")
    run(line.replace("start.py", "moved.py"), "make moved")
    with hooks.answering(str(machine.data)):
        until(lambda: run(line, "make served") or was_served(machine.data))
    assert list(dict.fromkeys(actions(claude))) == ["make alone", "make moved", "make served"]


def test_the_forwarder_loads_nothing_but_small_built_in_modules(machine, claude, server):
    def imported():
        command = [sys.executable, "-EPS", "-X", "importtime", start.__file__, "claude-code"]
        done = subprocess.run(command, input=json.dumps(ran(claude)), env=machine.env, capture_output=True, text=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    until(lambda: not {"os", "re", "json", "typing", "enum", "site", "hardwon"} & imported())


def test_the_hooks_own_environment_and_folder_decide(machine, claude, server):
    send(claude, ran(claude, "make secret"), env={"HARDWON_CAPTURE": "off"})
    assert was_served(machine.data)
    send(claude, ran(claude, "make elsewhere") | {"cwd": "."}, env={"HARDWON_DB": "other.db"})
    assert was_served(machine.data)
    send(claude, ran(claude, "make here"))
    assert actions(claude) == ["make here"]
    machine.env["HARDWON_DB"] = str(claude.folder / "other.db")
    assert actions(claude) == ["make elsewhere"]
    assert machine.json("status", cwd=claude.folder)["projects"] == 1


def test_a_check_asks_git_in_the_hooks_environment(machine, server):
    project = CheckedProject(machine)
    project.instruct(never_commit="notes.md", strict=True)
    (project.folder / "notes.md").write_text("Mine.")
    (machine.home / "ignored").write_text("notes.md")
    claude = Claude(machine, project.folder)
    commit = ran(claude, "git add -A && git commit -m All") | {"hook_event_name": "PreToolUse"}
    ignoring = {"GIT_CONFIG_PARAMETERS": f"'core.excludesfile={machine.home / 'ignored'}'"}
    assert send(claude, commit, env=ignoring) == {}
    assert "deny" in json.dumps(send(claude, commit)) and was_served(machine.data)


def test_only_the_owner_can_reach_the_socket_and_the_hook_trusts_no_other(machine, claude, server):
    [path] = sockets(machine)
    assert [stat.S_IMODE(file.stat().st_mode) for file in (path.parent, path)] == [0o700, 0o600]
    path.parent.chmod(0o777)
    send(claude, ran(claude))
    assert (actions(claude), was_served(machine.data)) == (["make"], False)


def test_a_home_too_long_for_a_sockets_address_is_served(tmp_path, monkeypatch):
    machine = Machine(tmp_path / ("long" * 40))
    monkeypatch.setattr("tempfile.tempdir", str(machine.home))
    claude = Claude(machine, machine.home)
    with hooks.answering(str(machine.data)):
        send(claude, ran(claude))
    assert (actions(claude), was_served(machine.data)) == (["make"], True)


def test_a_stale_socket_is_removed_and_the_next_server_answers(machine, claude, server, monkeypatch):
    monkeypatch.chdir(machine.data / main.SOCKETS)
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(f"{main.installation()}0")
    send(claude, ran(claude))
    assert (actions(claude), was_served(machine.data), len(sockets(machine))) == (["make"], True, 1)


def test_a_server_of_another_version_is_not_asked(machine, claude, server, tmp_path):
    shutil.copytree(Path(hardwon.__file__).parent, tmp_path / "upgraded" / "hardwon")
    send(claude, ran(claude), env={"PYTHONPATH": str(tmp_path / "upgraded")})
    assert (actions(claude), was_served(machine.data), len(sockets(machine))) == (["make"], False, 1)


def test_a_server_that_is_too_slow_commits_nothing_once_the_hook_has_taken_over(machine, claude, server, held):
    reached, go = held
    hook = start_hook(claude, ran(claude), greeting=1.5, answer=2)
    assert reply_of(hook) == {} and reached.is_set()
    # Without the step, a commit by the server would show.
    with machine.context() as ctx, ctx.db.write():
        assert ctx.db.execute("DELETE FROM steps") == 1
        ctx.db.execute("DELETE FROM search_documents")
    late = [thread for thread in threading.enumerate() if thread.name == "hook"]
    # Another event overtakes it, so its thread ends with it.
    send(claude, ran(claude), env={"HARDWON_CAPTURE": "off"})
    go.set()
    until(lambda: not any(thread.is_alive() for thread in late))
    assert (actions(claude), spool.size(str(machine.data))) == ([], 0)


def test_an_event_that_hangs_holds_up_no_other(machine, claude, server, held):
    reached, go = held
    first = start_hook(claude, ran(claude, "make first", agent_id="a"))
    assert reached.wait(60)
    send(claude, ran(claude, "make second"))
    assert was_served(machine.data)
    go.set()
    reply_of(first)
    assert actions(claude) == ["make second", "make first"]


def test_events_that_wait_behind_a_slow_one_take_turns(machine, claude, server, held, monkeypatch):
    reached, go = held
    first = start_hook(claude, ran(claude, "make first", agent_id="first"))
    assert reached.wait(60)
    # Only the first is overtaken, however slow the machine.
    monkeypatch.setattr("hardwon.server.hook_queue._TURN_SECONDS", 5)
    handle, threads = flow.handle, set()
    monkeypatch.setattr(flow, "handle", lambda *given: threads.add(threading.current_thread()) or handle(*given))
    for hook in [start_hook(claude, ran(claude, f"make {n}", agent_id=str(n))) for n in range(4)]:
        reply_of(hook)
    go.set()
    reply_of(first)
    assert (len(threads), len(actions(claude))) == (1, 5)


def test_a_hook_that_sends_nothing_or_half_holds_up_no_other(machine, claude, server, monkeypatch):
    monkeypatch.chdir(machine.data / main.SOCKETS)
    with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as cut_off:
        for hook in (silent, cut_off):
            hook.connect(sockets(machine)[0].name)
        cut_off.sendall(marshal.dumps(("call", 1, b"payload"))[:-3])
        cut_off.shutdown(socket.SHUT_WR)
        assert b"".join(iter(lambda: cut_off.recv(10), b"")) == main.ALIVE
        send(claude, ran(claude))
    assert (actions(claude), was_served(machine.data)) == (["make"], True)


def test_an_event_whose_reply_is_lost_after_its_commit_is_stored_once(machine, claude, server, monkeypatch):
    monkeypatch.setattr("hardwon.hook.run.Run.finish", lambda *_: 1 / 0)
    assert send(claude, ran(claude)) == {}
    assert actions(claude) == ["make"]


def test_a_server_spools_what_the_store_cannot_take(machine, claude, server):
    with machine.context() as ctx, ctx.db.write():
        send(claude, ran(claude))
    assert (spool.size(str(machine.data)), was_served(machine.data), actions(claude)) == (1, True, ["make"])


def test_a_server_follows_a_home_that_is_replaced(machine, claude, server):
    send(claude, ran(claude, "make before"))
    machine.data.rename(machine.home / "old")
    machine.data.mkdir()
    until(lambda: (machine.data / main.SOCKETS).exists() and sockets(machine))
    send(claude, ran(claude, "make after"))
    assert (actions(claude), was_served(machine.data)) == (["make after"], True)


def test_twelve_agents_at_once_are_all_answered(machine, claude, server):
    claude.start()
    for hook in [start_hook(claude, ran(claude, f"make {n}", agent_id=str(n))) for n in range(12)]:
        reply_of(hook)
    assert sorted(actions(claude)) == sorted(f"make {n}" for n in range(12))


def test_a_server_ends_with_its_client_and_takes_its_socket_along(machine, claude):
    with real_server(machine) as process:
        send(claude, ran(claude))
        process.stdin.close()
        assert process.wait(60) == 0
    assert (actions(claude), was_served(machine.data), sockets(machine)) == (["make"], True, [])


@pytest.mark.slow
def test_of_two_servers_a_suspended_one_is_passed_over_and_returns(machine, claude):
    with real_server(machine) as one, real_server(machine) as other:
        first, second = sorted((one, other), key=lambda process: str(process.pid))
        first.send_signal(signal.SIGSTOP)
        send(claude, ran(claude, "make first"), greeting=3)
        assert was_served(machine.data) and len(sockets(machine)) == 1
        second.send_signal(signal.SIGSTOP)
        send(claude, ran(claude, "make second"), greeting=0.2)
        assert not was_served(machine.data)
        first.send_signal(signal.SIGCONT)
        until(lambda: sockets(machine))
        send(claude, ran(claude, "make third"))
        assert was_served(machine.data)
    assert actions(claude) == ["make first", "make second", "make third"]


@pytest.mark.slow
def test_a_server_killed_in_mid_call_costs_nothing(machine, claude):
    with real_server(machine) as process, machine.context() as ctx:
        with ctx.db.write():
            hook = start_hook(claude, ran(claude))
            until(lambda: heartbeat.last_events(str(machine.data)))
            process.kill()
        assert reply_of(hook) == {}
    assert actions(claude) == ["make"]


@pytest.mark.slow
def test_a_server_that_is_busy_with_a_slow_tool_answers_hooks(machine, claude):
    from filelock import FileLock

    with machine.serve() as tools, FileLock(machine.data / "loops.lock") as lock:
        slow = threading.Thread(target=lambda: tools.text("init_loop", session_id="wait", objective="Wait"))
        slow.start()
        send(claude, ran(claude))
        assert slow.is_alive() and was_served(machine.data)
        lock.release()
        slow.join()
    assert actions(claude) == ["make"]
