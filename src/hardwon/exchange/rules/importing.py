"""Taking lessons from a rule file: the keys in backticks, what people wrote in words, and our own block."""

import os
import re

from hardwon import kinds
from hardwon.exchange.report import Fate, Report
from hardwon.exchange.rules import block, handwritten
from hardwon.exchange.rules.lines import Bullet, read_bullet
from hardwon.exchange.rules.locations import Location
from hardwon.kinds import habit_keys
from hardwon.lessons import clashes, safety, statements
from hardwon.lessons.habits import Habit, import_habit
from hardwon.model.errors import InvalidInput, NotFound
from hardwon.model.files import read_text
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, fold
from hardwon.parsing import markdown
from hardwon.store import lessons, projects, tombstones
from hardwon.store.context import Context

LARGEST_BYTES = 1024 * 1024

_KEY = re.compile(rf"`((?:{'|'.join(habit_keys.CATEGORIES)}):[^`\s][^`]*)`")
_COUNTED = re.compile(r"`([^`]+)`\W{0,3} ?[(\[](?:(\w+), )?conf(?:idence)?\W{1,3}(\d{1,6})[^)\]]{0,60}[)\]](.*)")


def import_rule_file(ctx: Context, location: Location) -> Report:
    """Import a rule file. Its lessons belong to its project, or to all projects if it is the user's own."""
    if not os.path.isfile(location.path):
        raise NotFound(f"path: there is no file {location.path}.")
    text = re.sub(r"\r\n?", "\n", read_text(location.path, LARGEST_BYTES).text)
    if "\0" in text:
        raise InvalidInput(f"{location.path} is not a text file.")
    ours: list[str] = []
    if (found := block.find(text, location.path)) and found.owner == "hardwon":
        text, ours = block.remove(text, found), text[found.start : found.end].splitlines()
    tree = markdown.parse(text.removeprefix(block.front_matter(text)))
    with ctx.db.write():
        importer = _Importer(ctx._replace(place=location.place), location)
        for own in filter(None, (read_bullet(line.rstrip()) for line in ours)):
            importer.take_own_line(own)
        for line in handwritten.lines(tree):
            importer.take_keys(line)
        for instruction in handwritten.instructions(tree):
            if not _KEY.search(instruction.quote) and not _COUNTED.match(instruction.quote):
                importer.take_words(instruction)
        clashes.report(ctx)
    return importer.report


class _Importer:
    def __init__(self, ctx: Context, location: Location) -> None:
        self.ctx = ctx
        self.project = projects.for_write(ctx)
        self.source = os.path.basename(location.path)
        self.personal = location.personal
        self.report = Report("rule file", location.path)

    def take_own_line(self, own: Bullet) -> None:
        """Our own output is no evidence. It counts only in a store that lacks the lesson, such as a teammate's."""
        lesson_id = own.lesson or kinds.HABIT.identity(own.key).id
        kind = "habits" if own.key else "rules"
        if lessons.stored(self.ctx, lesson_id):
            self.report.count(kind, "updated")
        elif tombstones.forgotten_at(self.ctx, lesson_id):
            self.report.count(kind, "forgotten")
        elif own.key:
            self._take_habit(own.key, self._explanation(own), own.confidence)
        else:
            self.take_words(handwritten.Instruction(own.words, own.words), own.confidence)

    def take_keys(self, line: str) -> None:
        if counted := _COUNTED.match(line.strip("* ")):
            key, category, confidence, rest = counted.groups("")
            self._take_habit(key, rest.lstrip(" :-–—"), int(confidence), category)
            return
        named = _KEY.findall(line)
        for key in dict.fromkeys(named):
            explains = len(named) == 1 and line.lstrip("* ").startswith(f"`{key}`")
            self._take_habit(key, line.partition(f"`{key}`")[2].lstrip("* :-–—") if explains else "")

    def take_words(self, instruction: handwritten.Instruction, confidence: int = 1) -> None:
        identity, content = statements.pattern(self.project, instruction.text)
        fate: Fate = "updated"
        if not lessons.find(self.ctx, identity):
            content |= {"quote": instruction.quote, "source": self.source}
            content |= {"audience": "me"} if self.personal else {}
            entry_id = derived_id("import", identity.id, confidence)
            entry = Entry("imported", self.project, confidence, content=content, id=entry_id, origin="imported")
            fate = "imported" if safety.record(self.ctx, identity, entry) else "forgotten"
        self.report.count("rules", fate)

    def _take_habit(self, key: str, explanation: str, confidence: int = 1, category: str = "") -> None:
        habit = Habit(key, self.project, category, self.source, explanation)
        if known := lessons.named(self.ctx, key):
            habit = Habit(key, self.project, explain="" if known.text else explanation)
        try:
            self.report.count("habits", import_habit(self.ctx, habit, confidence)[1])
        except InvalidInput as error:
            self.report.skip("habits", repr(key[:60]), str(error))

    def _explanation(self, own: Bullet) -> str:
        """What the line says beyond the words that its key alone would be given."""
        bare = fold("", kinds.HABIT.identity(own.key), [], self.ctx.settings)
        if own.words == kinds.instruction(bare):
            return ""
        return own.words.removeprefix(kinds.instruction(bare._replace(text="\0")).partition("\0")[0])
