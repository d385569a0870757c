import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.learn.failures import failed_step
from hardwon.model.records import Step
from hardwon.parsing import lint
from hardwon.parsing.outcomes import judge
from hardwon.parsing.signatures import error_line, signature

# Each error as two runs print it, and a telling word that its line must keep.
SAME = [
    ("fatal: no address (got 'root@abc.(none)')", "fatal: no address (got 'dev@build.example.com')", "address"),
    ("error: stale since Mon Jan  2 10:00:00 2026", "error: stale since Fri Mar 13 09:00:00 2026", "stale"),
    ("error: could not remove tmp.X8fk2Lq9Za", "error: could not remove tmp.b7Qw1RtY0p", "remove"),
    ("Error: Cannot find module '/a/index.js'", "Error: Cannot find module '/Users/b/My Work/index.js'", "index.js"),
    ("env: 'node': No such file or directory", "env: ‘node’: No such file or directory", "node"),
    ("fish: Unknown command: tox", "tox : The term 'tox' is not recognized as the name of a cmdlet", "tox"),
    ("a.c:(.text+0x23): undefined reference to `sqrt'", "b.c:(.text+0x4f): undefined reference to `sqrt'", "sqrt"),
    ("╷\n│ Error: Inconsistent lock file\n│ \n│ These differ:\n╵", "Error: Inconsistent lock file", "lock file"),
    (
        "thread 'main' panicked at src/main.rs:4:37:\nconfig: NotPresent\nnote: no backtrace\nerror: test failed",
        "running 2 tests\n\nthread 'loads' panicked at src/lib.rs:9:1:\nconfig: NotPresent\nfailures:\n    loads",
        "NotPresent",
    ),
    ("package a.io/x: build constraints exclude all", "package a.io/y: build constraints exclude all", "constraints"),
    ("missing go.sum entry for b.io (imported by a/x)", "missing go.sum entry for b.io (imported by a/y)", "b.io"),
    (
        "FAIL a.test.js\n● Test suite failed to run\nSyntaxError: Cannot use import statement outside a module",
        "SyntaxError: Cannot use import statement outside a module",
        "outside",
    ),
    (
        "[ERROR] Failed to execute goal on project a: Could not resolve dependencies for project x:a:jar:1: No x:core",
        "[ERROR] Failed to execute goal on project b: Could not resolve dependencies for project x:b:jar:1: No x:core",
        "x:core",
    ),
    ("bash: line 1: pytest: command not found", "zsh:1: command not found: pytest", "pytest"),
    ("/bin/sh: 1: mvn: not found", "'mvn' is not recognized as an internal or external command,", "mvn"),
    ("/usr/bin/python3: No module named ruff", "C:\\Python312\\python.exe: No module named ruff", "ruff"),
    (
        'Traceback (most recent call last):\n  File "/a/b.py", line 3, in <module>\n    import yaml\n'
        "ModuleNotFoundError: No module named 'yaml'",
        "E   ModuleNotFoundError: No module named 'yaml'\n=== 1 error in 0.12s ===",
        "yaml",
    ),
    (
        "node:internal/modules/cjs/loader:1080\n  throw err;\n  ^\n\nError: Cannot find module 'express'\n"
        "Require stack:\n- /home/a/app.js\n    at Module._load (node:internal/modules/cjs/loader:922:27)",
        "\x1b[31mError: Cannot find module 'express'\x1b[0m\r\nRequire stack:\r\n- /srv/b/main.js\r\nNode.js v20",
        "express",
    ),
    (
        "src/a.ts(12,5): error TS2304: Cannot find name 'Cart'.\n ELIFECYCLE  Command failed with exit code 2.",
        "lib/b.ts:7:1 - error TS2304: Cannot find name 'Cart'.\n\nFound 1 error in lib/b.ts:7",
        "TS2304",
    ),
    (
        "# example.com/shop\n./main.go:9:2: undefined: NewCart\nFAIL\texample.com/shop [build failed]",
        "[build] cmd/x/run.go:120:14: undefined: NewCart\n[build] ERROR task failed",
        "NewCart",
    ),
    (
        "   Compiling a v0.1.0 (/home/a)\nerror[E0432]: unresolved import `serde`\n --> src/main.rs:1:5\n"
        "error: could not compile `a` due to 1 previous error",
        "error[E0432]: unresolved import `serde`\n --> src/lib.rs:40:9\n  |\n40 | use serde::X;\n"
        "error: could not compile `b` (lib) due to 2 previous errors",
        "serde",
    ),
    (
        "[INFO] BUILD FAILURE\n[ERROR] COMPILATION ERROR :\n[ERROR] A.java:[3,17] package org.slf4j does not exist\n"
        "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.1:compile on project a",
        "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.8:compile on project b\n"
        "[ERROR] /b/B.java:[9,1] package org.slf4j does not exist\n[ERROR] -> [Help 1]\n[INFO] Total time: 1.2 s",
        "org.slf4j",
    ),
    (
        'Exception in thread "main" java.lang.RuntimeException: boot\n\tat a.B.main(B.java:5)\n'
        "Caused by: java.lang.ClassNotFoundException: org.h2.Driver\n\t... 3 more",
        "Caused by: java.lang.ClassNotFoundException: org.h2.Driver\n\tat c.D.run(D.java:77)",
        "org.h2.Driver",
    ),
    (
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\nTask 'check2' not found in root project.\n\n"
        "* Try:\n> Run with --stacktrace option.\n\nBUILD FAILED in 1s",
        "* What went wrong:\nTask 'check2' not found in root project.\n* Get more help\nBUILD FAILED in 712ms",
        "check2",
    ),
    (
        "gcc -c a.c\na.c:1:10: fatal error: zlib.h: No such file or directory\ncompilation terminated.\n"
        "make: *** [Makefile:4: a.o] Error 1",
        "src/io/b.c:22:10: fatal error: zlib.h: No such file or directory\nmake[2]: *** [b.o] Error 1",
        "zlib.h",
    ),
    (
        'npm ERR! Missing script: "lint"\nnpm ERR! A complete log of this run can be found in: /a/2026-01-01.log',
        'npm error Missing script: "lint"\nnpm error\nnpm error To see a list of scripts, run:\nnpm error   npm run',
        "lint",
    ),
    (
        "npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree\nnpm ERR! Found: a@1.0.0",
        "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\nnpm error Found: react@19.0.0",
        "ERESOLVE",
    ),
    (
        "To a.example:x.git\n ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'a'",
        " ! [rejected]  fix-7 -> fix-7 (non-fast-forward)\nerror: failed to push some refs to 'b'\nhint: Updates were",
        "rejected",
    ),
    (
        "docker: Error response from daemon: driver failed programming on endpoint 3f9a1c77e0b2: port is allocated.",
        "docker: Error response from daemon: driver failed programming on endpoint 90bc44d1aa07: port is allocated.",
        "daemon",
    ),
    (
        "2026-03-02 09:15:00,120 ERROR lock /tmp/a1/db.lock held by pid 4411 for 3.2s",
        "2026-11-30 23:01:59,007 ERROR lock /var/x/db.lock held by pid 87 for 12s",
        "lock",
    ),
]


@pytest.mark.parametrize(("one", "other", "name"), SAME, ids=[name for *_, name in SAME])
def test_one_error_has_one_signature_across_runs_and_machines(one, other, name):
    assert signature(one) == signature(other)
    assert name in error_line(one)


def test_different_errors_have_different_signatures():
    outputs = [one for one, *_ in SAME] + ["No module named numpy", "gh: (HTTP 404)", "gh: (HTTP 401)"]
    assert len(set(map(signature, outputs))) == len(outputs)


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "outcome"),
    [
        ("make", "error: a warning that a build prints", 0, "passed"),
        ("make", "", 2, "failed"),
        ("make", "^C", 130, "unknown"),
        ("grep -r needle src", "", 1, "passed"),
        ("cd src && rg needle | grep -v test", "", 1, "passed"),
        ("grep needle missing.txt", "grep: missing.txt: No such file or directory", 2, "failed"),
        ("cat build.log | tail -3", "error: linking failed", 0, "passed"),
        ("bin/test", "", 1, "failed"),
        ("pytest | tail -1", "=== 2 failed, 8 passed in 0.3s ===", 0, "failed"),
        ("pytest | tail -1", "=== 10 passed in 0.3s ===", 0, "passed"),
        ("npm test 2>&1 | tail", "Error: logged by a test\n 12 pass\n 0 fail", 0, "passed"),
        ("cargo build 2>&1 | head", "error[E0425]: cannot find value `x`", 0, "failed"),
        ("cargo build 2>&1 | head -1", "   Compiling shop v0.1.0", 0, "unknown"),
        ("go vet ./... || true", "./a.go:3:1: unreachable code", 0, "failed"),
        ("mvn test | grep Tests", "Tests run: 4, Failures: 1, Errors: 0, Skipped: 0", 0, "failed"),
        ("mvn test | grep Tests", "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", 0, "unknown"),
        ("pytest", "bash: pytest: command not found", None, "failed"),
        ("bin/test 2>&1 | tail", "bash: bin/test: No such file or directory", 0, "failed"),
        ("tox 2>&1 | tail", "/bin/sh: 1: tox: not found", 0, "failed"),
        ("make 2>&1 | tail -1", "make[1]: *** [all] Error 2", 0, "failed"),
        ("gcc a.c 2>&1 | head -1", "/usr/bin/ld: a.o: undefined reference to `sqrt'", 0, "failed"),
        ("dotnet build | tail", "Build FAILED.\n    1 Error(s)", 0, "failed"),
        ("terraform plan | tail", "│ Error: Inconsistent lock file", 0, "failed"),
        ("node --test | tail", "# pass 3\n# fail 1", 0, "failed"),
        ("node --test | tail", "ℹ pass 3\nℹ fail 0", 0, "passed"),
        ("npx eslint . | tail", "✖ 3 problems (0 errors, 3 warnings)", 0, "unknown"),
    ],
)
def test_the_outcome_is_read_from_the_output_only_where_the_status_does_not_tell(command, output, exit_code, outcome):
    assert judge(command, output, exit_code) == outcome


@pytest.mark.parametrize(
    ("output", "rule", "message"),
    [
        ("a/b.go:3:9: Error return value is not checked (errcheck)", "errcheck", "Error return value is not checked"),
        ("a.py:1:8: F401 [*] `os` imported but unused", "F401", "'os' imported but unused"),
        ("E501 Line too long (99 > 88)\n --> a.py:3:89", "E501", "Line too long (99 > 88)"),
        ("a.py:3:0: C0114: Missing module docstring (missing-module-docstring)", "missing-module-docstring", "Missing"),
        ("a.py:9: error: Function lacks a return type  [no-untyped-def]", "no-untyped-def", "Function lacks"),
        ("/a/b.js\n  4:7  error  'x' is never used  no-unused-vars", "no-unused-vars", "'x' is never used"),
        ("a.ts:1:2 lint/style/useConst ━━\n\n  × This let is never reassigned.", "useConst", "This let is never"),
        ("a.ts(1,2): error TS7006: Parameter 'x' has an 'any' type.", "TS7006", "Parameter 'x'"),
        ("error[E0382]: borrow of moved value: `v`", "E0382", "borrow of moved value"),
        (
            "error: unneeded `return`\n = help: see rust-clippy/master/index.html#needless_return",
            "needless_return",
            "unn",
        ),
        ("a.c:4:9: error: unused variable 'n' [-Werror=unused-variable]", "unused-variable", "unused variable 'n'"),
    ],
)
def test_broken_rules_are_read_with_their_messages(output, rule, message):
    assert lint.broken_rules(output)[rule].startswith(message)


PIECES = st.sampled_from([*"'\"`\\()|&;<>#\n $-=:/.", "<<EOF", "$(", "error", "git", "python", "-m", "cd", "²", "env"])
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join)


@given(TEXTS, TEXTS, st.sampled_from([None, 0, 1, 2]))
def test_any_command_and_output_can_be_read(command, output, exit_code):
    failure = failed_step.read(Step("trace", command, "command", output=output, exit_code=exit_code))
    assert judge(command, output, exit_code) in ("passed", "failed", "unknown")
    assert len(failure.problem.line) <= 100
    assert failure.obstacle in ("", failed_step.CREDENTIALS, failed_step.NETWORK)
    assert isinstance(failure.matters, bool)


@pytest.mark.parametrize(
    ("output", "rules"),
    [
        ("a.css\n 1:1  ✖  Unexpected empty block  block-no-empty", ["block-no-empty"]),
        ("a.yml\n  3:1       error    too many blank lines (3 > 2)  (empty-lines)", ["empty-lines"]),
        ("  × eslint(no-debugger): `debugger` statement is not allowed", ["no-debugger"]),
        ("/a/B.swift:3:1: error: Force Cast Violation: Force casts should be avoided (force_cast)", ["force_cast"]),
        ("/a/B.kt:1:1: Wildcard import (standard:no-wildcard-imports)", ["standard:no-wildcard-imports"]),
        ("/a/B.kt:8:20: This expression contains a magic number. [MagicNumber]", ["MagicNumber"]),
        ("Dockerfile:3 DL3008 warning: Pin versions in apt get install", ["DL3008"]),
        ("error: unused import: `fs`\n  = note: `-D unused-imports` implied by `-D warnings`", ["unused-imports"]),
        ("    git_test.go:357: got true, want false for an ignored file (core.excludesfile)", []),
        ("MSBUILD : error MSB1011: Specify which project or solution file to use", []),
    ],
)
def test_rules_are_read_from_less_common_linters_and_not_from_a_build_that_never_started(output, rules):
    assert list(lint.broken_rules(output)) == rules


def test_an_error_in_gits_words_is_not_laid_on_the_build_before_it():
    step = Step("t", "go build ./... && git add a/b.go", output="fatal: pathspec 'a/b.go' did not match", exit_code=128)
    assert failed_step.read(step).goal == "git add"


def test_a_syntax_error_is_no_broken_rule():
    assert not lint.broken_rules("a.ts(1,2): error TS1005: ';' expected.")
