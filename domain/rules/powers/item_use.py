"""Checking the use of a magic item, in battle or out of it."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.rules.creatures.figures import class_of, has, is_flesh
from delvelog.domain.rules.creatures.sides import groups_left, is_in_silence
from delvelog.domain.rules.creatures.sight import require_light
from delvelog.domain.rules.items.magic_items import magic_worn, may_use, template, try_out
from delvelog.domain.rules.play import Play, refusal, require
from delvelog.domain.rules.powers.activation import activate
from delvelog.domain.rules.powers.casts import Casting, cast, why_no_casting
from delvelog.domain.rules.powers.on_creatures import would_help
from delvelog.domain.rules.powers.targets import Aim, check_aim, check_reach
from delvelog.domain.rules.powers.use import PowerUse, ask_referee
from delvelog.domain.state import TOWN, Foe, Member, State

# The level at which wands and staves work.
DEVICE_LEVEL = 6
# The mode in which an unknown potion is tasted.
SIP = "sip"
# The looks of what must be put on to be used. Among monsters there is no time for that.
WORN = frozenset({"amulet", "boots", "cloak and boots", "helm", "medallion"})


def check_use(
    state: State, member: Member, item_id: str, aim: Aim, spell_id: str | None, mode: str | None, reverse: bool = False
) -> tuple[PowerUse, Callable[[Play], None]]:
    require(not has(member, "gaseous"), "magic.cast.caster_restrained", character=member.id)
    use, perform = _check_use(state, member, item_id, aim, spell_id, mode, reverse)
    return use, partial(_unless_hindered, perform, member, item_id)


def _hindrance(state: State, user: Member, item_id: str) -> str | None:
    """Why a scroll can't be read now, or a thing be sounded, as a rejection code."""
    item = template(state, item_id)
    if item.category == "scroll":
        return "magic.cast.caster_incapacitated" if has(user, "blind") else why_no_casting(state, user)
    return "magic.cast.silenced_area" if item.sounds and is_in_silence(state, user) else None


def _unless_hindered(perform: Callable[[Play], None], user: Member, item_id: str, play: Play) -> None:
    """In a battle, silence or blindness may have fallen since its use was declared."""
    if _hindrance(play.state, user, item_id):
        play.emit(ev.ActionLostEvent(user.id, item_id))
    else:
        perform(play)


def _check_use(
    state: State, member: Member, item_id: str, aim: Aim, spell_id: str | None, mode: str | None, reverse: bool
) -> tuple[PowerUse, Callable[[Play], None]]:
    item, enchantment = template(state, item_id), state.enchantments[item_id]
    is_worn = item.category in ("ring", "sword") or (state.encounter and item.looks in WORN)
    at_hand = not is_worn or item_id in magic_worn(state, member)
    require(
        at_hand and (item.holds_spells or (item.uses and may_use(state, member, item))),
        "items.use.not_usable",
        item=item_id,
    )
    if item.category == "scroll" and state.level != TOWN:
        require_light(state)
    if (item.category == "scroll" or enchantment.identified) and (code := _hindrance(state, member, item_id)):
        raise refusal(code, character=member.id)
    if item.holds_spells:
        return _check_stored_spell(state, member, item_id, aim, spell_id, mode, reverse)
    require(enchantment.charges != 0, "items.device.inert", item=item_id)
    require(enchantment.ready_at <= state.clock, "items.device.resting", item=item_id)
    user: Member | Foe = member
    if item.category == "potion" and aim.creatures and _is_friend(state, aim.creatures[0]):
        user, aim = aim.creatures[0], replace(aim, creatures=aim.creatures[1:])
        require(is_flesh(user), "items.potion.cannot_drink", target=user.id)
        require(user is member or not has(user, "swallowed"), "magic.cast.target_swallowed", target=user.id)
    ring_id = item_id if item.category == "ring" else None
    uses = {
        name: PowerUse(user, power, DEVICE_LEVEL, "item", item.id, ring_id=ring_id) for name, power in item.uses.items()
    }
    if mode is None and item.category == "potion":
        mode = next((name for name, each in uses.items() if would_help(state, each, user)), None)
    if mode == SIP and item.category == "potion" and not enchantment.identified:
        use = next(iter(uses.values()))
        return use.of(Power()), partial(_sip, use, member, item_id)
    use = uses[_mode(list(uses), mode, enchantment.identified)]
    if enchantment.identified and use.power.reach != "self" and item.category != "potion":
        needs_one = use.power.reach in ("one", "many") or use.power.hostile
        require(not needs_one or aim.creatures or aim.group, "items.use.target_required", item=item_id)
        require(
            use.range_feet or not use.power.hostile or state.mode == "battle", "items.use.battle_only", item=item_id
        )
    aim = _settle_aim(state, use, aim, enchantment.identified and item.category != "potion")
    if enchantment.identified and item.category == "potion":
        check_reach(state, use, aim)
    return use, partial(activate, use=use, aim=aim, owner=member, item_id=item_id)


def _sip(use: PowerUse, owner: Member, item_id: str, play: Play) -> None:
    """A sip tells what a potion is and leaves its dose. Of a poison it is as bad as the whole."""
    if use.power.element == "poison":
        activate(play, use, Aim(), owner, item_id)
    else:
        try_out(play, owner, item_id)


def _is_friend(state: State, creature: Member | Foe) -> bool:
    return creature.id in state.party or has(creature, "charmed")


def _mode(modes: Sequence[str], wanted: str | None, known: bool) -> str:
    require(wanted is None or wanted in modes or not known, "magic.cast.unknown_mode", mode=wanted, modes=list(modes))
    return wanted if wanted and wanted in modes else modes[0]


def _settle_aim(state: State, use: PowerUse, aim: Aim, known: bool) -> Aim:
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
) -> tuple[PowerUse, Callable[[Play], None]]:
    enchantment, is_scroll = state.enchantments[item_id], template(state, item_id).category == "scroll"
    held = require(enchantment.spells, "items.scroll.spent", item=item_id)
    kind, tradition = class_of(state, reader), state.catalog.spells[held[0]].tradition
    dabbles = tradition == "arcane" and reader.level >= kind.traits.get("scroll_use", reader.level + 1)
    require(not is_scroll or kind.magic == tradition or dabbles, "items.scroll.wrong_caster", item=item_id)
    known = enchantment.identified
    require(not is_scroll or known or dabbles or tradition != "arcane", "items.scroll.undeciphered", item=item_id)
    require(spell_id is None or spell_id in held or not known, "items.scroll.no_such_spell", spell=spell_id)
    spell = state.catalog.spells[spell_id if spell_id and spell_id in held else held[0]]
    require(not reverse or spell.reversed_modes or not known, "magic.cast.not_reversible", spell=spell.id)
    reverse = reverse and bool(spell.reversed_modes)
    mode = _mode(list(spell.form(reverse)), mode, known)
    use = PowerUse(reader, spell.form(reverse)[mode], state.catalog.least_caster_level(spell), "spell", spell.id)
    casting = Casting(use, _settle_aim(state, use, aim, known), mode, reverse, item_id)
    return use, partial(_release_spell, casting, reader, item_id, is_scroll and dabbles)


def _release_spell(spell: Casting, reader: Member, item_id: str, may_err: bool, play: Play) -> None:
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
