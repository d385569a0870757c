"""The server that a client starts also answers that client's hooks."""

import json

import pytest
from realclient.script import Shell

pytestmark = [pytest.mark.realclient, pytest.mark.slow]


def test_the_clients_hooks_are_answered_by_its_server_and_each_step_is_stored_once(workstation, client_name):
    commands = [f"echo step{n}" for n in range(3)]
    workstation.converse(client_name, "Count.", *map(Shell, commands))
    assert list(json.loads(workstation.hardwon("status", "--json"))["capture"]["last_served"]) == [client_name]
    assert workstation.rows("SELECT action FROM steps WHERE kind = 'command' ORDER BY number") == list(zip(commands))
