"""Reading shell lines: their commands, launchers, redirections and here-documents."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.parsing import commands, rewrites, shell


def texts(line):
    return [command.text for command in shell.split(line)]


def programs(line):
    return [command.core[0] for command in shell.simple_commands(line) if command.words]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat <<EOF>conf.py\nrm x\nEOF\npytest", ["cat", "pytest"]),
        ("cat <<'END-OF.1'|sh\nrm x\nEND-OF.1\npytest", ["cat", "sh", "pytest"]),
        ('cat <<-  E"O"F\n\trm x\n\tEOF\npytest', ["cat", "pytest"]),
        ("cat <<EOF\r\nrm x\r\nEOF\r\npytest", ["cat", "pytest"]),
        ("cat <<EOF\n  EOF\nrm x\nEOF\npytest", ["cat", "pytest"]),
        ("cat <<A; tac <<B\nB\nA\nA\nB\npytest", ["cat", "tac", "pytest"]),
        ("cat <<EOF\nclipped", ["cat"]),
        ('echo "a << b"\nmake', ['echo "a << b"', "make"]),
        ("echo $((1 << n))\n((n <<= 2))\nmake", ["echo $((1 << n))", "make"]),
        ("ls # cat <<EOF\nmake", ["ls", "make"]),
        ("git commit -m \"$(cat <<'E'\nIt's (\nE\n)\" && ls", ["git commit -m \"$(cat <<'E'\n)\"", "ls"]),
        ("diff <(sort a) b", ["diff <(sort a) b"]),
        ("make\\\n  test", ["make test"]),
    ],
)
def test_a_line_is_split_into_its_own_commands(line, expected):
    assert texts(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('a "$(b `c`)" ${X:-$(d)} $((1 + $(e))) <(f)', "c b d e f a"),
        ("(a; b) && { c; } | d &", "a b c d"),
        ("((a && b) || c)", "a b c"),
        ("for x in $(a) y; do b; done; for ((n = 0; n < 3; n++)) do c; done", "a b c"),
        ("while ! a; do if b; then c; elif d; then e; else f; fi; done", "a b c d e f"),
        ("case $(a) in x | y) b ;; (z) c ;& *) d ;; esac; e", "a b c d e"),
        ("X=$(case x in y) a ;; esac) b", "a b"),
        ("f() { a; }; function g { b; }; function h() (c); time { d; }", "a b c d"),
        ("X=(rm $(a)\n y); [[ x > y && (-n $(b)) ]] && ls *.@(js|ts)", "a b [[ ls"),
        ("sudo -u x bash -euo pipefail -c 'a && sh -lc \"b; c\"' rm", "a b c sh bash"),
        ('bash -c "a $(b)"; eval "c; d"', "b a bash c d eval"),
        ("bash script.sh -c 'rm x'", "bash"),
        ("a 'rm x; $(rm x)' \"rm x; \\$(rm x)\" # ; rm x", "a"),
        ("a <<EOF\nrm x\n$(rm x)\nEOF\nb <<< 'rm x'", "a b"),
        ("a $(b <<EOF\nrm x\nEOF); c", "b a c"),
        ('a "$(b; c', "b c a"),
    ],
)
def test_every_command_is_found_and_no_quoted_text(line, expected):
    assert programs(line) == expected.split()


def test_words_are_unquoted_as_by_the_shell():
    [command] = shell.simple_commands(
        """A="x y" g\\it 'com'"mit" $'a\\tb\\x21\\'' "\\$x\\y" '' a\\ b fo\\\no "$HOME\""""
    )
    assert command.env == ("A=x y",)
    assert command.words == ("git", "commit", "a\tb!'", "$x\\y", "", "a b", "foo", "$HOME")


@given(st.lists(st.text("ab '\"\\$`(){}<>|&;#\n", max_size=8), max_size=4))
def test_quoted_words_come_back_whole_even_through_bash(words):
    line = shlex.join(["echo", *words])
    assert shell.simple_commands(line)[0].words == ("echo", *words)
    assert shell.simple_commands(shlex.join(["bash", "-c", line]))[0].words == ("echo", *words)


def test_redirections_joints_and_depths_are_given():
    found = shell.simple_commands("a <in >'o ut' 2>&1 && b $(c || d) &>>log 2>/dev/null | e >|x; { f; } >all")
    assert found[0].redirects == (("<", "in"), (">", "o ut"), ("2>&", "1"))
    assert [(*one.words[:1], one.joint, one.depth, *one.writes) for one in found] == [
        *(("a", "&&", 0, "o ut"), ("c", "||", 1), ("d", "", 1), ("b", "|", 0, "log")),
        *(("e", ";", 0, "x"), ("f", ";", 0), ("", 0, "all")),
    ]


def test_documents_are_given_with_their_places():
    line = "a <<E\none\nE\nb <<< 'two'; bash -c 'c <<E\nthree\nE'"
    found = [(one.text, line[one.start : one.end]) for one in shell.documents(line)]
    assert found == [("one\n", "one\n"), ("two", "'two'"), ("three\n", "three\n")]


@pytest.mark.parametrize("start", ["a; " * 5_000, f"a '{'x' * 50_000}'; ", "$(" * 5_000, "(" * 5_000, "eval " * 20])
def test_a_long_or_deep_line_does_not_hide_its_end(start):
    assert "git" in programs(f"{start}git push")


@given(st.lists(st.sampled_from([*"'\"`\\(){}|&;<>#\n $=E", "<<E\n", "$(", "cat>a", "sh -c ", "case x in ", "[[ "])))
def test_any_text_can_be_read(pieces):
    line = "".join(pieces)
    assert all(0 <= one.start <= one.end <= len(line) for one in shell.documents(line))
    remaining = iter(line)
    assert all(char in remaining for char in shell.without_file_contents(line))


@pytest.mark.parametrize(
    "line",
    [
        "cat>conf.py<<EOF\n{}EOF\nmake",
        "cat <<EOF>conf.py\n{}EOF\nmake",
        "cd a && /bin/cat  >> b <<-'X Y' && make\n{}\tX Y",
        "cat <<EOF | base64 -d | sudo tee a\n{}EOF",
        "docker exec -i web tee a <<EOF\n{}EOF",
        "ssh host 'cat > a' <<EOF\n{}EOF",
        'ssh host "cat > a <<EOF\n{}EOF"',
        "bash -c 'cat > a <<'\"'\"'EOF'\"'\"'\n{}EOF'",
        "bash <<OUTER\ncat > a <<EOF\n{}EOF\nmake\nOUTER",
        "cat > a <<EOF\n{}",
    ],
)
def test_what_is_copied_to_a_file_is_cut_out(line):
    assert shell.without_file_contents(line.format("zebra\n  EOF\nzebra\n")) == line.format("")


@pytest.mark.parametrize(
    "line",
    ["python - <<E >log\nprint(1)\nE", 'git commit -m "$(cat <<E\nWhy\nE\n)" >log', 'echo "cat > a << b"\nmake'],
)
def test_programs_and_messages_are_kept(line):
    assert shell.without_file_contents(line) == line


@pytest.mark.parametrize(
    "launcher",
    [
        *("uv run --frozen", "uv run --group dev", "uv --directory api run --with=x -p 3.12", "uvx --from a"),
        *("env -u CI A=1", "sudo -u x", "sudo -Eu x --", "sudo -uroot", "timeout -s KILL 5", "timeout $LIMIT"),
        *("npx -p x", "nice -n 5", "nice -5", "xargs -n 1 -I {}", "xargs -0", "command", "/usr/bin/time -f %e"),
        *("pnpm --filter web exec", "npm exec --", "poetry -C api run", "timeout 5 uv run python3 -W error -m"),
    ],
)
def test_a_launcher_and_its_options_are_not_the_program(launcher):
    line = f"{launcher} pytest -x"
    assert commands.goal(shell.split(line)[0]) == "pytest"
    assert shell.simple_commands(line)[0].core == ("pytest", "-x")


@pytest.mark.parametrize("line", ["command -v pytest", "env -u CI", "uv sync", "npm run test", "python a.py -m b"])
def test_a_launcher_that_launches_nothing_is_the_program(line):
    assert shell.simple_commands(line)[0].core == tuple(line.split())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('docker run -v "$PWD":/app -w /app node:22 npm test', None),
        ("docker run --name test -v cache img", None),
        ("podman build -v /a:/b .", None),
        ("docker compose down -v", None),
        ("psql -v ON_ERROR_STOP=1 -f a.sql", None),
        ("docker run -v a:/b img pytest -v", "docker run -v a:/b img pytest"),
        ("pytest -v tests/a.py::test_b -q", "pytest tests/a.py::test_b"),
        ("python manage.py test -v 2 shop", "python manage.py test shop"),
        ("cargo build --color always", "cargo build"),
        ("timeout -s KILL 5 git push -q", "git push"),
    ],
)
def test_only_options_for_verbosity_and_time_are_dropped(line, expected):
    assert rewrites.essence(shell.split(line)[0]).text == (expected or line)
