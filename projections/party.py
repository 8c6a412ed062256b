"""Everyone who has been in the party, and how each came by its XP."""

from msgspec.structs import asdict

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state import State, evolve, opening, take_document
from delvelog.projections.views.sheets import MemberView, member_view


class XpChange(Frozen):
    seq: int
    amount: int
    xp_after: int


class Career(MemberView):
    joined_seq: int
    joined_rounds: int
    departed_seq: int | None
    # The first is what it joined with, if anything.
    xp_changes: tuple[XpChange, ...]


class Party(Frozen):
    # In marching order, and then those who have left.
    members: tuple[Career, ...]


class PartyProjection:
    """With `by_batch`, as for a seat, a follow-up's doings go under the `seq` of its command."""

    _state: State

    def __init__(self, *, by_batch: bool = False) -> None:
        self._by_batch = by_batch
        self._seq = 0
        self._joined: dict[str, tuple[int, int]] = {}
        self._xp: dict[str, list[XpChange]] = {}
        self._departed: list[Career] = []

    def apply(self, entry: Entry) -> None:
        if isinstance(entry.command, StartSession):
            self._state = opening(entry.command)
        take_document(self._state, entry.command, entry.seq)
        if entry.cause is None or not self._by_batch:
            self._seq = entry.seq
        for event in entry.events:
            if isinstance(event, ev.MemberRemovedEvent):
                self._departed.append(self._career(event.character_id, self._seq))
            evolve(self._state, event)
            if isinstance(event, ev.MemberAddedEvent):
                self._joined[event.character_id] = self._seq, self._state.clock
                self._xp[event.character_id] = []
            self._note_xp()

    def _note_xp(self) -> None:
        for member in self._state.party.values():
            changes = self._xp[member.id]
            if gained := member.xp - (changes[-1].xp_after if changes else 0):
                changes.append(XpChange(self._seq, gained, member.xp))

    def _career(self, member_id: str, departed_seq: int | None) -> Career:
        joined_seq, joined_rounds = self._joined[member_id]
        return Career(
            **asdict(member_view(self._state, self._state.party[member_id])),
            joined_seq=joined_seq,
            joined_rounds=joined_rounds,
            departed_seq=departed_seq,
            xp_changes=tuple(self._xp[member_id]),
        )

    def result(self) -> Party:
        return Party((*(self._career(member_id, None) for member_id in self._state.party), *self._departed))
