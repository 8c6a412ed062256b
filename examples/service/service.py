"""A web service over delvelog. It keeps no state of its own, so any number of workers can share one store.

The engine blocks. FastAPI runs every plain `def` here in a thread, and the two coroutines hand their reads to one.
"""

import argparse
import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
import tokens
import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent

import delvelog
from delvelog.replay import verify

MAX_BODY_BYTES = 2**20
EVENTS_A_PAGE = 500
POLL_SECONDS = 0.25


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, delvelog.Engine]]:
    """One engine for each worker, opened after the worker has started."""
    with await asyncio.to_thread(delvelog.open, os.environ.get("DELVELOG_STORE", "delvelog.db")) as engine:
        yield {"engine": engine}


app = FastAPI(title="delvelog", lifespan=lifespan)


def reply(result: object, status: int = 200, seq: int | None = None) -> Response:
    headers = {"Cache-Control": "no-store"} | ({} if seq is None else {"ETag": f'"{seq}"'})
    return Response(msgspec.json.encode(result), status, headers, "application/json")


@app.exception_handler(delvelog.DelvelogError)
def explain(request: Request, error: Exception) -> Response:
    """What names the store is for the operator, not the client."""
    match error:
        case delvelog.InputError():
            return reply({"detail": str(error)}, 400)
        case delvelog.ConflictError():
            return reply({"detail": "The game has moved on: read the view again."}, 412)
        case delvelog.SessionNotFoundError():
            return reply({"detail": "That session has not been started."}, 404)
    logging.getLogger("uvicorn.error").error("%s", error)
    if isinstance(error, delvelog.StoreError):
        return reply({"detail": "The store failed. Send it again, with the same Idempotency-Key."}, 503)
    return reply({"detail": "The session's log can't be read."}, 500)


class Caller:
    """Whoever bears the token. The store is not asked about a session until the token is known to be for it."""

    def __init__(
        self, name: str, request: Request, bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
    ) -> None:
        grant = tokens.look_up(bearer.credentials)
        if not grant:
            raise HTTPException(401, "That token is unknown.", {"WWW-Authenticate": "Bearer"})
        if grant.session != name:
            raise HTTPException(403, "That token is for another session.")
        self.token, self.actor = bearer.credentials, grant.actor
        self.session: delvelog.Session = request.state.engine.session(name)
        self.seat = None if grant.role == "referee" else self.session.player(grant.actor, grant.members)
        # A seat is read just as a session is, and leaves the secrets out.
        self.reader = self.seat or self.session


Anyone = Annotated[Caller, Depends()]


def referee(caller: Anyone) -> delvelog.Session:
    if caller.seat:
        raise HTTPException(403, "That is for the referee.")
    return caller.session


async def read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, "A command is at most 1 MiB.")
    return bytes(body)


def read_command(body: Annotated[bytes, Depends(read_body)]) -> dict[str, object]:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=dict[str, object])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f"The body is no JSON object in UTF-8: {error}") from None


def read_if_match(if_match: Annotated[str, Header()] = "*") -> int | None:
    if not (tag := re.fullmatch(r'\*|"([0-9]{1,10})"', if_match)):
        raise HTTPException(400, 'If-Match takes one ETag, with its quotes: "41".')
    return int(tag[1]) if tag[1] else None


@app.post("/sessions/{name}/commands")
def execute(
    caller: Anyone,
    command: Annotated[dict[str, object], Depends(read_command)],
    expected_seq: Annotated[int | None, Depends(read_if_match)],
    idempotency_key: Annotated[str | None, Header()] = None,
) -> Response:
    """Send one command as the JSON body, and get its receipt."""
    if caller.seat:
        receipt = caller.seat.execute(command, request_id=idempotency_key, expected_seq=expected_seq)
    else:
        receipt = caller.session.execute(
            command, actor=caller.actor, request_id=idempotency_key, expected_seq=expected_seq
        )
    if any(each.code == "session.command.not_permitted" for each in receipt.rejections):
        return reply(receipt, 403)
    return reply(receipt, 200 if receipt.accepted else 409, receipt.last_seq)


@app.get("/sessions/{name}/view")
def view(caller: Anyone, at: int | None = None) -> Response:
    """The game now, or after an entry."""
    seen = caller.reader.view(at)
    return reply(seen, seq=seen.seq)


@app.get("/sessions/{name}/projections/{projection}")
def project(caller: Anyone, projection: str, at: int | None = None) -> Response:
    """`party`, `journal` or `treasure`; for the referee also `triggers` and `rulings`."""
    return reply(caller.reader.project(projection, at))


@app.get("/sessions/{name}/events", response_class=EventSourceResponse)
async def events(caller: Anyone, last_event_id: Annotated[int, Header()] = -1) -> AsyncIterator[ServerSentEvent]:
    """The log, and then each entry as it comes, until the token is revoked."""
    after = last_event_id
    while await asyncio.to_thread(tokens.look_up, caller.token):
        page, after = await asyncio.to_thread(next_page, caller, after)
        for event in page:
            yield event
        if not page:
            await asyncio.sleep(POLL_SECONDS)  # only the store knows what other workers wrote


def next_page(caller: Caller, after: int) -> tuple[list[ServerSentEvent], int]:
    """Also returns where to read on, which is past any entries that a seat is not told of."""
    latest = caller.session.seq
    told = list(islice(caller.reader.log(after), EVENTS_A_PAGE)) if latest > after else []
    page = [ServerSentEvent(id=str(each.seq), raw_data=msgspec.json.encode(each).decode()) for each in told]
    return page, told[-1].seq if told else max(after, latest)


@app.get("/sessions/{name}/audit")
def audit(session: Annotated[delvelog.Session, Depends(referee)], head: str | None = None) -> Response:
    """Play the whole log again and check it, perhaps against a head kept elsewhere."""
    return reply(verify(session, head=head))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the sessions in $DELVELOG_STORE.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, default=1)
    # Event streams never end, so a shutdown can't wait for them.
    uvicorn.run(
        "service:app", app_dir=str(Path(__file__).parent), timeout_graceful_shutdown=3, **vars(parser.parse_args())
    )
