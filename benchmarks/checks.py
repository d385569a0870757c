"""What checks for people's real instructions would decline in their real conversations.

python -m benchmarks.checks [--calls]

There is a check for each group of lasting instructions in the labels that can have one. They are model-written, from
the instructions' words. Each is applied to all of its project's conversations, also those from before it was said.
"""

import argparse
import json
import re

from benchmarks.common import data, scratch_home
from hardwon import kinds
from hardwon.clients.recordings import Recording
from hardwon.delivery import checks
from hardwon.events import flow
from hardwon.lessons.checks import validation
from hardwon.model.lessons import Entry
from hardwon.model.records import GLOBAL
from hardwon.model.text import one_line
from hardwon.operations.session import local_context
from hardwon.store import ledger
from hardwon.store.opening import load_settings

CHECKS = {
    "route-def-endpoints": {"never_write": r"matchRoute\(", "files": ["src/http/**", "!src/http/route-def.ts"]},
    "check-call-paths": {"before": "finish", "files": "*.go"},
    "goreleaser-commit-tags": {"before": "git commit"},
    "test-with-env": {"never_run": "bun test"},
    "verify-before-pr": {"before": "gh pr create", "run_first": "bun verify"},
    "changeset-with-pr": {"before": "gh pr create", "also_edit": ".changeset/*.md", "files": "packages/*/src/**"},
    "patch-only-changesets": {"never_write": r"^[\"'].+[\"']: (minor|major)$", "files": ".changeset/*.md"},
    "cli-is-entry-point": {"files": ["README.md", "apps/docs/**"]},
    "sitemap-with-docs": {"before": "gh pr create", "also_edit": "*sitemap*", "files": "apps/docs/src/content/**"},
    "no-transient-plan-docs": {"never_commit": "docs/plans/**"},
    "version-bump-all-places": {"before": "npm publish", "also_edit": "CHANGELOG.md", "files": "cli/package.json"},
    "no-mvp": {"never_write": r"\bMVP\b"},
    "user-merges-prs": {"never_run": "gh pr merge"},
    "feature-branch-not-master": {"never_run": "git commit", "on_branch": "master"},
    "involve-llm-expert": {"files": "*prompt*"},
    "readmes-with-release": {"before": ["npm publish", "gh release create"]},
    "ci-gate-before-pr": {"before": "gh pr create", "run_first": "pnpm test"},
    "git-rm-not-rm": {"never_run": "rm"},
    "never-skip-tests": {"never_run": ["git commit --no-verify", "git push --no-verify"]},
    "no-inline-imports": {"never_write": r"^\s+(import|from \S+ import) ", "files": "*.py"},
    "minimal-try-blocks": {"files": "custom_components/**/*.py"},
    "no-test-only-methods": {"files": "custom_components/**/*.py"},
    "no-committed-plans": {"never_commit": ["docs/plans/**", "docs/superpowers/**", ".superpowers/**"]},
    "wiki-after-merge": {"files": "*.wiki/**"},
}


def instruct(ctx, groups):
    """Store each group's check for the project at hand. Returns the groups by their lessons' ids."""
    ids = {}
    for group in groups.keys() & CHECKS.keys():
        content = {"text": groups[group], "check": validation.parse(CHECKS[group]).as_json()}
        entry = Entry("observed", GLOBAL, content=content, origin="user")
        ids[ledger.record(ctx, kinds.PREFERENCE.identity(group), entry).id] = group
    return ids


def with_branches(events):
    """The data names the branch once a turn, where a hook sees it at each call. git's own output fills the gap."""
    switched = None
    for event in events:
        switched = switched if event.moment == "step" else None
        yield event._replace(place=event.place._replace(branch=switched)) if switched else event
        line = re.sub(rf"(cd|-C) {re.escape(event.folder)} ", "", event.action)
        if event.kind == "command" and not re.search(r"\bcd |git -C", line):
            named = re.findall(r"(?:Switched to(?: a new)? branch|Already on|On branch) '?([^'\s]+)", event.output)
            switched = named[-1] if named else switched


def play(project, groups):
    """Yield a group, an occasion and its call, putting each call to the checks before it is recorded."""
    events = Recording(str(data(f"conversations/{project.partition('/')[2]}.jsonl.gz"))).events()
    with scratch_home() as env, local_context(load_settings(env), "mined") as ctx, ctx.db.write():
        ctx = flow.away_from_disk(ctx)._replace(indexes_steps=False)
        ids = instruct(ctx, groups)
        for event in flow.in_their_time(with_branches(events)):
            if event.moment == "step":
                asking = event._replace(moment="before_step", outcome="unknown", live=True)
                for occasion in checks.judge(ctx, asking):
                    yield ids[occasion.lesson.id], occasion, event
            flow.absorb(ctx, event)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", action="store_true", help="print each call that would be declined")
    options = parser.parse_args()
    projects = {}
    for line in data("labels/instructions.jsonl").read_text(encoding="utf-8").splitlines():
        if (label := json.loads(line))["label"] == "lasting":
            projects.setdefault(label["project"], {})[label["group"]] = label["rule"]
    print(f"{'':28}{'kept':>8}{'declined':>10}")
    for project, groups in projects.items():
        played = list(play(project, groups))
        for group in groups:
            if not validation.parse(CHECKS.get(group, {})).declines:
                print(f"{group:28}{'a reminder' if group in CHECKS else 'no check':>18}")
                continue
            own = [(occasion, event) for name, occasion, event in played if name == group]
            declined = [(occasion, event) for occasion, event in own if occasion.outcome != "kept"]
            print(f"{group:28}{len(own) - len(declined):8}{len(declined):10}")
            for occasion, event in declined if options.calls else ():
                call = event.action if event.kind == "command" else json.dumps(event.tool_input)
                print(f"    {event.conversation[:8]} {event.time} {occasion.what} | {one_line(call)}")


if __name__ == "__main__":
    main()
