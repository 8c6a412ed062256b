"""Using a magic item: drinking, reading, or calling on its power."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.catalog.spells import least_caster_level, spells
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.creatures import able_member, class_of, named_member
from delvelog.domain.rules.encounter import close_round, provoke
from delvelog.domain.rules.light import require_light
from delvelog.domain.rules.magic.activation import activate
from delvelog.domain.rules.magic.aiming import Aim, check_aim, read_targets
from delvelog.domain.rules.magic.enchantments import identify, magic_carried, magic_worn, may_use, template, try_out
from delvelog.domain.rules.magic.incantation import Incantation, cast, hindrance
from delvelog.domain.rules.magic.use import Use, ask_referee
from delvelog.domain.rules.play import ANY_MODE, Play, Rule, refusal, require, rule
from delvelog.domain.rules.sides import groups_left
from delvelog.domain.state import Member, State

# The level at which wands and staves work.
DEVICE_LEVEL = 6


@rule(cmd.IdentifyItem, ANY_MODE)
def identify_item(state: State, command: cmd.IdentifyItem) -> Rule:
    member = named_member(state, command.character_id)
    require(command.item_id in magic_carried(state, member), "session.command.unknown_item", item=command.item_id)
    play = yield
    identify(play, member, command.item_id)


@rule(cmd.UseItem, ["exploring", "encounter"])
def use_item(state: State, command: cmd.UseItem) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    require(item_id in magic_carried(state, member), "exploration.item.not_carried", item=item_id)
    require(not state.encounter or state.fight.chase is None, "items.use.mid_pursuit")
    if target := command.target_id:
        known = target in state.party or target in state.foes or (state.encounter and target in state.fight.groups)
        require(known, "items.use.unknown_target", target=target)
    aim = read_targets(state, command.targets or ([target] if target else []))
    use, perform = check_use(state, member, item_id, aim, command.spell_id, command.mode)
    play = yield
    perform(play)
    if not state.encounter:
        pass_round(play)
    elif use.power.hostile:
        pass_round(play)
        provoke(play)
    else:
        close_round(play)


def check_use(
    state: State, member: Member, item_id: str, aim: Aim, spell_id: str | None, mode: str | None, reverse: bool = False
) -> tuple[Use, Callable[[Play], None]]:
    item, enchantment = template(state, item_id), state.enchantments[item_id]
    at_hand = item.category not in ("ring", "sword") or item_id in magic_worn(state, member)
    require(at_hand and (item.spells or (item.uses and may_use(member, item))), "items.use.not_usable", item=item_id)
    if item.category == "scroll":
        require_light(state)
        if code := hindrance(state, member):
            raise refusal(code, character=member.id)
    if item.spells:
        return _check_stored_spell(state, member, item_id, aim, spell_id, mode, reverse)
    require(enchantment.charges != 0, "items.device.inert", item=item_id)
    require(enchantment.ready_at <= state.clock, "items.device.resting", item=item_id)
    mode = _mode(list(item.uses), mode, enchantment.identified)
    use = Use(member, item.uses[mode], DEVICE_LEVEL, "item", item.id)
    if enchantment.identified and use.power.reach != "self" and item.category != "potion":
        needs_one = use.power.reach in ("one", "many") or use.power.hostile
        require(not needs_one or aim.creatures or aim.group, "items.use.target_required", item=item_id)
        require(
            use.range_feet or not use.power.hostile or state.mode == "battle", "items.use.battle_only", item=item_id
        )
    aim = _steady(state, use, aim, enchantment.identified and item.category != "potion")
    return use, partial(activate, use=use, aim=aim, item_id=item_id)


def _mode(modes: Sequence[str], wanted: str | None, known: bool) -> str:
    require(wanted is None or wanted in modes or not known, "magic.cast.unknown_mode", mode=wanted, modes=list(modes))
    return wanted if wanted and wanted in modes else modes[0]


def _steady(state: State, use: Use, aim: Aim, known: bool) -> Aim:
    """An unknown item goes off however it is aimed, since a refusal would tell what it is."""
    if known:
        check_aim(state, use, aim)
        return aim
    if not use.power.hostile:
        return aim if aim.creatures or use.power.reach != "one" else Aim((use.user,), words=aim.words)
    if aim.creatures or aim.group or not state.encounter:
        return aim
    return replace(aim, group=min(groups_left(state), key=lambda group: group.distance_feet))


def _check_stored_spell(
    state: State, reader: Member, item_id: str, aim: Aim, spell_id: str | None, mode: str | None, reverse: bool
) -> tuple[Use, Callable[[Play], None]]:
    enchantment, is_scroll = state.enchantments[item_id], template(state, item_id).category == "scroll"
    held = require(enchantment.spells, "items.scroll.spent", item=item_id)
    kind, tradition = class_of(reader), spells()[held[0]].tradition
    dabbles = tradition == "arcane" and reader.level >= kind.traits.get("scroll_use", reader.level + 1)
    require(not is_scroll or kind.magic == tradition or dabbles, "items.scroll.wrong_caster", item=item_id)
    known = enchantment.identified
    require(spell_id is None or spell_id in held or not known, "items.scroll.no_such_spell", spell=spell_id)
    spell = spells()[spell_id if spell_id and spell_id in held else held[0]]
    reverse = reverse and spell.tradition == "divine" and bool(spell.reversed_modes)
    mode = _mode(list(spell.form(reverse)), mode, known)
    use = Use(reader, spell.form(reverse)[mode], least_caster_level(spell), "spell", spell.id)
    incantation = Incantation(use, _steady(state, use, aim, known), mode, reverse, item_id)
    return use, partial(_release_spell, incantation, reader, item_id, is_scroll and dabbles)


def _release_spell(spell: Incantation, reader: Member, item_id: str, may_err: bool, play: Play) -> None:
    state = play.state
    is_scroll = template(state, item_id).category == "scroll"
    try_out(play, reader, item_id)
    play.emit((ev.ScrollReadEvent if is_scroll else ev.DeviceActivatedEvent)(reader.id, item_id))
    left = list(state.enchantments[item_id].spells)
    left.remove(spell.use.subject_id)
    play.emit(ev.ItemEnchantedEvent(item_id, replace(state.enchantments[item_id], spells=tuple(left))))
    if is_scroll and not left:
        play.emit(ev.ItemConsumedEvent(reader.id, item_id))
    if may_err and play.die("magic", 10) == 1:
        ask_referee(play, spell.use, "the thief misreads it, and it goes awry")
    else:
        cast(play, spell)
