"""The commands that a briefing names, and those that it does not."""

import json

import pytest
from support.hooks import Claude, send
from support.learning import Project

from hardwon import kinds
from hardwon.model.lessons import Entry
from hardwon.store import ledger

pytestmark = pytest.mark.sqlite

PASSED = "12 passed in 3.20s"
NO_SCRIPT = 'npm error Missing script: "test"'


@pytest.fixture
def shop(machine):
    return Project(machine)


def lines(briefing):
    """The commands' lines by their labels, without the date."""
    items = (line[2:].partition(": ") for line in briefing.splitlines() if line.startswith("- "))
    return {label: text.rpartition(" (")[0] for label, _, text in items}


@pytest.mark.parametrize(
    ("ran", "output", "label", "told"),
    [
        ("uv run pytest -q 2>&1 | tail -5", PASSED, "All tests", "uv run pytest -q"),
        ("timeout 60 pytest tests/test_cart.py::test_total", PASSED, "One test", "pytest <file>::<name>"),
        (
            "source .venv/bin/activate && pytest tests/",
            PASSED,
            "All tests",
            "source .venv/bin/activate && pytest tests/",
        ),
        ("go test ./...", "", "All tests", "go test ./..."),
        ("go test ./pkg/cart -run TestTotal", "", "One test", "go test <path> -run <name>"),
        ("cargo test totals", "", "One test", "cargo test <name>"),
        ("mvn -q test -Dtest=CartTest", "", "One test", "mvn -q test -Dtest=<name>"),
        ("bundle exec rspec spec/cart_spec.rb:12", "", "One test", "bundle exec rspec <path>"),
        ("zig build test", "All 4 tests passed.", "All tests", "zig build test"),
        ("docker compose exec web pytest", PASSED, "All tests", "docker compose exec web pytest"),
        ("doppler run --config ci -- bun test", "", "All tests", "doppler run --config ci -- bun test"),
        ("frob", "31 examples, 0 failures", "All tests", "frob"),
        ("npm run all", "> shop@1.0.0 all\n> eslint . && vitest run\n", "All checks", "npm run all"),
        ("xcodebuild -scheme Shop build | tail -3", "** BUILD SUCCEEDED **", "Build", "xcodebuild -scheme Shop build"),
        ("ruff check .", "", "Lint", "ruff check ."),
        ("mypy src/shop", "", "Types", "mypy src/shop"),
        ("gofmt -w cart.go", "", "Format", "gofmt -w <path>"),
        ("./gradlew clean test", "", "All tests", "./gradlew clean test"),
        ("mvn -q verify", "", "All checks", "mvn -q verify"),
        ("cargo fmt", "", "Format", "cargo fmt"),
        ("npx tsc --noEmit 2>&1 | head", "", "Types", "npx tsc --noEmit"),
        ("cargo run -- orders.csv", "", "Run the program", "cargo run -- <arguments>"),
        ("pnpm install --frozen-lockfile", "", "Set-up", "pnpm install --frozen-lockfile"),
        ("pip install -r requirements.txt", "", "Set-up", "pip install -r requirements.txt"),
        ("mix deps.get", "", "Set-up", "mix deps.get"),
    ],
)
def test_a_command_that_passed_is_named_for_its_job(shop, ran, output, label, told):
    shop.play((ran, output, 0))
    assert lines(shop.talk().briefing) == {label: f"`{told}`"}


@pytest.mark.parametrize(
    "step",
    [
        ("pytest", "1 failed, 11 passed", 1),
        ("pytest | tail -1", "1 failed, 11 passed", 0),
        ("pytest || true", "", 0),
        ("cat test.log", PASSED, 0),
        ("gh run view 7 --log", PASSED, 0),
        ("pip install requests", "", 0),
        ("npm install --save-dev vitest", "", 0),
        ("make install", "", 0),
        ("npm publish", "✓ built in 2s", 0),
        ("sudo make test", PASSED, 0),
        ("python /tmp/try_test.py", PASSED, 0),
        ("cd /srv/other && pytest", PASSED, 0),
        ("for f in a b; do pytest $f; done", PASSED, 0),
        ("API_TOKEN=ghp_" + "a1B2" * 9 + " pytest", PASSED, 0),
    ],
)
def test_what_failed_or_is_no_safe_routine_is_not_named(shop, step):
    shop.play(step)
    assert "Commands" not in shop.talk().briefing


@pytest.mark.parametrize(
    ("file", "text", "ran", "label"),
    [
        ("package.json", json.dumps({"scripts": {"unit": "vitest run"}}), "npm run unit", "All tests"),
        ("package.json", json.dumps({"scripts": {"check": "tsc --noEmit"}}), "pnpm check", "Types"),
        ("Makefile", "pruefen: a b\na:\n\t@ruff check .\nb:\n\tpytest\n", "make pruefen", "All checks"),
        ("justfile", "t *args:\n    cargo test {{args}}\n", "just t", "All tests"),
        ("Taskfile.yml", "tasks:\n  tidy:\n    cmds:\n      - gofmt -w .\n", "task tidy", "Format"),
        ("mise.toml", '[tasks.b]\nrun = "cargo build"\n', "mise run b", "Build"),
        ("tools/go.sh", "#!/bin/sh\nexec pytest\n", "tools/go.sh", "All tests"),
    ],
)
def test_the_projects_task_files_say_what_a_task_is_for(shop, file, text, ran, label):
    shop.write(file, text)
    shop.play(ran)
    assert lines(shop.talk().briefing) == {label: f"`{ran}`"}


def test_a_command_comes_with_its_usual_time_and_last_date(shop, clock):
    for milliseconds in (40_000, 44_000, 300_000):
        shop.talk().run("make test", duration_ms=milliseconds)
    shop.play(("pytest tests/test_a.py", PASSED, 0))
    told = shop.talk().briefing
    assert "`make test` (44 s, 20" in told and "`pytest <path>` (3 s, 20" in told


def test_a_monorepo_has_its_commands_by_package(shop):
    shop.write("api/go.mod")
    shop.write("web/package.json")
    shop.play(f"cd {shop.folder}/api && go test ./...")
    # Claude Code reports the folder that the shell has ended in.
    Claude(shop.machine, shop.folder / "web").run("cd web && npm test")
    told = shop.talk().briefing
    assert "`go test ./...` in api/" in told and "`npm test` in web/ " in told and str(shop.folder) not in told
    assert lines(Claude(shop.machine, shop.folder / "api").start())["All tests"].startswith("`go test")


def test_a_shell_that_stayed_in_a_subfolder_gives_its_commands_that_folder(shop):
    shop.write("apps/docs/package.json")
    shop.play("bun run test")
    shown = f" RUN  v3.2.4 {shop.folder}/apps/docs\n Tests  7 passed (7)"
    shop.play("cd apps/docs && bun add vitest", "git status", ("npx vitest run", shown, 0), "npx tsc --noEmit")
    told = shop.talk().briefing
    assert "All tests: `bun run test` (" in told and "`npx vitest run` in apps/docs/ (" in told
    assert "`npx tsc --noEmit` in apps/docs/ (" in told
    reply = shop.machine.run("ask", "How do I run vitest?", cwd=shop.folder).stdout
    assert "(in apps/docs; passed)\n> npx vitest run" in reply


@pytest.mark.parametrize(
    ("moved", "output", "told"),
    [
        (("cd web && ls", "", 0), "", {}),
        (("cd web && ls", "", 0), "rootdir: {root}", {"All tests": "`pytest`"}),
        (("cd web && ls", "Shell cwd was reset to the project", 0), "", {"All tests": "`pytest`"}),
        (("cd web && ls", "bash: cd: web: No such file or directory", 1), "", {"All tests": "`pytest`"}),
        (("(cd web && ls)", "", 0), "", {"All tests": "`pytest`"}),
    ],
)
def test_a_command_is_not_named_while_its_folder_is_in_doubt(shop, moved, output, told):
    shop.play(moved, ("pytest", f"{output.format(root=shop.folder)}\n{PASSED}", 0))
    assert lines(shop.talk().briefing) == told


@pytest.mark.parametrize("back", [["cd .. && pytest"], ["cd -", "pytest"], ["cd ..", "pytest"]])
def test_a_shell_that_went_back_is_at_the_root(shop, back):
    shop.play("cd web && ls", *back)
    assert lines(shop.talk().briefing) == {"All tests": "`pytest`"}


def test_a_folder_that_the_client_gives_is_the_commands(shop):
    shop.write("api/go.mod")
    shop.write("web/package.json")
    shop.talk().tool("Bash", {"command": "go test ./...", "workdir": "api"}, {"stdout": ""})
    Claude(shop.machine, shop.folder / "web").run("cd web && npx playwright test")
    assert "`go test ./...` in api/" in shop.talk().briefing
    assert "(in web; passed)" in shop.machine.run("ask", "playwright", cwd=shop.folder).stdout


def test_a_command_that_stops_working_gives_way(shop):
    for _ in range(5):
        shop.play("npm test")
    shop.play(("npm test", NO_SCRIPT), "pnpm vitest run")
    assert lines(shop.talk().briefing)["All tests"] == "`pnpm vitest run`"


def test_failing_tests_do_not_unseat_their_command(shop):
    shop.play("make test")
    for _ in range(2):
        shop.play(("make test", "2 failed, 10 passed"))
    assert lines(shop.talk().briefing)["All tests"] == "`make test`"


def test_a_task_that_has_left_the_manifest_is_not_named(shop):
    shop.write("package.json", '{"scripts": {"lint": "eslint ."}}')
    shop.play("npm run lint")
    shop.write("package.json", '{"scripts": {}}')
    assert shop.talk().briefing == ""


def test_a_new_worktree_is_told_the_set_up_first(shop, machine):
    shop.play("uv sync", f"{shop.folder}/.venv/bin/pytest")
    assert "not yet seen" not in shop.talk().briefing
    machine.git(shop.folder, "worktree", "add", "-b", "tax", machine.home / "tax")
    there = Claude(machine, machine.home / "tax")
    assert list(lines(there.start()).items()) == [
        ("Set-up, not yet seen in this checkout", "`uv sync`"),
        ("All tests", "`.venv/bin/pytest`"),
    ]


@pytest.mark.parametrize(
    ("rules", "is_told"),
    [
        ("Run `pytest` before you commit.", False),
        ("```\npytest  # all of them\n```", False),
        ("Run `uv run pytest`.", True),
        ("One file: `pytest tests/test_a.py`", True),
        ("We use pytest-cov.", True),
    ],
)
def test_what_the_clients_rule_files_say_is_left_out(shop, machine, rules, is_told):
    shop.play("pytest")
    shop.write("CLAUDE.md", rules)
    assert ("`pytest`" in shop.talk().briefing) == is_told
    assert "`pytest`" in str(send(machine, "codex", Claude(machine, shop.folder).payload("SessionStart")))


def test_the_person_is_told_of_a_command_in_the_rule_files_that_keeps_failing(shop):
    shop.write("CLAUDE.md", "Run `npm test`.")
    shop.play(("npm test", NO_SCRIPT), "pnpm vitest run")
    assert "systemMessage" not in shop.talk().reply
    shop.play(("npm test", NO_SCRIPT))
    notice = shop.talk().reply["systemMessage"]
    assert "name `npm test`, which keeps failing" in notice and "`pnpm vitest run` works" in notice


def test_a_forgotten_conversation_takes_its_commands_along(shop, machine):
    shop.play("make test")
    machine.run("forget", machine.json("recap", cwd=shop.folder)["branches"][0]["trace"], "--yes", cwd=shop.folder)
    assert shop.talk().briefing == ""


def test_conversations_from_before_runs_were_kept_are_read_by_the_next_command(shop, machine):
    shop.play("make test")
    with machine.context(shop.folder) as ctx, ctx.db.write():
        ctx.db.execute("DELETE FROM command_runs")
        ctx.db.execute("INSERT INTO unread_commands SELECT id FROM traces")
    assert "`make test`" in machine.run("brief", cwd=shop.folder).stdout


def test_a_command_that_the_person_has_forbidden_is_not_named(shop, machine):
    shop.play("npm test", "make lint")
    content = {"text": "Leave the tests to CI", "check": {"never_run": ["npm test"]}}
    with machine.context(shop.folder, "person") as ctx:
        ledger.record(ctx, kinds.PREFERENCE.identity("ci"), Entry("observed", content=content))
    assert "All tests" not in shop.talk().briefing and "`make lint`" in shop.talk().briefing


def test_a_selection_that_conversations_keep_running_is_named_whole(shop):
    for _ in range(2):
        shop.play("pytest tests/unit")
    assert lines(shop.talk().briefing) == {"Usual tests": "`pytest tests/unit`", "One test": "`pytest <path>`"}
