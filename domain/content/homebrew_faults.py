"""Checking an author's own classes, spells and magic items, so that no part of one silently does nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

import msgspec

from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.rows.classes import SENSES, SKILLS, CharacterClass
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.powers import SENSED, Lasting, Power
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.terms import MAX_MONSTERS
from delvelog.domain.content.vocabulary import Vocabulary, authors_traits

MOST_POWERS = 20  # in one mode, with all that it leads to
MOST_COPIES = 20

# The kinds of power that read a field. Any kind reads the others.
_READ_BY = {
    "dice": ("harm", "heal", "drain", "provide"),
    "per_level": ("harm",),
    "half": ("harm",),
    "destroys": ("harm", "kill"),
    "lasting": ("lay", "revive", "summon", "referee"),
    "names": ("cure", "drain", "revive", "summon", "corrode", "sense", "provide"),
    "within": ("revive",),
}
_NEEDS = {"harm": "dice", "heal": "dice", "cure": "names", "summon": "names", "sense": "names", "provide": "names"}
_NAMES = {"drain": ("halfway", "level_minimum"), "corrode": ("metal",), "sense": SENSED}
# Fields that matter only to a power that lands on creatures.
_ON_CREATURES = ("save", "percent", "only", "never", "least", "most", "then", "on_save", "otherwise")
_SIGNED = ("ac", "attack", "damage", "morale", "resist_", "save")


class HomebrewFaults(Faults):
    """`catalog` already has the rows laid over it, with the equipment and monsters that they name."""

    def __init__(
        self,
        catalog: Catalog,
        root: str,
        classes: Sequence[CharacterClass] = (),
        spells: Sequence[Spell] = (),
        magic_items: Sequence[MagicItem] = (),
        *,
        brought: bool = False,
    ) -> None:
        """Rows that a character has `brought` may speak of creatures, elements or effects that stayed at home."""
        self.catalog, self.words, self._brought = catalog, Vocabulary(catalog), brought
        core = catalog.core
        self._ids(classes, f"{root}.classes", core.classes)
        self._ids(spells, f"{root}.spells", core.spells)
        self._ids(magic_items, f"{root}.magic_items", [*core.magic_items, *catalog.equipment])
        for index, kind in enumerate(classes):
            self._class(kind, f"{root}.classes[{index}]")
        for index, spell in enumerate(spells):
            self._spell(spell, f"{root}.spells[{index}]")
        for index, item in enumerate(magic_items):
            self._item(item, f"{root}.magic_items[{index}]")

    def _ids(self, rows: Sequence[CharacterClass | Spell | MagicItem], path: str, taken: Iterable[str]) -> None:
        self.unless_unique(((f"{path}[{index}].id", row.id) for index, row in enumerate(rows)), taken)

    def _among(self, names: Iterable[str], known: Collection[str], path: str, what: str) -> None:
        for name in names:
            if name not in known:
                hint = "" if self.is_full else did_you_mean(name, known)
                self.unless(False, path, f"{name!r} is no {what}{hint}")

    def _known_words(self, names: Iterable[str], known: Collection[str], path: str, what: str) -> None:
        self._among(() if self._brought else names, known, path, what)

    def _spelt_words(self, names: Iterable[str], known: Collection[str], path: str) -> None:
        self.unless_spelt(() if self._brought else names, known, path)

    def _dice(self, text: str | None, path: str, least: int = 0, most: int = 10**6) -> None:
        before = len(self)
        self.unless_dice(text, path)
        if text is not None and len(self) == before:
            dice = parse_dice(text)
            self.unless(least <= dice.least and dice.most <= most, path, f"it must come to {least:,} to {most:,}")

    def _class(self, kind: CharacterClass, path: str) -> None:
        xp = [rank.xp for rank in kind.ranks]
        rises = all(lower < higher for lower, higher in pairwise(xp))
        self.unless(xp[0] == 0 and rises, f"{path}.ranks", "`xp` starts at 0, and rises with each rank")
        casts = kind.spell_list or any(any(rank.spells) for rank in kind.ranks)
        self.unless(kind.magic or not casts, path, "a class with spells needs `magic`")
        for index, rank in enumerate(kind.ranks):
            self._among(rank.skills, SKILLS, f"{path}.ranks[{index}].skills", "skill")
        self.unless(kind.first_level or len(kind.ranks) == 1, f"{path}.ranks", "a class of level 0 has one rank")
        self._among(kind.senses, SENSES, f"{path}.senses", "sense")
        self._among(kind.only_weapons, self.catalog.equipment, f"{path}.only_weapons", "weapon")
        self._among(kind.barred_weapons, self.catalog.equipment, f"{path}.barred_weapons", "weapon")

    def _spell(self, spell: Spell, path: str) -> None:
        paired = bool(spell.reversed_name) == bool(spell.reversed_modes)
        self.unless(paired, path, "`reversed_name` and `reversed_modes` go together")
        if spell.spell_list:
            self._spelt_words([spell.spell_list], self.words.spell_lists, f"{path}.spell_list")
        for field, modes in (("modes", spell.modes), ("reversed_modes", spell.reversed_modes)):
            for mode, power in modes.items():
                self._mode(power, f"{path}.{field}[{mode!r}]")

    def _item(self, item: MagicItem, path: str) -> None:
        self.unless_free_id(item.id, f"{path}.id")
        self._among([item.base] if item.base else (), self.catalog.equipment, f"{path}.base", "item")
        self._among(item.shot_from, self.catalog.equipment, f"{path}.shot_from", "weapon")
        self._known_words(item.versus, self.words.kinds, f"{path}.versus", "kind of creature")
        self._known_words(item.thrown_by, self.words.kinds, f"{path}.thrown_by", "race")
        self._among(item.spell_ids, self.catalog.spells, f"{path}.spell_ids", "spell")
        self._spelt_words(item.harms_as, self.words.elements, f"{path}.harms_as")
        self._dice(item.charges, f"{path}.charges", most=1_000)
        self._dice(item.quantity, f"{path}.quantity", 1, 1_000)
        self._dice(item.spells, f"{path}.spells", 1, 20)
        self._parts_fit(item, path)
        for mode, power in item.uses.items():
            self._mode(power, f"{path}.uses[{mode!r}]")
        if item.on_hit:
            self._mode(item.on_hit, f"{path}.on_hit", aimed=False)
        if item.worn:
            self.lasting(item.worn, f"{path}.worn")
            timed = item.worn.lasts or item.worn.per_level or item.worn.fatal or item.worn.bound
            self.unless(not timed, f"{path}.worn", "it lasts for as long as the item is worn")

    def _parts_fit(self, item: MagicItem, path: str) -> None:
        base = self.catalog.equipment.get(item.base or "")
        is_suit = item.category == "armour"
        is_arm = base is not None and not is_suit and (base.kind == "ammunition" or bool(base.damage))
        if base and is_suit != (base.kind in ("armour", "shield")):
            self.unless(False, f"{path}.base", f"{base.id!r} is no base for the category {item.category!r}")
        if not is_arm and (base or not item.base):
            self.unless(item.category not in ("sword", "weapon"), path, "it needs a weapon as its `base`")
            fields = ("versus", "harms_as", "shot_from", "thrown_by", "on_hit", *(() if is_suit else ("bonus",)))
            self._unread(item, fields, path, "without a weapon as its `base`")
        if item.category in ("potion", "scroll"):
            self._unread(item, ("base", "worn", "ruling"), path, f"for a {item.category}: give it `uses`")
        sources = [each for each in (item.uses, item.spells, item.spell_ids) if each]
        self.unless(len(sources) < 2, path, "give only one of `uses`, `spells` and `spell_ids`")
        traditions = {self.catalog.spells[each].tradition for each in item.spell_ids if each in self.catalog.spells}
        self.unless(len(traditions) < 2, f"{path}.spell_ids", "they are all arcane, or all divine")
        self.unless(item.wait or not item.per_target, path, "`per_target` needs `wait`")

    def _unread(self, row: MagicItem | Power, fields: Iterable[str], path: str, why: str) -> None:
        given = msgspec.to_builtins(row)
        for field in fields:
            self.unless(field not in given, f"{path}.{field}", f"`{field}` does nothing {why}")

    def _mode(self, power: Power, path: str, *, aimed: bool = True) -> None:
        steps = list(_steps(power, path))
        self.unless(len(steps) <= MOST_POWERS, path, f"it leads to more than the limit of {MOST_POWERS} powers")
        for step, place in steps[:MOST_POWERS]:
            self._power(step, place)
            self._reach(step, place, aimed=aimed and step is power)

    def _power(self, power: Power, path: str) -> None:
        does = power.does
        unread = (field for field, kinds in _READ_BY.items() if does not in kinds)
        self._unread(power, unread, path, f"when `does` is {does!r}")
        if needed := _NEEDS.get(does):
            self.unless(getattr(power, needed), path, f"{does!r} needs `{needed}`")
        self.unless(does != "lay" or power.lasting or power.then, path, "'lay' needs `lasting`")
        if not power.save:
            self._unread(power, ("half", "save_bonus", "on_save"), path, "without `save`")
        if (does, power.dice) != ("harm", "hp"):
            self._dice(power.dice, f"{path}.dice", int(does == "drain"), 10**6 if does in ("harm", "heal") else 1_000)
        self.unless(does != "provide" or (power.dice or "1").isdecimal(), f"{path}.dice", "give a plain number")
        self._dice(power.count, f"{path}.count", most=MAX_MONSTERS)
        self._dice(None if power.budget == "level" else power.budget, f"{path}.budget")
        self._known_words(power.only, self.words.kinds, f"{path}.only", "kind of creature")
        self._known_words(power.never, self.words.kinds, f"{path}.never", "kind of creature")
        self._spelt_words([power.element] if power.element else (), self.words.elements, f"{path}.element")
        self._names(power, f"{path}.names")
        if power.lasting:
            self.lasting(power.lasting, f"{path}.lasting")

    def _names(self, power: Power, path: str) -> None:
        if power.does == "summon":
            self._among(power.names, self.catalog.monsters, path, "monster")
            self.unless(len(power.names) < 2, path, "it summons one kind of monster")
        elif power.does == "provide":
            self._among(power.names, self.catalog.equipment, path, "item")
        elif power.does == "cure":
            self._known_words(power.names, self.words.ailments, path, "condition or kind of effect")
        elif power.does in _NAMES:
            self._among(power.names, _NAMES[power.does], path, f"name that {power.does!r} takes")
        else:
            self._spelt_words(power.names, self.words.elements, path)

    def _reach(self, power: Power, path: str, *, aimed: bool) -> None:
        """A power that is not `aimed` lands on whomever the one before it, or a blow, has reached."""
        does, reach = power.does, power.reach
        at_large = does in ("provide", "summon") or (does == "sense" and power.names != ("alignment",))
        if not aimed:
            self.unless(does == "referee" or not power.ruling, path, "here, only a 'referee' power has a `ruling`")
            self.unless(not at_large and does != "unlock", path, f"this {does!r} can't be done to a creature")
            return
        if at_large:
            self.unless(reach == "self" and "alignment" not in power.names, path, f"this {does!r} has the reach 'self'")
        elif does == "sense":
            self.unless(reach not in ("self", "side"), path, "alignment is sensed in another creature")
        elif does == "unlock":
            self.unless(reach == "side", path, "'unlock' has the reach 'side'")
        elif reach == "side":
            self.unless(does == "lay" and power.lasting, path, "only 'lay' and 'unlock' reach a side")
        if at_large or reach == "side" or (does, reach) == ("referee", "self"):
            self._unread(power, _ON_CREATURES, path, "for a power that lands on no creature")
        if reach != "many":
            unread = [*(() if reach == "allies" else ["count"]), *(() if does == "summon" else ["budget"])]
            self._unread(power, unread, path, "unless `reach` is 'many'")
        self.unless(reach != "allies" or (power.count or "1").isdecimal(), f"{path}.count", "give a plain number")

    def lasting(self, lasting: Lasting, path: str) -> None:
        self.unless(lasting.condition != "dead", f"{path}.condition", "death does not wear off: use 'kill'")
        self._dice(lasting.copies, f"{path}.copies", 1, MOST_COPIES)
        self._dice(lasting.lasts, f"{path}.lasts")
        self._dice(lasting.hurts, f"{path}.hurts")
        for name, value in lasting.traits.items():
            self.unless(name in authors_traits(), f"{path}.traits", f"{name!r} is the engine's own to give")
            sound = value > 0 or (value < 0 and name.startswith(_SIGNED))
            self.unless(sound, f"{path}.traits", f"{name!r} can't be {value}")


def _steps(power: Power, path: str) -> Iterator[tuple[Power, str]]:
    yield power, path
    for index, further in enumerate(power.then):
        yield from _steps(further, f"{path}.then[{index}]")
    for field, other in (("on_save", power.on_save), ("otherwise", power.otherwise)):
        if other:
            yield from _steps(other, f"{path}.{field}")
