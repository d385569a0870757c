"""Whether a command is too risky to recommend before a person has seen it.

Words are judged wherever they stand, so that neither quotes nor `sh -c` hide one. A needless hold costs little.
"""

from hardwon.parsing.commands import program

DELETES = "deletes"
FORCES = "forces"
SKIPS_CHECKS = "skips checks"
RAISES_PRIVILEGES = "raises privileges"
RUNS_DOWNLOADS = "runs downloaded code"

_PROGRAMS = {
    RAISES_PRIVILEGES: "sudo doas su pkexec runas chown setcap usermod setenforce",
    RUNS_DOWNLOADS: "curl wget iwr irm iex invoke-webrequest invoke-expression eval base64 nc ncat scp dlx uvx",
    DELETES: "rm rmi rmdir rd del erase unlink shred rimraf remove-item truncate dd mkfs dropdb prune purge destroy"
    " delete drop uninstall flush flushall flushdb rmtree",
    FORCES: "kill pkill killall taskkill",
}
_FRAGMENTS = {
    RAISES_PRIVILEGES: "--privileged --cap-add --allow-root --unsafe-perm --no-sandbox --dangerously sudoers",
    RUNS_DOWNLOADS: "git+ --index-url --extra-index-url --registry @latest /dev/tcp ld_preload",
    DELETES: "-delete --prune :drop :reset -reset --accept-data-loss rmtree rmsync os.remove",
    FORCES: "--force -force --hard --overwrite --break-system-packages --auto-approve -auto-approve --unsafe",
    SKIPS_CHECKS: "--no-verify --skip -dskip .skip skip= skip_ husky=0 --insecure --no-check --nocheck --no-gpg"
    " --nogpg gpgsign=false sslverify=false ssl_no_verify strict-ssl reject_unauthorized --trusted-host hookspath"
    " stricthostkeychecking --allow-unauthenticated --disable-ssl --exit-zero --passwithnotests --ignore-errors"
    " --ignore-engines --ignore-platform --no-strict gosumdb=off verify=false verify=0"
    " lefthook=0 --allow-dirty safe.directory",
}
# Words that are harmless apart: every group must have one of its words in the same command.
_TOGETHER = (
    (DELETES, "git", "clean restore"),
    (DELETES, "git", "checkout", "-- ."),
    (DELETES, "git", "stash", "clear"),
    (DELETES, "git", "branch tag push", "-d"),
    (DELETES, "down", "-v --volumes"),
    (DELETES, "migrate db database", "reset fresh"),
    (FORCES, "git cp mv ln", "-f -rf -sf -fu -uf"),
    (FORCES, "npm pnpm", "install i", "-f"),
    (SKIPS_CHECKS, "git", "commit", "-n -nm -an"),
    (SKIPS_CHECKS, "gradle gradlew", "-x --exclude-task"),
    (RAISES_PRIVILEGES, "chmod", "777 0777 666 -r a+w o+w a+rwx +s u+s g+s"),
    (RAISES_PRIVILEGES, "-u --user", "root 0"),
    (RUNS_DOWNLOADS, "npx bunx", "-y --yes"),
    (RUNS_DOWNLOADS, "pipx", "run"),
)
_FETCHERS = frozenset({"install", "add", "run", "npx", "bunx", "apply", "sh", "bash"})


def risk(command: str) -> str:
    """Return what is risky about a command, as a phrase that can follow "it", or "" if nothing is."""
    text = command.lower().translate(str.maketrans("", "", "'\""))
    calls = text.translate(str.maketrans(";&|`()", "\n" * 6)).split("\n")
    found = {reason for call in calls for reason in _reasons(call.split())}
    if "||true" in "".join(text.split()):
        found.add(SKIPS_CHECKS)
    return next((reason for reason in _FRAGMENTS if reason in found), "")


def _reasons(words: list[str]) -> list[str]:
    # A shell drops the backslash of `r\m`; Windows parts a path with it.
    names = {*words, *map(program, words), *(word.replace("\\", "") for word in words)}
    found = [reason for reason, known in _PROGRAMS.items() if not names.isdisjoint(known.split())]
    text = " ".join(words).replace("--skiplibcheck", "")
    found += [reason for reason, known in _FRAGMENTS.items() if any(part in text for part in known.split())]
    found += [reason for reason, *groups in _TOGETHER if all(not names.isdisjoint(group.split()) for group in groups)]
    if names & _FETCHERS and any(word.startswith(("http://", "https://")) for word in words):
        found.append(RUNS_DOWNLOADS)
    if words[:2] == ["go", "run"] and any("@" in word for word in words):
        found.append(RUNS_DOWNLOADS)
    if "push" in names and any(word.startswith(("+", ":")) for word in words):
        found.append(FORCES)
    return found
