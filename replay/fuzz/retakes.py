"""Playing some of a failing game's commands again, when those between them have been dropped."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.rules.creatures.sight import is_lit
from delvelog.domain.state import TOWN, State
from delvelog.replay.fuzz.generators.draws import is_malformed
from delvelog.replay.fuzz.promises.broken import encode
from delvelog.replay.fuzz.trial import Trial

# How often a command that once changed the party is sent, since an offer to hire may be turned down.
MOST_ATTEMPTS = 4
_OF_A_ROUND = (cmd.Declare, cmd.RetractDeclaration, cmd.ResolveBattleRound)
FATAL = 999  # hit points
# One that the game gave out, such as `character-0007`.
_ID = re.compile(rb'(?<=")[a-z-]+-\d{4,}(?=")')


class Footing(NamedTuple):
    """How things stand between two commands."""

    seq: int
    place: cmd.PlaceParty
    in_encounter: bool
    is_lit: bool
    # Whether each member is alive, by id.
    members: dict[str, bool]
    # The editions of the adventure, and the ruleset.
    frame: object

    @property
    def spot(self) -> cmd.Location:
        """Whichever way the party faces."""
        return replace(self.place.location, facing=None)

    @classmethod
    def of(cls, state: State) -> "Footing":
        if state.level != TOWN:
            place = cmd.PlaceParty(cmd.Location("dungeon", *state.level, state.cell, state.facing))
        elif state.outdoors:
            place = cmd.PlaceParty(cmd.Location("wilderness"), hex=state.trek.hex)
        else:
            place = cmd.PlaceParty(cmd.Location("town"))
        lit, frame = state.level == TOWN or is_lit(state), (state.sources, state.ruleset)
        members = {each.id: bool(each.current_hp) for each in state.party.values()}
        return cls(state.seq, place, bool(state.encounter), lit, members, frame)


class Take(NamedTuple):
    """A command, with how things stood on each side of it when it was last sent."""

    command: cmd.Command
    before: Footing | None = None
    after: Footing | None = None
    # For an undo that was accepted, the entry that it went back to.
    undid_to: int | None = None

    @property
    def was_refused(self) -> bool:
        return bool(self.before and self.after and self.before.seq == self.after.seq)

    @property
    def arrivals(self) -> list[str]:
        before, after = self.before, self.after
        return [each for each in after.members if each not in before.members] if before and after else []

    @property
    def changed_the_frame(self) -> bool:
        return bool(self.before and self.after and self.before.frame != self.after.frame)


def openings(earlier: Sequence[Take], last: Take) -> list[list[Take]]:
    """What the end of a game may need of its earlier takes, the least first.

    That is nothing; or those that brought its members, or that name an id which its last command names; or those and
    each change of adventure or ruleset.
    """
    members, ids = last.before.members if last.before else {}, set(_ID.findall(encode(last.command)))

    def bears_on_it(take: Take) -> bool:
        return any(each in members for each in take.arrivals) or not ids.isdisjoint(_ID.findall(encode(take.command)))

    fitting = [(each, bears_on_it(each)) for each in earlier]
    least = [each for each, fits in fitting if fits]
    return [[], least, [each for each, fits in fitting if fits or each.changed_the_frame]]


def in_force(takes: Sequence[Take]) -> list[Take]:
    """Without the undos and what they took back. The last take stays, whatever it is."""
    kept, reach = [], None
    for take in reversed(takes[:-1]):
        if reach is None or (take.after and take.after.seq <= reach):
            if take.undid_to is None:
                kept.append(take)
            else:
                reach = take.undid_to
    return [*reversed(kept), *takes[-1:]]


def retaken(trial: Trial, takes: Sequence[Take], *, steered: bool) -> Iterator[tuple[cmd.Command, int]]:
    """The commands to send, each with the number of takes that are left after it.

    An undo goes back to the same command as it did, wherever that now is, and a member who joins with another id is
    called by it. If they are `steered`, the referee also makes up for what was dropped.
    """
    seqs = [(0, 0)]  # after each take, as it was and as it is now
    new_ids: dict[str, str] = {}  # of the members who have joined
    for left, take in zip(reversed(range(len(takes))), takes, strict=True):
        command, before, after, _ = take
        if isinstance(command, cmd.Undo) and command.to_seq is not None and before and not take.was_refused:
            command = replace(command, to_seq=seqs[bisect_right(seqs, command.to_seq, key=itemgetter(0)) - 1][1])
        if isinstance(command, _OF_A_ROUND) and before and not take.was_refused:  # earlier rounds may be gone
            command = replace(command, round=None)
        if steered and before:
            yield from ((each, left + 1) for each in _steering(trial, before, new_ids))
        command, arrivals = _with_ids(trial.state, command, new_ids), take.arrivals
        for _ in range(MOST_ATTEMPTS if steered and arrivals else 1):
            members = set(trial.state.party)
            if not is_malformed(trial.state, command):
                yield command, left
            if arrivals and (joined := [each for each in trial.state.party if each not in members]):
                new_ids |= {old: new for old, new in zip(arrivals, joined, strict=False) if old != new}
                break
        if after:
            seqs.append((after.seq, trial.state.seq))


def _steering(trial: Trial, wanted: Footing, new_ids: dict[str, str]) -> Iterator[cmd.Command]:
    if trial.state.encounter and not wanted.in_encounter:
        yield cmd.EndEncounter()
    for member_id in (new_ids.get(each, each) for each, is_alive in wanted.members.items() if not is_alive):
        if member_id in trial.state.party and trial.state.party[member_id].current_hp and trial.state.living[1:]:
            yield cmd.DealDamage(member_id, FATAL)
    if not trial.state.encounter and Footing.of(trial.state).place != wanted.place:
        yield wanted.place
    if wanted.is_lit and trial.state.living and not Footing.of(trial.state).is_lit:
        bearer_id = trial.state.living[0].id
        yield from (cmd.GrantItem(bearer_id, each) for each in ("torch", "tinder_box"))
        yield cmd.LightSource(bearer_id, "torch", until_lit=True)


def _with_ids(state: State, command: cmd.Command, new_ids: dict[str, str]) -> cmd.Command:
    if not new_ids:
        return command
    given = encode(command)
    text = _ID.sub(lambda found: new_ids.get(found[0].decode(), found[0].decode()).encode(), given)
    return command if text == given else rulebook_of(state).parse(msgspec.json.decode(text))
