"""Collecting what is wrong with a document, each fault with its place."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from delvelog.domain.base.dice import check_spacing, parse_dice
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.spelling import Speller, slip_for
from delvelog.domain.content.hazards import LastingModifier, TrapEffect
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.treasure import treasure_types
from delvelog.domain.content.templates import ItemTemplate

ISSUED = re.compile(r"(magic-item|valuable)-\d+")


class Faults(list[Fault]):
    @cached_property
    def _speller(self) -> Speller:
        return Speller()

    def unless(self, sound: object, path: str, fault: str) -> None:
        if not sound:
            self.append(Fault(fault, path))

    def unless_known(self, name: str, known: Collection[str], path: str, what: str) -> None:
        if name not in known:
            self.append(Fault(f"no {what} has the id {name!r}", path, self._speller.nearest(name, known, what)))

    def unless_unique(self, named: Iterable[tuple[str, object]], taken: Iterable[object] = ()) -> None:
        seen = set(taken)
        for path, name in named:
            self.unless(name not in seen, path, f"{name!r} is already in use")
            seen.add(name)

    def unless_dice(self, text: str | None, path: str) -> int:
        """Returns the most that the dice can show."""
        try:
            check_spacing(text or "")
            return 0 if text is None else parse_dice(text).most
        except InputError as error:
            self.unless(False, path, str(error))
            return 0

    def unless_item(self, template: ItemTemplate, path: str) -> None:
        self.unless_dice((template.combat or template).damage, f"{path}.damage")
        self.unless(template.damage or template.item_type != "weapon", path, "a weapon needs `damage`")
        self.unless_free_id(template.id, path)

    def unless_level(self, level: int, kind: CharacterClass, path: str) -> None:
        levels = f"has {len(kind.ranks)} levels, from 1" if kind.first_level else "is of level 0"
        self.unless(0 <= level - kind.first_level < len(kind.ranks), path, f"a {kind.id} {levels}")

    def unless_effect(self, effect: TrapEffect, path: str) -> None:
        self.unless_dice(effect.damage_dice, f"{path}.damage_dice")
        self.unless_dice(effect.condition_duration_dice, f"{path}.condition_duration_dice")
        self.unless(
            self.unless_dice(effect.volley_dice, f"{path}.volley_dice") <= 1_000, path, "a volley of over 1,000"
        )
        self.unless(effect.damage_dice or not effect.volley_dice, path, "a volley needs `damage_dice`")
        self.unless(effect.kills or not effect.poison, f"{path}.poison", "only a trap that `kills` can be poison")
        timed = effect.condition_duration_dice or effect.condition_duration_amount
        self.unless(effect.condition or not timed, path, "a duration needs a `condition`")
        if effect.modifier:
            self._unless_modifier(effect.modifier, f"{path}.modifier")

    def _unless_modifier(self, modifier: LastingModifier, path: str) -> None:
        self.unless_dice(modifier.duration_dice, f"{path}.duration_dice")
        lengths = bool(modifier.duration_amount) + bool(modifier.duration_dice)
        fault = "a duration is a `duration_unit`, with either `duration_amount` or `duration_dice`"
        self.unless(lengths == bool(modifier.duration_unit), path, fault)
        for index, each in enumerate(modifier.modifiers):
            is_a_score = each.kind != "strength_set" or 3 <= each.value <= 18
            self.unless(is_a_score, f"{path}.modifiers[{index}].value", "Strength is from 3 to 18")

    def unless_free_id(self, item_id: str, path: str) -> None:
        self.unless(not ISSUED.fullmatch(item_id), path, f"ids like {item_id!r} are the engine's to give")

    def unless_spelt(self, names: Iterable[str], known: Collection[str], path: str) -> None:
        """For names that an author may make up. One that is very like a known one is taken for a slip."""
        for name in names:
            if name not in known and not self.is_full and (meant := slip_for(name, known)):
                self.unless(False, path, f"{name!r} looks like a slip for {meant!r}")

    @property
    def is_full(self) -> bool:
        """With this many, no more time goes on guessing what was meant."""
        return len(self) >= 100

    def unless_treasure_type(self, letter: str, path: str) -> None:
        self.unless(len(letter) == 1 and letter in treasure_types(), path, f"{letter!r} is no treasure type")

    def raise_any(self, what: str) -> None:
        if self:
            more = f"\nand {len(self) - 20} more" if len(self) > 20 else ""
            raise InputError(f"{what}: " + "\n".join(map(str, self[:20])) + more)
