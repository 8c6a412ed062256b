"""A web service over delvelog. It keeps no state of its own, so any number of workers can share one store.

It awaits `delvelog.aio`, so neither a command that waits for the store nor an open event stream holds up another.
"""

import argparse
import asyncio
import logging
import os
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import tokens
import wallets
from board import Board
from database import Database
from fastapi import Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent
from starlette.requests import ClientDisconnect

import delvelog
from delvelog import aio
from delvelog.replay import verify

MAX_BODY_BYTES = 2**20
# With a key, event streams carry checkpoints.
PRIVATE_KEY = os.environ.get("DELVELOG_PRIVATE_KEY")
# How often a quiet event stream looks to see whether its token was revoked.
TOKEN_CHECK_SECONDS = 1
DATABASE = Database()


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, aio.Engine]]:
    """One engine for each worker, opened after the worker has started."""
    async with aio.open(DATABASE.store) as engine:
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
            return reply({"detail": "That session has not been started, or was deleted."}, 404)
    logging.getLogger("uvicorn.error").error("%s", error)
    if isinstance(error, delvelog.StoreError):
        return reply({"detail": "The store failed. Send it again, with the same Idempotency-Key."}, 503)
    return reply({"detail": "The session's log can't be read."}, 500)


@dataclass
class Caller:
    """Whoever bears the token."""

    token: str
    grant: tokens.Grant
    session: aio.Session
    # None for the referee.
    seat: aio.Seat | None

    @property
    def reader(self) -> aio.Session | aio.Seat:
        """A seat is read just as a session is, and leaves the secrets out."""
        return self.seat or self.session


async def identify(
    name: str, request: Request, bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
) -> Caller:
    """The store is not asked about a session until the token is known to be for it."""
    grant = await asyncio.to_thread(tokens.look_up, bearer.credentials)
    if not grant:
        raise HTTPException(401, "That token is unknown.", {"WWW-Authenticate": "Bearer"})
    if grant.session != name:
        raise HTTPException(403, "That token is for another session.")
    session = await request.state.engine.session(name)
    return Caller(bearer.credentials, grant, session, seat_for(grant, session))


def seat_for(grant: tokens.Grant, session: aio.Session) -> aio.Seat | None:
    if grant.role == "referee":
        return None
    if grant.role == "guest":
        return session.player(grant.actor, members=[])
    return session.player(grant.actor, grant.members, leads=grant.leads)


Anyone = Annotated[Caller, Depends(identify)]


async def referee(caller: Anyone) -> aio.Session:
    if caller.seat:
        raise HTTPException(403, "That is for the referee.")
    return caller.session


Referee = Annotated[aio.Session, Depends(referee)]


async def read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise HTTPException(413, "A command is at most 1 MiB.")
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return bytes(body)


def read_command(body: Annotated[bytes, Depends(read_body)]) -> dict[str, object]:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=dict[str, object])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f"The body is no JSON object in UTF-8: {error}") from None


async def read_if_match(if_match: Annotated[str, Header()] = "*") -> int | None:
    if not (tag := re.fullmatch(r'\*|"([0-9]{1,10})"', if_match)):
        raise HTTPException(400, 'If-Match takes one ETag, with its quotes: "41".')
    return int(tag[1]) if tag[1] else None


@app.post("/sessions/{name}/commands")
async def execute(
    caller: Anyone,
    command: Annotated[dict[str, object], Depends(read_command)],
    expected_seq: Annotated[int | None, Depends(read_if_match)],
    idempotency_key: Annotated[str | None, Header()] = None,
) -> Response:
    """Send one command as the JSON body, and get its receipt."""
    if caller.seat:
        receipt = await caller.seat.execute(command, request_id=idempotency_key, expected_seq=expected_seq)
    else:
        receipt = await caller.session.execute(
            command, actor=caller.grant.actor, request_id=idempotency_key, expected_seq=expected_seq
        )
    if any(each.code == "session.command.not_permitted" for each in receipt.rejections):
        return reply(receipt, 403)
    return reply(receipt, 200 if receipt.accepted else 409, receipt.last_seq)


@app.post("/sessions/{name}/purchases")
async def purchase(
    caller: Anyone, item_id: str, character_id: str, idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    """Buy an item for a character, with the credits in the caller's wallet."""
    grant = caller.grant
    if grant.role == "guest" or character_id not in (grant.members or [character_id]):
        raise HTTPException(403, "That character is not yours.")
    if item_id not in wallets.PRICES:
        raise HTTPException(400, f"The shop has {', '.join(wallets.PRICES)}.")
    try:
        receipt = await caller.session.execute(
            {"command_type": "grant_item", "character_id": character_id, "item_id": item_id},
            actor=grant.actor,
            request_id=idempotency_key,
            before_commit=partial(wallets.debit, DATABASE, grant.actor, wallets.PRICES[item_id]),
        )
    except wallets.TooPoor as error:
        raise HTTPException(402, str(error)) from None
    # The receipt is a referee's, so its events are not for a player.
    return reply({"seq": receipt.seq, "rejections": receipt.rejections}, 200 if receipt.accepted else 409)


@app.get("/sessions/{name}/wallet")
async def wallet(caller: Anyone) -> Response:
    """The caller's credits, and the shop's prices."""
    credits = await asyncio.to_thread(wallets.balance, DATABASE, caller.grant.actor)
    return reply({"credits": credits, "prices": wallets.PRICES})


@app.get("/sessions/{name}/board")
async def board(caller: Anyone, request: Request) -> Response:
    """The ten characters who have earned most XP, in any session."""
    leaders = await asyncio.to_thread(Board(DATABASE).leaders, request.state.engine.sync)
    return reply([{"name": name, "xp": xp} for name, xp in leaders])


@app.get("/sessions/{name}/view")
async def view(caller: Anyone, at: int | None = None) -> Response:
    """The game now, or after an entry."""
    seen = await caller.reader.view(at)
    return reply(seen, seq=seen.seq)


@app.get("/sessions/{name}/options")
async def options(caller: Anyone, character_id: str | None = None, command_type: str | None = None) -> Response:
    """What the caller may send now, each with a label for a button."""
    return reply(await caller.reader.options(character_id=character_id, command_type=command_type))


@app.get("/sessions/{name}/menu")
async def menu(caller: Anyone, key: str | None = None) -> Response:
    """The same options as at most 25 buttons, each with a command or the key of a further menu."""
    return reply(await caller.reader.menu(key))


@app.get("/sessions/{name}/projections/{projection}")
async def project(caller: Anyone, projection: str, at: int | None = None) -> Response:
    """`party`, `journal` or `treasure`; for the referee also `triggers` and `rulings`."""
    return reply(await caller.reader.project(projection, at))


async def checkpoint_after(held: int, session: aio.Session, key: str) -> tuple[int, ServerSentEvent]:
    """The log's size and its checkpoint, with the proof that it extends the one of the size that the client holds."""
    size = await session.seq + 1
    proof = await session.prove_consistency(held, size) if 0 < held <= size else []
    signed = {"note": await session.checkpoint(key, size), "proof": proof}
    return size, ServerSentEvent(event="checkpoint", raw_data=msgspec.json.encode(signed).decode())


@app.get("/sessions/{name}/events", response_class=EventSourceResponse)
async def events(
    caller: Anyone, last_event_id: Annotated[int, Header()] = -1, checkpoint_size: Annotated[int, Header()] = 0
) -> AsyncIterator[ServerSentEvent]:
    """The log, and then each entry as it comes, until the token is revoked or the session deleted."""
    if PRIVATE_KEY:
        checkpoint_size, signed = await checkpoint_after(checkpoint_size, caller.session, PRIVATE_KEY)
        yield signed
    async for item in while_granted(caller, last_event_id):
        if PRIVATE_KEY and item.seq >= checkpoint_size:
            checkpoint_size, signed = await checkpoint_after(checkpoint_size, caller.session, PRIVATE_KEY)
            yield signed
        yield ServerSentEvent(id=str(item.seq), raw_data=msgspec.json.encode(item).decode())


@app.get("/sessions/{name}/patches", response_class=EventSourceResponse)
async def patches(caller: Anyone) -> AsyncIterator[ServerSentEvent]:
    """The view, and then a JSON Patch whenever the game moves on."""
    view = await caller.reader.view()
    held = view.seq
    yield ServerSentEvent(event="view", raw_data=msgspec.json.encode(view).decode())
    async for item in while_granted(caller, held):
        if item.seq > held:
            patch = await caller.reader.patch(after=held)
            held = next(each["value"] for each in patch if each["path"] == "/seq")
            yield ServerSentEvent(event="patch", raw_data=msgspec.json.encode(patch).decode())


async def while_granted(caller: Caller, after: int) -> AsyncIterator[delvelog.Entry | delvelog.Told]:
    """Follows the log, until the token is revoked or the session deleted."""
    items = caller.reader.follow(after)
    coming = asyncio.ensure_future(anext(items))
    try:
        with suppress(StopAsyncIteration, delvelog.SessionNotFoundError):
            while True:
                await asyncio.wait([coming], timeout=TOKEN_CHECK_SECONDS)  # unlike `wait_for`, it cancels nothing
                has_come = coming.done()
                if not await asyncio.to_thread(tokens.look_up, caller.token):
                    return
                if has_come:
                    item = coming.result()
                    coming = asyncio.ensure_future(anext(items))
                    yield item
    finally:
        coming.cancel()


@app.get("/sessions/{name}/audit")
async def audit(session: Referee, head: str | None = None) -> Response:
    """Play the whole log again and check it, perhaps against a head kept elsewhere."""
    return reply(await asyncio.to_thread(verify, session.sync, head=head))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the sessions in $DELVELOG_STORE.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, default=1)
    options = [f"--{name}={value}" for name, value in vars(parser.parse_args()).items()]
    # Event streams never end, so a shutdown can't wait for them.
    options += [f"--app-dir={Path(__file__).parent}", "--timeout-graceful-shutdown=3"]
    delvelog.open(DATABASE.store).close()  # which makes the store, if it is new
    wallets.create_table(DATABASE)
    # A worker imports the main script before it can answer uvicorn's health check, and this one is slow to import.
    os.execv(sys.executable, [sys.executable, "-m", "uvicorn", "service:app", *options])
