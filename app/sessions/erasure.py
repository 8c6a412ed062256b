"""Destroying an erasable session's personal values, and logging that they are gone."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, cast

import msgspec

from delvelog.domain.base.errors import DamagedLogError, InputError, LogError, SessionNotFoundError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import EraseValues, StartSession
from delvelog.domain.events import ValuesErasedEvent
from delvelog.domain.game import Step
from delvelog.replay.history import no_entry
from delvelog.replay.replayer import Source, pages_of
from delvelog.sessions.decisions import Request
from delvelog.stores.erasure import personal
from delvelog.stores.layout import REFUSAL, VALUES
from delvelog.stores.log.chain import HASH, Page
from delvelog.stores.log.entries import Clock, Sender, check_name, page_for, request_key, timestamp
from delvelog.stores.stream import Stream, Wipe

if TYPE_CHECKING:
    from delvelog.sessions.engine import Engine
    from delvelog.sessions.session import Session


class Erased(Frozen):
    # By session, the entries whose values were destroyed. A session that had none is left out.
    erased: dict[str, tuple[int, ...]]
    # These were not searched.
    not_erasable: tuple[str, ...]


class _Refused(msgspec.Struct):
    """As much of a recorded refusal as tells whose it is, whichever release wrote it."""

    actor: str | None
    seat: bool
    request_id: str | None


def erase(session: "Session", actor: str | None, seq: int | None) -> tuple[int, ...]:
    if (actor is None) == (seq is None):
        raise InputError("give either the `actor` or the `seq` to erase")
    if not _is_erasable(session):
        raise InputError(f"session {session.name!r} is not erasable: `scrub` can write a copy without the text")
    session._stream.check_can_overwrite()
    return _erase_entry(session, cast(int, seq)) if actor is None else _erase_actor(session, actor)


def erase_everywhere(engine: "Engine", actor: str) -> Erased:
    check_name(actor, "an actor")
    erased, not_erasable, unread = {}, [], []
    for name in _names_to_the_last(engine):
        try:
            session = engine.session(name)
            if not _is_erasable(session):
                not_erasable.append(name)
            elif seqs := _erase_actor(session, actor):
                erased[name] = seqs
        except SessionNotFoundError:
            continue  # it was deleted meanwhile
        except LogError as error:
            unread.append(f"session {name!r} ({error})")
    if unread:
        raise LogError(f"the actor is erased from every erasable session but {', '.join(unread)}")
    return Erased(erased, tuple(not_erasable))


def _names_to_the_last(engine: "Engine") -> Iterator[str]:
    """With any that are stored meanwhile, such as a fork that read its parent before the erasure."""
    given = set[str]()
    while new := [name for name in engine.sessions() if name not in given]:
        yield from new
        given.update(new)


def erase_as_the_source_has(copy: "Session", source: "Session", after: int) -> None:
    """For a copy that was made while its source, which then ended at entry `after`, could still be erased from."""
    if not _is_erasable(copy):
        return
    with suppress(SessionNotFoundError):
        erasures = [entry.command for entry in source.log(after) if isinstance(entry.command, EraseValues)]
        for seq in (seq for each in erasures for seq in each.seqs):
            if seq <= copy.seq and copy._hash_of(seq) == source._hash_of(seq):
                _erase_entry(copy, seq)


def with_erasures_logged(pages: Iterable[Page], source: Source, clock: Clock) -> Iterator[Page]:
    """For a copy that ends early. If that leaves out the erasure of any of its values, one more entry logs it."""
    losses = personal.Losses()
    for page in pages:
        if personal.may_hold_values(page):
            losses.page(page)
        yield page
    unlogged = _lost_unlogged(source) if losses.unexplained else ()
    if seqs := tuple(seq for seq in losses.unexplained if seq not in unlogged):
        step = Step(EraseValues(seqs), (ValuesErasedEvent(seqs),), None)
        seq, head = page.entries[-1].seq + 1, page.lines[-1][HASH]
        yield page_for([step], seq, head, timestamp(clock), Sender(), stamped=False, erasable=True)


def _lost_unlogged(source: Source) -> Container[int]:
    """The entries whose values are gone with no erasure in the whole log. Damage may have taken the erasure."""
    losses = personal.Losses()
    try:
        for page in pages_of(source):
            losses.page(page)
    except DamagedLogError:
        return ()
    return losses.unexplained


def _is_erasable(session: "Session") -> bool:
    return cast(StartSession, session._first_entry().command).erasable


def _erase_actor(session: "Session", actor: str) -> tuple[int, ...]:
    stream, encoded = session._stream, msgspec.json.encode(check_name(actor, "an actor"))
    seqs, keys = [], []
    for seq, beside in stream.read_beside(VALUES):
        values = personal.open_values(seq, beside)[1] if encoded in beside else {}
        if values.get("actor") == actor:
            seqs.append(seq)
            keys += [request_key(Sender(actor, values.get("request_id"), seat)) for seat in (False, True)]
    return _destroy(session, seqs, keys, _refusals(stream, lambda refused: refused.actor == actor))


def _erase_entry(session: "Session", seq: int) -> tuple[int, ...]:
    last = session.seq
    if type(seq) is not int or not 0 <= seq <= last:
        raise no_entry(seq, last)
    [line], [entry] = next(session._pages(seq, seq + 1))
    if personal.values_beside(line) is None:
        return ()
    with suppress(DamagedLogError):  # damaged values can be destroyed too
        entry = personal.revealed(line, entry)

    def is_a_try(refused: _Refused) -> bool:
        return (refused.actor, refused.seat, refused.request_id) == (entry.actor, entry.seat, entry.request_id)

    return _destroy(
        session, [seq], [request_key(entry)], _refusals(session._stream, is_a_try) if entry.request_id else []
    )


def _refusals(stream: Stream, matches: Callable[[_Refused], bool]) -> list[int]:
    numbers = []
    for number, data in stream.read_beside(REFUSAL):
        try:
            refused = msgspec.json.decode(data, type=_Refused)
        except (ValueError, msgspec.MsgspecError):
            raise DamagedLogError(f"refusal {number} of session {stream.name!r} can't be read") from None
        if matches(refused):
            numbers.append(number)
    return numbers


def _destroy(session: "Session", seqs: list[int], keys: list[str | None], refusals: list[int]) -> tuple[int, ...]:
    """In one transaction with the entry that logs it."""
    sides = [(VALUES, seq) for seq in seqs] + [(REFUSAL, number) for number in refusals]
    wipe = Wipe(sides, list(dict.fromkeys(filter(None, keys))))
    if seqs:
        session._execute(Request(EraseValues(tuple(seqs)), Sender(), wipe=wipe))
    elif refusals:
        session._stream.add_beside([], wipe)
    return tuple(seqs)
