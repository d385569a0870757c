"""The catalog as an SDK server: where the synchronous core meets async code, and errors become replies."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from hardwon import __version__
from hardwon.model import limits
from hardwon.model.errors import HardwonError, InvalidInput, NotFound, StoreError
from hardwon.model.text import well_formed
from hardwon.operations.arguments import REQUIRED, fields
from hardwon.operations.catalog import Catalog
from hardwon.operations.declare import Resource, Tool
from hardwon.operations.schema import object_schema
from hardwon.server import instructions, workers
from hardwon.store import gate, log
from hardwon.store.context import Context
from hardwon.store.database import to_json
from hardwon.store.opening import Store

T = TypeVar("T")
Request = ServerRequestContext[Any, Any]
Identify = Callable[[Context, Request, bool], Context]
"""Given the request and whether it writes, completes a Context with who is asking, or raises Refused."""

logger = logging.getLogger("hardwon")


def build(store: Store, catalog: Catalog, identify: Identify, hooked: Sequence[str] = ()) -> Server[Any]:
    """`hooked` names the clients whose hooks are known to run on the caller's machine."""
    handlers = _Handlers(store, catalog, identify)
    return Server(
        "hardwon",
        version=__version__,
        instructions=instructions.for_tools(catalog.tools, hooked),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )


def describe(tool: Tool[..., Any]) -> types.Tool:
    # Only hints that differ from the protocol's defaults, which are "writes" and "may destroy".
    annotations = None
    if tool.traits.read_only:
        annotations = types.ToolAnnotations(read_only_hint=True)
    elif not tool.traits.destructive:
        # Codex asks before each call of a tool that may reach beyond the store.
        annotations = types.ToolAnnotations(destructive_hint=False, open_world_hint=False)
    schema = object_schema(tool.function)
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=annotations)


class _Handlers:
    def __init__(self, store: Store, catalog: Catalog, identify: Identify) -> None:
        self._store = store
        self._catalog = catalog
        self._identify = identify
        self._offered = frozenset(catalog.tools)
        self._tools = types.ListToolsResult(tools=[describe(tool) for tool in catalog.tools.values()])

    async def list_tools(self, request: Request, _: object) -> types.ListToolsResult:
        return self._tools

    async def call_tool(self, request: Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool = self._catalog.tools.get(params.name)
        if tool is None:
            return _failure(f"Unknown tool {params.name[:100]!r}. This server has: {', '.join(self._catalog.tools)}.")

        def call(ctx: Context) -> str:
            result = tool.answer(ctx, params.arguments or {})
            return result if isinstance(result, str) else to_json(result)

        try:
            text = await self._run(request, call, writes=not tool.traits.read_only)
        except HardwonError as error:
            return _failure(str(error), as_text=tool.returns_text)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    async def list_resources(self, request: Request, _: object) -> types.ListResourcesResult:
        def listed(ctx: Context) -> list[types.Resource]:
            return [
                types.Resource(uri=uri, name=name, description=item.read.__doc__, mime_type=item.mime_type)
                for item in self._catalog.resources
                for uri, name in _instances(ctx, item)
            ]

        return types.ListResourcesResult(resources=await self._read(request, listed))

    async def list_templates(self, request: Request, _: object) -> types.ListResourceTemplatesResult:
        templates = [
            types.ResourceTemplate(
                uri_template=item.uri, name=item.read.__name__, description=item.read.__doc__, mime_type=item.mime_type
            )
            for item in self._catalog.resources
            if "{" in item.uri
        ]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def read_resource(
        self, request: Request, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        def read(ctx: Context) -> types.TextResourceContents:
            for item in self._catalog.resources:
                prefix, templated, _ = item.uri.partition("{")
                if params.uri.startswith(prefix) if templated else params.uri == prefix:
                    values = [well_formed(unquote(params.uri.removeprefix(prefix)))] if templated else []
                    text = item.read(ctx, *values)
                    return types.TextResourceContents(uri=params.uri, text=text, mime_type=item.mime_type)
            known = ", ".join(item.uri for item in self._catalog.resources)
            raise NotFound(f"Resource not found: {params.uri[:200]}. This server has: {known}.")

        return types.ReadResourceResult(contents=[await self._read(request, read, {"uri": params.uri})])

    async def list_prompts(self, request: Request, _: object) -> types.ListPromptsResult:
        prompts = [
            types.Prompt(
                name=prompt.name,
                description=prompt.description,
                arguments=[
                    types.PromptArgument(name=f.name, description=f.arg.doc or None, required=f.default is REQUIRED)
                    for f in fields(prompt.function)
                ],
            )
            for prompt in self._catalog.prompts.values()
        ]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(self, request: Request, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        prompt = self._catalog.prompts.get(params.name)
        if prompt is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown prompt {params.name[:100]!r}")
        text = await self._read(request, lambda ctx: prompt.run(ctx, params.arguments or {}))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])

    async def _read(self, request: Request, work: Callable[[Context], T], data: object = None) -> T:
        """Run read-only work, and report its failure as a protocol error."""
        try:
            return await self._run(request, work, writes=False)
        except HardwonError as error:
            code = types.INVALID_PARAMS if isinstance(error, InvalidInput) else types.INTERNAL_ERROR
            raise MCPError(code, str(error), data) from error

    async def _run(self, request: Request, work: Callable[[Context], T], *, writes: bool) -> T:
        settings = self._store.settings
        conversation = str((request.meta or {}).get("sessionId") or "")  # Codex sends it with each call

        def in_thread() -> T:
            try:
                with self._store.connection() as db:
                    ctx = Context(db, settings, tools=self._offered, conversation=conversation)
                    return work(self._identify(ctx, request, writes))
            except Exception as error:
                if isinstance(error, HardwonError) and not isinstance(error, StoreError):
                    raise
                log.trouble(settings.home, "server", error)
                message = gate.clean(str(error), limits.NAME)
                logger.error("%s failed: %s", request.method, message)
                if isinstance(error, StoreError):
                    raise
                if isinstance(error, ImportError):
                    raise HardwonError(f"{message}. If hardwon was just upgraded, restart this client.") from error
                raise HardwonError(f"{type(error).__name__}: {message}. See hardwon.log for details.") from error

        return await workers.run(in_thread)


def _failure(message: str, *, as_text: bool = False) -> types.CallToolResult:
    text = f"ERROR: {message}" if as_text else to_json({"error": message})
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)


def _instances(ctx: Context, item: Resource) -> list[tuple[str, str]]:
    """Return the URI and name of each resource that `item` stands for."""
    if not item.instances:
        return [(item.uri, item.read.__name__)]
    return [(item.uri.partition("{")[0] + quote(value, safe=""), value) for value in item.instances(ctx)]
