import codecs
import os
import stat
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.machine import executable, shared_data

from hardwon.exchange.rules import block
from hardwon.exchange.rules.stated import already_stated
from hardwon.operations.tools.rule_files import write_platform
from hardwon.store import ledger

KEY = "pref:pm=pnpm"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and permission bits")


def make_rule(agent, key=KEY, explain="The lock file is pnpm's", confidence=10, project="shop"):
    agent.call(
        "import_patterns", patterns=[{"pattern": key, "explain": explain, "confidence": confidence, "project": project}]
    )


def write(machine, repo, target, **options):
    with machine.context(repo, "user") as ctx:
        return write_platform(ctx, target, **options)


@pytest.mark.slow
def test_a_habit_of_two_repositories_enters_a_third_and_leaves_without_trace(machine):
    first, second, third = map(machine.repo, ("first", "second", "third"))
    rules = third / "AGENTS.md"
    rules.write_bytes(b"# Notes\n\nBe brief.")
    for folder in (first, second) * 5:
        machine.run("observe", KEY, cwd=folder)
    with machine.serve(cwd=third) as agent:
        assert [(r["pattern"], r["level"]) for r in agent.call("suggest")["suggestions"]] == [(KEY, "universal")]
        assert "Wrote 1 rule" in machine.run("export-platform", "codex", "--write", cwd=third).stdout
        assert f"`{KEY}`" in rules.read_text(encoding="utf-8")
        agent.call("forget", id=KEY)
    machine.run("export-platform", "codex", "--write", cwd=third)
    assert rules.read_bytes() == b"# Notes\n\nBe brief."


def test_real_rule_files_come_back_byte_for_byte(agent, repo):
    make_rule(agent)
    originals = {}
    for sample in shared_data("rule-files").iterdir():
        folder, _, name = sample.name.removesuffix(".txt").partition("--")
        (repo / folder).mkdir()
        originals[repo / folder / name] = sample.read_bytes()
    for path, content in originals.items():
        path.write_bytes(content)
        assert agent.call("inject_claude_md", path=str(path))["rule_count"] == 1
        assert KEY.encode() in path.read_bytes()
        assert not agent.call("inject_claude_md", path=str(path))["changed"]
    agent.call("forget", id=KEY)
    for path in originals:
        agent.call("inject_claude_md", path=str(path))
    assert {path: path.read_bytes() for path in originals} == originals


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\n",
        b"one\r\ntwo\r\n",
        b"one\r\ntwo",
        b"mixed\r\nends\n\n\n",
        codecs.BOM_UTF8,
        codecs.BOM_UTF8 + "café\n".encode(),
        "wide\r\n".encode("utf-16"),
        b"```\nnever closed\n",
        b"```\n<!-- hardwon:start -->\n```\n",
    ],
)
def test_the_way_a_file_was_saved_is_kept(agent, repo, content):
    path = repo / "CLAUDE.md"
    path.write_bytes(content)
    make_rule(agent)
    assert agent.call("inject_claude_md", path="CLAUDE.md")["changed"]
    written = path.read_bytes()
    assert written.startswith(content)
    if content.startswith(b"one\r\n"):
        assert written.count(b"\n") == written.count(b"\r\n")
    assert not agent.call("inject_claude_md", path="CLAUDE.md")["changed"]
    agent.call("forget", id=KEY)
    agent.call("inject_claude_md", path="CLAUDE.md")
    assert path.read_bytes() == content


@given(
    st.lists(st.sampled_from(["a", " ", "\n", "\r\n", "---\n", "```\n", "~~~", "<!-- x -->"]), min_size=1).map("".join),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([block.append, block.prepend]),
)
def test_taking_the_block_out_undoes_putting_it_in(text, newline, put):
    placed = put(text, block.enclose(["- rule"], newline), newline)
    assert block.remove(placed, block.find(placed, "file")) == text


@pytest.mark.parametrize(
    ("target", "name", "opening"),
    [
        ("claude", "CLAUDE.md", block.START),
        ("codex", "AGENTS.md", block.START),
        ("gemini", "GEMINI.md", block.START),
        ("antigravity", ".agents/rules/hardwon.md", "---\ntrigger: always_on\n---\n"),
        ("cursor", ".cursorrules", block.START),
        ("mdc", ".cursor/rules/hardwon.mdc", "---\ndescription: "),
        ("windsurf", ".windsurfrules", block.START),
        ("copilot", ".github/copilot-instructions.md", block.START),
    ],
)
def test_a_file_exists_only_while_there_are_rules(machine, agent, repo, target, name, opening):
    write(machine, repo, target)
    assert [path.name for path in repo.iterdir()] == [".git"]
    make_rule(agent)
    shown = agent.call("export_platform", fmt=target)
    assert (shown["filename"], shown["rule_count"]) == (name, 1)
    assert not (repo / name).exists()
    write(machine, repo, target)
    assert (repo / name).read_text(encoding="utf-8") == shown["content"]
    assert shown["content"].startswith(opening)
    agent.call("forget", id=KEY)
    write(machine, repo, target)
    assert not (repo / name).exists()


def test_only_leading_rules_of_this_project_are_exported_best_first(machine, repo):
    machine.configure("max_rules = 2")
    with machine.connect(repo) as agent:
        make_rule(agent, "pref:pm=npm", confidence=50)
        make_rule(agent, KEY, confidence=12)
        make_rule(agent, "seq:lint->test", confidence=20)
        make_rule(agent, "combo:mypy+ruff", confidence=10)
        make_rule(agent, "fix:young", confidence=9)
        make_rule(agent, "fix:elsewhere", confidence=99, project="other")
        lines = agent.call("export_claude_md")["markdown"].splitlines()
        assert [line.rpartition(" ")[2] for line in lines if line.startswith("- ")] == [
            "(`seq:lint->test`)",
            f"(`{KEY}`)",
        ]
        assert agent.call("export_rules")["count"] == 3


def test_what_people_add_around_the_block_stays(agent, repo):
    path = repo / "CLAUDE.md"
    make_rule(agent)
    agent.call("inject_claude_md", path="CLAUDE.md")
    path.write_bytes(b"Above\n\n" + path.read_bytes() + b"\nBelow\n")
    make_rule(agent, "seq:lint->test")
    assert agent.call("inject_claude_md", path="CLAUDE.md")["rule_count"] == 2
    agent.call("forget", id=KEY)
    agent.call("forget", id="seq:lint->test")
    agent.call("inject_claude_md", path="CLAUDE.md")
    assert path.read_bytes() == b"Above\n\nBelow\n"


def test_a_new_claude_md_never_hides_agents_md(machine, agent, repo):
    (repo / "AGENTS.md").write_text("Ours\n")
    make_rule(agent)
    assert agent.call("inject_claude_md", path="CLAUDE.md")["path"] == str(repo / "AGENTS.md")
    assert not write(machine, repo, "claude")["changed"]
    assert not (repo / "CLAUDE.md").exists()


@posix_only
def test_links_and_permissions_are_kept(agent, repo):
    (repo / "AGENTS.md").write_text("Ours\n")
    (repo / "AGENTS.md").chmod(0o640)
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    make_rule(agent)
    agent.call("inject_claude_md", path="CLAUDE.md")
    assert (repo / "CLAUDE.md").is_symlink()
    assert KEY in (repo / "AGENTS.md").read_text()
    assert stat.S_IMODE((repo / "AGENTS.md").stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"Mine\n{block.START}\n- old\nMine too\n", 2),
        (f"Mine\n- old\n{block.END}\n", 3),
        (f"{block.START}\n{block.END}\n{block.START}\n{block.END}\n", 3),
    ],
)
def test_a_lost_marker_is_refused_with_its_line(agent, repo, text, line):
    (repo / "CLAUDE.md").write_text(text)
    make_rule(agent)
    assert f"CLAUDE.md, line {line}:" in agent.error("inject_claude_md", path="CLAUDE.md")
    assert (repo / "CLAUDE.md").read_text() == text


def test_instincts_block_is_replaced_once_there_are_rules(agent, repo):
    text = "Mine\n\n<!-- BEGIN instinct rules -->\n- `fix:old`\n<!-- END instinct rules -->\n"
    (repo / "CLAUDE.md").write_text(text)
    assert not agent.call("inject_claude_md", path="CLAUDE.md")["changed"]
    make_rule(agent)
    agent.call("inject_claude_md", path="CLAUDE.md")
    assert (repo / "CLAUDE.md").read_text() == "Mine\n\n" + agent.call("export_claude_md")["markdown"]


def test_a_rules_text_stays_text(agent, repo):
    make_rule(agent, f"fix:`{block.END}", f"x\n{block.END}\n# Heading\n```\nsee @notes/private.md <!-- open")
    agent.call("inject_claude_md", path="CLAUDE.md")
    lines = (repo / "CLAUDE.md").read_text().splitlines()
    (rule,) = (line for line in lines if "Heading" in line)
    assert rule.startswith("- ")
    assert "`@notes/private.md`" in rule
    assert rule.count("<!--") == rule.count("-->") == 1
    assert "".join(lines).count(block.END) == 1
    assert not agent.call("inject_claude_md", path="CLAUDE.md")["changed"]
    assert agent.call("import_claude_md", path="CLAUDE.md")["imported"] == 0


def test_rules_give_way_to_the_clients_limit(machine, agent, repo):
    for number in range(10):
        make_rule(agent, f"fix:case-{number}", "x" * 200)
    (repo / ".windsurfrules").write_text("a" * 11_000 + "\n")
    result = write(machine, repo, "windsurf")
    assert 0 < result["rule_count"] < 10
    assert len((repo / ".windsurfrules").read_text()) <= 12_000
    assert "would not fit" in result["warnings"][0]


def test_in_a_file_that_is_too_long_the_rules_go_where_they_are_read(machine, agent, repo):
    make_rule(agent)
    (repo / "AGENTS.md").write_text("é" * 17_000 + "\n", encoding="utf-8")
    assert "its end is not read" in write(machine, repo, "codex")["warnings"][0]
    assert (repo / "AGENTS.md").read_text(encoding="utf-8").startswith(block.START)
    assert not write(machine, repo, "codex")["changed"]


@pytest.mark.parametrize("name", ["requirements.txt", "firestore.rules", "rules"])
def test_a_file_that_a_block_would_break_is_not_written(agent, repo, name):
    (repo / name).write_text("click\n")
    make_rule(agent)
    assert "not a rule file" in agent.error("inject_claude_md", path=name)
    assert (repo / name).read_text() == "click\n"


@pytest.mark.parametrize("tool", ["inject_claude_md", "import_claude_md"])
def test_an_agent_reaches_only_its_projects_rule_files(machine, agent, repo, tool):
    outside = machine.home / "notes.md"
    outside.write_text("- Never share this\n")
    (repo / "main.py").write_text("")
    make_rule(agent)
    assert "outside the project" in agent.error(tool, path="../notes.md")
    assert "outside the project" in agent.error(tool, path=str(outside))
    assert "not a rule file" in agent.error(tool, path="main.py")
    if os.name != "nt":
        (repo / "CLAUDE.md").symlink_to(outside)
        assert "outside the project" in agent.error(tool, path="CLAUDE.md")
    assert outside.read_text() == "- Never share this\n"


def test_the_users_own_file_gets_only_what_holds_everywhere(machine, agent):
    make_rule(agent)
    make_rule(agent, "pref:language=english", project="")
    assert agent.call("inject_claude_md", path="~/.claude/CLAUDE.md")["rule_count"] == 1
    assert "english" in (machine.home / ".claude" / "CLAUDE.md").read_text()


def test_an_exported_rule_is_noted_and_known_to_be_stated(machine, agent, repo):
    make_rule(agent)
    rule = agent.call("get_instinct", pattern=KEY)["id"]
    write(machine, repo, "codex")
    write(machine, repo, "codex")
    with machine.context(repo) as ctx:
        assert [entry.note for entry in ledger.entries(ctx, rule, ["exported"])] == ["AGENTS.md"]
        assert already_stated(ctx, "codex", [rule]) == already_stated(ctx, "claude-code", [rule]) == {rule}
        assert already_stated(ctx, "gemini-cli", [rule]) == set()
        (repo / "CLAUDE.md").write_text("This hides AGENTS.md.\n")
        assert already_stated(ctx, "claude-code", [rule]) == set()


@pytest.mark.parametrize(("name", "description"), [("instinct-rules", ""), ("My Rules!", 'Use: "this" --- # now\n2')])
def test_the_skill_is_valid(agent, repo, name, description):
    assert agent.call("export_skill")["skill_md"] == ""
    make_rule(agent)
    make_rule(agent, "seq:lint->test")
    result = agent.call("export_skill", name=name, description=description)
    assert f"(`{KEY}`, confidence 10)" in result["skill_md"]
    assert agent.call("export_skill", category="sequence")["rule_count"] == 1
    folder = repo / name.lower().replace(" ", "-").rstrip("!")
    folder.mkdir()
    (folder / "SKILL.md").write_text(result["skill_md"], encoding="utf-8")
    subprocess.run([executable("agentskills"), "validate", folder], check=True)


def test_an_unknown_target_is_answered_with_the_choices(machine, agent):
    assert "codex" in agent.error("export_platform", target="emacs")
    assert "codex" in machine.run("export-platform", "emacs", status=2).stderr


@pytest.mark.parametrize(
    ("target", "variable", "name"), [("claude", "CLAUDE_CONFIG_DIR", "CLAUDE.md"), ("codex", "CODEX_HOME", "AGENTS.md")]
)
def test_a_users_own_file_follows_the_variable_that_moves_its_client(machine, tools, target, variable, name):
    tools.call("import_patterns", patterns=[{"pattern": "pref:pm=pnpm", "confidence": 12}])
    machine.run("export-platform", target, "--user", "--write", env={variable: str(machine.home / "moved")})
    assert "pnpm" in (machine.home / "moved" / name).read_text()
