"""Shutting a door on pursuers, and making it fast with a spike or a spell."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import Direction, edge_at
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.figures import able_member, half_dice
from delvelog.domain.rules.creatures.sides import standing
from delvelog.domain.rules.places.layout import (
    MASTERY,
    SPIKES,
    UNTOUCHED,
    edge_effects,
    known_door,
    spike_carriers,
    stands_open,
)
from delvelog.domain.rules.play import Play, require
from delvelog.domain.rules.powers.casts import Casting, cast, check_cast, why_no_casting
from delvelog.domain.state import TOWN, Foe, Group, Member, State


class Barricade(Frozen):
    side: Direction
    spike: bool
    spell: Casting | None

    @property
    def takes_a_round(self) -> bool:
        return self.spike or self.spell is not None


def check_doorway(state: State, side: Direction, command: cmd.Evade) -> Barricade:
    edge = edge_at(state.cell, side)
    known = None if state.level == TOWN else known_door(state.floor, state.here, edge)
    door = require(known, "exploration.door.no_door", direction=side)
    require(stands_open(door, state.here, edge), "encounter.evade.door_shut")
    require(not state.here.doors.get(edge, UNTOUCHED).wedged, "exploration.door.wedged", direction=side)
    require(not command.spike or spike_carriers(state), "exploration.door.no_spike")
    if not (command.door_spell and command.caster_id):
        return Barricade(side, command.spike, None)
    caster = able_member(state, command.caster_id)
    spell = require(state.catalog.spells.get(command.door_spell), "magic.cast.unknown_spell", spell=command.door_spell)
    modes = [
        mode for mode, power in (spell.form(False) or {}).items() if power.lasting and "held" in power.lasting.traits
    ]
    require(modes, "encounter.evade.not_a_door_spell", spell=spell.id)
    return Barricade(side, command.spike, check_cast(state, caster, spell.id, modes[0], False, [side]))


def bar_the_door(play: Play, barricade: Barricade, pursuers: list[Group]) -> bool:
    """Says whether it stops them all."""
    state, spell = play.state, barricade.spell
    carriers = spike_carriers(state) if barricade.spike else []
    if carriers:
        play.emit(ev.ItemConsumedEvent(carriers[0].id, SPIKES))
        play.emit(ev.DoorWedgedEvent(*state.cell, barricade.side))
    if spell and not why_no_casting(state, spell.use.user):
        cast(play, spell)
    foes = [foe for group in pursuers for foe in standing(state, group)]
    holds = edge_effects(state, state.cell, barricade.side, "held")
    return bool(carriers) or any(not any(_passes(state, foe, hold) for foe in foes) for hold in holds)


def _passes(state: State, foe: Foe | Member, hold: Effect) -> bool:
    """Mere strength opens a held portal, but a wizard lock yields only to a greater wizard."""
    may_try = "passes_maker" not in hold.traits or bool(foe.memorized_spells)
    return may_try and half_dice(state, foe) >= 2 * (hold.level + MASTERY)
