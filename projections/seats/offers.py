"""Remembering a seat's options. Most of them, such as giving and dropping things, outlast many moves."""

from copy import copy

from msgspec import Struct

from delvelog.domain.commands import CastSpell, Command
from delvelog.domain.rights import Rights
from delvelog.domain.rules.creatures.sight import is_lit, shines
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State

MOST_SEATS = 64


class Offers(Struct):
    """What one seat has been offered since the party last changed."""

    # Of the rules whose options are `party_only`.
    lists: dict[type[Command], list[Option]] = {}
    # Whether each spell that stays `within_the_party` may be cast. Their list has the party's cell in it too.
    casts: dict[Command, bool] = {}


class _OfferCache:
    """The cache: the party as it last was, and what each seat was offered then."""

    party: tuple[tuple[object, ...], dict[Rights, Offers]] = ((), {})


def offers_to(rights: Rights, state: State) -> Offers:
    """It is empty again once the mode, a member or their things have changed."""
    if state.ruleset.extensions:  # their hooks may read anything
        return Offers()
    kept, members = state.world.cache(_OfferCache), list(state.party.values())
    # Equal packs may be in different orders, so they must be the very same.
    packs = [(id(each.inventory), id(each.banked)) for each in members]
    settings = state.mode, state.ruleset, state.guests, is_lit(state), shines(state, "blackness"), packs
    was, seats = kept.party
    if was != (settings, members, state.enchantments, state.templates) or len(seats) > MOST_SEATS:
        seats = {}
        kept.party = (settings, list(map(copy, members)), dict(state.enchantments), dict(state.templates)), seats
    return seats.setdefault(rights, Offers())


def within_the_party(state: State, command: Command) -> bool:
    """Whether it is a spell on no creature but members, and with no other about, so that its check reads only them."""
    if type(command) is not CastSpell or state.encounter or state.followers:
        return False
    return all(map(state.party.__contains__, command.targets))
