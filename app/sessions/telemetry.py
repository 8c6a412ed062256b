"""What operators see of a command: a line of `logging`, and an OpenTelemetry span if the host has set that up.

Neither holds a secret or a user's text. So a session goes by its stream's id, and an error by its class.
"""

import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from time import perf_counter
from typing import Any

import msgspec

from delvelog.domain.commands import Command
from delvelog.sessions.receipts import Receipt

_log = logging.getLogger("delvelog.commands")
_API = "opentelemetry.trace"


class Effort(msgspec.Struct, gc=False):
    """The write path fills it in."""

    retries: int = 0
    seconds_deciding: float = 0
    # Whether the request id had been seen, so that the first receipt was given.
    repeated: bool = False


def is_watched() -> bool:
    return _log.isEnabledFor(logging.DEBUG) or (_API in sys.modules and _tracer_provider() is not None)


def observe(stream: str, commands: Sequence[Command], execute: Callable[[Effort], Receipt]) -> Receipt:
    effort, began = Effort(), perf_counter()
    facts: dict[str, str | int | float] = {"delvelog.stream": stream, "delvelog.command": commands[0].command_type}
    if len(commands) > 1:
        facts["delvelog.commands"] = len(commands)
    with _span() as span:
        try:
            receipt = execute(effort)
        except BaseException as error:
            facts |= {"delvelog.outcome": "error", "error.type": type(error).__name__}
            raise
        else:
            facts["delvelog.outcome"] = "repeated" if effort.repeated else "accepted" if receipt.accepted else "refused"
            if receipt.seq is not None:
                facts["delvelog.seq"] = receipt.seq
            return receipt
        finally:
            facts["delvelog.retries"] = effort.retries
            facts["delvelog.store_ms"] = round(1000 * (perf_counter() - began - effort.seconds_deciding), 3)
            _report(span, facts)


def _tracer_provider() -> Any:
    """A host that traces has imported the API. Importing it here would slow the start of every other program."""
    api = sys.modules.get(_API)
    if not hasattr(api, "get_tracer_provider") or api is None:  # another thread may be importing it
        return None
    provider = api.get_tracer_provider()
    return None if type(provider) is api.ProxyTracerProvider else provider


def _span() -> Any:
    if (provider := _tracer_provider()) is None:
        return nullcontext()
    tracer = provider.get_tracer("delvelog")
    return tracer.start_as_current_span("delvelog.execute", record_exception=False, set_status_on_exception=False)


def _report(span: Any, facts: dict[str, str | int | float]) -> None:
    _log.debug("%s", " ".join(f"{key.removeprefix('delvelog.')}={value}" for key, value in facts.items()))
    if span is not None:
        span.set_attributes(facts)
        if "error.type" in facts:
            span.set_status(sys.modules[_API].StatusCode.ERROR)
