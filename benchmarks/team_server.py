"""Two replicas on one PostgreSQL under 50 clients: undisturbed, then through a killed replica and a database crash.

python -m benchmarks.team_server [--memories 100000] [--clients 50] [--seconds 60] [--filled FILE] [--beside PROGRAM]

Needs PostgreSQL's programs on PATH or in HARDWON_TEST_POSTGRES. Exits with 1 if a write was lost or doubled.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from itertools import cycle, islice

from benchmarks.common import executable, read_lines, scratch_home
from hardwon.model import clock
from hardwon.model.ids import new_id
from hardwon.model.records import Step, Trace
from hardwon.operations import tokens
from hardwon.operations.session import local_context
from hardwon.store import projects, traces
from hardwon.store.opening import load_settings
from hardwon.store.postgres import PostgresDatabase
from tests.support.postgres import Postgres, counting_round_trips, free_port, programs

TURNS = 4


def fill(ctx, tasks, memories):
    """Real tasks and their steps, over again under new project names until there are enough."""
    memories -= ctx.db.value("SELECT count(*) FROM steps")
    done = ctx.db.value("SELECT count(*) FROM traces")
    for number, task in islice(enumerate(cycle(tasks)), done, None):
        if memories <= 0:
            return
        with ctx.db.write():
            project = projects.for_write(ctx, f"{task['project']}-{number // len(tasks)}")
            trace = traces.save(ctx, Trace(new_id(), "task", project, task["task"], clock.now()))
            for step in task["steps"][:memories]:
                traces.add_step(ctx, trace, Step(trace.id, step["action"], output=step["output"] or ""))
        memories -= len(task["steps"])


def bulk_load(sqlite, postgres):
    """Filling SQLite and copying its rows is much quicker than filling PostgreSQL a step at a time."""
    sqlite.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab (main, search_postings, instance)")
    tables = ("projects", "project_keys", "traces", "steps", "search_documents", "search_totals", "tokens")
    sources = {table: f"SELECT * FROM {table}" for table in tables}
    sources["search_postings"] = """SELECT doc, '{"' || group_concat(term, '","') || '"}' FROM terms GROUP BY doc"""
    index = postgres.value("SELECT pg_get_indexdef('search_postings_by_token'::regclass)")
    postgres.execute("DROP INDEX search_postings_by_token")
    for table, source in sources.items():
        with postgres.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in sqlite.connection.execute(source):
                copy.write_row(row)
    postgres.execute(index)
    postgres.execute("VACUUM ANALYZE")


class Replica:
    def __init__(self, program, env):
        self.port = free_port()
        command = [program, "serve", "--transport=streamable-http", f"--port={self.port}", "--rate-limit=0"]
        self.process = subprocess.Popen(command, env=env, cwd=env["HOME"], stderr=subprocess.DEVNULL)
        while not self._is_ready():
            assert self.process.poll() is None, "the replica did not start"
            time.sleep(0.1)

    def close(self):
        self.process.kill()
        self.process.wait()

    def cpu_seconds(self):
        return cpu_seconds(self.process.pid)

    def call(self, token, tool, arguments):
        """The reply's text, or None if the call failed."""
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Accept": "application/json"}
        status, body = self._request("POST", "/mcp", json.dumps(message), headers)
        result = json.loads(body)["result"] if status == 200 else {"isError": True}
        return None if result.get("isError") else result["content"][0]["text"]

    def _is_ready(self):
        return self._request("GET", "/readyz", None, {})[0] == 200

    def _request(self, *request):
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
                connection.request(*request)
                response = connection.getresponse()
                return response.status, response.read()
        except (OSError, http.client.HTTPException):
            return 0, b""


def cpu_seconds(pid):
    """Of a process and its children that have ended; 0 where there is no /proc."""
    try:
        with open(f"/proc/{pid}/stat") as file:
            return sum(map(int, file.read().rpartition(")")[2].split()[11:15])) / os.sysconf("SC_CLK_TCK")
    except OSError:
        return 0


class Load:
    """Each client calls without pause, on a replica picked at random as a load balancer would. None retries."""

    def __init__(self, replicas, secrets, tasks):
        self.replicas, self.secrets, self.tasks = replicas, secrets, tasks
        self.acknowledged = []
        self.calls = []
        self._chances, self._tids = [random.Random(n) for n in range(len(secrets))], {}

    def run(self, meanwhile):
        stop = threading.Event()
        clients = [threading.Thread(target=self._client, args=(n, stop)) for n in range(len(self.secrets))]
        started = time.monotonic()
        for client in clients:
            client.start()
        try:
            meanwhile()
        finally:
            stop.set()
            for client in clients:
                client.join()
        return time.monotonic() - started

    def _client(self, number, stop):
        chance, tid = self._chances[number], self._tids.get(number)
        while not stop.is_set():
            task, mark = chance.choice(self.tasks), new_id()
            project, step, draw = f"{task['project']}-0", chance.choice(task["steps"]), chance.random()
            if not tid:
                reply = self._call(chance, number, "mem_start_task", d=task["task"], j=project)
                tid = self._tids[number] = reply and json.loads(reply)["tid"]
            elif draw < 0.7:
                words = {"action": step["action"].strip() or "-", "result": step["output"] or ""}
                if self._call(chance, number, "mem_record_step", tid=tid, tool=f"load-{mark}", **words):
                    self.acknowledged.append(f"load-{mark}")
            elif draw < 0.9:
                self._call(chance, number, "mem_recall", q=" ".join(task["task"].split()[:12]), j=project)
            else:
                self._call(chance, number, "mem_get_briefing", d=task["task"], j=project)

    def _call(self, chance, number, name, /, **arguments):
        started = time.monotonic()
        reply = chance.choice(self.replicas).call(self.secrets[number], name, arguments)
        self.calls.append((name, reply is not None, started, time.monotonic()))
        if reply is None:
            time.sleep(0.2)
        return reply

    def report(self, title, seconds):
        waits = defaultdict(list)
        for tool, answered, started, ended in self.calls:
            for name in (tool, "all") if answered else ():
                waits[name].append(1000 * (ended - started))
        print(f"{title}: {len(waits['all']) / seconds:.0f} calls/s, {len(self.calls) - len(waits['all'])} failed")
        for name, found in sorted(waits.items()):
            p95 = sorted(found)[int(0.95 * len(found))]
            print(f"  {name:18}{len(found):7,} calls, median {statistics.median(found):5.0f} ms, p95 {p95:5.0f} ms")


class Team:
    """Two replicas of one installation, on a database of their own."""

    def __init__(self, stack, program, postgres, env, source):
        self.program, self.url = program, stack.enter_context(postgres.database())
        self.env = env | {"HARDWON_DB": self.url}
        # Each installation makes the tables of its own format.
        subprocess.run([program, "stats"], env=self.env, cwd=env["HOME"], stdout=subprocess.DEVNULL, check=True)
        self.db = stack.enter_context(closing(PostgresDatabase(self.url)))
        bulk_load(source, self.db)
        self.replicas = []
        stack.callback(lambda: [replica.close() for replica in self.replicas])
        self.replicas.extend(Replica(program, self.env) for _ in range(2))

    def cpu_seconds(self):
        return sum(replica.cpu_seconds() for replica in self.replicas)


def compare(teams, loads, seconds):
    """The installations take turns, so that a machine whose speed drifts treats them alike."""
    spent, cpu = Counter(), Counter()
    for _ in range(TURNS):
        for team, load in zip(teams, loads, strict=True):
            cpu[team] -= team.cpu_seconds()
            spent[team] += load.run(lambda: time.sleep(seconds / TURNS))
            cpu[team] += team.cpu_seconds()
    for team, load in zip(teams, loads, strict=True):
        load.report(f"{team.program}, undisturbed", spent[team])
        print(f"  replicas' CPU: {1000 * cpu[team] / len(load.calls):.1f} ms a call")
        count_round_trips(team, load)
        hold_up(team, load)
    rates = [sum(call[1] for call in load.calls) / spent[team] for team, load in zip(teams, loads, strict=True)]
    if rates[1:]:
        print(f"Calls a second, over those of the other installation: {rates[0] / rates[1]:.2f}")


def start_task(replica, load, project):
    return json.loads(replica.call(load.secrets[0], "mem_start_task", {"d": "Measure", "j": project}))["tid"]


def count_round_trips(team, load):
    """Of real steps over HTTP, the check of the token included."""
    counts = defaultdict(list)
    with (
        counting_round_trips(team.url) as (url, trips),
        closing(Replica(team.program, team.env | {"HARDWON_DB": url})) as replica,
    ):
        for task in load.tasks[:20]:
            tid = start_task(replica, load, "trips")
            for step in task["steps"][:15]:
                words = {"action": step["action"].strip() or "-", "result": step["output"] or "", "tool": step["tool"]}
                trips.clear()
                replica.call(load.secrets[0], "mem_record_step", words | {"tid": tid, "ok": not step["failed"]})
                counts["failed" if step["failed"] else "passed"].append(len(trips))
    for outcome, found in counts.items():
        few = sum(count <= 5 for count in found) / len(found)
        print(f"  round trips, {len(found)} {outcome} steps: median {statistics.median(found):g}, {few:.0%} within 5")


def hold_up(team, load):
    """Time a step in one project while a step in another waits for a row that is locked for two seconds."""
    replica = team.replicas[0]
    held, free = (start_task(replica, load, project) for project in ("held", "free"))

    def step(tid):
        assert replica.call(load.secrets[0], "mem_record_step", {"tid": tid, "action": "Read the notes"})

    team.db.execute("BEGIN")
    team.db.execute("SELECT 1 FROM traces WHERE id = :id FOR UPDATE", id=held)
    waiter, release = threading.Thread(target=step, args=(held,)), threading.Timer(2, team.db.execute, ("ROLLBACK",))
    waiter.start()
    while not team.db.one("SELECT 1 FROM pg_locks WHERE NOT granted"):
        time.sleep(0.01)
    release.start()
    started = time.monotonic()
    step(free)
    print(f"  a step beside one that is held up for 2,000 ms: {1000 * (time.monotonic() - started):.0f} ms")
    waiter.join()
    release.join()


def disturb(team, load, postgres, seconds):
    restarted = []

    def faults():
        time.sleep(seconds / 3)
        team.replicas[0].close()
        team.replicas[0] = Replica(team.program, team.env)
        time.sleep(seconds / 3)
        postgres.crash()
        postgres.start()
        restarted.append(time.monotonic())
        time.sleep(seconds / 3)

    load.calls.clear()
    load.report("With a replica killed and the database crashed", load.run(faults))
    later = [answered for _, answered, started, _ in load.calls if started > restarted[0]]
    print(f"  of {len(later):,} calls begun after the database was back, {later.count(False)} failed")


def audit(ctx, acknowledged):
    stored = Counter(ctx.db.column("SELECT tool FROM steps WHERE tool LIKE 'load-%'"))
    lost, doubled = sum(mark not in stored for mark in acknowledged), sum(count > 1 for count in stored.values())
    print(f"{len(acknowledged):,} acknowledged writes: {lost} lost, {doubled} stored twice")
    print(f"{len(stored.keys() - set(acknowledged))} were stored although their reply was cut off")
    return bool(acknowledged) and not lost and not doubled


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("memories", 100_000), ("clients", 50), ("seconds", 60)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument(
        "--filled", help="a SQLite file that keeps the memories, so that the next run need not make them"
    )
    parser.add_argument("--beside", nargs=1, default=[], help="the `hardwon` of another installation, to compare with")
    options = parser.parse_args()
    if not programs():
        sys.exit("This benchmark needs initdb on PATH, or its folder in HARDWON_TEST_POSTGRES.")
    tasks = read_lines("trajectories/developer-sessions.jsonl.gz")
    tasks = [task for task in tasks if task["steps"] and task["task"].strip()]
    with scratch_home() as env, Postgres(shared_buffers="1GB") as postgres, ExitStack() as stack:
        local = load_settings(env | ({"HARDWON_DB": os.path.abspath(options.filled)} if options.filled else {}))
        with local_context(local, "user") as source:
            fill(source, tasks, options.memories)
            secrets = [tokens.create_token(source, f"developer-{n}")["token"] for n in range(options.clients)]
            teams = [Team(stack, program, postgres, env, source.db) for program in [executable(), *options.beside]]
        size = teams[0].db.value("SELECT pg_database_size(current_database())")
        print(f"{teams[0].db.value('SELECT count(*) FROM steps'):,} memories in {size / 1e6:,.0f} MB", flush=True)
        loads = [Load(team.replicas, secrets, tasks) for team in teams]
        compare(teams, loads, options.seconds)
        disturb(teams[0], loads[0], postgres, options.seconds)
        with local_context(load_settings(teams[0].env), "user") as ctx:
            sound = audit(ctx, loads[0].acknowledged)
    sys.exit(not sound)


if __name__ == "__main__":
    main()
