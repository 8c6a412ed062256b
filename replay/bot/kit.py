"""What an adventurer should own, wear and wield."""

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.goods import slot_for
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.rules.arithmetic import class_bar
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.bot import roster
from delvelog.replay.bot.memory import Ideas
from delvelog.replay.bot.roster import known_gear

RATIONS = ("rations_standard", "rations_iron")
# In the order in which money goes on them: the choices, best first, and how few may be left before buying more.
_NEEDS: tuple[tuple[tuple[str, ...], int], ...] = (
    (("sword", "mace", "dagger"), 1),
    (("torch",), 6),
    (("thieves_tools",), 1),
    (("plate_mail", "chainmail", "leather"), 1),
    (("shield",), 1),
    (("tinder_box",), 1),
    (("waterskin",), 1),
    (RATIONS, 3),
    (("sling",), 1),
    (("sling_stones",), 1),
    (("iron_spikes",), 1),
    (("holy_symbol",), 1),
)


def _suits(kind: CharacterClass, item: Equipment) -> bool:
    special = {
        "thieves_tools": bool(kind.ranks[0].skills),
        "iron_spikes": kind.armour != "any",
        "holy_symbol": kind.magic == "divine",
        "sling_stones": not class_bar(kind, srd().equipment["sling"]),
    }
    return special.get(item.id, True) and not class_bar(kind, item)


def shopping_list(kind: CharacterClass, owned: dict[str, int], gold: int) -> list[str]:
    basket = []
    for choices, least in _NEEDS:
        for item in (srd().equipment[each] for each in choices if _suits(kind, srd().equipment[each])):
            if sum(owned.get(each, 0) for each in (choices if choices is RATIONS else [item.id])) >= least:
                break
            if item.cost_gp <= gold:
                gold -= item.cost_gp
                basket.append(item.id)
                break
    return basket


def shop(member: MemberView) -> Ideas:
    has = member.inventory
    owned: dict[str, int] = {}
    for item, gear in known_gear([*has.items, *has.wielded, has.worn_armour, has.shield]):
        owned[gear.id] = owned.get(gear.id, 0) + item.quantity
    if basket := shopping_list(roster.class_of(member), owned, has.purse.value_cp // 100):
        yield cmd.PurchaseEquipment(member.id, tuple(basket))


def equip(member: MemberView) -> Ideas:
    """The best armour, a shield, and any kind of one-handed weapon that is not in hand already."""
    has, kind = member.inventory, roster.class_of(member)
    worn = next((gear.ac - item.magical for item, gear in known_gear([has.worn_armour])), 0 if has.worn_armour else 9)
    in_hand = [gear for _, gear in known_gear(has.wielded)]
    for item, gear in known_gear(has.items):
        if not slot_for(gear) or gear.kind == "gear" or class_bar(kind, gear):
            continue
        if gear.kind == "armour":
            better = gear.ac - item.magical < worn
        elif gear.kind == "shield":
            better = item.magical > has.shield.magical if has.shield else not any(map(_takes_both_hands, in_hand))
        else:
            better = (item.magical or gear not in in_hand) and not (has.shield and _takes_both_hands(gear))
        if better:
            yield cmd.EquipItem(member.id, item.item_id)


def _takes_both_hands(weapon: Equipment) -> bool:
    return "two_handed" in weapon.qualities
