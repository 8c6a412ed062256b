"""Changing the ruleset in play, and keeping a table's own figures on a sheet."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.dialects import read
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands.osrlib import OSRLIB
from delvelog.domain.content.character import MOST_STATS
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rules.creatures.figures import named_member
from delvelog.domain.rules.party.experience import come_home
from delvelog.domain.rules.party.tally import set_out
from delvelog.domain.rules.play import ANY_MODE, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules("The Referee's Role")


def ruleset_with(ruleset: Ruleset, changes: Mapping[str, Any]) -> Ruleset:
    return read(asdict(ruleset) | dict(changes), Ruleset, "the ruleset", OSRLIB)


@rules.on(cmd.SetRuleset, [mode for mode in ANY_MODE if mode != "battle"])
def set_ruleset(state: State, command: cmd.SetRuleset) -> Rule:
    was, now = state.ruleset, ruleset_with(state.ruleset, command.changes)
    for name in now.extensions:
        if not (state.world.rulebook and name in state.world.rulebook.extensions):
            raise InputError(f"the ruleset names the extension {name!r}, which the engine was not given")
    play = yield
    if was.xp_award_timing != now.xp_award_timing and state.carried_in_cp is not None:
        # What the trip has earned is settled under the old rule, so that nothing counts twice or not at all.
        come_home(play)
        set_out(play)
    before = asdict(was)
    play.emit(ev.RulesetChangedEvent({name: each for name, each in asdict(now).items() if each != before[name]}))
    if now.combat_mode == "tactical" != was.combat_mode:
        play.emit(ev.NoGridEvent())


@rules.on(cmd.SetStat, ANY_MODE)
def set_stat(state: State, command: cmd.SetStat) -> Rule:
    member = named_member(state, command.character_id)
    has_room = command.value is None or command.name in member.stats or len(member.stats) < MOST_STATS
    require(has_room, "party.stat.too_many", limit=MOST_STATS)
    play = yield
    play.emit(ev.StatSetEvent(member.id, command.name, command.value))
