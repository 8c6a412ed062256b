"""The verbs for table policies. They keep srdcheck's exit statuses: 0 to 2 are verdicts, and 3 is bad usage."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from delvelog.cli.common import (
    PATH,
    Role,
    at_option,
    existing,
    history,
    json_option,
    role_option,
    store_option,
)
from delvelog.cli.output import complain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.documents import convert, parse_json
from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES, Frozen
from delvelog.domain.queries import QUESTIONS
from delvelog.domain.rulings import QueryReceipt, export_manifest, import_manifest, table_evaluation
from delvelog.projections.text.lines import describe
from delvelog.replay.history import reading_of
from delvelog.sessions.queries import Query
from delvelog.stores.documents import read_document

BAD_USAGE = 3


class VerdictCommand(click.Command):
    """A verb whose status 2 is a verdict, so that no fault may exit with it, nor with 1."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _as_bad_usage():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _as_bad_usage():
            return super().invoke(ctx)


@contextmanager
def _as_bad_usage() -> Iterator[None]:
    try:
        yield
    except DelvelogError as error:
        if not sys.stdout.isatty():
            print_json({"error": str(error)})
        complain(str(error))
        raise SystemExit(BAD_USAGE) from None
    except click.ClickException as error:
        vars(error)["exit_code"] = BAD_USAGE
        raise


class PolicyAction(StrEnum):
    validate = "validate"
    export = "export"
    record = "record"


@app.command(cls=VerdictCommand)
@click.argument("action", type=click.Choice(PolicyAction))
@click.argument("file", type=PATH, help="A table-policy manifest.")
@click.option("--session", help="The session that `record` writes to.")
@store_option
@json_option
def policy(action: PolicyAction, file: Path, session: str | None, store: str, json: bool) -> None:
    """Validate a manifest, print it in canonical form, or record it in a session."""
    if (action == PolicyAction.record) != (session is not None):
        raise InputError("`record` takes --session, and the other actions don't")
    document = read_document(file)
    if not isinstance(document, dict):
        raise InputError(f"{file}: a manifest is a JSON object")
    manifest = import_manifest(document)
    if action == PolicyAction.export:
        sys.stdout.buffer.write(export_manifest(manifest).encode())
        return
    if session is not None:
        with existing(store) as engine:
            rejections = engine.session(session).record_manifest(manifest).rejections
        if rejections:
            complain(describe(rejections[0]))
            raise SystemExit(1)
    if json or not sys.stdout.isatty():
        print_json({"ok": True, "schema": manifest.schema, "policies": len(manifest.policies)})
    else:
        say(f"{file} is {'recorded' if session else 'sound'}. Policies: {len(manifest.policies)}")


class PipeRequest(Frozen):
    """One line of `--pipe`. What its fields hold is for the query to judge."""

    type: str
    params: Any = None
    table_policy: Any = None
    policy_context: Any = None
    table_decision: Any = None


@app.command(cls=VerdictCommand)
@click.argument("type", required=False, help=f"{', '.join(QUESTIONS)}; in a session, a command type.")
@click.argument("params", default="{}", help="JSON, or a file.")
@click.option("--table-policy", metavar="JSON|FILE")
@click.option("--policy-context", metavar="JSON|FILE")
@click.option("--table-decision", metavar="JSON|FILE")
@click.option("--table-evaluation", "evaluation", is_flag=True, help="Answer in table.evaluation/1.0.")
@click.option("--pipe", is_flag=True, help="Read requests from standard input, as JSON Lines.")
@click.option("--session", metavar="SOURCE", help="Ask in a session, or in a .jsonl log.")
@at_option
@role_option
@store_option
@json_option
def query(
    type: str | None,
    params: str,
    table_policy: str | None,
    policy_context: str | None,
    table_decision: str | None,
    evaluation: bool,
    pipe: bool,
    session: str | None,
    at: int | None,
    role: Role,
    store: str,
    json: bool,
) -> None:
    """Ask the rules. Exits with 0 for legal, 1 for illegal, 2 for cannot-adjudicate, and 3 on bad usage."""
    if pipe == (type is not None):
        raise InputError("give a query's TYPE and PARAMS, or --pipe")
    if at is not None and session is None:
        raise InputError("--at needs --session")
    given = {"table_policy": table_policy, "policy_context": policy_context, "table_decision": table_decision}
    options = {name: _document(text, f"--{name.replace('_', '-')}") for name, text in given.items() if text is not None}

    with nullcontext() if session is None else history(session, store) as log:
        session_id = reading_of(log).read(at, lambda state: state.session_id) if log else None

        def respond(request: PipeRequest) -> int:
            fields = options | {name: value for name, value in asdict(request).items() if value is not None}
            asked = Query(**fields, seat=role == Role.player)
            receipt = reading_of(log).read(at, asked.ask) if log else asked.ask(None)
            if evaluation:
                print_json(table_evaluation(receipt, session_id))
            else:
                print_json(receipt) if json or pipe or not sys.stdout.isatty() else _tell(receipt)
            return receipt.exit_code

        status = _piped(respond) if type is None else respond(PipeRequest(type, _document(params, "PARAMS")))
    raise SystemExit(status)


def _document(text: str, what: str) -> Any:
    return parse_json(text, what) if text.lstrip("\ufeff \t\r\n").startswith(("{", "[")) else read_document(text)


def _piped(respond: Callable[[PipeRequest], int]) -> int:
    """Every line gets one in return, so that the two streams stay in step. The status is the highest."""
    status = 0
    for number, line in enumerate(iter(lambda: sys.stdin.buffer.readline(MAX_DOCUMENT_BYTES + 1), b""), 1):
        if len(line) > MAX_DOCUMENT_BYTES:
            raise InputError(f"line {number} is larger than the limit of 64 MiB")
        if line.strip(b"\xef\xbb\xbf \t\r\n"):
            try:
                status = max(
                    status, respond(convert(parse_json(line, f"line {number}"), PipeRequest, f"line {number}"))
                )
            except InputError as error:
                print_json({"error": str(error)})
                status = BAD_USAGE
    return status


def _tell(receipt: QueryReceipt) -> None:
    say(f"{receipt.verdict}: {receipt.why}")
    if receipt.citations:
        say(f"SRD: {'; '.join(each.section for each in receipt.citations)}")
    if decision := receipt.table_decision:
        say(f"The table's {decision.kind}: {decision.outcome}")
