"""Filling in what a line left unsaid, from the options that agree with it."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, replace

from delvelog.cli.prompt.fields import CommandFields, fields_of
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import Mistake
from delvelog.domain import commands as cmd
from delvelog.domain.base.values import tag_of
from delvelog.domain.content.catalog import srd
from delvelog.domain.rules.creatures.sides import MELEE_FEET
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import Option
from delvelog.projections.text.scenery import features, in_use, uses
from delvelog.projections.views.game import GroupView
from delvelog.projections.views.sheets import MemberView

# The options offer only a sample of the values that these may take.
_SAMPLED = frozenset(
    {"amount", "coins", "quantity", "modifier", "reason", "rounds", "element", "caster_level", "selections", "n"}
    | {"avert_eyes", "gaze_defense", "source", "roll", "rolls", "round", "splinter"}
)
# These mean little until the options have given them a mode, a target or something to act on.
_LEFT_TO_THE_OPTIONS = (cmd.CastSpell, cmd.UseItem, cmd.Declare)
_NEEDS_ONE_OF = {"selections", "item_ids", "coins"}
# Any able member will do for these, so the prompt does not ask who.
_ANYONE = (
    cmd.ForceDoor, cmd.ListenAtDoor, cmd.PickLock, cmd.Search, cmd.InspectTreasure, cmd.RemoveTreasureTrap,
    cmd.LightSource, cmd.ExtinguishSource, cmd.Parley, cmd.Interact, cmd.TurnUndead, cmd.WakeMember,
)  # fmt: skip
# The modes that a player means who names none.
_USUAL_MODES = ("heal", "hd_budget", "illuminate")
_NOTHING_TO_DO: dict[type[cmd.Command], str] = {
    cmd.OpenDoor: "There is no door here that will open. A stuck one needs `force`, and a locked one `pick`.",
    cmd.ForceDoor: "There is no stuck door here.",
    cmd.Embark: "The party has no boat here that can take it aboard.",
    cmd.EnterDungeon: "There is no way into a dungeon here. Try `go` and the name of one.",
    cmd.TakeTreasure: "There is nothing here to take.",
    cmd.LightSource: "Nobody has a torch or a lantern, and a flame or a tinder box to light it with.",
    cmd.CastSpell: "Nobody has a spell to cast here. To memorize spells, `sleep` and then `prepare`.",
    cmd.PrepareSpells: "Nobody can memorize spells now. A caster does so once a day, after a night's `sleep`.",
    cmd.PurchaseHealing: "The temple can do nothing that the party needs and can pay for.",
}
_ASKS = {"character_id": "who", "recipient_id": "to whom", "target_id": "whom", "item_ids": "what", "item_id": "what"}


def candidates(kind: type[cmd.Command], readings: Sequence[CommandFields], now: Situation) -> list[Option]:
    """The commands that a line may mean. If no option agrees, it is one for the game to accept, or say why not."""
    if kind is cmd.Interact and len(readings) == 1 and "use_id" not in readings[0]:
        _offer_uses(readings[0].get("feature_id"), now)
    if len(readings) == 1 and _is_whole(kind, readings[0]):
        return [Option("", _built(kind, readings[0], now))]
    if len(readings) == 1 and "feature_id" in _missing(kind, readings[0]) and (things := _in_sight(kind, now)):
        return [
            Option(f"{in_words(tag_of(kind)).capitalize()}: {name}", each.command)
            for feature_id, name in things.items()
            for each in candidates(kind, [readings[0] | {"feature_id": feature_id}], now)
        ]
    found = {each.command: each for fields in readings for each in _plainest(_agreeing(kind, fields, now), fields, now)}
    if kind is cmd.PrepareSpells and "selections" not in readings[0] and all(_is_variant(each, {}) for each in found):
        raise Mistake(_NOTHING_TO_DO[kind])
    if len(found) > 1 and kind in _ANYONE:
        return one_member(list(found.values()), now)
    return list(found.values()) or [Option("", _built(kind, _guessed(kind, readings[0], now), now))]


def _offer_uses(feature_id: object, now: Situation) -> None:
    """Naming a person neither swears an oath nor pays a price."""
    for feature in features(now.view):
        if feature.feature_id == feature_id and (len(feature.uses) > 1 or any(each.price for each in feature.uses)):
            raise Mistake(uses(feature).strip())


def _in_sight(kind: type[cmd.Command], now: Situation) -> dict[str, str]:
    """The options know only this cell, but the party can cross the room to any of these."""
    around = now.view.surroundings
    if not around:
        return {each.feature_id: in_words(each.feature_id) for each in now.view.town_features}
    caches = {each.feature_id: in_words(each.feature_id) for each in around.caches}
    usable = {each.feature_id: in_words(each.feature_id) for each in around.features}
    if kind is cmd.TakeTreasure:
        return ({"pile": "what lies on the floor"} if around.pile else {}) | caches
    return usable if kind is cmd.Interact else caches | usable


def _is_whole(kind: type[cmd.Command], fields: CommandFields) -> bool:
    wanted = _NEEDS_ONE_OF & fields_of(kind).keys()
    return kind not in _LEFT_TO_THE_OPTIONS and not _missing(kind, fields) and (not wanted or bool(wanted & {*fields}))


def _missing(kind: type[cmd.Command], fields: CommandFields) -> list[str]:
    return [each.name for each in fields_of(kind).values() if each.required and each.name not in fields]


def _built(kind: type[cmd.Command], fields: CommandFields, now: Situation) -> cmd.Command:
    if missing := _missing(kind, fields):
        asks = (_ASKS.get(each) or f"which {in_words(each.removesuffix('_id'))}" for each in missing)
        raise Mistake(f"Say {' and '.join(asks)}. See `help {in_words(tag_of(kind))}`.")
    return now.rulebook.parse({"command_type": tag_of(kind), **fields})


def _agreeing(kind: type[cmd.Command], fields: CommandFields, now: Situation) -> list[Option]:
    found = []
    for option in now.options_of(kind):
        offered = asdict(option.command)
        if all(_agrees(name, value, offered, now) for name, value in fields.items()):
            kept = _without_others_goods(offered, fields)
            command = _built(kind, kept | _aimed(fields, offered), now)
            found.append(Option(option.label + ("" if command == option.command else ", but as you typed it"), command))
    return found


def _agrees(name: str, value: Any, offered: CommandFields, now: Situation) -> bool:
    if name == "item_ids":
        return bool(offered[name]) and set(offered[name]) <= set(value)
    if name == "coins":
        return bool(offered[name].count)
    if name == "selections":
        return any(each.spell_id == value[0].spell_id for each in offered[name])
    if name == "targets":
        aims = {*offered[name], offered.get("target_group_id")}
        return value[0] in aims or _group_of(value[0], now) in aims - {None}
    return name in _SAMPLED or bool(offered[name] == value)


def _group_of(foe_id: str, now: Situation) -> str | None:
    groups = now.view.encounter.groups if now.view.encounter else ()
    return next((group.id for group in groups if any(each.id == foe_id for each in group.monsters)), None)


def _without_others_goods(offered: CommandFields, fields: CommandFields) -> CommandFields:
    """An option that gives all coins must not add them to a line that names its own goods."""
    return {
        name: value for name, value in offered.items() if name not in _NEEDS_ONE_OF or not _NEEDS_ONE_OF & {*fields}
    }


def _aimed(fields: CommandFields, offered: CommandFields) -> CommandFields:
    """A spell with several missiles sends them all at a lone target. A flask has a group, and no `targets`."""
    if fields.get("targets") == (offered.get("target_group_id"),):
        return fields | {"targets": ()}
    if len(fields.get("targets", ())) == 1 and len(offered["targets"]) > 1:
        return fields | {"targets": fields["targets"] * len(offered["targets"])}
    return fields


def _plainest(options: list[Option], fields: CommandFields, now: Situation) -> list[Option]:
    """Leave out the variants that the line did not ask for."""
    if fields.get("action") == "attack":
        return _usual_attacks(options, now)
    usual = [each for each in options if _mode(each.command) in _USUAL_MODES]
    plain = [each for each in usual or options if not _is_variant(each.command, fields)]
    return plain or options


def _mode(command: cmd.Command) -> str | None:
    return getattr(command, "mode", None) or getattr(command, "spell_mode", None)


def _is_variant(command: cmd.Command, fields: CommandFields) -> bool:
    if isinstance(command, cmd.TakeTreasure | cmd.TakeFromBody):
        return command.recipient_id != fields.get("recipient_id")
    if isinstance(command, cmd.Declare) and command.splinter:
        return "splinter" not in fields
    if isinstance(command, cmd.PrepareSpells):
        return not command.selections
    if isinstance(command, cmd.UseItem) and command.mode == "sip":
        return "mode" not in fields
    if getattr(command, "item_id", None) and not getattr(command, "spell_id", None) and "targets" not in fields:
        return any(each.startswith("character-") for each in getattr(command, "targets", ()))
    return bool(getattr(command, "reversed", False)) and "reversed" not in fields


def _usual_attacks(options: list[Option], now: Situation) -> list[Option]:
    """For each member and group, the first attack that keeps hold of the weapon. Fists are for one who has none."""
    best: dict[tuple[str, str | None], Option] = {}
    for option in sorted(options, key=lambda each: attack_rank(each.command, now)):
        assert isinstance(option.command, cmd.Declare)
        best.setdefault((option.command.character_id, option.command.target_group_id), _at_the_waking(option, now))
    return list(best.values())


def _at_the_waking(option: Option, now: Situation) -> Option:
    """A blow may wake a sleeper, so an attack that names no target is for the foes who can still fight."""
    attack = option.command
    assert isinstance(attack, cmd.Declare)
    group = _group(attack, now)
    if attack.targets or len(awake := _awake(group)) in (0, group.count):
        return option
    return Option(option.label, replace(attack, targets=awake))


def attack_rank(command: cmd.Command, now: Situation) -> int:
    """0 is a plain blow or shot, 1 a thrown weapon or a shot at sleepers, 2 a special attack and 3 fists."""
    assert isinstance(command, cmd.Declare)
    if command.unarmed:
        return 3
    if (
        (command.splinter and not command.weapon_id)
        or command.back_stab
        or command.brace
        or command.item_id
        or command.move == "fighting_withdrawal"
    ):
        return 2
    held = next((each for each in in_use(now.members[command.character_id]) if each.item_id == command.weapon_id), None)
    weapon = srd().equipment.get(held.base_id or "") if held else None
    group = _group(command, now)
    if weapon and "melee" not in weapon.qualities:
        return int(not _awake(group))
    return int(bool(weapon and group.distance_feet > MELEE_FEET and not command.move))


def _group(attack: cmd.Declare, now: Situation) -> GroupView:
    assert now.view.encounter
    return next(each for each in now.view.encounter.groups if each.id == attack.target_group_id)


def _awake(group: GroupView) -> tuple[str, ...]:
    return tuple(each.id for each in group.monsters if not {"asleep", "paralysed"} & set(each.conditions))


def one_member(options: list[Option], now: Situation) -> list[Option]:
    """The strongest forces a door and the most charming talks. Otherwise it is the first in the marching order."""
    ability = {cmd.ForceDoor: "str", cmd.Parley: "cha"}.get(type(options[0].command))
    doers = [now.members[asdict(each.command)["character_id"]] for each in options]
    chosen = max(doers, key=lambda member: next((n for name, n in member.scores.items() if name == ability), 0))
    return [option for option, doer in zip(options, doers, strict=True) if doer is chosen]


def _guessed(kind: type[cmd.Command], fields: CommandFields, now: Situation) -> CommandFields:
    """Enough for the game to say what is wrong with it."""
    fields, wanted = dict(fields), fields_of(kind)
    if "character_id" in wanted and "character_id" not in fields:
        having = [each for each in now.commanded if _has(each, fields)]
        thieves = [each for each in now.commanded if each.class_id == "thief"]
        anyone = kind in _ANYONE or len(now.commanded) == 1 or "spell_id" in fields or "selections" in fields
        if likely := having or (thieves or now.commanded if anyone else []):
            fields["character_id"] = likely[0].id
    mode_field = "spell_mode" if kind is cmd.Declare else "mode"
    if (spell := srd().spells.get(fields.get("spell_id", ""))) and mode_field in wanted:
        modes = list(spell.form(fields.get("reversed", False)) or spell.modes)
        fields.setdefault(mode_field, next((each for each in modes if each in _USUAL_MODES), modes[0]))
    if not _is_whole(kind, fields) and issubclass(kind, cmd.PlayerCommand):
        if (_missing(kind, fields) or kind not in _LEFT_TO_THE_OPTIONS) and not now.options_of(kind):
            raise Mistake(
                _NOTHING_TO_DO.get(kind, "Nobody can do that here and now. `options` lists what can be done.")
            )
        if not _missing(kind, fields) and kind not in _LEFT_TO_THE_OPTIONS:
            raise Mistake("Say what.")
    return fields


def _has(member: MemberView, fields: CommandFields) -> bool:
    owned = {each.item_id for each in (*in_use(member), *member.inventory.items)}
    owned |= {each.spell_id for each in member.memorized_spells}
    owned |= set(member.spell_book if "selections" in fields else ())
    named = {fields.get("item_id"), fields.get("spell_id"), *fields.get("item_ids", ())}
    return bool(owned & (named | {each.spell_id for each in fields.get("selections", ())}))
