"""Every way to cast a spell or use an item, and the SRD's page for each row."""

import re
from typing import NamedTuple

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.rows.spells import Spell
from tests.magic.casters import grant
from tests.scenes import GLOW, A, exploring, hero

ITEMS, SPELLS = srd().magic_items.values(), srd().spells.values()
# The page of the items that have none to themselves.
SHARED_PAGES = {
    "sword": "Swords", "weapon": "Weapons", "armour": "Armour_and_Shields", "scroll": "Scrolls_and_Maps",
    "potion": "Potion_of_Control",
}  # fmt: skip
# Someone of each kind that a power may ask for.
PREY = {
    "snake": "rock_python", "animal": "grizzly_bear", "dragon": "white_dragon", "giant": "hill_giant", "human": "noble",
    "plant": "treant", "undead": "skeleton", "slime": "green_slime", "arcane": "elf_monster", "person": "gnoll",
}  # fmt: skip


def _bare(text):
    return re.sub(r"[^a-z0-9]", "", text.lower())


def page_of(pages, row):
    """The text of a spell's or an item's page."""
    name = _bare(row.name)
    if isinstance(row, Spell):
        heading = f"Level {'Cleric' if row.tradition == 'divine' else 'Magic-User'} Spell"
        titles = [each for each in pages if re.match(rf"{name}(?!ning)", _bare(each)) and heading in pages[each]]
        return pages[min(titles, key=len)]
    titles = [each for each in pages if "_" in each and name.startswith(_bare(each))]
    return pages[max(titles, key=len) if titles else SHARED_PAGES[row.category]]


class Way(NamedTuple):
    """One mode of a spell or an item."""

    row: Spell | MagicItem
    mode: str
    power: Power
    reverse: bool = False

    def __str__(self):
        return f"{self.row.id}-{'reversed-' * self.reverse}{self.mode}"

    @property
    def is_spell(self):
        return isinstance(self.row, Spell)

    @property
    def prey(self):
        if self.power.only:
            return PREY.get(self.power.only[0], "gnoll")
        return "ogre" if self.power.least else "gnoll"

    def stage(self, *, lit=True, friends=1, ruleset=None):
        """A scene in which A, a human, is ready to use it; and the declaration, less its targets."""
        kind = self.row.tradition if self.is_spell else self.row.users
        class_id = {"divine": "cleric", "anyone": "fighter"}.get(kind, "magic_user")
        memory = [cmd.MemorizedSpell(self.row.id, self.reverse and kind == "arcane")] if self.is_spell else []
        user = hero(class_id, level=9, hp=900, memorized_spells=memory, effects=[GLOW] if lit else [])
        others = [hero(hp=900, wields=["sword"]) for _ in range(friends)]
        scene = exploring(party=[user, *others], ruleset=ruleset)
        if self.is_spell:
            return scene, {"action": "cast", "spell_id": self.row.id, "spell_mode": self.mode, "reversed": self.reverse}
        item_id = grant(scene, self.row.id, equip=self.row.category not in ("potion", "scroll") and not self.row.base)
        scene.given(cmd.IdentifyItem(A, item_id))
        if self.row.category == "sword":
            scene.given(cmd.EquipItem(A, item_id))
        return scene, {"action": "use_item", "item_id": item_id, "spell_mode": self.mode}


WAYS = [
    *(
        Way(each, mode, power, back)
        for each in SPELLS
        for back in (False, True)
        for mode, power in each.form(back).items()
    ),
    *(Way(each, mode, power) for each in ITEMS for mode, power in each.uses.items()),
]


def round_of(fields, *targets, group="group-0001"):
    """A's declaration, while everyone else holds."""
    declaration = cmd.BattleDeclaration(A, target_group_id=group, targets=targets, **fields)
    return cmd.ResolveBattleRound((declaration,), hold_rest=True)


def refusals(outcome):
    return [each.code for each in outcome.rejections]
