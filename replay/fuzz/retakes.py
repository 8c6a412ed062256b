"""Playing some of a failing game's commands again, when those between them have been dropped."""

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


class Circumstances(NamedTuple):
    seq: int
    place: cmd.PlaceParty
    in_encounter: bool
    is_lit: bool
    members: tuple[str, ...]
    # The editions of the adventure, and the ruleset.
    frame: object

    @classmethod
    def of(cls, state: State) -> "Circumstances":
        if state.level != TOWN:
            place = cmd.PlaceParty(cmd.Location("dungeon", *state.level, state.cell, state.facing))
        elif state.outdoors:
            place = cmd.PlaceParty(cmd.Location("wilderness"), hex=state.trek.hex)
        else:
            place = cmd.PlaceParty(cmd.Location("town"))
        lit, frame = state.level == TOWN or is_lit(state), (state.sources, state.ruleset)
        return cls(state.seq, place, bool(state.encounter), lit, tuple(state.party), frame)


class Take(NamedTuple):
    """A command, with how things stood on each side of it when it was last sent."""

    command: cmd.Command
    before: Circumstances | None = None
    after: Circumstances | None = None
    # For an undo that was accepted, the entry that it went back to.
    undid_to: int | None = None

    @property
    def was_refused(self) -> bool:
        return bool(self.before and self.after and self.before.seq == self.after.seq)

    @property
    def set_the_stage(self) -> bool:
        """Whether it changed who is in the party, the adventure or the ruleset."""
        before, after = self.before, self.after
        return bool(before and after and (before.members, before.frame) != (after.members, after.frame))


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

    An undo goes back to the same command as it did, wherever that now is. If they are `steered`, the referee also
    makes up for what was dropped.
    """
    seqs = [(0, 0)]  # after each take, as it was and as it is now
    for left, (command, before, after, undid_to) in zip(reversed(range(len(takes))), takes, strict=True):
        if isinstance(command, cmd.Undo) and command.to_seq is not None and undid_to is not None:
            command = replace(command, to_seq=seqs[bisect_right(seqs, undid_to, key=itemgetter(0)) - 1][1])
        if steered and before:
            yield from ((each, left + 1) for each in _steering(trial, before))
            command = _for_those_present(trial.state, command, before.members)
        hires = steered and before and after and len(after.members) > len(before.members)
        for _ in range(MOST_ATTEMPTS if hires else 1):
            size = len(trial.state.party)
            if not is_malformed(trial.state, command):
                yield command, left
            if len(trial.state.party) > size:
                break
        if after:
            seqs.append((after.seq, trial.state.seq))


def _steering(trial: Trial, wanted: Circumstances) -> Iterator[cmd.Command]:
    if trial.state.encounter and not wanted.in_encounter:
        yield cmd.EndEncounter()
    if not trial.state.encounter and Circumstances.of(trial.state).place != wanted.place:
        yield wanted.place
    if wanted.is_lit and trial.state.living and not Circumstances.of(trial.state).is_lit:
        bearer_id = trial.state.living[0].id
        yield from (cmd.GrantItem(bearer_id, each) for each in ("torch", "tinder_box"))
        yield cmd.LightSource(bearer_id, "torch", until_lit=True)


def _for_those_present(state: State, command: cmd.Command, members: Sequence[str]) -> cmd.Command:
    """The newest member stands in for any who never joined."""
    text = given = encode(command)
    for absent_id in (each for each in members if each not in state.party and state.party):
        text = text.replace(encode(absent_id), encode(next(reversed(state.party))))
    return command if text == given else rulebook_of(state).parse(msgspec.json.decode(text))
