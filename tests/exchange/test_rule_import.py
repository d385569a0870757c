import pytest
from support.machine import shared_data

from hardwon.exchange.rules import handwritten
from hardwon.parsing import markdown

BY_HAND = """\
---
alwaysApply: true
---
# Project overview
The shop sells kettles.
- Storefront: a small web application

## Style
- **Never** edit generated
  migrations
- Tests: `make check`
- src/kettle.py

When opening a pull request:
1. Link the ticket number

Rebuild the fixtures with this, and use nothing else:
```sh
make fixtures
```

## Forbidden
- `git push --force`

```md
- Always an example
```
<!--
- Always commented out
-->
"""


def counts(agent):
    return {record["pattern"]: record["confidence"] for record in agent.call("list_instincts", limit=1000)["instincts"]}


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_instructions_are_taken_with_their_context_and_descriptions_are_left(agent, repo, save):
    (repo / "AGENTS.md").write_bytes(save(BY_HAND))
    assert agent.call("import_claude_md", path="AGENTS.md")["imported"] == 5
    assert set(counts(agent)) == {
        "Never edit generated migrations",
        "Tests: `make check`",
        "When opening a pull request: Link the ticket number",
        "Rebuild the fixtures with this, and use nothing else: `make fixtures`",
        "Forbidden: `git push --force`",
    }


def test_one_rule_a_line_needs_no_list():
    text = "You are an expert\nUse tabs in every\nMakefile\nNever add dependencies\n\n- 不要修改生成的文件\n"
    found = [instruction.text for instruction in handwritten.instructions(markdown.parse(text))]
    assert found == ["Use tabs in every Makefile", "Never add dependencies", "不要修改生成的文件"]


def test_keys_in_backticks_become_habits_with_their_counts(agent, repo):
    (repo / "CLAUDE.md").write_text(
        "<!-- instinct:start -->\n- `pref:quotes=double` (preference, confidence 12): Matches the formatter\n"
        "<!-- instinct:end -->\n\nFollow `seq:lint->test` here. See `fix: typo` and `pkg:web`.\n"
    )
    agent.call("import_claude_md", source="CLAUDE.md")
    assert counts(agent) == {"pref:quotes=double": 12, "seq:lint->test": 1}
    record = agent.call("get_instinct", pattern="pref:quotes=double")
    assert (record["explain"], record["project"]) == ("Matches the formatter", "shop")


@pytest.mark.slow
def test_importing_real_files_twice_raises_no_count(agent, repo):
    for sample in shared_data("rule-files").iterdir():
        (repo / sample.name).write_bytes(sample.read_bytes())
        first = agent.call("import_claude_md", path=sample.name)
        again = agent.call("import_claude_md", path=sample.name)
        assert first["imported"] >= 10
        assert (first["errors"], again["imported"]) == (0, 0)
    assert set(counts(agent).values()) == {1}


def test_our_own_export_is_no_evidence_even_in_another_project(machine, agent, repo):
    agent.call("import_patterns", patterns=[{"pattern": "pref:pm=pnpm", "confidence": 10, "project": "shop"}])
    before = agent.call("list_instincts")
    other = machine.repo("other")
    (other / "CLAUDE.md").write_text(agent.call("export_claude_md")["markdown"])
    (other / "SKILL.md").write_text(agent.call("export_skill")["skill_md"])
    with machine.connect(other) as there:
        for name in ("CLAUDE.md", "SKILL.md"):
            assert there.call("import_claude_md", path=name)["updated"] == 1
    assert agent.call("list_instincts") == before


@pytest.mark.parametrize("key", ["pref:pm=pnpm", "fix:stale-lockfile", "no prefix"])
def test_a_teammate_reads_our_export_back(machine, agent, repo, key):
    habit = {"pattern": key, "confidence": 10, "project": "shop", "explain": "It is what CI does."}
    agent.call("import_patterns", patterns=[habit])
    agent.call("inject_claude_md", path="CLAUDE.md")
    with machine.connect(repo, env={"HARDWON_DB": str(machine.home / "teammate.db")}) as teammate:
        teammate.call("import_claude_md", path="CLAUDE.md")
        assert teammate.call("get_instinct", pattern=key)["explain"] == "It is what CI does."


def test_what_was_forgotten_stays_gone(agent, repo):
    (repo / "CLAUDE.md").write_text("- Never edit the lock file\n- `fix:cache`\n")
    agent.call("import_claude_md", path="CLAUDE.md")
    for record in agent.call("list_instincts")["instincts"]:
        agent.call("forget", id=record["id"])
    assert agent.call("import_claude_md", path="CLAUDE.md")["forgotten"] == 2
    assert counts(agent) == {}


def test_a_rule_that_the_file_states_by_hand_is_not_written_again(agent, repo):
    (repo / "CLAUDE.md").write_text("- **Never** edit the lock file\n")
    agent.call("import_claude_md", path="CLAUDE.md")
    for _ in range(9):
        agent.call("observe", pattern="Never edit the lock file")
    assert not agent.call("inject_claude_md", path="CLAUDE.md")["changed"]
    assert agent.call("inject_claude_md", path="GEMINI.md")["rule_count"] == 1


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no file"), (b"caf\xe9", "line 1"), (b"x" * 2**21, "larger")], ids=list("abc")
)
def test_an_unreadable_file_is_named_with_the_cause(agent, repo, content, cause):
    if content:
        (repo / "CLAUDE.md").write_bytes(content)
    assert cause in agent.error("import_claude_md", path="CLAUDE.md")


def test_a_list_copied_from_a_web_page_is_still_a_list(repo, agent):
    (repo / "CLAUDE.md").write_text("-\xa0Always run the linter\n-\xa0Never push to main\n", encoding="utf-8")
    agent.call("import_claude_md", path="CLAUDE.md")
    taken = {record["pattern"] for record in agent.call("list_instincts")["instincts"]}
    assert taken == {"Always run the linter", "Never push to main"}
