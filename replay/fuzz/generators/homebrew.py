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
from delvelog.replay.fuzz.generators.choices import Chooser, Luck
from delvelog.replay.fuzz.generators.draws import SECRET

S = TypeVar("S", bound=Struct)

# Every adventure uses the same ids, so that they collide in a campaign.
CLASS_ID, SPELL_IDS, ITEM_IDS = "delver", ("hex", "boon"), ("relic", "trinket")


def random_homebrew(luck: Random | Luck) -> dict[str, list[CharacterClass] | list[Spell] | list[MagicItem]]:
    brewer = _Brewer(luck)
    spells = [brewer.sound(partial(brewer.spell, each)) for each in SPELL_IDS]
    brewer.spells = spells
    items = [brewer.sound(partial(brewer.item, each)) for each in ITEM_IDS]
    return {"classes": [brewer.sound(brewer.character_class)], "spells": spells, "magic_items": items}


class _Brewer(Chooser):
    def __init__(self, luck: Random | Luck) -> None:
        super().__init__(luck)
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
        one, other = self.one(rows), self.one(rows)
        fields = one.__struct_fields__
        return replace(one, **{name: getattr(other, name) for name in self.some(fields, round(2 * odds * len(fields)))})

    def lasting(self) -> Lasting:
        traits = self.some(sorted(authors_traits()))
        return Lasting(
            "brewed",
            self.one((None, None, self.one(get_args(Condition)))),
            {name: self.one((1, 1, 2, 30)) for name in traits},
            hurts=self.one((None, None, None, "1d2")),
            heals=self.one((0, 0, 0, 1)),
            every=self.one((1, 60)),
            stacks=self.chance(0.2),
        )

    def power(self) -> Power:
        power = self.crossed(self.powers, 0.15)
        if power.lasting and self.chance(0.5):
            power = replace(power, lasting=replace(self.lasting(), lasts=self.one((None, "1", "1d6"))))
        if self.chance(0.15):
            power = replace(power, reach=self.one(get_args(Reach)))
        return replace(power, then=(self.one(self.powers),)) if self.chance(0.15) else power

    def spell(self, spell_id: str) -> Spell:
        tradition, known = self.one(get_args(Tradition)), self.chance(0.5)
        return Spell(spell_id, spell_id.title(), tradition, 1, {"cast": self.power()}, well_known=known)

    def item(self, item_id: str) -> MagicItem:
        item = replace(self.crossed(list(srd().magic_items.values()), 0.1), id=item_id, name=item_id.title())
        changes = (
            replace(item, uses={"use": self.power()}),
            replace(item, worn=self.lasting(), ruling=SECRET),
            replace(item, on_hit=self.power()),
            replace(item, uses={}, spells=None, spell_ids=(self.one(SPELL_IDS),)),
        )
        return self.one(changes)

    def character_class(self) -> CharacterClass:
        kind = self.crossed([each for each in srd().classes.values() if each.first_level], 0.3)
        lacks = self.one(("climb", "find_traps", "open_locks", "hide"))
        ranks = tuple(
            replace(rank, skills={name: chance for name, chance in rank.skills.items() if name != lacks})
            for rank in kind.ranks[: self.one((1, 3, 14))]
        )
        return replace(kind, id=CLASS_ID, name="Delver", ranks=ranks, ruling=self.one((None, SECRET)))
