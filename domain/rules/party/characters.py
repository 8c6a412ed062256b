"""Members as characters again, for another session to start with."""

from collections.abc import Iterator
from copy import deepcopy

from msgspec.structs import asdict

from delvelog.domain.content.character import ActiveCondition, Belongings, CarriedItem, CarriedValuable, Character
from delvelog.domain.content.goods import Inventory, Slot
from delvelog.domain.content.homebrew import homebrew_of
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.templates import Params
from delvelog.domain.content.vocabulary import authors_traits
from delvelog.domain.state import Member, State
from delvelog.domain.state.references import homebrew_needed

LARGEST_BUNDLE = 10_000


def characters(state: State) -> tuple[Character, ...]:
    """The living, in marching order, and then those who wait in town."""
    members = (*state.party.values(), *state.waiting.values())
    return tuple(character_of(state, member) for member in members if member.current_hp)


def character_of(state: State, member: Member) -> Character:
    rows = homebrew_needed(state, [member]).values()
    lasting = [each for each in member.effects if _goes_along(each)]
    plain = [each.condition for each in lasting if each.condition == each.kind and not (each.traits or each.every)]
    max_hp = max(1, member.max_hp - sum(each.traits.get("extra_hp", 0) for each in member.effects))
    return Character(
        id=member.id,
        name=member.name,
        class_id=member.class_id,
        race=member.race,
        level=member.level,
        xp=member.xp,
        scores=dict(member.scores),
        alignment=member.alignment,
        extra_languages=member.extra_languages,
        max_hp=max_hp,
        current_hp=min(member.current_hp, max_hp),
        inventory=_belongings(state, member.inventory),
        carrying_treasure=member.carrying_treasure,
        conditions=tuple(ActiveCondition(each) for each in dict.fromkeys(plain) if each),
        effects=tuple(_pattern(each) for each in lasting if each.traits or each.every or each.kind not in plain),
        stats=dict(member.stats),
        spell_book=member.spell_book,
        memorized_spells=member.memorized_spells,
        banked=_belongings(state, member.banked),
        homebrew=deepcopy(homebrew_of(rows)) if rows else None,
    )


def _goes_along(effect: Effect) -> bool:
    """Not what time, a spell or a worn item keeps up, nor the weariness of one journey."""
    if effect.ends_at or effect.item_id or effect.bound or effect.kind in ("fatigue", "deprivation"):
        return False
    return all(name in authors_traits() for name in effect.traits)


def _pattern(effect: Effect) -> Lasting:
    return Lasting(
        effect.kind,
        effect.condition,
        dict(effect.traits),
        hurts=effect.damage,
        heals=effect.heals,
        shake_off=effect.save,
        every=effect.every or 1,
    )


def _belongings(state: State, inventory: Inventory) -> Belongings:
    def in_slot(slot: Slot) -> tuple[CarriedItem, ...]:
        return tuple(_item(state, each.item_id, each.quantity) for each in inventory.equipped if each.slot == slot)

    return Belongings(
        items=tuple(_packed(state, inventory)),
        purse=inventory.purse,
        valuables=tuple(
            CarriedValuable(**asdict(each), authored_id=state.valuable_names.get(each.instance_id, ""))
            for each in inventory.valuables
        ),
        worn_armour=next(iter(in_slot("armour")), None),
        shield=next(iter(in_slot("shield")), None),
        wielded=in_slot("wielded"),
        rings=in_slot("ring"),
    )


def _packed(state: State, inventory: Inventory) -> Iterator[CarriedItem]:
    for item_id, sizes in inventory.pack.items():
        # A magic item's id stands for all of it.
        for size in (sum(sizes),) if item_id in state.enchantments else sizes:
            for done in range(0, size, LARGEST_BUNDLE):
                yield _item(state, item_id, min(LARGEST_BUNDLE, size - done))


def _item(state: State, item_id: str, quantity: int) -> CarriedItem:
    enchantment = state.enchantments.get(item_id)
    if not enchantment:
        return CarriedItem(template=item_id, quantity=quantity)
    figures: Params = {"spells": enchantment.spells, "tarnish": enchantment.tarnish, "seems": enchantment.seems or ""}
    return CarriedItem(
        "magic_item",
        quantity=quantity,
        instance_id=item_id,
        template_id=enchantment.template_id,
        charges_remaining=enchantment.charges,
        identified=enchantment.identified,
        base_item_id=enchantment.base_item_id,
        state={name: value for name, value in figures.items() if value},
    )
