"""The words that a catalog's rows use, by which an author's are told from slips."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import get_args

from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.rows.classes import Tradition
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.terms import Condition

# What the rules call a member, besides its race and tradition.
_MEMBERS = ("person", "intelligent", "spell_user", "warrior", "flying")
# Traits that no built-in spell or item gives, and that work on any bearer.
_ALSO_GIVEN: tuple[Trait, ...] = (
    "extra_hp",
    "no_spells",
    "save_breath",
    "save_death",
    "save_paralysis",
    "strength_lost",
    "unseen",
    "until_attack",
)


class Vocabulary:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def kinds(self) -> set[str]:
        """All that a power may ask a creature to be."""
        catalog = self._catalog
        return {
            *_MEMBERS,
            *get_args(Tradition),
            *catalog.monsters,
            *(kind.race for kind in catalog.classes.values()),
            *(tag for monster in catalog.monsters.values() for tag in monster.tags),
            *(kind for powers in catalog.monster_powers.values() for kind in powers.kinds),
        }

    @cached_property
    def elements(self) -> set[str]:
        """The built-in ones, and those that any monster is proof against. An author may make up others."""
        defences = [monster.defences for monster in self._catalog.monsters.values()]
        resisted = (each.harmed_only_by + each.immune + each.immune_unless_magical for each in defences)
        return {power.element for power in _powers(self._catalog.core) if power.element}.union(*resisted)

    @cached_property
    def ailments(self) -> set[str]:
        """All that a cure may name."""
        return {*get_args(Condition), *(lasting.kind for lasting in lastings_of(self._catalog))}

    @cached_property
    def spell_lists(self) -> set[str]:
        return {kind.spell_list for kind in self._catalog.classes.values() if kind.spell_list}


@cache
def authors_traits() -> frozenset[Trait]:
    """The others are the rules' own bookkeeping, or work only as part of a monster's nature."""
    return frozenset(_ALSO_GIVEN).union(*(each.traits for each in lastings_of(srd(), of_monsters=False)))


def _powers(catalog: Catalog, *, of_monsters: bool = True) -> Iterator[Power]:
    waiting: list[Power | None] = []
    for spell in catalog.spells.values():
        waiting += [*spell.modes.values(), *spell.reversed_modes.values()]
    for item in catalog.magic_items.values():
        waiting += [*item.uses.values(), item.on_hit]
    for powers in catalog.monster_powers.values() if of_monsters else ():
        waiting += [special.power for special in powers.specials]
    while waiting:
        if power := waiting.pop():
            yield power
            waiting += [*power.then, power.on_save, power.otherwise]


def lastings_of(catalog: Catalog, *, of_monsters: bool = True) -> Iterator[Lasting]:
    yield from (power.lasting for power in _powers(catalog, of_monsters=of_monsters) if power.lasting)
    yield from (item.worn for item in catalog.magic_items.values() if item.worn)
