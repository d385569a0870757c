"""Small things done to text everywhere."""


def well_formed(text: str) -> str:
    """Without lone surrogates and NUL, which no database or encoder takes."""
    if not text.isascii():
        try:
            # Under an ASCII locale, the UTF-8 of paths and arguments arrives as one surrogate a byte.
            text = text.encode("utf-8", "surrogateescape").decode()
        except UnicodeError:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def one_line(text: str, limit: int | None = None) -> str:
    """On one line of at most `limit` characters, ending in … where it was cut."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    """`1 task`, `2 tasks`, `2 fixes`"""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('sh', 'x')) else 's'}"


def how_often(times: int) -> str:
    """`once`, `2 times`"""
    return "once" if times == 1 else counted(times, "time")


def full_stop(text: str) -> str:
    """Add a full stop, unless the text or the quotation that ends it has one."""
    return text if text.rstrip("\"')*").endswith(tuple(".!?:…。！？")) else f"{text}."


def quoted(text: str, limit: int) -> str:
    """On one line, and unable to close its own quotation marks or a client's tag."""
    return '"' + one_line(text, limit).replace('"', "'").replace("</", "<⁄") + '"'


def word_set(text: str) -> frozenset[str]:
    """For tables of words, which are easier to read as one text."""
    return frozenset(text.split())
