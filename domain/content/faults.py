"""Collecting what is wrong with a document, each fault with its place."""

import re
from collections.abc import Container, Iterable

from delvelog.domain.base.dice import check_spacing, parse_dice
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.templates import ItemTemplate

_ISSUED = re.compile(r"(magic-item|valuable)-\d+")


class Faults(list[str]):
    def unless(self, sound: object, path: str, fault: str) -> None:
        if not sound:
            self.append(f"{fault} - at `{path}`")

    def unless_known(self, name: str, known: Container[str], path: str, what: str) -> None:
        self.unless(name in known, path, f"no {what} has the id {name!r}")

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
        self.unless(not _ISSUED.fullmatch(template.id), path, f"ids like {template.id!r} are the engine's to give")

    def raise_any(self, what: str) -> None:
        if self:
            more = f"\nand {len(self) - 20} more" if len(self) > 20 else ""
            raise InputError(f"{what}: " + "\n".join(self[:20]) + more)
