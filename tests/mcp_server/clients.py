"""The SDK's own client, made blocking so that tests read from top to bottom."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from delvelog.mcp_server.protocol import server_for
from delvelog.mcp_server.tools import Tools

DELVELOG = str(Path(sys.executable).with_name("delvelog"))


class Model:
    """`model.view(at=3)` calls a tool that must succeed, and `model.error("view", at=3)` one that must not."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        # Every word that the server has sent.
        self.heard = [client.instructions, *(tool.model_dump_json() for tool in self.tools.values())]

    def call(self, tool, /, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        self.heard.append(result.model_dump_json())
        return result

    def error(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error, result
        return result.content[0].text

    def __getattr__(self, tool):
        def succeed(**arguments):
            result = self.call(tool, **arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        return succeed


@contextmanager
def _connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Model(portal, client)


def over_stdio(*arguments, **options):
    return _connected(StdioServerParameters(command=DELVELOG, args=["mcp", *map(str, arguments)]), **options)


def in_process(engine, **settings):
    return _connected(server_for(Tools(engine, **settings)))
