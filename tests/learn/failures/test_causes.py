"""A fix was seen to pass, has a reason to be the cause, and is said only for the same error."""

import pytest
from support.learning import NO_PYTEST, Project

pytestmark = pytest.mark.sqlite

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"
NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
NO_FILE = "fatal: pathspec '{}' did not match any files"
CMAKE = """-- Detecting C compile features - done
CMake Error at /usr/share/cmake/Modules/FindPackageHandleStandardArgs.cmake:230 (message):
  Could NOT find {} (missing: INCLUDE_DIR)
Call Stack (most recent call first):
  CMakeLists.txt:4 (find_package)

-- Configuring incomplete, errors occurred!"""
LINKER = """error: linking with `cc` failed: exit status: 1
  |
  = note: "cc" "-m64" "/tmp/rustc1/symbols.o"
  = note: /usr/bin/ld: cannot find -l{}: No such file or directory
          collect2: error: ld returned 1 exit status

error: could not compile `shop` (bin "shop") due to 1 previous error"""
GRADLE = """FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':app:compileJava'.
> Could not resolve all files for configuration ':app:compileClasspath'.
   > Could not find com.shop:{}:1.0.

* Try:
> Run with --stacktrace option to get the stack trace."""
NO_TESTS = '[ERROR] Failed to execute goal a:b:test on project api: No tests matching pattern "{}" were executed!'
SPAWN = "error: Failed to spawn: `{}`\n  Caused by: No such file or directory (os error 2)"
BOXED = "╷\n│ Error: Failed to query the packages\n│\n│ Could not list the versions: {} does not match\n╵"
NO_SOURCE = "CMake Error at CMakeLists.txt:3 (add):\n  The source directory\n\n    /a/{}\n\n  does not contain a file."
PHP = "PHP Fatal error:  Allowed memory size of 134217728 bytes exhausted in /a/Loader.php on line 9"
MANIFEST = "latest: Pulling from library/mysql\nno matching manifest for linux/arm64/v8 in the manifest list entries"


def said(project, *failure):
    return project.play(failure).said[0]


@pytest.mark.parametrize(
    ("command", "output", "name", "other", "cure"),
    [
        ("cmake -B build", CMAKE, "OpenSSL", "ZLIB", "apt-get install -y libssl-dev"),
        ("cargo build", LINKER, "pq", "sqlite3", "apt-get install -y libpq-dev"),
        ("./gradlew build", GRADLE, "core", "tax", "./gradlew publishToMavenLocal"),
        ("node app.js", "Error: Cannot find module '{}'", "colors", "color", "npm install colors"),
        ("terraform plan", BOXED, "the lock", "a constraint", "terraform init"),
        ("cmake ..", NO_SOURCE, "gtest", "docs", "git submodule update --init"),
        ("uv run pytest", SPAWN, "pytest", "mypy", "uv sync"),
        ("npm test", "Error: connect ECONNREFUSED 127.0.0.1:{}", "5432", "6379", "docker compose up -d db"),
    ],
)
def test_a_name_in_the_error_is_part_of_it(shop, command, output, name, other, cure):
    shop.play((command, output.format(name)), cure, command)
    [lesson] = shop.lessons()
    shop.machine.run("review", "--approve", lesson.id, cwd=shop.folder)
    assert f"run `{cure}`, then retry" in said(shop, command, output.format(name))
    assert cure not in said(shop, command, output.format(other))


@pytest.mark.parametrize(
    ("command", "output", "one", "other", "steps"),
    [
        (
            "mvn spotless:check",
            "[ERROR] These files had format violations:\n[ERROR]   src/{}.java",
            "A",
            "B",
            ["mvn spotless:apply", "mvn spotless:check"],
        ),
        (
            "jekyll build",
            "Build error: stopped while converting '{}.scss':\nInvalid US-ASCII text",
            "a",
            "b",
            ["LC_ALL=C.UTF-8 jekyll build"],
        ),
        (
            "perl a.pl",
            "Can't locate Cart.pm in @INC (@INC contains: /tmp/{0} /usr/lib) at {0}.pl line 3.",
            "x",
            "y",
            ["perl -Ilib a.pl"],
        ),
        (
            "bundle install",
            "The lock file lists only platforms that differ from the one where you are{}running it. Add this one.",
            " ",
            "\n",
            ["bundle lock --add-platform ruby", "bundle install"],
        ),
    ],
)
def test_where_an_error_came_up_and_how_it_was_laid_out_are_no_part_of_it(shop, command, output, one, other, steps):
    shop.play((command, output.format(one)), *steps)
    assert f"`{steps[0]}`" in said(shop, command, output.format(other))


def test_another_program_is_a_fix_only_if_the_error_names_it(shop):
    for other in ("lualatex", "xelatex"):
        shop.play(("pdflatex a.tex", "! Fatal Error: this font needs xelatex"), f"{other} a.tex")
    assert [lesson.detail["command"] for lesson in shop.lessons()] == ["xelatex {args}"]


def test_a_name_that_the_command_gave_may_be_any_name(shop):
    flag = "-Dsurefire.failIfNoSpecifiedTests=false"
    shop.play(("mvn test -Dtest=CartTest", NO_TESTS.format("CartTest")), f"mvn test -Dtest=CartTest {flag}")
    hint = said(shop, "mvn test -Dtest=TaxTest", NO_TESTS.format("TaxTest"))
    assert flag in hint and "-Dtest=TaxTest" in hint and "Cart" not in hint


def test_only_the_command_that_passed_is_taught_and_credited(shop):
    no_uv = ("uv run pytest", "bash: uv: command not found", 127)
    shop.play(no_uv, ("pytest", NO_YAML, 4), ".venv/bin/pytest")
    [lesson] = (each for each in shop.lessons() if "uv: command" in each.text)
    assert "run `.venv/bin/pytest` instead" in shop.play(no_uv, "edit a.py", "tox").said[0]
    assert {"followed", "helped"}.isdisjoint(shop.ledger(lesson))
    shop.play(no_uv, ".venv/bin/pytest")
    assert "helped" in shop.ledger(lesson)


def test_a_relative_of_the_advised_command_gives_it_no_credit(shop):
    no_uv = ("uv run pytest", "bash: uv: command not found", 127)
    shop.play(no_uv, "pytest")
    [lesson] = shop.lessons()
    shop.play(no_uv, ".venv/bin/pytest")
    assert {"followed", "helped"}.isdisjoint(shop.ledger(lesson))


def test_advice_that_was_followed_has_helped_only_once_the_command_passes(shop):
    failure = ("make test", "Error: schema is stale")
    shop.play(failure, "make schema", "make test")
    shop.play(failure, "make schema")
    entries = shop.ledger(shop.lessons()[0])
    assert "followed" in entries and "helped" not in entries


def test_an_upgrade_by_the_same_tool_is_run_first(shop):
    failure = ("pip install --group dev", "no such option: --group", 2)
    shop.play(failure, "pip install -U pip", "pip install --group dev")
    assert "run `pip install -U pip`, then retry" in said(shop, *failure)
    assert len(shop.lessons()) == 1


@pytest.mark.parametrize(
    "steps",
    [
        [("npm test", REFUSED), "gh pr merge 25 --squash", "npm test"],
        [("make test", "Error: schema is stale"), "make clean", "make test || true"],
        [
            ("cargo clippy -- -D warnings", "error: this `if` can be collapsed"),
            "cargo clippy --bin shop -- -D warnings",
        ],
        [("cargo clippy -- -D warnings", "error: this `if` can be collapsed"), "cargo clippy"],
        [("pytest", NO_YAML), "yarn test"],
        [("pytest", NO_PYTEST, 127), "yarn test"],
        [("make test", "Error: schema is stale"), "make -C /tmp/shop-wt schema", "make test"],
        [("git merge main", "error: local changes would be overwritten"), "git add a.py b.py", "git merge main"],
        [("./lint.sh && ./smoke.sh", "Error: the cache is cold"), "FAST=1 ./lint.sh"],
        [("git push", "remote: error: blocked by policy\n ! [remote rejected] (hook declined)"), "git push -o ok"],
    ],
    ids=[
        "a bystander",
        "a hidden outcome",
        "fewer targets",
        "a laxer check",
        "something else",
        "something else for a missing program",
        "another checkout",
        "a list of files",
        "a part that may not have failed",
        "a server's hook",
    ],
)
def test_what_has_no_reason_to_be_the_cause_is_no_fix(shop, steps):
    shop.play(*steps)
    assert shop.lessons() == []


def test_a_bystander_that_is_seen_to_work_again_is_a_fix(shop):
    steps = (("pytest", "RuntimeError: the clock is skewed"), "./tools/warm.sh", "pytest")
    shop.play(*steps)
    assert not shop.lessons()
    shop.play(*steps)
    assert "`./tools/warm.sh`" in said(shop, *steps[0])


def test_what_another_agent_edited_may_be_the_cure(shop):
    claude = shop.talk()
    claude.run("npm test", "Error: the tax table is empty", 1, agent_id="a")
    claude.tool(
        "Edit", {"file_path": str(shop.folder / "tax.js"), "old_string": "a", "new_string": "b"}, {}, agent_id="b"
    )
    for command in ("npm run seed", "npm test"):
        claude.run(command, agent_id="a")
    assert not shop.lessons()


def test_reading_does_not_end_the_wait_for_a_fix(shop):
    claude = shop.play(("pytest", NO_YAML))
    for n in range(130):
        claude.tool("Read", {"file_path": str(shop.folder / f"{n}.py")}, {}, agent_id=f"reader {n % 3}")
    for command in ("pip install pyyaml", "pytest"):
        claude.run(command)
    assert "`pip install pyyaml`" in said(shop, "pytest", NO_YAML)


@pytest.mark.parametrize("refusal", ["Hook PreToolUse:Bash denied this tool", "Merging is not allowed here, ask Ann."])
def test_a_refusal_teaches_no_way_around_it(shop, refusal):
    claude = shop.talk()
    claude.tool("Bash", {"command": "git merge main"}, error=refusal)
    claude.run(f"git -C {shop.folder} merge main")
    assert not shop.lessons()


@pytest.mark.parametrize(
    "frame",
    [
        " ERROR  run failed: command  exited (1)",
        "Caused by:",
        "check for merge conflicts................Passed",
        "/home/dev/.bashrc: line 3: alias: --: not found",
    ],
)
def test_a_frame_is_no_signature(shop, frame):
    shop.play(("npm test", frame), "npm install", "npm test")
    assert not shop.lessons()
    shop.play(("npm test", f"{frame}\nError: Cannot find module 'zod'"), "npm install", "npm test")
    assert "Cannot find module 'zod'" in shop.lessons()[0].text


def test_a_line_that_the_command_also_prints_when_it_passes_is_a_frame(shop):
    noise = "error: telemetry could not be sent"
    shop.play(("npm test", f"{noise}\nError: Cannot find module 'zod'"), "npm install", ("npm test", noise, 0))
    assert "zod" in shop.lessons()[0].text
    assert not said(shop, "npm test", f"{noise}\nTypeError: cart is not iterable")


def test_a_line_that_many_programs_print_is_a_frame(shop):
    noise = "motd: cannot reach the notice board"
    shop.play(*((command, noise, 0) for command in ("ls", "git status", "date")), ("make", noise), "make init", "make")
    assert not shop.lessons()


@pytest.mark.parametrize(
    ("command", "output", "fix"),
    [
        ("php bin/import", PHP, "php -d memory_limit=-1 bin/import"),
        ("docker pull mysql", MANIFEST, "docker pull --platform linux/amd64 mysql"),
    ],
)
def test_a_known_error_settles_an_outcome_that_a_pipe_hides(shop, command, output, fix):
    shop.play((command, output), fix)
    claude = shop.play((f"{command} 2>&1 | tail -30", output, 0))
    assert f"`{fix}`" in claude.said[0]
    assert claude.steps[-1].outcome == "failed"


def test_a_dropped_flag_is_a_fix(shop):
    shop.play(("docker exec -it web make", "the input device is not a TTY"), "docker exec web make")
    assert "`docker exec db psql`" in said(shop, "docker exec -it db psql", "the input device is not a TTY")


def test_a_changed_value_is_a_fix(shop):
    error = "Error: this token has no access to the config 'dev'"
    shop.play(("vaulted --config dev -- make", error), "vaulted --config ci -- make")
    assert "`vaulted --config ci -- make`" in said(shop, "vaulted --config dev -- make", error)


def test_a_field_that_does_not_exist_is_replaced_in_any_list(shop):
    error = 'Unknown JSON field: "merged"'
    shop.play(("gh pr view 1 --json title,merged", error), "gh pr view 1 --json title,mergedAt")
    assert "`gh pr view 7 --json mergedAt,url`" in said(shop, "gh pr view 7 --json merged,url", error)


def test_a_missing_interpreter_is_one_lesson(shop):
    for given in ("-m pytest a.py", "-c 'import a'", "tools/gen.py"):
        shop.play((f"python {given}", "bash: python: command not found", 127), f"python3 {given}")
    assert [lesson.confidence for lesson in shop.lessons()] == [3]


def test_an_interpreter_outside_its_environment_lacks_any_module(shop):
    shop.play(("python3 -c 'import yaml'", NO_YAML), "uv run python3 -c 'import yaml'")
    assert "`uv run python3 -c 'import attr'`" in said(
        shop, "python3 -c 'import attr'", NO_YAML.replace("yaml", "attr")
    )


def test_a_shell_in_a_subfolder_is_sent_to_the_root(shop):
    shop.write("cli/package.json")
    add = "git add cli/package.json"
    shop.play("cd cli", (add, NO_FILE.format("cli/package.json"), 128), f"cd {shop.folder} && {add}")
    other = ("git add web/a.ts", NO_FILE.format("web/a.ts"), 128)
    expected = f"`cd {shop.folder} && git add web/a.ts`"
    assert expected in shop.play("cd web && ls", other).said[1]
    assert expected in shop.talk().run(*other, cwd=str(shop.folder / "cli"))
    assert not said(shop, *other)


def test_a_new_checkout_gets_the_set_up_that_makes_the_missing_program(shop):
    program = shop.write(".venv/bin/pytest")
    shop.write(".venv/bin/pip")
    missing = (".venv/bin/pytest", "bash: .venv/bin/pytest: No such file or directory", 127)
    setup = "python3 -m venv .venv && .venv/bin/pip install -e ."
    shop.play(missing, setup, ".venv/bin/pytest")
    shop.play(("pytest a.py", NO_PYTEST, 127), ".venv/bin/pytest a.py")
    program.parent.rename(shop.folder / "gone")
    assert f"`{setup}`" in said(shop, *missing)
    assert f"`{setup} && .venv/bin/pytest b.py`" in said(shop, "pytest b.py", NO_PYTEST, 127)
    assert all(lesson.is_usable for lesson in shop.lessons())


def test_only_a_fix_about_a_general_tool_reaches_other_projects(shop, machine):
    flag, stale = ("gh pr diff 3 --stat", "unknown flag: --stat"), ("make test", "Error: schema is stale")
    for project in (shop, Project(machine, "blog")):
        project.play(flag, "gh pr diff 3 --name-only", stale, "make schema", "make test")
    hints = Project(machine, "third").play(flag, stale).said
    assert "--name-only" in hints[0] and not hints[1]


def test_a_fix_that_misled_is_withheld_until_it_works_again(shop):
    shop.meet_trap()
    [lesson] = shop.lessons()
    shop.machine.run("feedback", lesson.id, "--not-helpful", cwd=shop.folder)
    assert not shop.meet_trap().said[0]
    assert "bin/test" in said(shop, "pytest a.py", NO_PYTEST, 127)


def test_a_withheld_fix_is_marked_in_recall_and_is_not_first(shop):
    shop.meet_trap()
    [lesson] = shop.lessons()
    shop.machine.run("feedback", lesson.id, "--not-helpful", cwd=shop.folder)
    shown = shop.machine.run("recall", "pytest command not found", cwd=shop.folder).stdout
    assert "[withheld]" in shown and "[withheld]" not in shown.strip().split("\n")[0]


@pytest.mark.parametrize(
    "outputs",
    [
        ["FAILED tests/a.py::test_tax - assert 1 == 2\n1 failed"] * 3,
        ['error: script "test" exited with code 1'] * 3,
        [f"CONFLICT (content): Merge conflict in src/{name}.py" for name in "abc"],
        ["\n".join(f"a.c:1:1: error: '{name}' is undeclared" for name in names) for names in ("xyz", "xy", "x")],
    ],
    ids=["a failed test", "a summary", "another file", "fewer errors"],
)
def test_three_failures_bring_no_reminder_unless_they_are_one_specific_error(shop, outputs):
    assert not any(shop.play(*(("make all", output) for output in outputs)).said)


@pytest.mark.parametrize(
    ("line", "has_input"),
    [
        ("cat a.json | python -m json.tool", True),
        ("python - <<EOF\nprint(1)\nEOF", True),
        ("python a.py | tail", False),
        ("python a.py && git commit -F - <<EOF\nAdd a\nEOF", False),
    ],
)
def test_a_hint_says_when_its_command_needs_the_input_of_the_failed_one(shop, line, has_input):
    missing = "bash: python: command not found"
    shop.play(("python -m unittest", missing, 127), "python3 -m unittest")
    hint = said(shop, line, missing, 127)
    assert "python3" in hint and ("with the same input" in hint) == has_input


def test_a_quoted_file_that_a_fixer_was_given_is_not_kept(shop):
    error = "src/[id]/page.tsx format\n\n  × Formatter would have printed the following content:"
    shop.play(("pnpm lint", error), 'pnpm biome check --write "src/[id]/page.tsx"', "pnpm lint")
    [lesson] = shop.lessons()
    assert "biome check --write" in lesson.text and "page.tsx" not in lesson.text
