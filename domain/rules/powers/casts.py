"""The casting of one spell, by anyone, and what can stop it."""

from collections.abc import Sequence

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.rules.creatures.figures import can_act, has, trait
from delvelog.domain.rules.creatures.sides import is_in_silence
from delvelog.domain.rules.play import Play, refusal, require
from delvelog.domain.rules.powers.resolution import resolve_power
from delvelog.domain.rules.powers.targets import Aim, check_aim, read_targets
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.state import Foe, Member, State


class Casting(Frozen):
    use: PowerUse
    aim: Aim
    mode: str
    reversed: bool = False
    item_id: str | None = None


def why_no_casting(state: State, caster: Member | Foe) -> str | None:
    """Why the caster cannot cast now, as a rejection code."""
    if is_in_silence(state, caster):
        return "magic.cast.silenced_area"
    if caster.current_hp and not caster.effects:
        return None  # the usual case, and options ask it for every spell and target
    if not can_act(caster) or has(caster, "feebleminded") or trait(caster, "sick") or trait(caster, "no_spells"):
        return "magic.cast.caster_incapacitated"
    if has(caster, "entangled") or has(caster, "swallowed") or has(caster, "gaseous"):
        return "magic.cast.caster_restrained"
    return "magic.cast.anti_magic_shell" if trait(caster, "antimagic") else None


def cast(play: Play, spell: Casting) -> None:
    use, aim = spell.use, spell.aim
    aimed_at = aim.group.id if aim.group and use.user.id in play.state.party else None
    targets = (*(each.id for each in aim.creatures), *([aimed_at] if aimed_at else []), *aim.words)
    play.emit(ev.SpellCastEvent(use.user.id, use.subject_id, spell.reversed, spell.mode, targets, spell.item_id))
    resolve_power(play, use, aim)


def cast_in_battle(play: Play, spell: Casting) -> None:
    """A caster who has been hit this round, or has failed a save, loses the spell."""
    caster, spell_id = spell.use.user, spell.use.subject_id
    if not any(each.spell_id == spell_id for each in caster.memorized_spells):
        return  # drained away
    if why_no_casting(play.state, caster) or _was_disturbed(play, caster.id):
        play.emit(ev.SpellDisruptedEvent(caster.id, spell_id, spell.reversed))
    else:
        cast(play, spell)


def _was_disturbed(play: Play, caster_id: str) -> bool:
    for event in reversed(play.events):
        match event:
            case ev.BattleRoundEvent():
                break
            case (
                ev.AttackHitEvent(defender_id=who)
                | ev.SaveFailedEvent(target_id=who)
                | ev.DamageDealtEvent(target_id=who)
            ) if who == caster_id:
                return True
    return False


def check_cast(
    state: State,
    caster: Member,
    spell_id: str,
    mode: str,
    reverse: bool,
    targets: Sequence[str],
    group_id: str | None = None,
) -> Casting:
    spell = require(state.catalog.spells.get(spell_id), "magic.cast.unknown_spell", spell=spell_id)
    if code := why_no_casting(state, caster):
        raise refusal(code, character=caster.id)
    aim = read_targets(state, targets, group_id)
    modes = require(spell.form(reverse), "magic.cast.not_reversible", spell=spell.id)
    require(mode in modes, "magic.cast.unknown_mode", mode=mode, modes=list(modes))
    # A cleric reverses a spell as it is cast, and a magic-user as it is memorized.
    copies = (MemorizedSpell(spell.id, reverse), MemorizedSpell(spell.id, reverse and spell.tradition == "arcane"))
    require(any(copy in caster.memorized_spells for copy in copies), "magic.cast.not_memorized", spell=spell.id)
    use = PowerUse(caster, modes[mode], caster.level, "spell", spell.id)
    check_aim(state, use, aim)
    return Casting(use, aim, mode, reverse)
