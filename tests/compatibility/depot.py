"""A second project for the frozen store, with data of every kind and table that format 2 added."""

from support.checks import Agent

REMOTE = "https://example.com/dev/depot.git"
INSTRUCTIONS = {
    "Never force a push to main.": ["--never-run", "git push --force", "--on-branch", "main", "--strict"],
    "Leave the changelog alone.": ["--never-edit", "CHANGELOG.md"],
    "Keep plans out of commits.": ["--never-commit", "plans/**"],
    "Leave no breakpoint behind.": ["--never-write", r"breakpoint\(", "--files", "*.py"],
    "Verify before a pull request.": ["--before", "gh pr create", "--run-first", "make verify"],
    "Add a note to each release.": ["--before", "make release", "--also-edit", "notes/*.md"],
    "Quote every name in SQL.": ["--files", "db/**"],
}
OLD_FAILURE = "FAILED tests/test_dates.py::test_leap - AssertionError\n1 failed, 11 passed"
STALE_SCHEMA = "Error: the schema is stale"


def fill(machine):
    """Returns the repository, whose `.hardwon` holds what it shares."""
    folder = machine.repo("depot", REMOTE)
    (folder / "pallets.py").write_text("LIMIT = 40\n")
    machine.git(folder, "add", "pallets.py")
    machine.git(folder, "commit", "-m", "Limit a pallet to 40 boxes\n\nThe forklift tips over with more.")
    for text, check in INSTRUCTIONS.items():
        machine.run("remember", text, *check, cwd=folder)
    for rule in machine.json("rules", cwd=folder):
        machine.run("rules", "share", rule["id"], cwd=folder)

    _discuss(machine, folder)
    _work(Agent(machine, folder))
    machine.run("sync", "--init", cwd=folder)
    machine.run("ask", "Why 40 boxes?", cwd=folder)  # which reads the commits

    # Left in mid-call, with a notice that it has yet to pass on.
    running = Agent(machine, folder)
    running.start()
    running.prompt("Always label the crates in capitals.")
    running.may_run("hardwon status")
    with machine.connect(cwd=folder) as tools:
        tools.call("remember", text="Label the crates in capitals.", quote="Always label the crates in capitals.")
    return folder


def _discuss(machine, folder):
    past = Agent(machine, folder)
    past.write("user", "Why do the labels come out blank?")
    past.write("assistant", [{"type": "text", "text": "The printer's driver drops every font that is not embedded."}])
    past.write_rejection("npm install", "use pnpm")
    past.write_call("pnpm install", "Done in 2s")
    past.write("assistant", [{"type": "text", "text": "Labels were blank because the thermal printer has no fonts."}])
    past.write("user", "Thank you")
    machine.run("learn", past.transcript, cwd=folder)


def _work(agent):
    agent.start()
    agent.prompt("Split the pallets by weight.")
    agent.run("python -m pytest", OLD_FAILURE, exit_code=1)
    agent.run("python -m pytest tests/test_pallets.py", "4 passed in 0.2s")
    agent.tool("ExitPlanMode", {"plan": "Weigh each box at the dock, then fill the heaviest pallet first."})
    report = {"content": [{"type": "text", "text": "The scales are read in dock/scales.py, over a serial line."}]}
    agent.tool("Agent", {"description": "Find the scales"}, report)
    agent.edit("pallets.py")
    agent.run("ruff check .", "pallets.py:1:89: E501 Line too long (99 > 88)\nFound 1 error.", exit_code=1)
    agent.run("make", STALE_SCHEMA, exit_code=2)
    agent.run("make schema")
    agent.run("make")
    for _ in range(2):
        agent.run("git fetch", "fatal: Authentication failed for 'https://example.com/dev/depot.git/'", exit_code=128)
    assert not agent.may_run("git push --force")
    agent.stop("Pallets are now filled by weight, heaviest first.")
    agent.send("SessionEnd")
