"""Which files a question's passages point to, and which files have gone."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from hardwon.model.passages import Passage
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages, projects, timeline
from hardwon.store.context import Context, Scope

_MOST_NAMES = 200
_MENTIONS = 8
NAME_WEIGHT = 3.0
VOTE_POWER = 3
FURTHER_VOTE = 0.7
SAME_TURN = 0.5
ASIDE = 0.5
"""What is left of the worth of a test or a document, which tells of the code that is asked for."""
_ASIDE = frozenset(terms("test spec md"))
_TURNS = 10


class Files:
    """The files that a project's history knows, and the working tree where there is one to look at."""

    def __init__(self, ctx: Context, scope: Scope) -> None:
        self._ctx = ctx
        self._scope = scope
        self._deleted: dict[str, bool] = {}
        self._by_name: dict[str, list[str]] = {}
        self._here = projects.find(ctx, ctx.place) if ctx.place and not ctx.remote else None

    def resolve(self, mentions: Iterable[str]) -> dict[str, list[str]]:
        """Return for each mention, which may be a path's end or an absolute path, the known paths that it may mean."""
        named = {mention: passages.name_of(mention) for mention in mentions}
        if new := sorted(set(named.values()) - self._by_name.keys())[:_MOST_NAMES]:
            self._by_name |= {name: [] for name in new}
            for path, deleted in timeline.known_files(self._ctx, self._scope, new).items():
                self._deleted[path] = deleted
                self._by_name[passages.name_of(path)].append(path)
        return {mention: _meant(mention, self._by_name.get(name, [])) for mention, name in named.items()}

    def under(self, folder: str) -> list[str]:
        return timeline.files_under(self._ctx, self._scope, folder.removeprefix("./").rstrip("/"))

    def gone(self, project: str, mentions: Iterable[str]) -> list[str]:
        """Return the mentions of known files of which none exists now."""
        resolved = self.resolve(mentions).items()
        return [mention for mention, paths in resolved if paths and all(self._is_gone(project, p) for p in paths)]

    def gone_from(self, project: str, text: str, paths: Iterable[str]) -> list[str]:
        return self.gone(project, [*paths, *(path.removeprefix("./") for path in prose.paths_in(text))])

    def _is_gone(self, project: str, path: str) -> bool:
        if self._ctx.place and project == self._here:
            return not os.path.lexists(os.path.join(self._ctx.place.folder, path))
        return self._deleted[path]

    def pointed_to(self, scored: Sequence[tuple[Passage, float]], weights: Mapping[str, float]) -> list[str]:
        """Return the files that these passages name or touched, best first. A name that fits the question counts."""
        touched = passages.files_of(self._ctx, [passage.id for passage, _ in scored])
        mentions = {passage.id: prose.paths_in(passage.text)[:_MENTIONS] for passage, _ in scored}
        resolved = self.resolve(mention for found in mentions.values() for mention in found)
        votes: dict[str, float] = {}
        voters: Counter[str] = Counter()
        for passage, score in scored:
            paths = {use.path for use in touched.get(passage.id, ())}
            for mention in mentions[passage.id]:
                paths.update(resolved[mention][:2] or [mention] * ("/" in mention and mention[0] != "/"))
            for path in paths:
                vote = (score / scored[0][1]) ** VOTE_POWER / len(paths) ** 0.5
                votes[path] = votes.get(path, 0) + vote * FURTHER_VOTE ** min(voters[path], 2)
                voters[path] += 1
        turns = {passage.turn: score for passage, score in reversed(scored[:_TURNS])}
        edits = timeline.of_turns(self._ctx, list(turns), ["edit"])
        for edit in edits:
            share = SAME_TURN / sum(other.turn == edit.turn for other in edits) ** 0.5
            votes[edit.text] = votes.get(edit.text, 0) + share * (turns[edit.turn] / scored[0][1]) ** VOTE_POWER
        total = sum(weights.values()) or 1

        def worth(path: str) -> float:
            own = set(terms(path))
            fit = sum(weights.get(term, 0) for term in own) / total
            aside = ASIDE if own & _ASIDE and not weights.keys() & own & _ASIDE else 1
            return float(votes[path] ** 0.5 * (1 + NAME_WEIGHT * fit) * aside)

        return sorted(sorted(votes), key=worth, reverse=True)


def _meant(mention: str, paths: list[str]) -> list[str]:
    mention = mention.removeprefix("./")
    if mention in paths and "/" in mention:
        return [mention]
    longer = [path for path in paths if f"/{path}".endswith(f"/{mention}")]
    shorter = sorted((path for path in paths if mention.endswith(f"/{path}")), key=len)
    return longer or (shorter[-1:] if mention.startswith("/") else [])
