"""Printing the first-day report, with which `init` and `learn` end."""

from hardwon.cli import output
from hardwon.model.records import Json
from hardwon.model.text import counted, one_line

_LONGEST_TEXT = 160
_MOST_PROJECTS = 3
_MOST_COMMANDS = 5
_MOST_SENTENCES = 30
_LET_THE_AGENT = (
    "To have your agent pick out and save the instructions, type `/mcp__hardwon__enforce_rules` in Claude Code, or"
    " choose hardwon's prompt `enforce_rules` in another client."
)


def show(report: Json) -> None:
    """Print the current project and the busiest others in full, and name the rest."""
    projects = sorted(report["projects"], key=lambda found: (not found["is_current"], -found["conversations"]))
    in_full, others = projects[:_MOST_PROJECTS], projects[_MOST_PROJECTS:]
    for found in in_full:
        _show_project(found)
    if any(found["likely_instructions"] for found in in_full):
        output.say(f"\nIn a project, `hardwon review --instructions` lists those sentences. {_LET_THE_AGENT}")
    if others:
        names = ", ".join(found["project"] for found in others)
        output.say(f"\nAlso read: {names}. In a project, `hardwon brief` shows what its agent is told.")
    if report["to_review"]:
        output.say("\nNot used until you decide, with `hardwon review --approve ID` or `--retire ID`:")
    for lesson in report["to_review"]:
        output.say(f"  {lesson['id']}  {_readable(one_line(lesson['text'], _LONGEST_TEXT))}")
        output.say(f"    Held, since {lesson['reason']}.")


def show_sentences(likely: list[str]) -> None:
    """Print the sentences that the report only counts, and how to save one."""
    output.say(f"{counted(len(likely), 'sentence')} of yours may hold a lasting instruction, the likeliest first:")
    for sentence in likely[:_MOST_SENTENCES]:
        output.beside(" -", [one_line(sentence, 2 * _LONGEST_TEXT)])
    if rest := likely[_MOST_SENTENCES:]:
        output.say(f"    and {len(rest):,} more")
    output.note(f'To save one, run `hardwon remember "TEXT"`. {_LET_THE_AGENT}')


def _show_project(found: Json) -> None:
    sources = [counted(found[f"{noun}s"], noun) for noun in ("conversation", "commit") if found[f"{noun}s"]]
    output.say()
    output.heading(f"{found['project']}: {' and '.join(sources)} to ask about" if sources else found["project"])
    at_root = {each["purpose"]: each["command"] for each in reversed(found["commands"]) if "." in each["folders"]}
    if shown := list(reversed(at_root.items()))[:_MOST_COMMANDS]:
        output.say("  Commands that work, which each new conversation is told:")
    for purpose, command in shown:
        output.say(f"    {purpose.capitalize():<12}`{command}`")
    if found["errors"]:
        output.say("  Errors that kept coming back, and now come with their fix:")
    for error in found["errors"]:
        output.say(f'    "{_readable(error["error"])}", in {error["conversations"]} conversations')
        output.say(f"      Fix: {_readable(error['advice'])} ({error['id']}, seen {counted(error['seen'], 'time')}).")
    if likely := found["likely_instructions"]:
        output.say(f"  {counted(len(likely), 'sentence')} of yours may hold a lasting instruction.")


def _readable(text: str) -> str:
    """Reword the slots of a fix, which are filled in when an agent is told of it."""
    return text.replace("{args}", "...").replace("{root}", "<project root>")
