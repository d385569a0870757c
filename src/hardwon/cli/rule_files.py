"""What the commands that print or write rule files share."""

from hardwon.cli import options, output
from hardwon.model.records import Json
from hardwon.model.text import counted

project_option = options.project_option("Another project than the current one; * for all.")


def show_content(result: Json, key: str, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
    elif result[key]:
        output.document(result[key])
    else:
        output.note(result["hint"])


def show_written(result: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
        return
    path, rules = result["path"], counted(result["rule_count"], "rule")
    if result["rule_count"]:
        output.say(f"Wrote {rules} to {path}." if result["changed"] else f"{path} is up to date, with {rules}.")
    else:
        output.say(f"No rules are left: took the block out of {path}." if result["changed"] else "No rules to write.")
    for warning in result.get("warnings", ()):
        output.note(warning)
