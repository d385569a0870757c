"""One request to a team server, over HTTP."""

import http.client
import json
import re
import urllib.error
import urllib.request
from contextlib import suppress
from urllib.parse import urlsplit

from hardwon.exchange.sync import wire
from hardwon.model import limits
from hardwon.model.errors import HardwonError, InvalidInput, Refused
from hardwon.model.network import LOOPBACK
from hardwon.model.text import one_line
from hardwon.store.database import to_json

_PATIENCE_SECONDS = 60


class Unreachable(HardwonError):
    """The server cannot answer for now; a later sync will catch up."""


class NeedsToken(Refused):
    """The server wants a token, or another one."""


def server_url(text: str) -> str:
    """A server's address as it is kept. That of its MCP endpoint is taken too."""
    with suppress(ValueError):
        parts = urlsplit(url := text.strip().rstrip("/").removesuffix("/mcp"))
        plain = re.fullmatch(r"[!-~]+", url) and not (parts.username or parts.query or parts.fragment)
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise InvalidInput("The server must be an address such as https://memory.example.com, with no token in it.")


def is_in_the_clear(url: str) -> bool:
    return url.startswith("http:") and urlsplit(url).hostname not in LOOPBACK


def post(url: str, token: str, request: wire.Request) -> wire.Reply:
    if not re.fullmatch(r"[!-~]*", token):
        raise InvalidInput("That is not a token: give the one line that `hardwon token create` printed.")
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    message = urllib.request.Request(f"{url}/sync", to_json(wire.dump(request)).encode(), headers)
    proxies = urllib.request.ProxyHandler({} if urlsplit(url).hostname in LOOPBACK else None)
    try:
        with urllib.request.build_opener(proxies, _NoRedirects).open(message, timeout=_PATIENCE_SECONDS) as response:
            return wire.read_reply(response.read(2 * limits.REQUEST_BYTES))
    except urllib.error.HTTPError as error:
        kind = NeedsToken if error.code == 401 else Unreachable if error.code == 429 or error.code >= 500 else Refused
        raise kind(f"{url} answered {error.code}: {_explanation(error)}") from None
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise Unreachable(f"{url} is out of reach ({cause}). Nothing is lost: a later sync catches up.") from None
    except InvalidInput as error:
        raise Refused(f"{url} did not answer as a hardwon server does: {error}") from None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the token to a server that the person never named."""

    def redirect_request(self, *_: object) -> None:
        return None


def _explanation(error: urllib.error.HTTPError) -> str:
    with error, suppress(OSError, http.client.HTTPException, ValueError, LookupError, TypeError):
        return one_line(str(json.loads(error.read(limits.PROSE))["error"]["message"]), limits.NAME)
    return error.reason
