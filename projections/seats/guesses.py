"""A player may guess the id of something that an adventure holds. The answer must not say that the guess was right."""

from typing import Any

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import Command, LearnSpell, PrepareSpells
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.game import Game
from delvelog.domain.rules.magic.spells import is_heard_of
from delvelog.domain.state import State
from delvelog.projections.views.game import player_view

# The fields that a rule may look up in the catalog.
_LOOKED_UP = ("item_id", "item_ids", "weapon_id", "target_id", "targets", "spell_id")
# No adventure's id ends in this, since it is no character of a text.
_SPOILER = "\udc80"


def refusal_of_guesses(state: State, command: Command) -> tuple[Rejection, ...]:
    """How the command is refused if the ids in it that players have not been shown name nothing."""
    spoiled = _spoil(state, command)
    if spoiled is command:
        return ()
    if isinstance(command, LearnSpell | PrepareSpells) and Game(state).accepts(command):
        return ()  # or a player could never study a spell that the referee has named, nor pray again for one once cast
    return tuple(
        Rejection(each.code, {name: _restore(value) for name, value in each.params.items()})
        for each in Game(state).check(spoiled)
    )


def is_unseen(state: State, thing_id: str) -> bool:
    """Whether it is one of the adventure's own items, spells or monsters, and nowhere in the players' view."""
    own, public = state.catalog, state.world.base_catalog
    if _has_row(public, thing_id) or not _has_row(own, thing_id):
        return False
    if thing_id in own.spells and is_heard_of(state, own.spells[thing_id]):
        return False
    if any(member.inventory.count(thing_id) for member in state.party.values()):
        return False
    return msgspec.json.encode(thing_id) not in msgspec.json.encode(player_view(state, journal=0))


def _has_row(catalog: Catalog, row_id: str) -> bool:
    return any(row_id in rows for rows in (catalog.equipment, catalog.spells, catalog.magic_items, catalog.monsters))


def _spoil(state: State, value: Any) -> Any:
    """A command, a declaration or a field of one. It is the same object if it holds no guess."""
    if isinstance(value, str):
        return value + _SPOILER if is_unseen(state, value) else value
    if isinstance(value, tuple):
        spoiled = tuple([_spoil(state, each) for each in value])
        return value if spoiled == value else spoiled
    changed = {}
    for field in (*_LOOKED_UP, "declarations", "selections"):
        if (given := getattr(value, field, None)) and (spoiled := _spoil(state, given)) is not given:
            changed[field] = spoiled
    return replace(value, **changed) if changed else value


def _restore(value: object) -> object:
    return value.removesuffix(_SPOILER) if isinstance(value, str) else value
