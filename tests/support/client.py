"""The SDK's client, for tests that are not async."""

import json
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client


@contextmanager
def connect(server, **options):
    """`server` is whatever the SDK's client takes: a server, a URL, a command or a transport."""
    with start_blocking_portal() as portal:
        manager = portal.wrap_async_context_manager(Client(server, **options))
        client = manager.__enter__()
        try:
            yield Session(portal, client)
        finally:
            # Not handed the test's own failure, which it would bury in an exception group.
            manager.__exit__(None, None, None)


class Session:
    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def request(self, method, *arguments):
        """Any method of the SDK's client, such as `list_tools`."""
        return self._portal.call(getattr(self.client, method), *arguments)

    def text(self, tool, /, **arguments):
        result = self.request("call_tool", tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def call(self, tool, /, **arguments):
        return json.loads(self.text(tool, **arguments))

    def error(self, tool, /, **arguments):
        """The message of a call that must fail."""
        result = self.request("call_tool", tool, arguments)
        text = result.content[0].text
        assert result.is_error, text
        return text if text.startswith("ERROR:") else json.loads(text)["error"]

    def read(self, uri):
        return self.request("read_resource", uri).contents[0].text
