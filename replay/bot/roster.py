"""Reading the party's sheets, and sizing up monsters."""

from collections.abc import Iterable, Iterator
from functools import cache

from delvelog.domain.content.catalog import srd
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.rules.creatures.figures import HELPLESS
from delvelog.domain.rules.creatures.sides import MELEE_FEET
from delvelog.projections.views.game import GroupView, PlayerView
from delvelog.projections.views.sheets import ItemView, MemberView


def is_lost(member: MemberView) -> bool:
    return "dead" in member.conditions or "petrified" in member.conditions


def living(view: PlayerView) -> list[MemberView]:
    return [member for member in view.party if not is_lost(member)]


def able(view: PlayerView) -> list[MemberView]:
    return [
        each for each in view.party if each.current_hp > 0 and not any(name in HELPLESS for name in each.conditions)
    ]


def count(member: MemberView, *item_ids: str) -> int:
    inventory = member.inventory
    return sum([item.quantity for item in inventory.items + inventory.wielded if item.item_id in item_ids])


def known_gear(items: Iterable[ItemView | None]) -> Iterator[tuple[ItemView, Equipment]]:
    catalog = srd().equipment
    return ((item, catalog[item.base_id]) for item in items if item and item.base_id and item.base_id in catalog)


def wealth_cp(members: Iterable[MemberView]) -> int:
    return sum(
        each.inventory.purse.value_cp + GP * sum(gem.value_gp for gem in each.inventory.valuables) for each in members
    )


def health(members: list[MemberView]) -> float:
    return sum([each.current_hp for each in members]) / (sum([each.max_hp for each in members]) or 1)


def thieves(members: list[MemberView]) -> list[MemberView]:
    return [each for each in members if class_of(each).ranks[0].skills]


def keenest(members: list[MemberView], sense: str) -> list[MemberView]:
    return sorted(members, key=lambda each: (-class_of(each).senses.get(sense, 0), each.id))


@cache
def _bestiary() -> dict[str, Monster]:
    """What any player may have read. Of monsters that share a name, it has the weakest."""
    return {kind.name: kind for kind in sorted(srd().monsters.values(), key=lambda kind: -kind.hit_dice)}


def lore(group: GroupView) -> Monster:
    return _bestiary().get(group.label) or srd().monsters["gnoll"]


def reach(group: GroupView) -> int:
    """How far off the monsters can be, in feet, and still come to blows this round."""
    return MELEE_FEET + (0 if group.fleeing else lore(group).top_rate // 3)


def class_of(member: MemberView) -> CharacterClass:
    """A view does not tell an author's class, so it is played as the usual one that its sheet suggests."""
    likeliest = "magic_user" if member.spell_book else "cleric" if any(member.spell_slots) else "fighter"
    return srd().classes.get(member.class_id) or srd().classes[likeliest]
