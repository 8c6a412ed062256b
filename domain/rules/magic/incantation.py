"""The casting of one spell, by anyone, and what can stop it."""

from delvelog.domain import events as ev
from delvelog.domain.rules.creatures import can_act, has, trait
from delvelog.domain.rules.magic.aiming import Aim
from delvelog.domain.rules.magic.use import Use
from delvelog.domain.rules.magic.workings import unleash
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.sides import MELEE_FEET, group_of, standing
from delvelog.domain.state import Foe, Member, State
from delvelog.domain.values import Frozen


class Incantation(Frozen):
    use: Use
    aim: Aim
    mode: str
    reversed: bool = False
    item_id: str | None = None


def hindrance(state: State, caster: Member | Foe) -> str | None:
    """Why the caster cannot cast now, as a rejection code."""
    if any(has(each, "silenced") for each in _in_earshot(state, caster)):
        return "magic.cast.silenced_area"
    if not can_act(caster) or has(caster, "feebleminded") or trait(caster, "sick") or trait(caster, "no_spells"):
        return "magic.cast.caster_incapacitated"
    if has(caster, "entangled") or has(caster, "swallowed"):
        return "magic.cast.caster_restrained"
    return "magic.cast.anti_magic_shell" if trait(caster, "antimagic") else None


def _in_earshot(state: State, caster: Member | Foe) -> list[Member | Foe]:
    groups = state.fight.groups.values() if state.encounter else ()
    own = group_of(state, caster) if caster.id in state.foes else None
    if own and own.distance_feet > MELEE_FEET:
        return standing(state, own)
    return [
        *state.living,
        *(foe for each in groups if each.distance_feet <= MELEE_FEET for foe in standing(state, each)),
    ]


def cast(play: Play, spell: Incantation) -> None:
    use, aim = spell.use, spell.aim
    aimed_at = aim.group.id if aim.group and use.user.id in play.state.party else None
    targets = (*(each.id for each in aim.creatures), *([aimed_at] if aimed_at else []), *aim.words)
    play.emit(ev.SpellCastEvent(use.user.id, use.subject_id, spell.reversed, spell.mode, targets, spell.item_id))
    unleash(play, use, aim)


def cast_in_battle(play: Play, spell: Incantation) -> None:
    """A caster who has been hit this round, or has failed a save, loses the spell."""
    caster, spell_id = spell.use.user, spell.use.subject_id
    if not any(each.spell_id == spell_id for each in caster.memorized_spells):
        return  # drained away
    if hindrance(play.state, caster) or _was_disturbed(play, caster.id):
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
