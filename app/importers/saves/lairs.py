"""Retelling the monsters that the party has met in a room, and left there."""

from collections import Counter

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import KeyedEncounter
from delvelog.domain.content.occupants import Occupant, Occupants
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import MAX_MONSTERS
from delvelog.domain.rules.combat.encounter import leadership
from delvelog.domain.rules.monsters.magic import innate_effects, innate_spells
from delvelog.domain.state import Foe
from delvelog.importers.saves.document import SavedKeyedGroup, SavedMonster
from delvelog.importers.saves.effects import effect_like, is_innate
from delvelog.importers.saves.retelling import Retelling

CARRIED = "the treasure that the monsters carry, which is rolled anew when they fall"


def kind_of(telling: Retelling, monster: SavedMonster) -> Monster:
    kind = telling.state.catalog.monsters.get(monster.template.id)
    if not kind:
        raise telling.fault("monsters", "a monster is in neither the catalog nor the adventure")
    telling.leave_unused(monster)
    return kind


def scars(monster: SavedMonster) -> list[Effect]:
    burns, lost = monster.nonregen_damage, monster.drained_hd
    return [
        *([Effect("burn", traits={"burns": burns})] if burns else []),
        *([Effect("drained", traits={"hit_dice": -lost, "attack": -lost})] if lost else []),
    ]


def retell_occupants(
    telling: Retelling, area_id: str, keyed: KeyedEncounter, groups: tuple[SavedKeyedGroup, ...]
) -> None:
    """Those whom the party is meeting now come with the encounter."""
    groups = tuple(each for each in groups if each.ended_round is not None)
    ids = [monster_id for group in groups for monster_id in group.monster_ids]
    is_sound = all(each in telling.monsters and each not in telling.state.party for each in ids)
    if not is_sound or len(set(ids)) < len(ids) or len(ids) > MAX_MONSTERS:
        raise telling.fault(
            "dungeon_state.keyed_groups", "a monster is missing or shares its id, or there are over 1,000"
        )
    if any(each.member_treasure or each.group_treasure for each in groups):
        telling.leave(CARRIED)
    left = [
        tuple(_occupant(telling, keyed, group, telling.monsters[each]) for each in group.monster_ids)
        for group in groups
        if group.monster_ids
    ]
    if left:
        stance = groups[0].stance if groups[0].stance != "uncertain" else None
        counts = dict(Counter(each.template_id for group in left for each in group))
        occupants = Occupants(
            tuple(left),
            stance or keyed.stance or "uncertain",
            min(groups[0].ended_round or 0, telling.save.clock_rounds),
            counts,
        )
        telling.emit(ev.AreaHeldEvent(area_id, occupants))


def _occupant(telling: Retelling, keyed: KeyedEncounter, group: SavedKeyedGroup, monster: SavedMonster) -> Occupant:
    state, kind, hp = telling.state, kind_of(telling, monster), min(monster.current_hp, monster.max_hp)
    alignment = monster.alignment or kind.alignments[0]
    foe = Foe(
        id=monster.id, name=kind.name, alignment=alignment, max_hp=monster.max_hp, current_hp=hp, template_id=kind.id
    )
    effects = [*innate_effects(state, foe), *scars(monster)]
    effects += leadership(state, keyed, group.line) if group.line is not None else ()
    for saved in telling.borne.get(monster.id, ()):
        if effect := effect_like(telling, saved, foe):
            effects.append(effect)
        elif not is_innate(saved, foe):
            telling.leave("effects that have no like here", f"{saved.definition.kind} on {monster.id}")
    numbered = tuple(replace(each, effect_id=telling.new_id("effect")) for each in effects)
    return Occupant(foe.id, kind.id, kind.name, alignment, foe.max_hp, hp, numbered, innate_spells(telling, foe))
