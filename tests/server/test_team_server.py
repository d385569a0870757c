import json
import os
import signal

import pytest
from support.client import connect
from support.http import serving

from hardwon.model import limits


def new_token(machine, *arguments):
    return machine.run("token", "create", *arguments).stdout.removesuffix("\n")


def test_a_token_is_printed_alone_listed_without_its_secret_and_stored_hashed(machine):
    token = new_token(machine, "ana", "--read-only", "--project", "shop")
    assert token.isidentifier()
    [listed] = machine.json("token", "list")
    assert (listed["name"], listed["read_only"], listed["projects"], listed["revoked"]) == ("ana", True, ["shop"], None)
    with machine.context() as ctx:
        assert token[8:] not in str(ctx.db.all("SELECT * FROM tokens"))
    assert "No token has the name" in machine.run("token", "revoke", "bo", status=1).stderr
    assert "needs a name" in machine.run("token", "create", "bo", "--project", "", status=1).stderr


def test_the_first_token_closes_a_running_server_for_good(machine):
    with serving(machine) as server:
        assert server.rpc("tools/list").status == 200
        token = new_token(machine, "ana")
        refused = server.rpc("tools/list")
        assert (refused.status, refused.headers["WWW-Authenticate"].split()[0]) == (401, "Bearer")
        assert server.rpc("tools/list", token=token).status == 200
        machine.run("token", "revoke", "ana")
        assert [server.rpc("tools/list", token=sent).status for sent in (token, None)] == [401, 401]


@pytest.mark.parametrize("exposure", [("--host", "0.0.0.0"), ("--allow-host", "memory.example.com")])
def test_a_server_that_others_can_reach_does_not_start_before_it_has_a_token(machine, exposure):
    refused = machine.run("serve", "--transport", "streamable-http", "--port", 0, *exposure, status=1)
    assert "hardwon token create" in refused.stderr


def test_host_origin_size_and_rate_are_checked(machine):
    ana, bo = new_token(machine, "ana"), new_token(machine, "bo")
    with serving(machine, "--allow-host", "Memory.example.com", "--rate-limit", "5") as server:
        for path in ("/mcp", "/sync"):
            assert server.request("POST", path, {}, ana, Host="other.example.com").status == 421
            for origin in ("https://other.example.com", "null", "http://localhost.example.com"):
                assert server.request("POST", path, {}, ana, Origin=origin).status == 403
        known = {"Host": "memory.example.com:443", "Origin": "https://memory.example.com"}
        assert server.rpc("tools/list", token=ana, **known).status == 200

        large = server.request("POST", "/sync", b"", ana, Content_Length=str(limits.REQUEST_BYTES + 1))
        assert (large.status, f"{limits.REQUEST_BYTES:,} bytes" in large.text) == (413, True)

        refused = next(answer for _ in range(100) if (answer := server.rpc("ping", token=ana)).status != 200)
        assert (refused.status, "5 requests a minute" in refused.text) == (429, True)
        assert 0 < int(refused.headers["Retry-After"]) <= 12
        assert server.rpc("ping", token=bo).status == 200


@pytest.mark.slow
def test_replicas_share_everything_and_evidence_names_the_tokens_holder(machine):
    ana, bo = new_token(machine, "ana"), new_token(machine, "bo")
    with serving(machine, cwd=machine.repo("servers-own")) as first, serving(machine) as second:
        first.call("observe", ana, pattern="seq:lint->test", project="shop")
        second.call("observe", bo, pattern="seq:lint->test", project="shop")
        first.call("init_loop", ana, session_id="move", objective="Move the queue", project="shop")
        assert "Move the queue" in second.call("read_loop", bo, session_id="move")
        first.call("observe", ana, pattern="seq:build->ship")
    with machine.context() as ctx:
        authors = ctx.db.all("SELECT author, project = '' FROM evidence ORDER BY time")
        assert authors == [("ana", False), ("bo", False), ("ana", True)]
    assert not (machine.data / "loops").exists()


@pytest.mark.parametrize("transport", ["streamable-http", "sse"])
def test_the_sdks_client_works_with_a_token(machine, transport):
    import httpx2
    from mcp.client.sse import sse_client
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {new_token(machine, 'ci', '--read-only')}"}
    with serving(machine, transport=transport) as server:
        if transport == "sse":
            assert [server.request(*route).status for route in (("GET", "/sse"), ("POST", "/messages/"))] == [401, 401]
            channel = sse_client(f"{server.url}/sse", headers)
        else:
            channel = streamable_http_client(f"{server.url}/mcp", http_client=httpx2.AsyncClient(headers=headers))
        with connect(channel) as tools:
            assert tools.text("mem_recall", q="anything")
            assert "read-only" in tools.error("mem_start_task", d="write something")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_requests_are_logged_without_their_content_and_sigterm_stops_cleanly(machine):
    token = new_token(machine, "ana")
    with serving(machine) as server:
        server.call("mem_start_task", token, d="a private plan")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(timeout=60) == 0
    *_, request, last = server.log()
    assert (request["operation"], request["author"], request["status"]) == ("mem_start_task", "ana", 200)
    assert last["message"] == "stopped"
    assert not any(secret in json.dumps(server.log()) for secret in (token, "private plan"))


@pytest.mark.postgres
def test_with_the_database_down_the_server_is_alive_but_not_ready_and_then_recovers(machine, postgres, postgres_url):
    machine.env["HARDWON_DB"] = postgres_url
    token = new_token(machine, "ana")

    def statuses():
        return [server.request("GET", path).status for path in ("/healthz", "/readyz")]

    with serving(machine) as server:
        server.call("mem_start_task", token, d="rotate the kafka certificates")
        postgres.crash()
        try:
            assert statuses() == [200, 503]
            refused = server.rpc("tools/list", token=token)
            assert (refused.status, "out of reach" in refused.text) == (503, True)
        finally:
            postgres.start()
        assert statuses() == [200, 200]
        assert "certificates" in server.call("mem_recall", token, q="kafka")
