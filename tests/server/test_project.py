"""A server that an editor starts in the home folder still finds the project, or says that it did not."""

import json

import pytest
from mcp import types

from hardwon.model.ids import new_id
from hardwon.server.project import NO_PROJECT

pytestmark = pytest.mark.filterwarnings("ignore:.*roots capability is deprecated")


def offering(roots):
    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    return list_roots


def observed(tools, **arguments):
    result = tools.call("observe", pattern=f"pref:{new_id()}=yes", **arguments)
    return result["project"], result.get("warning")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_project_is_the_clients_root_and_follows_it(machine, shop, mode):
    roots = [machine.home / "gone", machine.repo("my café")]
    with machine.serve(mode=mode, list_roots_callback=offering(roots)) as tools:
        assert observed(tools) == ("my café", None)
        roots[:] = [shop]
        if mode == "legacy":
            tools.request("send_roots_list_changed")
        assert observed(tools) == ("shop", None)


def test_a_repository_that_the_server_runs_in_outranks_the_roots(machine, shop):
    with machine.serve(cwd=shop, list_roots_callback=offering([machine.repo("other")])) as tools:
        assert observed(tools) == ("shop", None)


def test_a_client_that_fails_to_give_its_roots_is_still_served(machine):
    async def failing(_):
        return types.ErrorData(code=types.INTERNAL_ERROR, message="No workspace")

    with machine.serve(mode="legacy", list_roots_callback=failing) as tools:
        assert observed(tools) == ("", NO_PROJECT)


def test_cursors_registration_names_the_open_folder_and_without_one_a_global_write_says_so(machine, shop):
    machine.run("init", "--client", "cursor", "--yes")
    _, *arguments = json.loads((machine.home / ".cursor/mcp.json").read_text())["mcpServers"]["hardwon"]["args"]
    with machine.serve(*(word.replace("${workspaceFolder}", str(shop)) for word in arguments)) as tools:
        assert observed(tools) == ("shop", None)
    with machine.serve(*arguments) as tools:
        assert observed(tools)[1] == NO_PROJECT
        assert NO_PROJECT in tools.text("init_loop", session_id="tax", objective="Add tax")
        assert observed(tools, project=str(shop)) == ("shop", None)
        assert observed(tools, project="*")[1] is None
        assert NO_PROJECT not in tools.text("mem_get_briefing", d="Add tax")
