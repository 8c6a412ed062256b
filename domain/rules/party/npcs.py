"""The sheet of a person whom an adventure names. What its author left out is rolled."""

from typing import get_args

from delvelog.domain.adventure.document import Companion, Person
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.goods import Equipped, Goods, Inventory, Lot, slot_for
from delvelog.domain.content.rows.adventurers import kits
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.sheets import Sheet
from delvelog.domain.content.terms import Ability, Alignment
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import gear
from delvelog.domain.rules.items.hoards import enchant
from delvelog.domain.rules.party.experience import level_hit_points
from delvelog.domain.rules.play import Play

PROVISIONS = ("rations_standard", "waterskin", "torch")
HANDS = 2


def sheet_for(play: Play, person: Person) -> Sheet:
    kind = play.state.catalog.classes[person.class_id]
    given = person if isinstance(person, Companion) else Companion(person.id, person.name, person.class_id)
    alignment = given.alignment or play.pick("spawn", get_args(Alignment))
    scores = given.scores or {ability: play.roll("spawn", "3d6") for ability in get_args(Ability)}
    levels = range(1, max(1, person.level) + 1)
    hp = given.hit_points or sum(level_hit_points(play, "hit_points", kind, each, scores["con"]) for each in levels)
    rank = kind.ranks[person.level - kind.first_level]
    spells = _spells(play, kind, rank.spells)
    item_ids = (*kits().get(kind.id, ("dagger",)), *PROVISIONS) if person.item_ids is None else person.item_ids
    return Sheet(
        name=person.name,
        class_id=kind.id,
        race=kind.race,
        level=person.level,
        xp=rank.xp,
        scores=scores,
        alignment=alignment,
        max_hp=hp,
        current_hp=hp,
        inventory=_outfit(play, kind, item_ids),
        spell_book=tuple(dict.fromkeys(spells)) if kind.magic == "arcane" else (),
        memorized_spells=tuple(map(MemorizedSpell, spells)),
    )


def _spells(play: Play, kind: CharacterClass, slots: tuple[int, ...]) -> list[str]:
    catalog, chosen = play.state.catalog, list[str]()
    known = [each for each in catalog.spells.values() if each.suits(kind) and catalog.is_well_known(each)]
    for level, count in enumerate(slots, 1):
        if choice := [each.id for each in known if each.level == level]:
            chosen += [play.pick("magic", choice) for _ in range(count)]
    return chosen


def _outfit(play: Play, kind: CharacterClass, item_ids: tuple[str, ...]) -> Inventory:
    """In order, it wears the first armour that it may, and takes up arms while it has a hand free."""
    state, packed, equipped, hands = play.state, list[Lot](), list[Equipped](), HANDS
    for item_id in item_ids:
        is_plain = item_id in state.catalog.equipment
        lot = Lot(item_id, state.catalog.equipment[item_id].lot) if is_plain else enchant(play, item_id, known=True)
        item = gear(state, lot.item_id)
        slot = slot_for(item) if item and item.kind != "gear" and not arithmetic.class_bar(kind, item) else None
        is_free = slot == "wielded" or all(each.slot != slot for each in equipped)
        if item and slot and is_free and _hands_for(item) <= hands:
            hands -= _hands_for(item)
            equipped.append(Equipped(lot.item_id, lot.quantity, slot))
        else:
            packed.append(lot)
    return Inventory(equipped=tuple(equipped)).plus(Goods(tuple(packed)))


def _hands_for(item: Equipment) -> int:
    return 0 if item.kind == "armour" else 2 if "two_handed" in item.qualities else 1
