"""The tools, served through the MCP SDK."""

import asyncio
import inspect
import json
import logging
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import (
    ConflictError,
    ExtensionError,
    InputError,
    SessionExistsError,
    SessionNotFoundError,
    StoreError,
)
from delvelog.mcp_server.brief import Json
from delvelog.mcp_server.tools import Tools

_WRITING = ("start_session", "execute", "begin_adventure", "amend_adventure", "improvise")


class Tool:
    def __init__(self, method: Callable[..., Any], fixed: Json) -> None:
        parameters = inspect.signature(method).parameters
        self.name, self._method = method.__name__, method
        self._fixed = {name: value for name, value in fixed.items() if name in parameters}
        offered = [
            (name, each.annotation, msgspec.NODEFAULT if each.default is each.empty else each.default)
            for name, each in parameters.items()
            if name not in fixed
        ]
        self._arguments = msgspec.defstruct(self.name, offered, kw_only=True, forbid_unknown_fields=True)

    def listing(self) -> types.Tool:
        return types.Tool(
            name=self.name,
            description=" ".join(str(self._method.__doc__).split()),
            input_schema=self._schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=self.name not in _WRITING, destructive_hint=False, open_world_hint=False
            ),
        )

    def _schema(self) -> Json:
        """A model reads it in every conversation, so it leaves out what says little, such as an empty default."""
        schema: Json = msgspec.json.schema(self._arguments)["$defs"][self.name]
        del schema["title"]
        for each in schema["properties"].values():
            each.pop("minLength", None)
            if not each.get("default", True):
                del each["default"]
        return schema

    def __call__(self, arguments: Json) -> bytes:
        arguments = json.loads(json.dumps(arguments), parse_float=_number)
        given = msgspec.structs.asdict(convert(arguments, self._arguments, "the arguments"))
        return msgspec.json.encode(self._method(**given, **self._fixed))


def _number(text: str) -> int | float:
    """To JSON Schema, and so to a client, 5.0 is an integer."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def explain(error: Exception) -> str:
    """Only what is about the model's own input reaches it. The rest may name the store, and goes to standard error."""
    match error:
        case InputError() | ConflictError():
            return str(error)
        case ExtensionError() if not error.__cause__:  # it is absent; the words of one that failed may hold secrets
            return str(error)
        case SessionNotFoundError():
            return "no session has that name"
        case SessionExistsError():
            return "a session already has that name"
    logging.getLogger(__name__).error("A tool failed", exc_info=error)
    if isinstance(error, StoreError):
        return "the store failed; a command is safe to send again with the same request_id"
    return "the server failed; its standard error says why"


def server_for(tools: Tools) -> Server[Any]:
    offered = {method.__name__: Tool(method, tools.fixed_arguments()) for method in tools.offered()}

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listing() for tool in offered.values()])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in offered:
            message = f"there is no tool {params.name[:256]!r}; there are {', '.join(offered)}"
            raise MCPError(types.INVALID_PARAMS, message)
        try:
            result = await asyncio.to_thread(offered[params.name], params.arguments or {})
        except Exception as error:
            return types.CallToolResult(content=[types.TextContent(text=explain(error))], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=result.decode())], structured_content=msgspec.json.decode(result)
        )

    return Server(
        "delvelog",
        version=version("delvelog"),
        instructions=tools.instructions(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve(tools: Tools) -> None:
    """Until the client closes standard input."""
    server = server_for(tools)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
