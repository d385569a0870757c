"""Questions about a time, in the words that people use."""

from datetime import datetime

import pytest

from hardwon.model import clock as the_clock
from hardwon.operations import asking

pytestmark = pytest.mark.sqlite


@pytest.fixture
def go_to(clock):
    return lambda *day: clock.advance(seconds=datetime(*day, 12).timestamp() - the_clock.now() / the_clock.SECOND)


def test_an_empty_period_names_its_days_and_the_latest_work(ctx, discuss, go_to):
    go_to(2080, 6, 3)
    discuss("Add the coupon form", "The form is in place.")
    go_to(2087, 3, 12)  # a Wednesday
    for period, days in {
        "today": "on 2087-03-12",
        "last week": "from 2087-03-03 to 2087-03-11",
        "in the last week": "from 2087-03-05 to 2087-03-12",
        "over the past couple of weeks": "from 2087-02-26 to 2087-03-12",
        "last 3 days": "from 2087-03-09 to 2087-03-12",
        "in the last 24 hours": "from 2087-03-11 to 2087-03-12",
        "over the weekend": "from 2087-03-08 to 2087-03-09",
        "last month": "from 2087-02-01 to 2087-02-28",
        "last year": "from 2086-01-01 to 2086-12-31",
        "in February 2084": "from 2084-02-01 to 2084-02-29",
        "in 2085-12": "from 2085-12-01 to 2085-12-31",
        "in March": "from 2087-03-01 to 2087-03-31",
        "in May": "from 2086-05-01 to 2086-05-31",
        "on Feb 17th": "on 2087-02-17",
        "on the 2nd of April 2085": "on 2085-04-02",
        "on April 2, 2085": "on 2085-04-02",
        "since January": "from 2087-01-01 to 2087-03-12",
        "between Monday and yesterday": "from 2087-03-10 to 2087-03-11",
        "before 2020": "before 2020-01-01",
    }.items():
        reply = asking.answer(ctx, f"What did I do {period}?")
        latest = 'The latest was on 2080-06-03: ask "What changed recently?"'
        assert (reply["text"], reply["note"]) == ("", f"No work is recorded {days}. {latest}"), period


def test_the_last_week_and_the_month_include_today(ctx, discuss, go_to):
    go_to(2087, 3, 12)
    discuss("Add the coupon form", "The form is in place.")
    for question in ("What changed in the last week?", "What did I do in March 2087?", "Summarize this month"):
        assert "coupon" in asking.answer(ctx, question)["text"], question


def test_the_latest_work_is_listed_however_old(ctx, discuss, clock):
    discuss("Show the recent orders last", "What changed recently is that the most recent orders now come last.")
    clock.advance(days=2)
    discuss("Add the coupon form", "The form is in place.")
    clock.advance(days=20)
    for question in ("What changed recently?", "What did I work on last?", "latest changes"):
        assert asking.answer(ctx, question)["passages"][0]["text"] == "The form is in place.", question
    assert "coupon" not in asking.answer(ctx, "Why do the recent orders come last?")["text"]


def test_a_date_in_a_files_name_is_no_period(ask, make_commit):
    make_commit("Plan the launch", "plans/2020-03-20-launch.md")
    assert "Plan the launch" in ask("plans/2020-03-20-launch.md")
