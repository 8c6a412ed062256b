"""Everyone who has been in the party, and how each came by its XP."""

from collections.abc import Sequence
from typing import Any, get_args

from msgspec.structs import asdict, replace

from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.base.values import Frozen
from delvelog.domain.rules.names import in_words
from delvelog.domain.state import State
from delvelog.projections.cursor import Cursor, Projection
from delvelog.projections.views.sheets import MemberView, as_seen, member_view

# The events that set a member's XP.
XP_EVENTS = tuple(kind for kind in get_args(ev.AnyEvent) if "xp_after" in kind.__struct_fields__)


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
    # In marching order, then those who wait in town, and then those who have left.
    members: tuple[Career, ...]


class _Step(Frozen, array_like=True):
    """A member joined at this time, or its XP changed, or it left with this sheet."""

    seq: int
    sent_seq: int
    member_id: str
    joined_rounds: int | None = None
    gained: int = 0
    xp: int = 0
    sheet: MemberView | None = None
    # What players saw of one who left in disguise.
    guise: MemberView | None = None


def member_meant(party: Party, given: str) -> Career:
    """By id or name. Of several who have borne a name, it is the one who has not left."""
    named = namesakes(party, given)
    if not named:
        guess = did_you_mean(given, [each.name for each in party.members])
        raise InputError(f"no member has the id or name {given!r}{guess}")
    present = [each for each in named if each.departed_seq is None] or named
    if len(present) > 1:
        raise InputError(f"{' and '.join(map(career_in_words, present))} answer to {given!r}: give an id")
    return present[0]


def namesakes(party: Party, given: str) -> list[Career]:
    """Those who answer to an id or a name, in the order of joining. Case counts only where it tells them apart."""
    named = [each for each in party.members if given in (each.id, each.name)]
    named = named or [each for each in party.members if given.casefold() == each.name.casefold()]
    # One who left and came back has two careers.
    return list({each.id: each for each in sorted(named, key=lambda each: each.joined_seq)}.values())


def career_in_words(career: Career) -> str:
    first, last = career.joined_seq, career.departed_seq
    span = f"since entry {first}" if last is None else f"entries {first} to {last}"
    return f"{career.id} ({in_words(career.class_id)} {career.level}, {span})"


def xp_holder(event: Any) -> str:
    """Whose XP one of the `XP_EVENTS` sets."""
    holder: str = getattr(event, "character_id", None) or event.target_id
    return holder


class PartyProjection(Projection[_Step, Party]):
    handles = (ev.MemberAddedEvent, ev.MemberRemovedEvent, *XP_EVENTS)
    note_type = _Step

    def before(self, cursor: Cursor, event: Any) -> None:
        state, when = cursor.state, (cursor.entry.seq, cursor.sent.seq)
        if isinstance(event, ev.MemberAddedEvent):
            self.notes.append(_Step(*when, event.character_id, state.clock, event.sheet.xp, event.sheet.xp))
        elif isinstance(event, ev.MemberRemovedEvent):
            leaver = state.party[event.character_id]
            guise = member_view(state, as_seen(leaver)) if leaver.companion else None
            self.notes.append(_Step(*when, leaver.id, sheet=member_view(state, leaver), guise=guise))
        elif (member := state.party.get(xp_holder(event))) and event.xp_after is not None:
            self.notes.append(_Step(*when, member.id, None, event.xp_after - member.xp, event.xp_after))

    def result(self, notes: Sequence[_Step], state: State, for_players: bool) -> Party:
        joined: dict[str, tuple[int, int]] = {}
        changes: dict[str, list[XpChange]] = {}

        def career(sheet: MemberView, departed_seq: int | None) -> Career:
            seq, rounds = joined[sheet.id]
            return Career(
                **asdict(replace(sheet, scores=sheet.scores.copy(), stats=sheet.stats.copy())),
                joined_seq=seq,
                joined_rounds=rounds,
                departed_seq=departed_seq,
                xp_changes=tuple(changes[sheet.id]),
            )

        departed = []
        for step in notes:
            seq = step.sent_seq if for_players else step.seq
            if step.joined_rounds is not None:
                joined[step.member_id], changes[step.member_id] = (seq, step.joined_rounds), []
            if step.gained:
                changes[step.member_id].append(XpChange(seq, step.gained, step.xp))
            elif step.sheet:
                departed.append(career(step.guise if for_players and step.guise else step.sheet, seq))
        present = [*state.party.values(), *state.waiting.values()]
        sheets = (member_view(state, as_seen(each) if for_players else each) for each in present)
        return Party((*(career(each, None) for each in sheets), *departed))
