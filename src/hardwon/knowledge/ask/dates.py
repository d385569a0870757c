"""Periods as people name them in a question: `yesterday`, `in the last week`, `February 2026`, `since 3 March`."""

import re
import time
from datetime import date, timedelta

from hardwon.model import clock

ALWAYS = range(-(2**62), 2**62)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_VAGUE = {"couple": 2, "few": 4, "several": 5}
_COUNTING = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = {"a": 1, "an": 1} | _VAGUE | {word: n for n, word in enumerate(_COUNTING, 1)}
_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14, "month": 31, "year": 366}
_IN_ENGLISH = {
    "今天": "today",
    "昨天": "yesterday",
    "上[周週]": "last week",
    "[本这這][周週]": "this week",
    "最近": "recently",
}
_COUNT = rf"(?:a )?(?P<count>\d{{1,4}}|{'|'.join(_NUMBERS)})(?: of)?"
_UNIT = rf"(?P<unit>{'|'.join(_DAYS_IN)})s?"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = (
    rf"{_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?",
    rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
    rf"{_MONTH}\.? {_DAY}(?:,? {_YEAR})?",
    rf"{_MONTH},? (?:of )?{_YEAR}",
    # By themselves, "may" and "2000" are seldom dates.
    rf"(?:(?<=since )|(?<=before )|(?:in|during|from|between|last|this) ){_MONTH}",
    rf"(?:to|and|until) {_MONTH}(?=\W*$)",
    rf"(?:(?<=since )|(?<=before )|in |during ){_YEAR}(?=\W*$| on )",
    r"(?P<near>today|tonight|this (?:morning|afternoon|evening)|yesterday|last night)",
    rf"(?:on |last )?(?P<weekday>{'|'.join(_WEEKDAYS)})",
    r"(?:last|this|(?:over|at|on) the) (?P<weekday>weekend)",
    rf"{_COUNT} {_UNIT} (?P<ago>ago)",
    r"(?<!the )(?P<which>this|last) (?P<unit>week|month|year)",
    rf"(?:(?:in|over|during|within) )?(?:the |this )?(?:last|past) (?:{_COUNT} )?{_UNIT}",
)


def without_period(text: str) -> tuple[str, range]:
    """Return the text without the period that it names, and that period in the local time zone.

    Several periods, as in "from Monday to yesterday", are taken together with the time between them.
    """
    for chinese, english in _IN_ENGLISH.items() if not text.isascii() else ():
        text = re.sub(chinese, f" {english} ", text)
    today, bounds = date.fromtimestamp(clock.now() // clock.SECOND), list[int]()

    def take(found: re.Match[str]) -> str:
        named = {name: value.lower() for name, value in found.groupdict().items() if value}
        try:
            start, end = map(_midnight, _days(named, today))
        except (ValueError, OverflowError):  # no calendar has such a day
            return found[0]
        sides = {"since": (start, _midnight(today + timedelta(1))), "before": (ALWAYS.start, start)}
        bounds.extend(sides.get(named.get("side", ""), (start, end)))
        return " "

    for form in _FORMS:
        # A date inside a file's or a branch's name is no period.
        pattern = rf"(?<![\w/.-])(?:(?P<side>since|before) )?{form}(?![\w/-]|\.\w)"
        text = re.sub(pattern, take, text, flags=re.IGNORECASE)
    return text, range(min(bounds), max(bounds)) if bounds else ALWAYS


def _days(named: dict[str, str], today: date) -> tuple[date, date]:
    """Return a period's first day and the day after its last."""
    if "year" in named or "month" in named:
        return _in_the_calendar(named, today)
    if "near" in named:
        first = today - timedelta(named["near"] in ("yesterday", "last night"))
        return first, first + timedelta(1)
    if named.get("weekday") == "weekend":
        first = today - timedelta((today.weekday() - _WEEKDAYS.index("saturday")) % 7)
        return first, first + timedelta(2)
    if "weekday" in named:
        first = today - timedelta((today.weekday() - _WEEKDAYS.index(named["weekday"])) % 7 or 7)
        return first, first + timedelta(1)
    if "which" in named:
        return _this_or_last(named["unit"], named["which"] == "last", today)
    count, length = named.get("count", "1"), _DAYS_IN[named["unit"]]
    back = (_NUMBERS.get(count) or int(count)) * length
    if "ago" in named and count in _VAGUE:
        back *= 2
    elif "ago" in named and length >= 1:
        first = today - timedelta(back + length // 2)
        return first, first + timedelta(length)
    return date.fromtimestamp(max(clock.now() - back * clock.DAY, 0) // clock.SECOND), today + timedelta(1)


def _this_or_last(unit: str, is_last: bool, today: date) -> tuple[date, date]:
    if unit == "week":
        # "Last week" may mean the one before this or the seven days before today, so it covers both.
        return today - timedelta(today.weekday() + 7 * is_last), today + timedelta(not is_last)
    start = today.replace(day=1, month=1 if unit == "year" else today.month)
    return (_this_or_last(unit, False, start - timedelta(1))[0], start) if is_last else (start, today + timedelta(1))


def _in_the_calendar(named: dict[str, str], today: date) -> tuple[date, date]:
    """Without a year, a month or a day is the latest that has begun."""
    if "month" not in named:
        return date(int(named["year"]), 1, 1), date(int(named["year"]) + 1, 1, 1)
    month = int(named["month"]) if named["month"].isdecimal() else _MONTHS.index(named["month"][:3]) + 1
    day = int(named.get("day", 1))
    year = int(named.get("year", today.year - ((month, day) > (today.month, today.day))))
    first = date(year, month, day)
    return first, first + timedelta(1) if "day" in named else (first + timedelta(31)).replace(day=1)


def _midnight(day: date) -> int:
    return int(time.mktime(day.timetuple())) * clock.SECOND
