"""Folding what casters know, and what magic changes for good."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.state.model import Foe, Member, State
from delvelog.domain.state.registry import Folds, note_id

folds = Folds()


@folds.on(ev.SpellsPreparedEvent)
def prepared(state: State, event: ev.SpellsPreparedEvent) -> None:
    """Frozen: preparing uses up the caster's sleep."""
    caster = state.party[event.caster_id]
    caster.memorized_spells, caster.slept = event.prepared, False


@folds.on(ev.StudyBeganEvent)
def study_began(state: State, event: ev.StudyBeganEvent) -> None:
    caster = state.party[event.caster_id]
    if event.purpose == "memorizing":
        caster.memorized_at = event.began_at
    else:
        caster.mentored_at = event.began_at


@folds.on(ev.SpellsKnownEvent)
def known(state: State, event: ev.SpellsKnownEvent) -> None:
    state.foes[event.caster_id].memorized_spells = event.prepared


@folds.on(ev.SpellLearnedEvent)
def learned(state: State, event: ev.SpellLearnedEvent) -> None:
    state.party[event.caster_id].spell_book += (event.spell_id,)


@folds.on(ev.SpellCastEvent, ev.SpellDisruptedEvent, ev.SpellForgottenEvent)
def spent(state: State, event: ev.SpellCastEvent | ev.SpellDisruptedEvent | ev.SpellForgottenEvent) -> None:
    """Frozen: a cast from an item spends no memory. Any other spends the copy in that form, or else the first."""
    if isinstance(event, ev.SpellCastEvent) and event.item_id:
        return
    caster = state.creature(event.caster_id)
    memory = list(caster.memorized_spells)
    copies = (each for each in memory if each.spell_id == event.spell_id)
    memory.remove(min(copies, key=lambda each: each.reversed != event.reversed))
    caster.memorized_spells = tuple(memory)


@folds.on(ev.CellsSeenEvent)
def cells_seen(state: State, event: ev.CellsSeenEvent) -> None:
    state.here.explored.update(dict.fromkeys(event.cells))


@folds.on(ev.ItemIdentifiedEvent)
def identified(state: State, event: ev.ItemIdentifiedEvent) -> None:
    state.enchantments[event.instance_id] = replace(state.enchantments[event.instance_id], identified=True)


@folds.on(ev.LevelDrainedEvent)
def drained(state: State, event: ev.LevelDrainedEvent) -> None:
    victim = state.creature(event.target_id)
    if isinstance(victim, Member) and event.level_after is not None and event.xp_after is not None:
        victim.level, victim.xp = event.level_after, event.xp_after


@folds.on(ev.PowerUsedEvent)
def power_used(state: State, event: ev.PowerUsedEvent) -> None:
    used, key = state.fight.powers_used, f"{event.monster_id}:{event.power}"
    used[key] = used.get(key, 0) + 1


@folds.on(ev.TransformedEvent)
def transformed(state: State, event: ev.TransformedEvent) -> None:
    foe = state.creature(event.target_id)
    assert isinstance(foe, Foe)
    foe.template_id, foe.name = event.template_id, event.name


@folds.on(ev.SummonedEvent)
def summoned(state: State, event: ev.SummonedEvent) -> None:
    state.fight.groups[event.group_id].summoned = True


@folds.on(ev.FollowerGainedEvent)
def follower_gained(state: State, event: ev.FollowerGainedEvent) -> None:
    """The end of the encounter, which comes next, takes it from among the foes."""
    state.followers[event.monster_id] = state.foes[event.monster_id]


@folds.on(ev.FollowersJoinedEvent)
def followers_joined(state: State, event: ev.FollowersJoinedEvent) -> None:
    group = state.fight.groups[event.group_id]
    group.summoned = True
    for follower_id in group.foe_ids:
        state.foes[follower_id] = state.followers.pop(follower_id)


@folds.on(ev.FollowerLostEvent)
def follower_lost(state: State, event: ev.FollowerLostEvent) -> None:
    del state.followers[event.monster_id]


@folds.on(ev.MonsterIntroducedEvent)
def introduced(state: State, event: ev.MonsterIntroducedEvent) -> None:
    state.introduced[event.template_id] = None


@folds.on(ev.ItemEnchantedEvent)
def enchanted(state: State, event: ev.ItemEnchantedEvent) -> None:
    state.enchantments[event.instance_id] = event.enchantment
    note_id(state, event.instance_id)
