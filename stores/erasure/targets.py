"""Finding what an erasure destroys: personal values, the records that recognise their retries, and refusals."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import cast

import msgspec

from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.entry import StartSession
from delvelog.stores.erasure import personal, vault
from delvelog.stores.layout import REFUSAL, VALUES
from delvelog.stores.log.entries import Sender, request_key
from delvelog.stores.pages import first_entry
from delvelog.stores.stream import Stream, Wipe


class _Refused(msgspec.Struct):
    """As much of a recorded refusal as tells whose it is, whichever release wrote it."""

    actor: str | None
    seat: bool
    request_id: str | None


def is_erasable(stream: Stream) -> bool:
    return cast(StartSession, first_entry(stream).command).erasable


def of_actor(stream: Stream, actor: str) -> Wipe:
    """A session that is not erasable has only refusals to lose."""
    encoded, seqs, keys = msgspec.json.encode(actor), [], []
    for seq, beside in stream.read_beside(VALUES):
        values = personal.open_values(seq, beside)[1] if encoded in beside else {}
        if values.get("actor") == actor:
            seqs.append(seq)
            keys += [request_key(Sender(actor, values.get("request_id"), seat)) for seat in (False, True)]
    return _wipe(seqs, keys, _refusals(stream, lambda refused: refused.actor == actor))


def of_entries(stream: Stream, wanted: Iterable[int]) -> Wipe:
    """With the refused tries of their requests."""
    seqs, keys, requests = [], [], set()
    for seq in wanted:
        for [line], [entry] in vault.pages_with_values(stream, seq, seq + 1):
            if personal.values_beside(line) is None:
                continue
            with suppress(DamagedLogError):  # damaged values can be destroyed too
                entry = personal.revealed(line, entry)
            seqs.append(seq)
            if entry.request_id:
                keys.append(request_key(entry))
                requests.add((entry.actor, entry.seat, entry.request_id))
    tries = _refusals(stream, lambda each: (each.actor, each.seat, each.request_id) in requests) if requests else []
    return _wipe(seqs, keys, tries)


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


def _wipe(seqs: list[int], keys: list[str | None], refusals: list[int]) -> Wipe:
    sides = [(VALUES, seq) for seq in seqs] + [(REFUSAL, number) for number in refusals]
    return Wipe(sides, list(dict.fromkeys(filter(None, keys))))
