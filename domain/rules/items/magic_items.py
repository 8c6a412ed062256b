"""Magic items as things: learning what they are, their charges and curses, and what they do while worn."""

from collections.abc import Iterable

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.effects import attach, effect_from, release
from delvelog.domain.rules.creatures.figures import class_of, gear, kinds, plus
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import Foe, Member, State

# After any of these, what someone wears may have changed.
CHANGES_WHAT_IS_WORN = frozenset({
    ev.ItemEquippedEvent, ev.ItemUnequippedEvent, ev.ItemsGivenEvent, ev.ItemsDroppedEvent, ev.ItemsLostEvent,
    ev.ItemConsumedEvent, ev.ItemIdentifiedEvent, ev.ItemEnchantedEvent, ev.RevivedEvent, ev.ItemsTakenEvent,
    ev.DepositedEvent,
})  # fmt: skip


# What an item may do to its user without anything to show for it, until it is put to the test.
_UNSEEN_TRAITS = frozenset({"potion", "aloft", "double_armed", "double_melee", "resist_fire", "spell_turning"})


def template(state: State, item_id: str) -> MagicItem:
    """What it is, or what it passes for. Every check and option goes by this, so none sees through a disguise."""
    enchantment = state.enchantments[item_id]
    return state.catalog.magic_items[enchantment.seems or enchantment.template_id]


def true_template(state: State, item_id: str) -> MagicItem:
    return state.catalog.magic_items[state.enchantments[item_id].template_id]


def magic_carried(state: State, member: Member) -> list[str]:
    packed = [item_id for item_id in member.inventory.pack if item_id in state.enchantments]
    return list(dict.fromkeys(packed + worn)) if (worn := magic_worn(state, member)) else packed


def magic_worn(state: State, member: Member) -> list[str]:
    return [each.item_id for each in member.inventory.equipped if each.item_id in state.enchantments]


def may_use(state: State, member: Member, item: MagicItem) -> bool:
    tradition = class_of(state, member).magic
    return item.users in ("anyone", tradition) or (item.users == "caster" and tradition is not None)


def use_bar(state: State, member: Member, item_id: str) -> str | None:
    """The rejection code, if the member's class may not wear the item or fight with it."""
    if item_id in state.enchantments:
        magic = template(state, item_id)
        if not may_use(state, member, magic):
            return "items.equip.not_usable"
        if magic.any_user_wields:
            return None
    item = gear(state, item_id)
    return arithmetic.class_bar(class_of(state, member), item) if item else None


def identify(play: Play, holder: Member, item_id: str) -> None:
    enchantment = play.state.enchantments[item_id]
    if not enchantment.identified and holder.id in play.state.party:
        play.emit(ev.ItemIdentifiedEvent(item_id, enchantment.template_id))
        if template(play.state, item_id).cursed:
            play.emit(ev.CurseRevealedEvent(holder.id, item_id, enchantment.template_id))


def try_out(play: Play, holder: Member, item_id: str) -> None:
    """Using an item shows what it is, unless it is made to deceive."""
    state, enchantment = play.state, play.state.enchantments[item_id]
    if not true_template(state, item_id).deceives:
        identify(play, holder, item_id)
    elif (
        not enchantment.identified and holder.id in state.party and (masks := disguises(state, enchantment.template_id))
    ):
        seems = play.pick("magic", masks)
        play.emit(ev.ItemEnchantedEvent(item_id, replace(enchantment, seems=seems)))
        play.emit(ev.ItemIdentifiedEvent(item_id, seems))


def disguises(state: State, template_id: str) -> list[str]:
    """The kinds that look like this one, and whose working shows on no sheet."""
    item = state.catalog.magic_items[template_id]
    return [
        each.id
        for each in state.catalog.core.magic_items.values()
        if (each.category, each.looks) == (item.category, item.looks)
        and each.lasting
        and not each.lasting.condition
        and each.lasting.traits.keys() <= _UNSEEN_TRAITS
    ]


def spend_charge(play: Play, item_id: str) -> None:
    enchantment = play.state.enchantments[item_id]
    if enchantment.charges:
        play.emit(ev.ItemEnchantedEvent(item_id, replace(enchantment, charges=enchantment.charges - 1)))


def stuck(state: State, member: Member) -> list[str]:
    return [
        each
        for each in magic_worn(state, member)
        if state.enchantments[each].identified and template(state, each).cursed
    ]


def require_unstuck(state: State, member: Member, item_ids: Iterable[str]) -> None:
    for item_id in item_ids:
        if item_id in state.enchantments:
            require(item_id not in stuck(state, member), "items.curse.stuck", item=item_id)


def weapon_bonus(state: State, item_id: str, victim: Member | Foe) -> int:
    item = template(state, item_id)
    better = [bonus - item.bonus for kind, bonus in item.versus.items() if kind in kinds(state, victim)]
    return plus(state, item_id) + max(better, default=0)


def update_worn_effects(play: Play, wearer: Member) -> None:
    """Make the wearer's effects those of what it wears. Armour keeps its secret, and its virtue, until a battle."""
    state = play.state
    active: list[tuple[str, Lasting]] = []
    for item_id in magic_worn(state, wearer) if wearer.current_hp else ():
        item, enchantment = true_template(state, item_id), state.enchantments[item_id]
        if item.category != "armour" and (item.worn or ((item.cursed or item.deceives) and not item.base)):
            try_out(play, wearer, item_id)
        dormant = item.category == "armour" and not enchantment.identified and wearer.id in state.party
        is_spare = item.category != "ring" and any(template(state, each) is item for each, _ in active)
        if item.worn and enchantment.charges != 0 and not dormant and not is_spare:
            active.append((item_id, item.worn))
    release(play, wearer, lambda effect: effect.item_id and not effect.maker and effect.item_id not in dict(active))
    for item_id, worn in active:
        if not any(effect.item_id == item_id and not effect.maker for effect in wearer.effects):
            attach(play, wearer, replace(effect_from(worn), item_id=item_id))


def update_partys_worn_effects(play: Play) -> None:
    """After a command that may have changed what anyone wears."""
    state = play.state
    for member in state.party.values():
        update_worn_effects(play, member)
    for bearer in (*state.party.values(), *state.foes.values(), *state.followers.values()):
        release(play, bearer, lambda effect: _has_lost_its_ring(state, effect))
    for event in [each for each in play.events if isinstance(each, ev.ItemEquippedEvent)]:
        if event.item_id in state.enchantments and (item := true_template(state, event.item_id)).ruling:
            play.emit(ev.RulingNeededEvent("item", item.id, event.character_id, item.ruling))


def _has_lost_its_ring(state: State, effect: Effect) -> bool:
    """What a ring was used for lasts only while that user wears it."""
    maker = state.party.get(effect.maker or "")
    return bool(effect.item_id and maker and effect.item_id not in magic_worn(state, maker))


def arm_for_battle(play: Play) -> None:
    """Armour shows its worth, and what one wears for its neighbours covers them until the encounter ends."""
    state = play.state
    order = state.living
    for index, member in enumerate(order):
        for item_id in magic_worn(state, member):
            if template(state, item_id).category == "armour":
                identify(play, member, item_id)
        update_worn_effects(play, member)
        for effect in [each for each in member.effects if "shared" in each.traits]:
            lent: dict[Trait, int] = {name: value for name, value in effect.traits.items() if name != "shared"}
            for neighbour in order[max(0, index - 1) : index + 2]:
                if not any(each.kind == effect.kind for each in neighbour.effects):
                    cover = Effect(effect.kind, traits=lent, maker=member.id, bound=True, item_id=effect.item_id)
                    attach(play, neighbour, cover)
