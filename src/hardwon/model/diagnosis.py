"""One finding of `hardwon doctor`."""

from typing import Literal, NamedTuple

Verdict = Literal["ok", "warning", "fault"]


class Check(NamedTuple):
    subject: str
    topic: str
    verdict: Verdict
    detail: str
    remedy: str = ""
