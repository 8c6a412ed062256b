"""Spells, magic items, and what clerics and temples can do."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.character import MemorizedSpell
from delvelog.domain.commands.base import PlayerCommand, RefereeCommand
from delvelog.domain.values import MAX_LIST, Id, Ids

Service = Literal[
    "cure_light_wounds", "cure_serious_wounds", "cure_disease", "neutralize_poison", "remove_curse", "raise_dead"
]


class PrepareSpells(PlayerCommand, tag="prepare_spells"):
    """Replace a caster's memorized spells. It takes an hour, once after each night's sleep."""

    character_id: Id
    selections: Annotated[tuple[MemorizedSpell, ...], Meta(max_length=MAX_LIST)] = ()


class LearnSpell(PlayerCommand, tag="learn_spell"):
    """Add a spell to a spell book that has room for it."""

    character_id: Id
    spell_id: Id


class CastSpell(PlayerCommand, tag="cast_spell"):
    """Cast a memorized spell outside an encounter. A target is a member, a direction, or a thing's catalog id."""

    character_id: Id
    spell_id: Id
    mode: Id
    reversed: bool = False
    targets: Ids = ()


class UseItem(PlayerCommand, tag="use_item"):
    """Drink, read or activate a magic item. `spell_id` picks a scroll's spell, and `mode` one of several uses."""

    character_id: Id
    item_id: Id
    target_id: Id | None = None
    spell_id: Id | None = None
    mode: Id | None = None
    targets: Ids = ()


class TurnUndead(PlayerCommand, tag="turn_undead"):
    """Turn the undead before a battle begins. Any monsters left standing attack."""

    character_id: Id


class PurchaseHealing(PlayerCommand, tag="purchase_healing"):
    """Have the temple cast a spell on a member. The whole party pays."""

    character_id: Id
    service: Service


class IdentifyItem(RefereeCommand, tag="identify_item"):
    """Tell the players what a magic item is."""

    character_id: Id
    item_id: Id
