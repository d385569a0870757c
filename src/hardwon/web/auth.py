"""Access control for the pages: only a browser that has this run's key, and for changes only our own pages.

The key is the first part of every path. A cookie would be sent to every other server on this machine as well.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # With `no-referrer`, browsers would send our own forms with a blank Origin.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class AuthMiddleware:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app = app
        self._key = key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        name, _, port = host.partition(":")
        # Any port, since a tunnel may give it another.
        if name.lower() not in _NAMES or not (port or "80").isdecimal():
            return "hardwon answers only as 127.0.0.1 or localhost."
        key = scope["path"].removeprefix("/").partition("/")[0]
        if not compare_digest(key.encode(), self._key.encode()):
            return "This address lacks the current key. Open the one that `hardwon ui` printed: each run has its own."
        own = f"http://{host}"
        foreign = headers.get("origin", own) != own or headers.get("sec-fetch-site", "same-origin") != "same-origin"
        if foreign and scope["method"] not in ("GET", "HEAD"):
            return "A change must come from hardwon's own pages."
        return ""
