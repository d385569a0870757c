"""No secret reaches the disk through a hook, a hint or a shared file."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from support.hooks import Claude, learn
from support.learning import Project
from support.secret_forms import CASES, parts
from support.secrets import made_up

from hardwon.events import screening, spool
from hardwon.lessons import statements
from hardwon.model.lessons import Entry
from hardwon.operations import sharing
from hardwon.parsing.secrets import MARK
from hardwon.store import gate, ledger, projects

pytestmark = pytest.mark.sqlite

HEX = made_up(40, "0123456789abcdef")
"""By itself it passes for the hash of a commit."""


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode("latin-1").lower()


def home_of(machine):
    return machine.home / ".hardwon"


def test_made_up_secrets_in_the_forms_of_real_tools_are_not_stored(machine, shop):
    assert len(CASES) >= 150
    leaked = []
    for one in CASES:
        claude = Claude(machine, shop)
        claude.prompt(one.prompt) if one.prompt else claude.run(one.command, one.output)
        [step] = claude.steps
        if any(part in step.action + step.output for value in one.values for part in parts(value)):
            leaked.append(step.action + step.output)
    assert leaked == []
    stored = on_disk(home_of(machine))
    assert [value for one in CASES for value in one.values if value.lower() in stored] == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git log -2 --format='%H %s'", f"{HEX} Refresh the token\n{HEX[::-1]} Fix the password form"),
        ("md5sum a && docker images -q --no-trunc", f"{HEX[:32]}  a\nsha256:{HEX[:32] * 2}"),
        ("make", "session 123e4567-e89b-12d3-a456-426614174000 in /var/folders/zz/" + made_up(30) + "/T/a.log"),
        ("npm ls", f'"integrity": "sha512-{made_up(86)}==", "noFallthroughCasesInSwitch": true'),
        ("TOKEN=$(gh auth token) make docs", "3 pages written"),
        ("source .env && pytest tests/auth/test_token.py -p no:cacheprovider", "2 passed"),
        ('grep -rn "password" src | head', "src/a.py:3:def check(password: str)"),
        ('make; echo "exit $?"', "exit 0"),
        ("cargo test auth::login -p shop_core2", "ok"),
    ],
)
def test_hashes_ids_paths_and_ordinary_output_stay(claude, command, output):
    claude.run(command, output)
    assert [(step.action, step.output) for step in claude.steps] == [(command, output)]


def test_a_command_that_prints_credentials_keeps_only_its_complaint(claude):
    claude.run("cat .env .env.local", "A=walrusginger\ncat: .env.local: No such file or directory", 1)
    assert claude.steps[0].output == f"{screening.WITHHELD}\ncat: .env.local: No such file or directory"


@pytest.mark.parametrize("value", [HEX, "walrusginger", "hunter22", "otter & maple 7!"])
def test_a_value_that_was_redacted_once_is_redacted_for_the_rest_of_its_conversation(machine, shop, claude, value):
    claude.run(f"export DB_PASSWORD='{value}'")
    claude.run(f"./bin/connect '{value}'", f"refused {value} twice")
    claude.prompt(f"Try {value} again")
    claude.stop(f"I used {value} there.")
    assert [step.action for step in claude.steps[1:]] == [
        f"./bin/connect '{MARK}'",
        f"Try {MARK} again",
        f"I used {MARK} there.",
    ]
    assert value not in on_disk(home_of(machine))
    other = Claude(machine, shop)
    other.prompt(f"Try {value} again")
    assert value in other.steps[0].action


def test_what_a_withheld_output_showed_is_recognised_later_in_a_transcript_too(machine, claude):
    claude.write_call("ls && cat .env", f"SERVICE={HEX}")
    claude.write_call(f"./bin/connect {HEX}", "ok")
    learn(machine, claude.transcript)
    assert claude.steps[-1].action == f"./bin/connect {MARK}"


def test_the_spool_gets_no_secret_either(machine, claude):
    claude.run(f"API_KEY={HEX} make")
    with closing(sqlite3.connect(machine.settings.database, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        call = {"tool_name": "Bash", "tool_input": {"command": f"echo $DB_PW {HEX}"}, "tool_use_id": "2"}
        payload = claude.payload("PostToolUse", tool_response={"stdout": "walrusginger"}, **call)
        machine.run("claude-code", program="hardwon-hook", input=json.dumps(payload))
    assert spool.size(machine.settings.home) == 1
    assert HEX not in on_disk(home_of(machine)) and "walrusginger" not in on_disk(home_of(machine))


def test_a_weak_passwords_fingerprint_is_short_and_all_fingerprints_expire(machine, claude):
    claude.run("DB_PASSWORD=walrusginger make")
    [file] = (home_of(machine) / "fingerprints").iterdir()
    assert len(file.read_text().split()[1]) == len("1ffff")
    os.utime(file, (0, 0))
    Claude(machine, claude.folder).send("SessionEnd")
    assert not file.exists()


@pytest.mark.parametrize("fix", [f"OPENAI_KEY={HEX} pytest", f"SERVICE={HEX} pytest", "pytest --db Walrus&Otter77"])
def test_a_key_that_cured_a_failure_reaches_no_hint_and_no_shared_file(machine, fix):
    shop = Project(machine)
    fix = fix.replace("Walrus&Otter77", "'Walrus&Otter77'")
    failure = ("pytest", "KeyError: 'OPENAI_KEY'")
    machine.run("sync", "--init", cwd=shop.folder)
    for _ in range(3):
        claude = shop.play(failure, fix)
    with machine.context(shop.folder, "user") as ctx:
        sharing.sync(ctx)
    heard = (claude.briefing + "".join(claude.said)).lower() + on_disk(shop.folder / ".hardwon")
    assert HEX not in heard and "otter77" not in heard


def test_what_could_be_a_secret_is_kept_here_but_neither_shared_nor_written_to_a_rule_file(machine, shop):
    machine.run("sync", "--init", cwd=shop)
    with machine.context(shop, "user") as ctx:
        project = projects.for_write(ctx)
        for text, reason in (("Seed with --owner Walrus77otter", ""), ("Seed before the tests", f"It needs {HEX}")):
            identity, content = statements.pattern(project, text)
            ledger.record(ctx, identity, *[Entry("observed", project, content=content | {"reason": reason})] * 12)
        sharing.sync(ctx)
    shared, rules = on_disk(shop / ".hardwon"), machine.run("export-platform", "claude", cwd=shop).stdout
    assert "seed before the tests" in shared and f"Seed with --owner {MARK}" in rules
    assert not any(value in text.lower() for value in (HEX, "walrus77otter") for text in (shared, rules))
    assert HEX in on_disk(home_of(machine))


@pytest.mark.parametrize(
    "advice",
    [
        "Run `JAVA_HOME=/usr/lib/jvm/java-17-openjdk-amd64 ./gradlew test` [k7d2mq4xw3ab]",
        "Run `cargo build --target wasm32-unknown-unknown` or `npm i react@18.3.1 @types/node@20`",
        'If `tsc` fails with "TS2304: Cannot find name Uint8ClampedArray", look at src/a1b2.ts since 3f78685',
        "Run `go test -run TestOAuth2Login ./...` with `NODE_OPTIONS=--max-old-space-size=4096`",
    ],
)
def test_the_strict_gate_leaves_ordinary_advice_alone(advice):
    assert gate.strict(advice) == advice
