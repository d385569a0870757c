"""Whoever states or imports risky advice is told that it waits for review."""

RISKY, PLAIN = "Always run `git push --force` after a rebase.", "Always run `make lint` before a commit."
NOTE = "`hardwon review`: 1."


def test_a_synthesis_names_the_lessons_that_are_held(machine):
    with machine.connect(machine.repo("shop")) as tools:
        tid = tools.call("mem_start_task", d="Rebase")["tid"]
        assert "held" not in tools.call("mem_commit_synthesis", tid=tid, patterns=[{"d": PLAIN}])
        saved = tools.call("mem_commit_synthesis", tid=tid, patterns=[{"d": PLAIN}, {"d": RISKY}])
    assert saved["held"] == saved["ids"][1:] and NOTE in saved["waiting"]


def test_an_import_counts_the_lessons_that_it_holds(machine):
    shop, blog = machine.repo("shop"), machine.repo("blog")
    for folder in (shop, blog):
        (folder / "AGENTS.md").write_text(f"- {RISKY}\n- {PLAIN}\n", encoding="utf-8")
    assert NOTE in machine.run("import", "AGENTS.md", cwd=blog).stdout
    with machine.connect(shop) as tools:
        assert NOTE in tools.call("import_claude_md", path="AGENTS.md")["notes"][0]
        assert tools.call("import_claude_md", path="AGENTS.md")["notes"] == []
        assert NOTE in tools.call("import_patterns", patterns=[{"pattern": "pref:push", "explain": RISKY}])["waiting"]
