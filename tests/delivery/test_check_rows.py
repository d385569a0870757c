"""What each field of a check declines, and what it lets through, by the hooks and in a real repository."""

import pytest
from support.checks import CheckedProject
from support.hooks import send


@pytest.fixture
def project(machine):
    return CheckedProject(machine)


def assert_verdicts(agent, declined, allowed):
    assert [line for line in declined if agent.may_run(line)] == []
    assert [line for line in allowed if not agent.may_run(line)] == []


def test_a_command_is_found_behind_whatever_launches_it_but_never_in_text(project):
    project.instruct(never_run=["git push --force", "rm -rf", "pip install", "HUSKY=0 git commit", "scripts/ship.sh"])
    assert_verdicts(
        project.agent(),
        declined=[
            "git push --force",
            "make && git push origin main --force",
            "GIT_TRACE=1 sudo -u web timeout 5 git -C . push --force",
            "bash -lc 'cd . && git push --force'",
            "echo $(git push --force)",
            "if true; then /usr/bin/git push --force; fi",
            "rm -fr build",
            "rm -r -f build",
            "python3 -m pip install rich",
            "env HUSKY=0 git commit -m x",
            "bash ./scripts/ship.sh",
            f"echo {'x' * 70_000}; git push --force; echo {'x' * 70_000}",
        ],
        allowed=[
            "git push",
            "git push --force-with-lease",
            "git stash push --force",
            "git push --force --help",
            "echo 'git push --force'",
            'git push -o "--force"',
            "git commit -m 'never git push --force'",
            "cat > notes.md <<EOF\ngit push --force\nEOF",
            "ls # git push --force",
            "rm -r build",
            "uv pip install rich",
            "cat scripts/ship.sh",
        ],
    )


def test_a_call_that_only_asks_is_let_through_and_one_behind_a_setter_of_variables_is_not(project):
    project.instruct(never_run=["git push", "git add .", "npm", "terraform apply"])
    assert_verdicts(
        project.agent(),
        declined=[
            "git add ./",
            "git -C . add .",
            "npm run ship --dry-run",
            "aws-vault exec prod -- terraform apply",
            "doppler run -- sudo terraform apply",
        ],
        allowed=["git push --dry-run", "git -C . add a.py", "npm --version", "doppler run --", "op run -- echo npm"],
    )


def test_the_branch_is_the_one_that_the_command_will_run_on(project, machine):
    project.instruct(never_run="git commit", on_branch=["main", "release/*"])
    project.sh("git worktree add -q ../side -b side")
    machine.repo("other")
    assert_verdicts(
        project.agent(),
        declined=[
            "git commit -m x",
            "git checkout README.md && git commit -m x",
            "git checkout side -- README.md && git commit -m x",
            "git commit -m x && git switch -c fix",
            "git switch -c release/2 && git commit -m x",
            "(cd ../side && git status) && git commit -m x",
            "git -C ../side switch -c fix && git commit -m x",
        ],
        allowed=[
            "git switch -c fix && git commit -m x",
            "git checkout -b fix\ngit commit -m x",
            "git -C ../side commit -m x",
            "cd ../side && git commit -m x",
            "W=../side; cd $W && git commit -m x",
            "git worktree add .trees/a -b a && cd .trees/a && git commit -m x",
            "cd ../other && git commit -m x",
            "cd $SOMEWHERE && git commit -m x",
        ],
    )
    project.sh("git switch -qc fix")
    assert_verdicts(project.agent(), ["git checkout main && git commit -m x"], ["git commit -m x"])


def test_a_push_is_on_the_branch_that_it_changes(project):
    project.instruct(never_run="git push", on_branch="main")
    named = ["git push origin HEAD:main", "git push -o ci.skip origin +fix:refs/heads/main", "git push origin fix main"]
    current = [
        "git push",
        "git push -u origin",
        "git push origin HEAD",
        'git push origin "$(git branch --show-current)"',
    ]
    others = ["git push origin fix", "git push origin main:fix", "git push origin v1.2", "git push --tags"]
    assert_verdicts(project.agent(), named + current, others)
    project.sh("git switch -qc fix")
    assert_verdicts(project.agent(), named, current + others)


def test_a_file_is_protected_from_tools_patches_and_the_shell(project):
    project.instruct(never_edit=["CHANGELOG.md", "db/migrations/**", "!db/migrations/README"])
    project.write("CHANGELOG.md")
    agent = project.agent()
    assert not agent.may_edit("CHANGELOG.md")
    assert not agent.may_edit("packages/ui/CHANGELOG.md")
    assert agent.may_edit("db/migrations/README")
    assert agent.may_edit("../CHANGELOG.md")
    assert not agent.ask("Read", {"file_path": "CHANGELOG.md"})
    patch = "*** Begin Patch\n*** Update File: a.py\n+x\n*** Delete File: db/migrations/1.sql\n*** End Patch"
    assert "db/migrations/1.sql" in agent.ask("apply_patch", {"command": patch})
    assert agent.ask("Bash", {"command": "touch 2.sql", "workdir": "db/migrations"})
    assert_verdicts(
        agent,
        declined=[
            "echo x >> CHANGELOG.md",
            "cat>CHANGELOG.md<<EOF\nx\nEOF",
            "echo x | sudo tee -a ./CHANGELOG.md",
            "sed -i '' -e 's/a/b/' CHANGELOG.md",
            "sed -i.bak s/a/b/ *.md",
            "perl -pi -e 's/a/b/' CHANGELOG.md",
            "cp /tmp/new CHANGELOG.md",
            "cp /tmp/1.sql db/migrations",
            "git mv CHANGELOG.md old.md",
            "rm -r db",
            "cd db/migrations && touch 1.sql",
            "python3 - <<'EOF'\np = 'CHANGELOG.md'\ntext = open(p).read()\nopen(p, 'w').write(text)\nEOF",
            "python -c \"from pathlib import Path; Path('CHANGELOG.md').write_text('x')\"",
            "node -e \"fs.appendFileSync('CHANGELOG.md', 'x')\"",
            "npx prettier --write CHANGELOG.md",
            "git apply <<EOF\n--- a/CHANGELOG.md\n+++ b/CHANGELOG.md\n@@ -1 +1 @@\n-a\n+b\nEOF",
        ],
        allowed=[
            "cat CHANGELOG.md > /tmp/copy",
            "sed -n 1,5p CHANGELOG.md",
            "sed -i s/CHANGELOG.md/x/ README.md",
            "cp CHANGELOG.md /tmp/",
            "echo '> CHANGELOG.md'",
            "cd /tmp && echo x > CHANGELOG.md",
            "python -c \"open('copy', 'w').write(open('CHANGELOG.md').read())\"",
            "git add CHANGELOG.md",
            "rm -r build",
        ],
    )


def test_a_commit_is_judged_by_what_it_is_about_to_take_in(project):
    project.instruct(never_commit=["docs/plans/**", "*.local"])
    project.write("docs/plans/cart.md")
    project.write("cart.py")
    assert_verdicts(
        project.agent(),
        declined=[
            "git add -A && git commit -m x",
            "git add . ; git commit -m x",
            "git add docs && git commit -m x",
            "cd docs && git add '*.md' && git commit -m x",
            "echo a > new.local && git add new.local && git commit -m x",
        ],
        allowed=[
            "git add -A",
            "git commit -m docs/plans/cart.md",
            "git commit -am x",
            "git add cart.py && git commit -m x",
            "git add -u && git commit -m x",
            "git add . ':!docs/plans' && git commit -m x",
            "git add -A && git reset docs && git commit -m x",
        ],
    )
    project.sh("git add docs")
    assert_verdicts(project.agent(), ["git commit -m x"], ["git commit README.md -m x"])
    project.sh("git commit -qm plans && echo more >> docs/plans/cart.md")
    assert_verdicts(
        project.agent(),
        declined=["git commit -am x", "git commit -m x docs"],
        allowed=["git commit -m x", "git rm -rf docs/plans && git commit -am x"],
    )


def test_an_ignored_file_is_committed_only_by_force(project):
    project.instruct(never_commit="plans/**")
    project.write(".gitignore", "plans/\n")
    project.write("plans/a.md")
    assert_verdicts(project.agent(), ["git add -f plans && git commit -m x"], ["git add -A && git commit -m x"])


def test_only_text_that_is_added_to_the_named_files_is_judged(project):
    project.instruct(never_write=r"^\s+import ", files="*.py")
    inline = "def f():\n    import os\n"
    project.write("old.py", inline)
    agent = project.agent()
    assert not agent.may_edit("a.py", inline)
    assert agent.may_edit("a.md", inline)
    assert agent.may_edit("a.py", '"""Cart."""\n\nimport os\n')
    assert agent.may_edit("a.py", f"{inline}    pass\n", old=inline)
    assert agent.ask("Write", {"file_path": "new.py", "content": inline})
    assert not agent.ask("Write", {"file_path": "old.py", "content": f"{inline}x = 1\n"})
    assert agent.ask("MultiEdit", {"file_path": "a.py", "edits": [{"old_string": "a", "new_string": inline}]})
    assert agent.ask("apply_patch", {"command": "*** Update File: a.py\n@@\n+    import os\n"})
    assert not agent.ask(
        "apply_patch", {"command": "*** Update File: a.py\n-    import os\n*** Add File: b\n+ import a"}
    )
    assert_verdicts(
        agent,
        declined=[
            f"cat > a.py <<'EOF'\n{inline}EOF",
            f"cat <<'EOF' | tee a.py\n{inline}EOF",
            r"printf 'def f():\n    import os\n' >> a.py",
            "sed -i 's/pass/    import os/' a.py",
        ],
        allowed=[f"python - <<'EOF'\n{inline}EOF", f"cat > /tmp/a.py <<'EOF'\n{inline}EOF"],
    )


def test_a_command_must_have_passed_since_the_last_edit(project):
    project.instruct(before="gh pr create", run_first="bun verify", strict=True)
    agent = project.agent()
    agent.edit("cart.ts")
    assert_verdicts(
        agent,
        declined=[
            "gh pr create",
            "bun verify; gh pr create",
            "bun verify || true && gh pr create",
            "gh pr create && bun verify",
            "bun verify && echo x >> cart.ts && gh pr create",
        ],
        allowed=[
            "bun verify && gh pr create",
            "bun run verify | tail && git push && gh pr create",
            "gh pr view",
            "bun verify || exit 1; gh pr create",
            "set -e; bun verify; gh pr create",
        ],
    )
    agent.run("bun verify", "1 failed", exit_code=1)
    agent.run("bun verify || true")
    assert not agent.may_run("gh pr create")
    agent.run("bun verify", agent_id="helper")
    project.write(".git/info/exclude", "*.log\n.trees\n")
    project.sh("git worktree add -q .trees/tax")
    agent.run("echo notes > /tmp/body.md; make > build.log")
    agent.edit(".trees/tax/tax.ts")
    assert agent.may_run("gh pr create")
    assert project.agent().may_run("gh pr create")
    agent.run("sed -i s/a/b/ cart.ts")
    assert not agent.may_run("gh pr create")


def test_with_files_only_their_edits_call_for_the_command(project):
    project.instruct(before="git commit", run_first="mypy", files="*.py", strict=True)
    agent = project.agent()
    agent.edit("notes.md")
    assert agent.may_run("git commit")
    agent.edit("cart.py")
    assert not agent.may_run("git commit")
    agent.run("uv run mypy src")
    agent.edit("notes.md")
    assert agent.may_run("git commit")


def test_a_change_on_the_branch_calls_for_its_companion(project):
    project.instruct(before="gh pr create", also_edit=".changeset/*.md", files="src/**", strict=True)
    project.write(".changeset/old.md")
    project.sh("git add -A && git commit -qm old && git switch -qc cart")
    project.write("docs/cart.md")
    agent = project.agent()
    assert agent.may_run("gh pr create")
    project.write("src/cart.ts")
    project.sh("git add -A && git commit -qm cart")
    assert_verdicts(agent, ["gh pr create"], ["echo x > .changeset/new.md && gh pr create"])
    project.write(".changeset/new.md")
    assert agent.may_run("gh pr create")
    project.sh("git add -A && git commit -qm changeset")
    assert project.agent().may_run("gh pr create")


def test_a_reminder_comes_before_the_first_such_command_of_a_conversation(project):
    project.instruct("Begin a commit's subject with feat: or fix:.", before="git commit")
    agent = project.agent()
    assert "feat: or fix:" in agent.ask("Bash", {"command": "git commit -m cart"})
    assert agent.may_run("git commit -m 'feat: cart'")
    assert agent.reply == {}
    assert not project.agent().may_run("git commit -m cart")


def test_a_reminder_about_files_comes_when_one_is_first_opened_and_declines_nothing(project):
    project.instruct("Write SQL keywords in capitals.", files="db/**")
    agent = project.agent()
    assert agent.may_edit("db/a.sql")
    assert "capitals" not in agent.tool("Read", {"file_path": "cart.py"}, {})
    assert "capitals" in agent.tool("Read", {"file_path": "db/a.sql"}, {})
    assert "capitals" not in agent.edit("db/b.sql")
    assert "capitals" in project.agent().run("cat db/a.sql", "SELECT 1")


def test_a_turn_that_edited_something_is_held_back_once(project):
    project.instruct("Run the tests before you finish.", before="finish", run_first="pytest", strict=True)
    agent = project.agent()
    assert not agent.finish()
    agent.edit("cart.py")
    assert "Run the tests before you finish." in agent.finish()
    assert not agent.finish()
    assert "`pytest` has not passed" in agent.reply["systemMessage"]
    agent.prompt("What time is it?")
    assert not agent.finish()
    agent.prompt("Now the tax.")
    agent.edit("tax.py")
    assert not agent.finish(stop_hook_active=True)
    agent.run("pytest")
    assert not agent.finish()
    assert agent.reply == {}


def test_a_check_holds_in_its_project_or_everywhere(project, machine):
    project.instruct("Not here.", never_run="npm install", never_edit="*.lock")
    project.instruct("Not anywhere.", everywhere=True, never_run="sudo", never_edit="~/.zshrc")
    elsewhere = CheckedProject(machine, "blog").agent()
    assert_verdicts(elsewhere, ["sudo make", "echo x >> ~/.zshrc"], ["npm install", "touch a.lock"])
    assert not elsewhere.may_edit(project.folder / "a.lock")


@pytest.mark.parametrize(
    ("client", "payload", "verdict"),
    [
        ("gemini-cli", {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"}, "decision"),
        ("cursor", {"hook_event_name": "preToolUse", "tool_name": "Shell"}, "permission"),
        ("copilot", {"hook_event_name": "preToolUse", "tool_name": "bash"}, "permissionDecision"),
    ],
)
def test_each_client_declines_in_its_own_way(project, machine, client, payload, verdict):
    project.instruct(never_run="git push")
    payload = payload | {"session_id": "s", "cwd": str(project.folder), "tool_input": {"command": "git push"}}
    assert send(machine, client, payload)[verdict] == "deny"
    assert verdict not in send(machine, client, payload)
