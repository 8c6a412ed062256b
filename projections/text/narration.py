"""Events and rejections in English, with names in place of ids."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec

from delvelog.domain import events as ev
from delvelog.domain.base.grid import STEPS
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import BattleDeclaration
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.goods import Lot
from delvelog.domain.content.sheets import Enchantment
from delvelog.domain.content.terms import Mode
from delvelog.domain.rules.names import in_words
from delvelog.projections.glossary import Glossary
from delvelog.projections.text.lines import WITH_A_CASE, Lines, Verbatim

# Where an event's own line shows an id that has no name, or reads badly with a name.
_REWORDED: dict[type[ev.Event], str] = {
    ev.AttackHitEvent: "{attacker_id} hits {defender_id}{weapon} ({roll}{modifier:+} vs {required}).",
    ev.AttackMissedEvent: "{attacker_id} misses {defender_id}{weapon} ({roll}{modifier:+} vs {required}).",
    ev.AutoHitEvent: "{attacker_id} can't miss {defender_id}{weapon}.",
    ev.SpellCastEvent: "{caster_id} casts {spell_id}{aim}.",
    ev.ItemAcquiredEvent: "{character_id} gets {goods}.",
    ev.ItemsLostEvent: "{character_id} {deed} {goods}{how}.",
    ev.MemberRemovedEvent: "{character_id} {deed}.",
    ev.ItemConsumedEvent: "{character_id} uses up {lot}.",
    ev.ItemIdentifiedEvent: "{looks} is known for what it is: {template_id}.",
    ev.ItemEnchantedEvent: "{looks} is {enchantment}.",
    ev.CacheEmptiedEvent: "The party empties a cache.",
    ev.HoardGeneratedEvent: "A hoard is rolled.",
    ev.KnownAsEvent: "The {kind} {name} has a new id on the party's sheets.",
    ev.TrapFoundEvent: "{character_id} finds a trap {where}.",
    ev.TrapRemovedEvent: "{character_id} removes the trap {where}.",
    ev.TrapHeldEvent: "{character_id} can't remove the trap {where}.",
    ev.TrapSafeEvent: "{character_id} does not set off the trap {where}.",
    ev.TrapSprungEvent: "{character_id} springs a trap {where}.",
}
_ITEM_FIELDS = frozenset({"item", "item_id", "instance_id", "weapon_id"})
_CREATURE_FIELDS = frozenset({"character_id", "target_id", "attacker_id", "defender_id", "caster_id", "monster_id"})
_TARGET_FIELDS = frozenset({"target", "target_id", "targets"})
_PLAIN_FIELDS = frozenset({"command", "modes"})
_PART_FIELDS = frozenset({"feature", "feature_id", "area_id"})
_GUESSED = frozenset({"item", "spell", "target", "template"})
_PLACES = {"cell": "the spot", "edge": "the way"}
_FINDS = {
    "secret_door": "a secret door to the {}",
    "room_trap": "a trap",
    "construction": "a trick of construction",
    "hidden_way": "a hidden way ({})",
    "hidden_cache": "a hidden cache",
}
_MOVES = {"close": "close", "fighting_withdrawal": "withdraw, fighting"}
_PARTINGS: dict[ev.Parting, str] = {
    "dismissed": "is dismissed",
    "unpaid": "leaves the party, unpaid",
    "quit": "quits the party",
    "fled": "runs off, and leaves the party",
    "lost": "is lost to the party",
}
# What is said before the goods, and after them.
_LOSSES: dict[ev.Loss, tuple[str, str]] = {
    "bait": ("drops", " as bait"),
    "destroyed": ("sees", " destroyed"),
    "paid": ("gives up", " in payment"),
    "abandoned": ("abandons", ""),
}
_TIMES: dict[Mode, str] = {
    "town": "in town",
    "exploring": "in a dungeon",
    "traveling": "in the wilderness",
    "encounter": "during an encounter",
    "battle": "during a battle",
    "game_over": "now that the party has fallen",
    "victory": "now that the adventure is won",
    "left": "between adventures",
}
# Those that have a case in `Narrator._fields`.
_WITH_NAMES = (
    *(ev.AttackEvent, ev.SpellEvent, ev.ItemConsumedEvent, ev.ItemIdentifiedEvent, ev.ItemEnchantedEvent),
    *(ev.KnownAsEvent, ev.TrapEvent, ev.SearchFoundEvent, ev.LocationEnteredEvent, ev.RulingNeededEvent),
    *(ev.ItemsLostEvent, ev.MemberRemovedEvent),
)
_MOST_LINES = 20_000
_encode = msgspec.json.Encoder().encode


class Narrator(Lines):
    """It names places and things too. With a players' glossary it gives no name that they don't know."""

    _with_a_case = (*WITH_A_CASE, *_WITH_NAMES)
    _reworded = _REWORDED

    def _refusal(self, rejection: Rejection) -> str:
        if rejection.code == "session.command.wrong_mode" and (when := _TIMES.get(rejection.params.get("mode", ""))):
            return f"The command to {{command}} can't be used {when}."
        return super()._refusal(rejection)

    def _params(self, rejection: Rejection) -> dict[str, Any]:
        """An id that its reader has not been shown is given back as it was sent."""
        return {
            name: Verbatim(value) if name in _GUESSED and not self._is_shown(value) else value
            for name, value in rejection.params.items()
        }

    def _is_shown(self, value: object) -> bool:
        return not isinstance(value, str) or self.glossary.has_shown(value)

    def _fields(self, event: ev.Event) -> dict[str, Any]:
        fields, glossary = super()._fields(event), self.glossary
        if type(event) is ev.ClockMovedEvent:  # one event in eight
            return fields
        match event:
            case ev.AttackEvent(attack_name=name):
                fields["weapon"] = _with(name)
            case ev.SpellEvent(spell_id=spell_id):
                fields["spell_id"] = Verbatim(glossary.spell(spell_id, fields.get("reversed", False)))
                fields["aim"] = self._aim(fields.get("targets", ()))
            case ev.MemberRemovedEvent(why=parting):
                fields["deed"] = _PARTINGS.get(parting, "leaves the party")
            case ev.ItemsLostEvent(why=loss):
                fields["deed"], fields["how"] = _LOSSES.get(loss, ("loses", ""))
            case ev.ItemConsumedEvent(_, item_id, quantity):
                fields["lot"] = Lot(item_id, quantity)
            case ev.ItemIdentifiedEvent(instance_id) | ev.ItemEnchantedEvent(instance_id):
                fields["looks"] = glossary.looks(instance_id).replace("a magic", "A magic")
            case ev.KnownAsEvent(kind, _, new_id):
                fields["name"] = Verbatim(glossary.row(kind, new_id))
            case ev.TrapEvent(trap_ref):
                fields["where"] = "in the room" if trap_ref.startswith("area:") else "on something here"
            case ev.SearchFoundEvent(found=found):
                parts = [each.partition(":") for each in found]
                fields["found"] = [_FINDS.get(kind, in_words(kind)).format(what) for kind, _, what in parts]
            case ev.LocationEnteredEvent("area", area_id, str(dungeon_id), int(number)):
                fields["location"] = glossary.area(dungeon_id, number, area_id)
            case ev.LocationEnteredEvent(_, _, str(dungeon_id), int(number)):
                fields["location"] = f"{glossary.dungeon(dungeon_id)}, level {number}"
            case ev.RulingNeededEvent(kind, subject_id, _, detail):
                fields["subject_id"] = Verbatim("a trap" if kind == "trap" else glossary.kind(subject_id))
                fields["detail"] = re.sub(r"[\w-]+", lambda word: self._in_detail(kind, word[0]), detail)
        return fields

    def _in_detail(self, kind: str, word: str) -> str:
        """A trap's detail is its author's text. The rules write the others, with ids."""
        return word if kind == "trap" else self.glossary.creature(word) or in_words(word)

    def _text(self, field: str, text: str) -> str:
        glossary = self.glossary
        if field in _CREATURE_FIELDS and (name := glossary.creature(text)):
            return name
        if field in _ITEM_FIELDS:
            return glossary.item(text)
        if field in ("spell", "spell_id"):
            return glossary.spell(text)
        if field in ("template", "template_id"):
            return glossary.kind(text)
        if field in ("dungeon", "dungeon_id"):
            return glossary.dungeon(text)
        if field in _TARGET_FIELDS:
            return glossary.creature(text) or _PLACES.get(text.partition(":")[0]) or glossary.item(text)
        if field in _PART_FIELDS:
            return glossary.part(text)
        return in_words(text) if field in _PLAIN_FIELDS else super()._text(field, text)

    def _words(self, field: str, value: object) -> str:
        glossary = self.glossary
        match value:
            case Lot(item_id, quantity):
                return glossary.item(item_id) + (f" x{quantity:,}" if quantity > 1 else "")
            case MemorizedSpell(spell_id, reverse):
                return glossary.spell(spell_id, reverse)
            case Enchantment(template_id):
                return glossary.kind(template_id)
            case ev.Finding(what, direction, feet):
                return super()._words(field, ev.Finding(glossary.item(what), direction, feet))
            case BattleDeclaration():
                return self._declared(value) + ", and give up the shield to stop a blow" * value.splinter
        return super()._words(field, value)

    def _aim(self, targets: tuple[str, ...]) -> str:
        if len(targets) == 1 and targets[0] in STEPS:
            return f" to the {targets[0]}"
        shown = [each for each in dict.fromkeys(targets) if self._is_shown(each) or each.partition(":")[0] in _PLACES]
        return f" on {self._words('targets', shown)}" if shown else ""

    def _declared(self, declared: BattleDeclaration) -> str:
        """In words that follow "means to"."""
        group = self.glossary.creature(declared.target_group_id or "") or ""
        aim = self._aim(declared.targets) or (f" at {group}" if group else "")
        match declared.action:
            case "attack":
                return self._declared_attack(declared, group)
            case "move" if declared.trades_places:
                return f"trade places with {self._words('target', declared.replacement_id)}"
            case "give_item":
                return (
                    f"give {self.glossary.item(declared.item_id or '')} to {self._words('targets', declared.targets)}"
                )
            case "move":
                closing = f" with {group}" if declared.move == "close" else ""
                return _MOVES.get(declared.move or "", "retreat") + closing
            case "cast":
                return f"cast {self.glossary.spell(declared.spell_id or '', declared.reversed)}{aim}"
            case "use_item":
                return f"use {self.glossary.item(declared.item_id or '')}{aim}"
            case "turn_undead":
                return "turn the undead"
        return in_words(declared.action)

    def _declared_attack(self, declared: BattleDeclaration, group: str) -> str:
        named = list(filter(None, map(self.glossary.creature, dict.fromkeys(declared.targets))))
        verb = "back-stab" if declared.back_stab else "brace against" if declared.brace else "attack"
        weapon = _with(self.glossary.item(declared.weapon_id) if declared.weapon_id else "Unarmed")
        if declared.weapon_id and declared.item_id and self._is_ammunition(declared.item_id):
            weapon += _with(self.glossary.item(declared.item_id)).replace(" with", " and", 1)
        words = f"{verb} {' or else '.join(named) or group or 'the monsters'}{weapon}"
        if declared.move == "fighting_withdrawal":
            return f"{words}, and withdraw"
        return f"close and {words}" if declared.move == "close" else words

    def _is_ammunition(self, item_id: str) -> bool:
        """An attack passes over any other `item_id`, so its line does too."""
        row = self.glossary.catalog.equipment.get(item_id)
        return self._is_shown(item_id) and (row.kind == "ammunition" if row else self.glossary.item(item_id) != item_id)


class Chronicler:
    """For telling much of a log whose names are all known. Events recur, so it remembers its latest lines."""

    def __init__(self) -> None:
        self._lines: dict[bytes, str] = {}
        self._era: int | None = None
        self._narrator = Narrator()

    def lines(self, events: Iterable[ev.Event], glossary: Glossary) -> list[str]:
        if self._era != (era := glossary.names.era(glossary.seq)) or len(self._lines) > _MOST_LINES:
            self._lines, self._era = {}, era
        if glossary is not self._narrator.glossary:
            self._narrator = Narrator(glossary)
        known, say = self._lines, self._narrator.say
        return [known.get(key := _encode(event)) or known.setdefault(key, say(event)) for event in events]


@lru_cache(256)
def _with(attack_name: str) -> str:
    """A character has no gender, so a weapon is "a sword". One with a name of its own keeps it."""
    if attack_name == "Unarmed":
        return " unarmed"
    if not attack_name.islower() and attack_name not in (each.name for each in srd().equipment.values()):
        return f" with {attack_name}"
    name = attack_name.lower().partition(" (")[0]
    if name.endswith("s") or name in ("oil", "holy water"):
        return f" with {name}"
    return f" with {'an' if name[:1] in tuple('aeiou') else 'a'} {name}"
