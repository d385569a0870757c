"""Claude Desktop."""

from hardwon.clients import Client

CLIENT = Client(position=80)
