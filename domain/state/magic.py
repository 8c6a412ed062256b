"""Folding what casters know, and what magic changes for good."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.state.model import Foe, Member, State
from delvelog.domain.state.registry import evolves


@evolves(ev.RestedEvent)
def rested(state: State, event: ev.RestedEvent) -> None:
    if event.kind != "turn":
        for member in state.party.values():
            member.slept = True


@evolves(ev.SpellsPreparedEvent)
def prepared(state: State, event: ev.SpellsPreparedEvent) -> None:
    caster = state.party[event.caster_id]
    caster.memorized_spells, caster.slept = event.prepared, False


@evolves(ev.SpellsKnownEvent)
def known(state: State, event: ev.SpellsKnownEvent) -> None:
    state.foes[event.caster_id].memorized_spells = event.prepared


@evolves(ev.SpellLearnedEvent)
def learned(state: State, event: ev.SpellLearnedEvent) -> None:
    state.party[event.caster_id].spell_book += (event.spell_id,)


@evolves(ev.SpellCastEvent, ev.SpellDisruptedEvent, ev.SpellForgottenEvent)
def spent(state: State, event: ev.SpellCastEvent | ev.SpellDisruptedEvent | ev.SpellForgottenEvent) -> None:
    if isinstance(event, ev.SpellCastEvent) and event.item_id:
        return
    caster = state.creature(event.caster_id)
    memory = list(caster.memorized_spells)
    copies = (each for each in memory if each.spell_id == event.spell_id)
    memory.remove(min(copies, key=lambda each: each.reversed != event.reversed))
    caster.memorized_spells = tuple(memory)


@evolves(ev.CellsSeenEvent)
def cells_seen(state: State, event: ev.CellsSeenEvent) -> None:
    state.here.explored.update(dict.fromkeys(event.cells))


@evolves(ev.ItemIdentifiedEvent)
def identified(state: State, event: ev.ItemIdentifiedEvent) -> None:
    state.enchantments[event.instance_id] = replace(state.enchantments[event.instance_id], identified=True)


@evolves(ev.LevelDrainedEvent)
def drained(state: State, event: ev.LevelDrainedEvent) -> None:
    victim = state.creature(event.target_id)
    if isinstance(victim, Member) and event.level_after is not None and event.xp_after is not None:
        victim.level, victim.xp = event.level_after, event.xp_after


@evolves(ev.PowerUsedEvent)
def power_used(state: State, event: ev.PowerUsedEvent) -> None:
    used, key = state.fight.powers_used, f"{event.monster_id}:{event.power}"
    used[key] = used.get(key, 0) + 1


@evolves(ev.TransformedEvent)
def transformed(state: State, event: ev.TransformedEvent) -> None:
    foe = state.foes[event.target_id]
    assert isinstance(foe, Foe)
    foe.template_id, foe.name = event.template_id, event.name


@evolves(ev.SummonedEvent)
def summoned(state: State, event: ev.SummonedEvent) -> None:
    state.fight.groups[event.group_id].summoned = True
