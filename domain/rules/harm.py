"""Saves, wounds, healing and death."""

from delvelog.domain import events as ev
from delvelog.domain.rules import tables
from delvelog.domain.rules.creatures import bonus, defences, save_needed, tags, trait
from delvelog.domain.rules.effects import release
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State
from delvelog.domain.values import SaveCategory


def saves(
    play: Play, target: Member | Foe, category: SaveCategory, modifier: int = 0, *, magical: bool = False
) -> bool:
    if magical and category != "breath" and isinstance(target, Member):
        modifier += bonus(target, "wis")
    modifier += trait(target, "save")
    roll, needed = play.die("save", 20), save_needed(play.state, target, category)
    passed = tables.save_passes(roll, modifier, needed)
    play.emit((ev.SavePassedEvent if passed else ev.SaveFailedEvent)(target.id, category, roll, modifier, needed))
    return passed


def can_harm(state: State, target: Member | Foe, keys: tuple[str, ...]) -> bool:
    """`keys` is what the damage counts as: silver, magic, holy, or an element."""
    if "holy" in keys:
        return "undead" in tags(state, target)
    proof = defences(state, target)
    if proof.harmed_only_by and not any(key in proof.harmed_only_by for key in keys):
        return False
    return not any(key in proof.immune or (key in proof.immune_unless_magical and "magic" not in keys) for key in keys)


def hurt(play: Play, target: Member | Foe, amount: int, keys: tuple[str, ...] = (), by: str | None = None) -> bool:
    """Deal damage through the target's defences, and say whether any got through."""
    if not can_harm(play.state, target, keys):
        play.emit(ev.DamageAbsorbedEvent(target.id, by))
        return False
    halved = defences(play.state, target).half_damage
    if halved and ("all" in halved or any(key in halved for key in keys)):
        amount //= 2
    wound(play, target, max(1, amount), keys, by)
    return True


def wound(play: Play, target: Member | Foe, amount: int, keys: tuple[str, ...] = (), by: str | None = None) -> None:
    play.emit(ev.DamageDealtEvent(target.id, by, amount, keys))
    if amount < target.current_hp:
        play.emit(ev.HitPointsEvent(target.id, target.current_hp - amount, target.max_hp))
    else:
        kill(play, target, "wounds")


def kill(play: Play, target: Member | Foe, cause: str) -> None:
    if not target.current_hp:
        return
    play.emit(ev.HitPointsEvent(target.id, 0, target.max_hp))
    play.emit(ev.DeathEvent(target.id, cause))
    release(play, target, lambda effect: True)
    play.losses |= target.id in play.state.party


def heal(play: Play, target: Member | Foe, amount: int) -> None:
    amount = min(amount, target.max_hp - target.current_hp)
    if amount > 0 and target.current_hp:
        play.emit(ev.HealingAppliedEvent(target.id, amount))
        play.emit(ev.HitPointsEvent(target.id, target.current_hp + amount, target.max_hp))


def revive(play: Play, target: Member | Foe) -> None:
    play.emit(ev.RevivedEvent(target.id))
    play.emit(ev.HitPointsEvent(target.id, 1, target.max_hp))
