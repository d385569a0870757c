"""Which everyday job a command does, going by its words, and which of them narrow it to a part of the project."""

from collections.abc import Iterable
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from hardwon.model.records import Job
from hardwon.model.text import word_set
from hardwon.parsing import commands
from hardwon.parsing.shell import Command, split, unquote

TESTS: tuple[Job, ...] = ("test", "checks")


SCRIPT_RUNNERS = word_set("npm pnpm yarn bun deno composer")
TASK_RUNNERS = SCRIPT_RUNNERS | word_set("make gmake just task mise rake poe turbo nx invoke")
_JVM_BUILDS = word_set("mvn mvnw gradle gradlew")
_TAKE_SEVERAL_TASKS = word_set("make gmake turbo rake") | _JVM_BUILDS
_BUILD_TOOLS = word_set(
    "cargo go dotnet swift gradle gradlew mvn mvnw zig dart flutter sbt stack cabal mix rails cmake"
)
_NO_JOB = commands.HOUSEKEEPING | word_set(
    "gh glab curl wget ssh scp rsync kill pkill killall open code brew apt apt-get dnf apk aws gcloud kubectl helm tar"
)
_SHIPS = word_set("publish deploy release pack push add remove uninstall")
_TYPE_CHECKERS = word_set(
    "tsc tsgo mypy pyright basedpyright pyrefly ty typecheck types type flow srb dialyzer phpstan"
)
_LINTERS = word_set(
    "swiftlint ktlint detekt oxlint stylelint shellcheck staticcheck credo prek precommit analyze phpcs"
)
_VAGUE = word_set("check checks verify validate ci all qa precommit")
_FETCHES = word_set("install i ci sync restore get download fetch deps.get")
_INSTALLS_ITSELF = word_set("make gmake cargo go mvn mvnw gradle gradlew cmake ninja meson stack cabal")
_WITH_VALUE = word_set("-r -c -E --requirement --extra --extras --group --with --python --filter --prefix --cwd --dir")
_SETS_UP = word_set("setup bootstrap deps")
_STARTS = word_set("run dev start serve server runserver")

_FILTERS = word_set(
    "-k -t -g -run --grep --filter --tests --test --name --example --testNamePattern --test-name-pattern -R -Dtest"
    " -only-testing --only --match -bench -m"
)
_PACKAGES = word_set("--filter -F --workspace -w --prefix --dir --cwd -C")
_OTHER_PACKAGES = ("cargo -p", "cargo --package", "mvn -pl", "mvnw -pl", "go -C")
_SETTINGS = word_set(
    "-c -p -f -r -o -s --config --project -project -workspace --manifest-path --settings --rootdir --root --ignore"
    " --deselect --ext --cov --env-file --config-file -destination --build --test-dir -scheme -configuration"
)
_WHOLE_PROJECT = word_set(". ./ ./... ... //... test tests spec src lib app")
_NO_TEST_NAMES = word_set("run watch test build all discover")


class Scope(NamedTuple):
    """How much of the project a command covers."""

    general: tuple[str, ...]
    """Its words, with slots such as `<path>` for the selection."""
    selection: tuple[str, ...]
    """The files and tests that it is narrowed to."""
    package: str
    """The package of a monorepo that it names."""


def may_have_job(command: Command) -> bool:
    """Whether a command could be a project's routine: not a look, git, a download, or a script written on the spot."""
    if commands.role(command) != "work" or commands.is_inline(command):
        return False
    if _SHIPS.intersection(commands.goal(command).split()[1:]) or "hooks/" in commands.script_of(command):
        return False
    return _program(command) not in _NO_JOB or commands.goal(command) == "git submodule"


def by_name(command: Command) -> Job | None:
    """Return the job that a command's own words suggest."""
    command = _unwrapped(command)
    program, names = _program(command), set(commands.name_parts(commands.goal(command)))
    if _sets_up(command):
        return "setup"
    if program in _JVM_BUILDS and names & {"verify", "check"} and len(names) == 2:
        return "checks"
    purpose = commands.purpose(command)
    if purpose in ("lint", "") and (names & _TYPE_CHECKERS or commands.goal(command) == "cargo check"):
        return "types" if purpose or program in _TYPE_CHECKERS | TASK_RUNNERS else None
    if purpose == "install":
        return "build" if program in ("mvn", "mvnw") else "lint" if is_vague(command) else None
    if purpose:
        return purpose
    if names & _LINTERS or program == "pre-commit":
        return None if names & _FETCHES else "lint"
    if program in ("make", "ninja") and not task_of(command):
        return "build"
    is_own = program in TASK_RUNNERS | _BUILD_TOOLS or commands.script_of(command)
    return "run" if is_own and names & _STARTS else None


def by_script(script: str) -> set[Job]:
    """Return the jobs of a script's commands."""
    parts = (part for line in script.splitlines() for part in split(line.strip().lstrip("@-")))
    return {job for part in parts if may_have_job(part) for one in each_task(part) if (job := by_name(one))}


def each_task(command: Command) -> list[Command]:
    """Return a command for each task of one that asks for several, as `make lint test` does."""
    runner, words = _program(command), commands.core(command)[1:]
    if runner not in _TAKE_SEVERAL_TASKS:
        return [command]
    tasks = takewhile(lambda word: not word.startswith("-"), dropwhile(lambda word: word in ("-q", "-B"), words))
    return [Command((runner, task)) for task in tasks if task != "run"] or [command]


def combined(jobs: Iterable[Job]) -> Job | None:
    """Return the job of a task that does all of these. What only prepares for another, as a build does, gives way."""
    found = set(jobs)
    if "checks" in found or ("test" in found and found & {"lint", "types"}):
        return "checks"
    order: tuple[Job, ...] = ("test", "run", "build", "lint", "types", "format", "setup")
    return next((job for job in order if job in found), None)


def is_vague(command: Command) -> bool:
    """Whether a task has a name such as `check` or `ci`, behind which projects put different things."""
    is_task = _program(command) in TASK_RUNNERS or (
        commands.script_of(command) and _program(command) not in _JVM_BUILDS
    )
    name = commands.goal(command).rpartition(" ")[2].partition(".")[0]
    return bool(is_task) and name in _VAGUE and commands.goal(command) != "npm ci"


def task_of(command: Command) -> str:
    """Return the task that a command asks its runner for: `test:unit` for `npm run test:unit`."""
    runner, _, task = commands.goal(command).partition(" ")
    return task.rpartition(" ")[2] if runner in TASK_RUNNERS else ""


def tool_of(command: Command) -> str:
    """Return how a command begins, up to its task or subcommand and without options: `uv run pytest`."""
    return " ".join(word for word in command.words[: _head(command)] if not word.startswith("-"))


def scope_of(command: Command, job: Job) -> Scope:
    """Tell the words that select files, tests or a package from those that every run of the command has."""
    head, package = _head(command), ""
    general: list[str] = []
    selection: list[str] = []
    is_runner, program = _program(command) in TASK_RUNNERS, _program(command)
    for n, word in enumerate(command.words):
        before = command.words[n - 1] if n else ""
        is_joined = word.startswith("-") and any(mark in word for mark in "=:")
        option = word.replace(":", "=").partition("=")[0] if is_joined else before
        value = word[len(option) + 1 :] if is_joined else word
        slot = ""
        if value.startswith("-") or n < len(command.words) - len(commands.core(command)):
            pass
        elif (is_runner and option in _PACKAGES) or f"{program} {option}" in _OTHER_PACKAGES:
            package = unquote(value)
        elif n < head or job == "setup":
            pass
        elif job == "run":
            slot = "<arguments>" if "--" in command.words[:n] else ""
        elif job in TESTS and option in _FILTERS:
            slot = "<name>"
        elif not is_joined and option not in _SETTINGS:
            slot = _slot(word, may_be_name=job == "test" and (n == head or before == "--"))
        if slot:
            selection.append(unquote(value))
        shown = word.removesuffix(value) + slot if slot else word
        if not slot or general[-1:] != [shown]:
            general.append(shown)
    return Scope(tuple(general), tuple(selection), package)


def _slot(word: str, *, may_be_name: bool) -> str:
    name = unquote(word)
    if name in _WHOLE_PROJECT or name.removeprefix("./").rstrip("/") in _WHOLE_PROJECT or "=" in name.partition("[")[0]:
        return ""
    if name.endswith((".sln", ".slnx")):
        return ""
    if "::" in name:
        return "<file>::<name>" if "." in name.partition("::")[0] else "<name>"
    if "/" in name or "\\" in name or (name.rpartition(".")[2].partition(":")[0].isidentifier() and "." in name):
        return "<path>"
    return "<name>" if may_be_name and name not in _NO_TEST_NAMES and not name.isdecimal() else ""


def _head(command: Command) -> int:
    """Count the words up to and including the one that names the job."""
    inner = _unwrapped(command)
    start = len(command.words) - len(commands.core(inner))
    last = commands.goal(inner).rpartition(" ")[2]
    places = [n for n, word in enumerate(command.words) if n >= start and last in (word, commands.program(word))]
    if not commands.purpose(inner):
        # Behind a launcher that we do not know, as in `docker compose exec web pytest`.
        words = enumerate(command.words[start:], start)
        places = [n for n, word in words if "/" not in word and commands.names_a_job(word)][:1] or places
    return (places[0] if places else start) + 1


def _unwrapped(command: Command) -> Command:
    """Return the command behind `--`, for a wrapper such as `doppler run --config ci -- bun test`."""
    if "--" in command.words[:-1] and _program(command) not in TASK_RUNNERS - {"mise"} | _BUILD_TOOLS:
        inner = Command(command.words[command.words.index("--") + 1 :])
        if not inner.words[0].startswith("-") and not commands.is_operand(inner.words[0]) and commands.purpose(inner):
            return inner
    return command


def _sets_up(command: Command) -> bool:
    """Whether a command fetches what the project declares, rather than a package that it names."""
    program, words = _program(command), [unquote(word) for word in commands.core(command)]
    if program in ("yarn", "bundle") and all(word.startswith("-") for word in words[1:]):
        return True
    if command.words[0] in ("npx", "bunx") or program in ("pre-commit", "prek"):
        return False  # what these install is a part of one tool
    if program == "git":
        return "--init" in words
    if script := commands.script_of(command):
        return not script.endswith("setup.py") and script.rpartition("/")[2].partition(".")[0] in _SETS_UP
    if task_of(command) in _SETS_UP:
        return True
    at = next((n for n, word in enumerate(words[:3]) if n and word in _FETCHES), 0)
    if not at or (words[at] == "install" and program in _INSTALLS_ITSELF) or {"-g", "--global"}.intersection(words):
        return False
    if words[at] == "ci" and program != "npm":
        return False
    named = (word for before, word in pairwise(words[at:]) if before not in _WITH_VALUE)
    return all(word.startswith(("-", ".")) for word in named)


def _program(command: Command) -> str:
    return commands.goal(command).partition(" ")[0]
