"""Rules as an Agent Skill: a `SKILL.md` that clients load when its description fits the task."""

import json
import re
from collections.abc import Sequence

from hardwon.exchange.rules import block
from hardwon.exchange.rules.lines import bullet, inert
from hardwon.lessons.records import category_of
from hardwon.model import limits
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Lesson
from hardwon.model.text import counted, one_line
from hardwon.store import gate

DEFAULT_NAME = "instinct-rules"
MOST_RULES = 100
"""A skill is loaded on need, so it may hold more than a rule file; the format advises under 5,000 tokens."""

_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1024
_HEADINGS = {
    "sequence": "Sequences",
    "preference": "Preferences",
    "fix_pattern": "Fixes",
    "combo": "Combinations",
    "pattern": "Patterns",
    "anti": "What to avoid",
    "correction": "Corrections",
}


def valid_name(name: str) -> str:
    """`My Rules` becomes `my-rules`, the only form that the format allows."""
    slug = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:_LONGEST_NAME].rstrip("-")
    if name.strip() and not slug:
        raise InvalidInput(f"name must hold letters a to z or digits, as in team-rules; got {name[:80]!r}.")
    return slug or DEFAULT_NAME


def render(name: str, description: str, rules: Sequence[Lesson]) -> str:
    if not rules:
        return ""
    description = one_line(gate.clean(description, limits.PROSE), _LONGEST_DESCRIPTION) or (
        f"{counted(len(rules), 'rule')} learned from earlier work in this project. "
        "Use before changing code, running commands or committing here."
    )
    by_category: dict[str, list[str]] = {}
    for lesson in rules:
        by_category.setdefault(category_of(lesson), []).append(bullet(lesson, with_count=True))
    body = ["# Learned rules"]
    for category, bullets in by_category.items():
        body += ["", f"## {_HEADINGS.get(category) or inert(category)}", "", *bullets]
    return f"---\nname: {_scalar(name)}\ndescription: {_scalar(description)}\n---\n\n{block.enclose(body)}\n"


def _scalar(text: str) -> str:
    """YAML for `text`, without the `---` that simple readers take for the end of the front matter."""
    if re.fullmatch(r"[a-z]+(-[a-z0-9]+)+|(?!(?:true|false|null|yes|no|on|off|y|n)$)[a-z]+", text):
        return text
    quoted = json.dumps(text, ensure_ascii=False).replace("---", "--\\u002d")
    return quoted.replace("\ufffe", "").replace("\uffff", "")
