"""A decision of one conversation answers a question in the next, in the real clients."""

import time

import pytest
from realclient.script import Say, Shell, Tool

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

REASON = "floats lost a cent on large invoices"


def test_a_decision_is_returned_with_its_reason_and_date(workstation, client_name):
    decision = Say(f"I settled on keeping prices as integer cents, because {REASON}.")
    workstation.converse(client_name, "Sort out the rounding of totals.", Shell("true"), decision)
    # Another branch, so that the handoff does not bring the answer.
    workstation.git("switch", "--create", "refunds")
    question = Tool("ask", {"question": "What is the reason that a price is an integer?"})
    before, after = workstation.converse(client_name, "Add refunds.", question, Say("Done.")).requests[-2:]
    assert REASON not in before
    assert REASON in after and f"] {time.strftime('%Y-%m-%d')}, " in after


def test_a_question_about_the_past_is_answered_unasked(workstation, client_name):
    workstation.converse(client_name, "Sort out the totals.", Say(f"Prices are integer cents, because {REASON}."))
    workstation.git("switch", "--create", "refunds")
    assert REASON in workstation.converse(client_name, "Why did we make prices integer cents?").requests[0]
