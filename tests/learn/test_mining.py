"""Invented mistakes in many ecosystems: what one conversation got past, the next is told."""

import pytest
from support.learning import NO_PYTEST, Project

pytestmark = pytest.mark.sqlite

REJECTED = " ! [rejected]  {0} -> {0} (fetch first)\nerror: failed to push some refs to 'origin'"
NO_UPSTREAM = "fatal: The current branch {0} has no upstream branch.\nTo push the current branch, use\n\n  git push -u"
NO_TABLE = 'Traceback (most recent call last):\n  File "a.py", line 1\nsqlite3.OperationalError: no such table: users'
UNUSED = "{0}:1:8: F401 [*] `os` imported but unused\nFound 1 error."

# The failing command, its output, the steps that got past it, the command that fails next time, and the proposal.
FIXED = {
    "another runner": (
        "pytest -q tests/a.py",
        NO_PYTEST,
        ["ls bin", "cat bin/test", "bin/test tests/a.py"],
        "pytest tests/b.py tests/c.py 2>&1 | tail -5",
        "bin/test tests/b.py tests/c.py",
    ),
    "a runner that finds failing tests": (
        "pytest a.py",
        NO_PYTEST,
        [("./run_tests.sh a.py", "AssertionError\n1 failed")],
        "pytest b.py",
        "./run_tests.sh b.py",
    ),
    "a runner that took no operands": ("pytest a.py", NO_PYTEST, ["make test"], "pytest b.py", "make test"),
    "a runtime that lasts only as long as its shell": (
        "npm run dev",
        'error: The engine "node" is incompatible with this module.',
        ["nvm use 20 && npm run dev"],
        "npm run dev",
        "nvm use 20 && npm run dev",
    ),
    "a migration": (
        "bin/rails test",
        "Migrations are pending. To resolve this, run:\n\n  bin/rails db:migrate\n\nWaiting:\n\ndb/migrate/1_a.rb",
        ["bin/rails db:migrate", "bin/rails test"],
        "bin/rails test",
        "bin/rails db:migrate",
    ),
    "a toolchain": (
        "mvn test",
        "[ERROR] Failed to execute goal a:b on project x: Fatal error compiling: no release 21 -> [Help 1]\n[ERROR]",
        ["JAVA_HOME=/opt/jdk mvn test"],
        "mvn package",
        "JAVA_HOME=/opt/jdk mvn package",
    ),
    "an unknown program": ("shopt a.py", "shopt: command not found", ["bin/t a.py"], "shopt b.py", "bin/t b.py"),
    "a task that shows tests passing": ("pytest", NO_PYTEST, [("just all", "12 passed", 0)], "pytest", "just all"),
    "a launcher": ("pytest a.py", NO_PYTEST, ["poetry run pytest a.py"], "pytest -x b.py", "poetry run pytest -x b.py"),
    "a module": ("pytest", NO_PYTEST, ["python -m pytest"], "pytest b.py", "python -m pytest b.py"),
    "a version": ("python a.py", "sh: 1: python: not found", ["python3 a.py"], "python b.py 7", "python3 b.py 7"),
    "a wrapper script": (
        "mvn -q test",
        "bash: mvn: command not found",
        ["./mvnw -q test"],
        "cd api && mvn package -pl core",
        "./mvnw package -pl core",
    ),
    "a wrapper taken off": (
        "prox cargo test",
        "error: unrecognized subcommand 'cargo'",
        ["cargo test"],
        "prox cargo build --release",
        "cargo build --release",
    ),
    "a plugin": (
        "docker-compose up -d db",
        "docker-compose: command not found",
        ["docker compose up -d db"],
        "docker-compose restart web",
        "docker compose restart web",
    ),
    "another package manager": (
        "npm install",
        'npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type "workspace:": workspace:*',
        ["pnpm install"],
        "npm install left-pad",
        "pnpm install left-pad",
    ),
    "a tool that says it is the wrong one": (
        "npm test",
        "Error: this project is built with pnpm",
        ["pnpm test"],
        "npm test",
        "pnpm test",
    ),
    "another script": (
        "npm test",
        'npm error Missing script: "test"',
        ["cat package.json", "npm run test:unit"],
        "npm test -- b.spec.ts",
        "npm run test:unit -- b.spec.ts",
    ),
    "another target": (
        "make test",
        "make: *** No rule to make target 'test'.  Stop.",
        ["make check"],
        "make -j4 test",
        "make -j4 check",
    ),
    "another task": (
        "./gradlew test",
        "FAILURE: Build failed with an exception.\n* What went wrong:\nTask 'test' is ambiguous in root project.\n.",
        ["./gradlew testDebugUnitTest"],
        "./gradlew test --offline",
        "./gradlew testDebugUnitTest --offline",
    ),
    "a container": (
        "pytest a.py",
        NO_PYTEST,
        ["docker compose exec web pytest a.py"],
        "pytest b.py",
        "docker compose exec web pytest b.py",
    ),
    "an environment by name": (
        "mypy a",
        "mypy: not found",
        ["conda run -n ml mypy a"],
        "mypy b",
        "conda run -n ml mypy b",
    ),
    "a toolchain by name": (
        "cargo build",
        "error[E0554]: `#![feature]` may not be used on the stable release channel",
        ["cargo +nightly build"],
        "cargo test",
        "cargo +nightly test",
    ),
    "an interpreter for program text": (
        "python -c 'import a'",
        "zsh: command not found: python",
        ["python3 -c 'import a'"],
        "python tools/b.py",
        "python3 tools/b.py",
    ),
    "a launcher that is missing": (
        "timeout 60 npm test",
        "zsh: command not found: timeout",
        ["npm test"],
        "timeout 5m npm run build",
        "npm run build",
    ),
    "what a query needs": (
        "docker ps",
        "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?",
        ["colima start", "docker ps"],
        "docker images",
        "colima start",
    ),
    "a shell that knows the syntax": (
        "sh tools/a.sh",
        'tools/a.sh: 3: Syntax error: "(" unexpected',
        ["bash tools/a.sh"],
        "sh tools/a.sh",
        "bash tools/a.sh",
    ),
    "a variable": (
        "cargo build",
        "error: set `DATABASE_URL` to use query macros online\nerror: could not compile `shop`",
        ["SQLX_OFFLINE=true cargo build"],
        "cargo test cart",
        "SQLX_OFFLINE=true cargo test cart",
    ),
    "a flag with a value": (
        "cargo test",
        "error[E0433]: failed to resolve: use of undeclared crate or module `tokio`",
        ["cargo test --features async"],
        "cargo test cart",
        "cargo test --features async cart",
    ),
    "a flag": (
        "npm install",
        "npm error ERESOLVE unable to resolve dependency tree",
        ["npm install --legacy-peer-deps"],
        "npm install zod",
        "npm install --legacy-peer-deps zod",
    ),
    "a flag taken off": (
        "pytest --cov=shop a.py",
        "pytest: error: unrecognized arguments: --cov=shop",
        ["pytest a.py"],
        "pytest --cov=shop b.py",
        "pytest b.py",
    ),
    "a folder": (
        "cargo test",
        "error: could not find `Cargo.toml` in `/a/shop` or any parent directory",
        ["ls", "cd backend && cargo test"],
        "cargo test cart",
        "cd backend && cargo test cart",
    ),
    "an interpreter": (
        "./gen.sh api",
        "bash: ./gen.sh: Permission denied",
        ["bash gen.sh api"],
        "./gen.sh web",
        "bash gen.sh web",
    ),
    "a permission": (
        "./gradlew build",
        "bash: ./gradlew: Permission denied",
        ["chmod +x gradlew", "./gradlew build"],
        "./gradlew test",
        "chmod +x gradlew",
    ),
    "a pull": (
        "git push origin main",
        REJECTED.format("main"),
        ["git status", "git pull --rebase origin main", "git push origin main"],
        "git add -A && git commit -m 'Fix; it' && git push origin topic",
        "git pull --rebase origin topic",
    ),
    "a generator": (
        "npm test",
        "Error: @prisma/client did not initialize yet. Please run generate",
        ["npx prisma generate", "npm test"],
        "npm test -- b.test.ts",
        "npx prisma generate",
    ),
    "a build": (
        "npm test",
        "Error: Cannot find module '../dist/index.js'",
        ["npm run build && npm test"],
        "npm test",
        "npm run build",
    ),
    "two steps": (
        "make test",
        NO_TABLE,
        ["make generate", "make migrate", "make test"],
        "make test",
        "make generate && make migrate",
    ),
    "a script": ("pytest", NO_TABLE, ["python setup_db.py", "pytest"], "pytest a.py", "python setup_db.py"),
    "fixtures": (
        "./check.sh",
        "fixtures are out of date",
        ["./scripts/test_fixtures.sh", "./check.sh"],
        "./check.sh",
        "./scripts/test_fixtures.sh",
    ),
    "a service": (
        "go test ./... | tail -20",
        "    db_test.go:12: dial tcp 127.0.0.1:5432: connect: connection refused\nFAIL",
        ["docker compose up -d db", "sleep 3", ("go test ./... | tail -20", "ok  \tshop\t0.2s", 0)],
        "go test ./store",
        "docker compose up -d db",
    ),
    "a lock file": (
        "poetry install",
        "pyproject.toml changed significantly since poetry.lock was last generated. Run `poetry lock` to fix it.",
        ["poetry lock", "poetry install"],
        "poetry install --with dev",
        "poetry lock",
    ),
    "an install among edits": (
        "python app.py",
        "ModuleNotFoundError: No module named 'httpx'",
        ["edit app.py", "pip install httpx", "python app.py"],
        "python cli.py",
        "pip install httpx",
    ),
    "an environment": (
        "pytest a.py",
        NO_PYTEST,
        ["source .venv/bin/activate && pytest a.py"],
        "pytest b.py",
        "source .venv/bin/activate && pytest b.py",
    ),
    "a formatter": (
        "cargo fmt --check",
        "Diff in /a/src/main.rs:1:\n-fn main(){}\n+fn main() {}\n ",
        ["cargo fmt", "cargo fmt --check"],
        "cargo fmt --check",
        "cargo fmt",
    ),
    "a fixer": (
        "ruff check a.py",
        UNUSED.format("a.py"),
        ["ruff check --fix a.py", "ruff check a.py"],
        "ruff check b.py",
        "ruff check --fix b.py",
    ),
}


@pytest.mark.parametrize("case", FIXED)
def test_the_next_conversation_is_told_the_fix_with_its_own_operands(shop, case):
    failing, output, recovery, again, proposal = FIXED[case]
    first = shop.play((failing, output, 0 if "|" in failing else 1), *recovery)
    assert not any(first.said)
    [hint] = shop.play((again, output, 0 if "|" in again else 1)).said
    assert f"`{proposal}`" in hint
    assert "worked once" in hint
    assert len(hint) <= 400


def test_a_fixer_is_run_first_and_so_outlasts_a_check_that_passes(shop):
    check = "npx prettier --check ."
    shop.play((check, "[warn] Code style issues found in the above file."), "npx prettier --write .", check)
    [hint] = shop.play((check, "[warn] Code style issues found in 2 files.")).said
    assert "run `npx prettier --write .`, then retry" in hint


def test_a_missing_search_tool_gets_a_stand_in(shop):
    shop.play(("rg a1 src/", "rg: command not found", 127), "ls", "grep -rn a1 src/")
    assert "`grep -rn b2 lib/`" in shop.play(("rg b2 lib/", "rg: command not found", 127)).said[0]


def test_a_query_for_what_is_not_there_teaches_nothing(shop):
    shop.play(("git show v2", "fatal: ambiguous argument 'v2': unknown revision"), "git tag v2", "git show v2")
    assert not shop.lessons()


def test_a_stand_in_is_run_instead_and_not_first(shop):
    failure = ("gradle test", "bash: gradle: command not found", 127)
    shop.play(failure, "./gradlew test")
    assert "run `./gradlew test` instead." in shop.play(failure).said[0]


def test_a_permission_given_to_one_script_is_no_fix_for_another(shop):
    shop.play(("./a.sh", "bash: ./a.sh: Permission denied", 126), "chmod +x a.sh", "./a.sh")
    assert shop.play(("./b.sh", "bash: ./b.sh: Permission denied", 126)).said == [""]


def test_a_fix_for_one_branch_names_the_branch_now_in_use(shop):
    shop.play(("git push", NO_UPSTREAM.format("cart")), "git push -u origin cart")
    assert "`git push -u origin fix/tax`" in shop.play(("git push", NO_UPSTREAM.format("fix/tax"))).said[0]


def test_an_edit_that_cured_a_specific_error_is_pointed_to(shop):
    error = "KeyError: 'STRIPE_URL'"
    shop.write("config/test.toml")
    shop.play(("make serve", error), "edit config/test.toml", "make serve")
    assert "config/test.toml" in shop.play(("make serve", error)).said[0]


NOT_FIXED = {
    "a setting that the failing line had too": [
        ("export MODE=ci && make smoke", "Error: port 8080 is in use"),
        "export MODE=ci && make smoke",
    ],
    "flaky": [("make test", NO_TABLE), "sleep 5", "git status", "make test"],
    "flaky, then verbose": [("pytest a.py", NO_TABLE), "pytest -vv a.py"],
    "only looks": [("pytest", NO_PYTEST), "ls", "which pytest", "pytest --version", "cat README.md"],
    "never retried": [("make test", NO_TABLE), "make migrate"],
    "retried in vain": [("make test", NO_TABLE), "make migrate", ("make test", NO_TABLE)],
    "another goal": [("pytest a.py", NO_PYTEST), "npm run build", "git add a.py", "wc a.py"],
    "another file": [("pytest a.py", NO_TABLE), "pytest b.py"],
    "fewer tests": [("pytest a.py", NO_TABLE), "pytest a.py -k cart"],
    "a rule left out": [("ruff check .", UNUSED.format("a.py")), "ruff check . --ignore F401"],
    "a rule suppressed": [("ruff check .", UNUSED.format("a.py")), "edit a.py import os  # noqa", "ruff check ."],
    "a rule switched off": [("ruff check .", UNUSED.format("a.py")), "edit pyproject.toml", "ruff check ."],
    "a bare assertion": [("pytest", "E   AssertionError\n1 failed"), "edit cart.py", "pytest"],
    "a syntax error": [("make run", "SyntaxError: invalid syntax"), "edit cart.py", "make run"],
    "a command beside many edits": [("make test", NO_TABLE), "edit a.py", "make docs", "make test"],
    "a retry whose end was cut off": [("make test", NO_TABLE), "make migrate", "make test | head -1"],
    "a search with no match": [("grep -r cart src", ""), "grep -ri cart src"],
    "a stash": [("make test", NO_TABLE), "git stash", "make test"],
}


@pytest.mark.parametrize("case", NOT_FIXED)
def test_what_was_not_seen_to_cure_the_error_is_no_fix(shop, case):
    shop.play(*NOT_FIXED[case])
    assert shop.lessons() == []


def test_a_failure_pairs_only_with_steps_of_its_own_agent(shop):
    claude = shop.talk()
    claude.run("pytest a.py", NO_PYTEST, 127, agent_id="one")
    claude.run("bin/test a.py", agent_id="two")
    assert shop.lessons() == []
    claude.run("bin/test a.py", agent_id="one")
    assert len(shop.lessons()) == 1


def test_a_fix_reaches_another_project_once_it_has_worked_in_two(shop, machine):
    third = Project(machine, "third")
    failure = ("python a.py", "python: command not found")
    for project, told in ((shop, False), (shop, False), (Project(machine, "blog"), True)):
        project.play(failure, "python3 a.py")
        assert ("python3 a.py" in third.play(failure).said[0]) == told


def test_a_workflow_is_held_until_leaving_a_step_out_is_seen_to_fail(shop):
    for _ in range(2):
        shop.play("edit schema.sql", "make generate", "git add -A", "make migrate", "make test", "git commit -m x")
    [habit] = shop.lessons("habit")
    assert (habit.key, habit.confidence, habit.state) == ("seq:make generate->make migrate->make test", 2, "held")
    shop.play("make generate", ("make test", NO_TABLE), "make migrate", "make test")
    assert shop.lessons("habit")[0].state == "active"
