"""Random homebrew: built-in rows crossed with one another, and kept if they would load."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import TypeVar, get_args

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.content.catalog import srd
from delvelog.domain.content.homebrew_faults import HomebrewFaults
from delvelog.domain.content.rows.classes import CharacterClass, Tradition
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.powers import Lasting, Power, Reach
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.terms import Condition
from delvelog.domain.content.vocabulary import authors_traits
from delvelog.replay.fuzz.generators.draws import SECRET

S = TypeVar("S", bound=Struct)

# Every adventure uses the same ids, so that they collide in a campaign.
CLASS_ID, SPELL_IDS, ITEM_IDS = "delver", ("hex", "boon"), ("relic", "trinket")


def random_homebrew(random: Random) -> dict[str, list[CharacterClass] | list[Spell] | list[MagicItem]]:
    brewer = _Brewer(random.getrandbits(64))
    spells = [brewer.sound(partial(brewer.spell, each)) for each in SPELL_IDS]
    brewer.spells = spells
    items = [brewer.sound(partial(brewer.item, each)) for each in ITEM_IDS]
    return {"classes": [brewer.sound(brewer.character_class)], "spells": spells, "magic_items": items}


class _Brewer(Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.spells: list[Spell] = []
        self.powers = [power for spell in srd().spells.values() for power in spell.modes.values()]
        self.powers += [power for item in srd().magic_items.values() for power in item.uses.values()]

    def sound(self, make: Callable[[], S]) -> S:
        while True:
            row = make()
            classes = [row] if isinstance(row, CharacterClass) else []
            spells = [row] if isinstance(row, Spell) else []
            items = [row] if isinstance(row, MagicItem) else []
            catalog = srd().with_rows(classes=classes, spells=[*self.spells, *spells], magic_items=items)
            if not HomebrewFaults(catalog, "$", classes, spells, items):
                return row

    def crossed(self, rows: list[S], odds: float) -> S:
        """One row, with some of another's fields."""
        one, other = self.choice(rows), self.choice(rows)
        return replace(one, **{name: getattr(other, name) for name in one.__struct_fields__ if self.random() < odds})

    def lasting(self) -> Lasting:
        traits = self.sample(sorted(authors_traits()), self.randint(0, 3))
        return Lasting(
            "brewed",
            self.choice((None, None, self.choice(get_args(Condition)))),
            {name: self.choice((1, 1, 2, 30)) for name in traits},
            hurts=self.choice((None, None, None, "1d2")),
            heals=self.choice((0, 0, 0, 1)),
            every=self.choice((1, 60)),
            stacks=self.random() < 0.2,
        )

    def power(self) -> Power:
        power = self.crossed(self.powers, 0.15)
        if power.lasting and self.random() < 0.5:
            power = replace(power, lasting=replace(self.lasting(), lasts=self.choice((None, "1", "1d6"))))
        if self.random() < 0.15:
            power = replace(power, reach=self.choice(get_args(Reach)))
        return replace(power, then=(self.choice(self.powers),)) if self.random() < 0.15 else power

    def spell(self, spell_id: str) -> Spell:
        tradition, known = self.choice(get_args(Tradition)), self.random() < 0.5
        return Spell(spell_id, spell_id.title(), tradition, 1, {"cast": self.power()}, well_known=known)

    def item(self, item_id: str) -> MagicItem:
        item = replace(self.crossed(list(srd().magic_items.values()), 0.1), id=item_id, name=item_id.title())
        changes = (
            replace(item, uses={"use": self.power()}),
            replace(item, worn=self.lasting(), ruling=SECRET),
            replace(item, on_hit=self.power()),
            replace(item, uses={}, spells=None, spell_ids=(self.choice(SPELL_IDS),)),
        )
        return self.choice(changes)

    def character_class(self) -> CharacterClass:
        kind = self.crossed([each for each in srd().classes.values() if each.first_level], 0.3)
        lacks = self.choice(("climb", "find_traps", "open_locks", "hide"))
        ranks = tuple(
            replace(rank, skills={name: chance for name, chance in rank.skills.items() if name != lacks})
            for rank in kind.ranks[: self.choice((1, 3, 14))]
        )
        return replace(kind, id=CLASS_ID, name="Delver", ranks=ranks, ruling=self.choice((None, SECRET)))
