"""Deciding commands, with no I/O: from a game and a request, to a receipt and the lines to store."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command
from delvelog.domain.entry import RULES_VERSION, Entry
from delvelog.domain.game import Game, Step
from delvelog.domain.rights import FULL_RIGHTS, Rights, Warrant
from delvelog.domain.rulebook import Rulebook
from delvelog.domain.state import State, note_stamps
from delvelog.projections.seats.filter import guarded
from delvelog.projections.seats.guesses import refusal_of_guesses
from delvelog.sessions.foresight import cells_explored, is_foreseen
from delvelog.sessions.queries import ruling_on
from delvelog.sessions.receipts import Receipt, accepted, refused
from delvelog.stores.erasure import personal
from delvelog.stores.layout import VALUES
from delvelog.stores.log.chain import Page, linked
from delvelog.stores.log.entries import Clock, Sender, add_entries, page_for, timestamp, wall_clock
from delvelog.stores.log.upgrades import format_to_write
from delvelog.stores.stream import SideRecord, Wipe

MOST_COMMANDS = 1_000
# The usual stamps of a log that needs no new ones, by whether it is erasable.
_STAMPS = {erasable: (format_to_write(erasable), RULES_VERSION) for erasable in (False, True)}

Sendable = Command | Mapping[str, Any]
# Given the store's own `sqlite3` or `psycopg` connection.
BeforeCommit = Callable[[Any, Receipt], object]


class Request(Frozen):
    commands: Sequence[Command]
    sender: Sender
    expected_seq: int | None = None
    before_commit: BeforeCommit | None = None
    # Those of the sender's seat, if it has one.
    rights: Rights = FULL_RIGHTS
    # What an erasure destroys as its entry is stored.
    wipe: Wipe | None = None
    # That of a limited referee.
    warrant: Warrant | None = None


class WriteDecision(Frozen):
    receipt: Receipt
    game: Game
    # A refusal has no lines.
    lines: list[bytes]
    # In an erasable session, the entries' personal values.
    beside: Sequence[SideRecord] = ()


def parse_all(commands: Iterable[Sendable], rulebook: Rulebook) -> list[Command]:
    is_list = isinstance(commands, Iterable) and not isinstance(commands, str | bytes | Mapping)
    given = list(islice(commands, MOST_COMMANDS + 1)) if is_list else []
    if not 1 <= len(given) <= MOST_COMMANDS:
        raise InputError(f"`commands` is a list of 1 to {MOST_COMMANDS:,} commands")
    parsed: list[Command] = []
    try:
        parsed += map(rulebook.parse, given)
    except InputError as error:
        raise InputError(f"command {len(parsed)}: {error}") from None
    return parsed


def decide(game: Game, head: bytes, request: Request, clock: Clock, draft: list[Entry]) -> WriteDecision:
    """`head` is the last entry's hash. Each accepted command takes the game ahead of the store, and adds to `draft`.

    All are played before any is encoded, which keeps each stage's code in the processor's cache.
    """
    state, sender, rights = game.state, request.sender, request.rights
    first_ruled, at, index = None, "", -1
    usual = _STAMPS[state.erasable]
    stamped = state.stamps != usual and _needs_stamps(state)
    # In an erasable session, the personal values of entries: as they are stored, and as they are told.
    secrets: list[tuple[SideRecord, dict[str, Any]]] = []
    explored, refusal = None, None
    if sender.seat and len(request.commands) > 1:
        # What a seat may not send is refused before anything is played, so that none of its batch need stand.
        if (barred := rights.first_barred(state, request.commands)) is not None:
            sent = request.commands[barred]
            ruled = ruling_on(sent, sender, rights, state) if state.rulings else None
            return WriteDecision(refused(sent, rights.check(state, sent), ruled, barred), game, [])
        explored = cells_explored(state)
    for sent in request.commands:
        seq, command, signer, index = state.seq + 1, sent, sender, index + 1
        ruled = ruling_on(sent, request.sender, rights, state) if state.rulings else None
        if sender.seat and (rejections := _refusal_of_seat(state, sent, rights)):
            refusal = refused(sent, rejections, ruled, index)
            break
        if request.warrant and (rejections := request.warrant.check(sent)):
            refusal = refused(sent, rejections, ruled, index)
            break
        if state.erasable:
            command, signer, values = _concealed(seq, sent, sender)
            if values:
                secrets.append((SideRecord(VALUES, seq, values), personal.personal_fields(sender, sent)))
        result = game.execute(command)
        if result.rejections:
            rejections = guarded(state, result.rejections) if sender.seat else result.rejections
            refusal = refused(sent, rejections, ruled, index)
            break
        if not at or clock is not wall_clock:
            at = timestamp(clock)
        add_entries(draft, result.steps, seq, at, signer, stamped, usual[0], ruled.policy_id if ruled else None)
        if stamped:
            note_stamps(state, draft[0])
            stamped = False
        if ruled and not first_ruled:
            first_ruled = ruled, sent
        if sender.request_id is not None:  # one entry stands for the request
            sender = replace(sender, request_id=None)
    if refusal:
        if explored is None or is_foreseen(draft, state, explored):
            return WriteDecision(refusal, game, [])
        secrets = [each for each in secrets if each[0].version <= state.seq]
    lines, entries = linked(draft, head)
    if game.rulebook.extensions:
        entries = list(map(game.rulebook.typed, entries))
    if not secrets and not refusal:
        return WriteDecision(accepted(entries, first_ruled, sender.seat), game, lines)
    for side, fields in secrets:
        index = side.version - draft[0].seq
        entries[index] = personal.entry_with(entries[index], fields)
    receipt = accepted(entries, first_ruled, sender.seat)
    if refusal:
        receipt = replace(receipt, rejections=refusal.rejections, refused_at=refusal.refused_at)
    return WriteDecision(receipt, game, lines, [side for side, _ in secrets])


def founding_page(state: State, command: Command, head: bytes, sender: Sender, clock: Clock) -> Page:
    """The entry that starts or forks a session which is not yet stored."""
    seq, stamped = state.seq + 1, _needs_stamps(state)
    return given_page(Game(state).play(command), seq, head, timestamp(clock), sender, stamped, state.erasable)


def given_page(step: Step, seq: int, head: bytes, at: str, sender: Sender, stamped: bool, erasable: bool) -> Page:
    """The entry of one of the engine's own commands. Its line carries any personal values."""
    values = None
    if erasable:
        _, sender, values = _concealed(seq, step.command, sender)
    [line], entries = page_for([step], seq, head, at, sender, stamped=stamped, erasable=erasable)
    return Page([personal.with_values(line, values)], entries)


def check_for_seat(state: State, command: Command, rights: Rights) -> tuple[Rejection, ...]:
    """Why a seat's command would be refused, with nothing played."""
    return _refusal_of_seat(state, command, rights) or guarded(state, Game(state).check(command))


def _refusal_of_seat(state: State, command: Command, rights: Rights) -> tuple[Rejection, ...]:
    if rejections := rights.check(state, command):
        return rejections
    rejections = refusal_of_guesses(state, command)
    return guarded(state, rejections) if rejections else ()


def _needs_stamps(state: State) -> bool:
    return state.stamps[1] != RULES_VERSION or state.stamps[0] < format_to_write(state.erasable)


def _concealed(seq: int, command: Command, sender: Sender) -> tuple[Command, Sender, bytes | None]:
    """With commitments in place of what is personal, and the line of values to keep beside entry `seq`."""
    commitments, values = personal.commit(seq, personal.personal_fields(sender, command))
    sender = replace(personal.sender_with(sender, commitments), committed=tuple(commitments))
    return personal.command_with(command, commitments), sender, values
