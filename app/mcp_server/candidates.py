"""Commands worth trying. They are made from a view alone, so they name nothing that its reader doesn't know."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from msgspec.structs import FieldInfo, fields

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import STEPS
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.rules.dungeon.treasure import PILE
from delvelog.projections.sheets import ItemView, MemberView
from delvelog.projections.views import PlayerView

C = TypeVar("C", bound=cmd.Command)
Chosen = dict[str, Any]

# What each action of a battle round fills in, the most warlike first.
_ACTIONS = {
    "attack": ("target_group_id", "weapon_id"),
    "move": ("move", "target_group_id"),
    "hold": (),
    "cast": ("spell_id", "reversed", "spell_mode", "targets"),
    "use_item": ("item_id", "target_group_id", "spell_id", "spell_mode"),
    "turn_undead": (),
}
# A field is chosen after those that its values depend on.
_LATE = ("mode", "targets")


@cache
def fields_of(kind: type[cmd.Command]) -> tuple[FieldInfo, ...]:
    own = [field for field in fields(kind) if field.name != "source"]
    return tuple(sorted(own, key=lambda field: field.name in _LATE))


class Candidates:
    def __init__(self, view: PlayerView) -> None:
        self._view = view
        self._members = {member.id: member for member in view.party}
        self._groups = view.encounter.groups if view.encounter else ()

    def commands(self, kind: type[C]) -> Iterator[C] | None:
        """None if it needs something that can't be listed, such as a text or an amount."""
        names = []
        for field in fields_of(kind):
            if self._values(kind, field.name, {}) is not None:
                names.append(field.name)
            elif field.required:
                return None
        return (kind(**chosen) for chosen in self._fill(kind, names, {}))

    def declarations(self, character_id: str) -> Iterator[cmd.BattleDeclaration]:
        """Of the moves only `close`, since the party withdraws or retreats as one."""
        for action, names in _ACTIONS.items():
            for chosen in self._fill(cmd.BattleDeclaration, names, {"character_id": character_id, "action": action}):
                yield cmd.BattleDeclaration(**chosen)

    def _fill(self, kind: type, names: Sequence[str], chosen: Chosen) -> Iterator[Chosen]:
        if not names:
            yield chosen
            return
        for value in dict.fromkeys(self._values(kind, names[0], chosen) or ()):
            yield from self._fill(kind, names[1:], chosen | {names[0]: value})

    def _values(self, kind: type, name: str, chosen: Chosen) -> Sequence[Any] | None:
        view, here = self._view, self._view.surroundings
        match name:
            case "character_id" | "recipient_id":
                return ([None] if kind is cmd.TakeTreasure else []) + list(self._members)
            case "order":
                return [tuple(self._members)]
            case "dungeon_id":
                return [dungeon.id for dungeon in view.adventure.dungeons]
            case "feature_id":
                return [cache.feature_id for cache in here.caches] + ([PILE] if here.pile else []) if here else []
            case "quest_id":
                return [quest.id for quest in view.quests]
            case "objective_id":
                return [each.id for quest in view.quests for each in quest.objectives]
            case "target_group_id":
                return [group.id for group in self._groups]
            case "move":
                return ["close"]
            case "item_ids" if kind is cmd.PurchaseEquipment:
                return [(item_id,) for item_id in srd().equipment]
            case "item_ids" if kind is cmd.SellTreasure:
                gems = [(each.instance_id,) for member in view.party for each in member.inventory.valuables]
                return [sum(gems, ()), *gems] if gems else []
            case "item_id" if kind is cmd.GrantItem:
                return None
            case "item_id" | "item_ids" | "weapon_id" | "spell_id" | "reversed" | "selections":
                return self._own(kind, name, chosen) if chosen else []
            case "mode" | "spell_mode" | "targets":
                return self._ways(name, chosen) if chosen else []
        hint = next(field.type for field in fields_of(kind) if field.name == name)
        return get_args(hint) if get_origin(hint) is Literal else None

    def _own(self, kind: type, name: str, chosen: Chosen) -> Sequence[Any]:
        """What the chosen character carries or knows."""
        member, here = self._members[chosen["character_id"]], self._view.surroundings
        items = _items(member)
        match name:
            case "item_id" if kind in (cmd.UseItem, cmd.IdentifyItem):
                return [each.item_id for each in items.values() if each.magical]
            case "item_id":
                return [*items, *(each.item_id for each in (here.pile.items if here and here.pile else ()))]
            case "item_ids":
                return [(each,) for each in (*items, *(gem.instance_id for gem in member.inventory.valuables))]
            case "weapon_id":
                return [*(each.item_id for each in member.inventory.wielded), None]
            case "spell_id" if "item_id" in chosen:
                return getattr(items.get(chosen["item_id"]), "spells", ()) or [None]
            case "spell_id" if kind is cmd.LearnSpell:
                return [each for level in _spell_lists(member) for each in level]
            case "spell_id":
                return [each.spell_id for each in member.memorized_spells]
            case "reversed":
                return [False, True]
        return _selections(member)

    def _ways(self, name: str, chosen: Chosen) -> Sequence[Any]:
        """How the chosen spell or item may be used, and on whom."""
        member, spell = self._members[chosen["character_id"]], srd().spells.get(chosen.get("spell_id") or "")
        item = _items(member).get(chosen.get("item_id") or "")
        modes = spell.form(chosen.get("reversed", False)) if spell else {}
        if name != "targets":
            return list(modes) if spell else (item and item.modes) or [None]
        foes = [(group.id,) for group in self._groups]
        friends = [(each,) for each in self._members]
        power = modes.get(chosen.get("mode") or chosen.get("spell_mode") or "")
        if not power:
            return [(), *foes]
        if power.reach == "place":
            return [(side,) for side in STEPS]
        if power.hostile:
            return foes
        return friends if power.reach in ("one", "many") else [()]


def _items(member: MemberView) -> dict[str, ItemView]:
    pack = member.inventory
    carried = (*pack.items, *pack.wielded, *pack.rings, pack.worn_armour, pack.shield)
    return {each.item_id: each for each in carried if each}


def _spell_lists(member: MemberView) -> list[tuple[str, ...]]:
    """The spells of its tradition, for each level of its slots."""
    magic = srd().classes[member.class_id].magic
    return [tuple(srd().spell_list(magic, level)) for level in range(1, len(member.spell_slots) + 1)] if magic else []


def _selections(member: MemberView) -> list[tuple[MemorizedSpell, ...]]:
    """Each spell that it might prepare, in all the slots of its level."""
    levels = zip(_spell_lists(member), member.spell_slots, strict=False)
    return [(MemorizedSpell(each),) * slots for known, slots in levels for each in known if slots]
