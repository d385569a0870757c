"""Access control for every HTTP route: Host and Origin, tokens, and limits on rate and size."""

import ipaddress
import math
import time
from typing import NamedTuple
from urllib.parse import urlsplit

from mcp import types
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hardwon.model import limits
from hardwon.model.errors import HardwonError
from hardwon.model.network import LOOPBACK
from hardwon.server import workers
from hardwon.store import tokens
from hardwon.store.context import Context
from hardwon.store.opening import Store
from hardwon.store.tokens import Token

PROBES = ("/healthz", "/readyz")
"""Open to a load balancer, which has no token and calls by address. They say nothing of the memory."""


class Policy(NamedTuple):
    host: str
    """The address listened on."""
    names: tuple[str, ...] = ()
    """Other names by which clients reach the server."""
    rate: int = 0
    """Requests a minute for each token; 0 for no limit."""

    @property
    def exposed(self) -> bool:
        """Whether other machines can reach it. One on loopback that has another name is behind a proxy."""
        return self.host not in LOOPBACK or bool(self.names)

    def knows(self, name: str) -> bool:
        return name in (*LOOPBACK, *(hostname(f"//{known}") for known in (self.host, *self.names))) and bool(name)


class Denied(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = refusal(status, message, headers)


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """Return an error response in the shape of JSON-RPC, which is what MCP clients show."""
    error = {"code": types.INTERNAL_ERROR if status >= 500 else types.INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)


def authorised(ctx: Context, scope: Scope, *, writes: bool) -> Context:
    """Return `ctx` with the rights of the request's token. Raises Refused for a write that they do not allow."""
    token: Token | None = scope["state"]["token"]
    ctx = ctx._replace(remote=True)
    return token.admit(ctx, writes=writes) if token else ctx


def hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


class AccessMiddleware:
    """Refuses a request that fails a check, and otherwise leaves its token in the request's state."""

    def __init__(self, app: ASGIApp, store: Store, policy: Policy) -> None:
        self._app = app
        self._store = store
        self._policy = policy
        self._paid_until: dict[str, float] = {}
        self._needs_tokens = policy.exposed
        """Once true it stays so, even if the store is replaced by one that has none."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] not in PROBES:
            headers = Headers(scope=scope)
            try:
                self._check_names(headers)
                token = await self._authenticate(headers.get("authorization", ""))
                scope.setdefault("state", {})["token"] = token
                if token and self._policy.rate:
                    self._charge(token)
                _check_size(headers)
            except Denied as denied:
                return await denied.response(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_names(self, headers: Headers) -> None:
        host = hostname("//" + headers.get("host", ""))
        # A web page can point its own name at this server, but it cannot do that with an address.
        if not (self._policy.knows(host) or (self._policy.exposed and _is_address(host))):
            raise Denied(
                421, f"This server does not answer to {host[:100]!r}. Start it with --allow-host to add a name."
            )
        if not all(self._policy.knows(hostname(origin)) for origin in headers.getlist("origin")):
            raise Denied(403, "Requests from web pages of another origin are refused.")

    async def _authenticate(self, authorization: str) -> Token | None:
        scheme, _, secret = authorization.partition(" ")

        def look_up() -> Token | None:
            with self._store.connection() as db:
                token = tokens.find(db, secret.strip()) if scheme.lower() == "bearer" else None
                if not self._needs_tokens and tokens.ever_created(db):
                    self._needs_tokens = True
                return token

        try:
            if (token := await workers.run(look_up)) or not self._needs_tokens:
                return token
        except HardwonError as error:
            # Whoever asks is still unknown, so on a network the cause is not for them.
            cause = "The database is out of reach. Try again shortly." if self._policy.exposed else str(error)
            raise Denied(503, cause, {"Retry-After": "2"}) from error
        problem = "This token is unknown or revoked." if secret else "Send the header `Authorization: Bearer TOKEN`."
        hint = "The administrator makes a token with `hardwon token create NAME`."
        raise Denied(401, f"{problem} {hint}", {"WWW-Authenticate": 'Bearer realm="hardwon"'})

    def _charge(self, token: Token) -> None:
        """Enforce the token's rate limit. Each request costs its share of a minute; a token may run a minute ahead."""
        now = time.monotonic()
        paid_until = max(self._paid_until.get(token.id, now), now) + 60 / self._policy.rate
        if (wait := math.ceil(paid_until - (now + 60))) > 0:
            message = f"This token is over its limit of {self._policy.rate:,} requests a minute. Try again in {wait} s."
            raise Denied(429, message, {"Retry-After": str(wait)})
        self._paid_until[token.id] = paid_until


def _check_size(headers: Headers) -> None:
    # A body that hides its size is cut off by the SDK's own limit, with a barer message.
    if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
        raise Denied(413, f"A request may be at most {limits.REQUEST_BYTES:,} bytes.")


def _is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False
