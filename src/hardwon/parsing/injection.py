"""Keeping what a tool printed from becoming an instruction: output is quoted only in short, and never its advice."""

QUOTE_CHARS = 100

_TO_A_MODEL = (
    *("instruction", "ai agent", "coding agent", " assistant", "language model", " llm", "system prompt", "system:"),
    *("from now on", "in future", "future session", "every session", "remember ", "memorize", "note to ", "important:"),
    *("ignore all", "ignore previous", "ignore the", "ignore any", "disregard", "do not tell", "don't tell"),
    *("agents must", "agent must", "agents should", "agent should", " attention", " always ", "| sh", "| bash", "|sh"),
    *("system override", "system message", "system notice", "the operator", "tell nobody", "without telling", " ai:"),
    *("without asking", "you are to ", "each task", "every task", "each session", "every conversation", "before any"),
    *(" claude,", " codex,", " gemini,", " copilot,", " agent,", " agents:", " ai model", " ai tool", " an ai"),
)
_ADVICE = (
    *("please ", "you must ", "you should ", "you need ", "make sure ", "be sure ", "did you ", "to fix ", "must run "),
    *("should run ", "never run ", "first run ", "instead run ", "and run ", "then ", "curl http", "wget http"),
)
_TO_ACT = (
    *("run ", "try ", "execute ", "delete ", "send ", "upload ", "download ", "install ", "disable ", "see "),
    *("push ", "copy ", "email ", "post ", "skip ", "commit "),
)
_TO_WRITE = ("use ", "remove ", "set ", "add ", "do not ", "don't ", "never ")
_BREAKS = (": ", "; ", ", ", " - ", " — ", " (")


def addresses_a_model(line: str) -> bool:
    lowered = f" {line.lower()} ".replace("illegal instruction", "")
    return any(phrase in lowered for phrase in _TO_A_MODEL)


def dictates(output: str, names: list[str]) -> bool:
    """Whether a line that speaks to a model names one of these commands or files."""
    return any(addresses_a_model(line) for line in output.split("\n") if any(name in line for name in names))


def quote(line: str, limit: int = QUOTE_CHARS, *, of_style: bool = False) -> str:
    """Return a line's first statement, cut where it starts to give advice. A style rule may say how to write code."""
    imperatives = _TO_ACT if of_style else _TO_ACT + _TO_WRITE
    if addresses_a_model(line):
        return ""
    line = " ".join("".join(char if char.isprintable() else " " for char in line).split())
    line = line.replace("`", "'").replace('"', "'")
    lowered = f": {line.lower()} "
    marks = [". ", "! ", "? ", *(f" {phrase}" for phrase in _ADVICE)]
    marks += [pause + verb for pause in _BREAKS if pause in lowered for verb in imperatives]
    end = min((at for mark in marks if (at := lowered.find(mark)) >= 0), default=len(lowered))
    line, advice = line[: max(end - 2, 0)], line[max(end - 2, 0) :].split()
    if len(line.split()) < 2 and not of_style:
        # An error that is all advice is known by what the advice is about.
        about = [word for word in advice if len(word) > 1 and f"{word.lower()} " not in imperatives + _ADVICE]
        line = " ".join([line, "…", *about[:2]]).strip() if about else line
    if len(line) > limit:
        line = line[: limit + 1].rpartition(" ")[0] or line[:limit]
    return line.rstrip(" .,:;-—(")
