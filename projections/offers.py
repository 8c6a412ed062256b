"""Remembering a seat's options. Most of them, such as giving and dropping things, outlast many moves."""

from copy import copy

from delvelog.domain.commands import Command
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State
from delvelog.projections.rights import Rights

MOST_SEATS = 64

Offers = dict[type[Command], list[Option]]


class _Kept:
    """The cache: the party as it last was, and what each seat was offered then."""

    party: tuple[tuple[object, ...], dict[Rights, Offers]] = ((), {})


def offers_to(rights: Rights, state: State) -> Offers:
    """For the rules whose options are `party_only`. It is empty again once anything that they read has changed."""
    kept, members = state.world.cache(_Kept), list(state.party.values())
    # Equal packs may be in different orders, so they must be the very same.
    settings = state.mode, state.ruleset, state.guests, [(id(each.inventory), id(each.banked)) for each in members]
    was, seats = kept.party
    if was != (settings, members, state.enchantments, state.templates) or len(seats) > MOST_SEATS:
        seats = {}
        kept.party = (settings, list(map(copy, members)), dict(state.enchantments), dict(state.templates)), seats
    return seats.setdefault(rights, {})
