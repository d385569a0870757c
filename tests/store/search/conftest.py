import pytest


class Memory:
    """Notes, stored and found through the tools."""

    def __init__(self, tools):
        self.tools = tools

    def note(self, text, name="", **more):
        return self.tools.call("mem_store_entity", **{"t": "S", "nm": name or text} | more, d=text if name else "")[
            "id"
        ]

    def task(self, description, *actions):
        """The ids of its steps."""
        trace = self.tools.call("mem_start_task", d=description)["tid"]
        return [self.tools.call("mem_record_step", tid=trace, action=action)["id"] for action in actions]

    def patterns(self, *texts):
        trace = self.tools.call("mem_start_task", d="Earlier work", j="*")["tid"]
        return self.tools.call("mem_commit_synthesis", tid=trace, patterns=[{"d": text} for text in texts])["ids"]

    def hits(self, query, **filters):
        return self.tools.call("mem_recall", q=query, **filters)["r"]

    def find(self, query, **filters):
        return [hit["id"] for hit in self.hits(query, **filters)]


@pytest.fixture
def memory(tools):
    return Memory(tools)
