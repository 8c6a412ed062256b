"""Saves, wounds, healing and death."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.traits import SAVE_TRAITS
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import SaveCategory
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.effects import attach, end, release, unbind
from delvelog.domain.rules.creatures.figures import (
    bonus,
    defences,
    hit_points,
    is_past_healing,
    save_needed,
    tags,
    trait,
    true_form,
)
from delvelog.domain.rules.creatures.own_dice import given_or_rolled
from delvelog.domain.rules.hooks import AboutDying, AboutSave, hooked
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State

RETURNING = Effect("returning", traits={"returning": 1})
# The causes of death that no house rule is asked about.
FINAL = ("ruling", "lost", "spent")


def saves(
    play: Play,
    target: Member | Foe,
    category: SaveCategory,
    modifier: int = 0,
    *,
    magical: bool = False,
    given: int | None = None,
    petrifying: bool = False,
) -> bool:
    if petrifying and category == "paralysis":
        modifier += trait(target, "save_petrification")
    if magical and category != "breath" and isinstance(target, Member):
        modifier += bonus(target, "wis")
    modifier += trait(target, "save") + trait(target, SAVE_TRAITS[category])
    if play.hooks:
        modifier = hooked(play, "save_bonus", AboutSave(target.id, category, magical), modifier)
    roll, needed = given_or_rolled(play, target.id, "save", given), save_needed(play.state, target, category)
    passed = arithmetic.save_passes(roll, modifier, needed)
    play.emit((ev.SavePassedEvent if passed else ev.SaveFailedEvent)(target.id, category, roll, modifier, needed))
    return passed


def can_harm(state: State, target: Member | Foe, keys: tuple[str, ...]) -> bool:
    """`keys` is what the damage counts as: silver, magic, holy, or an element."""
    if "holy" in keys:
        return "undead" in tags(state, target)
    mundane = target.effects and "magic" not in keys
    if mundane and (trait(target, "gaseous") or (keys == ("fire",) and trait(target, "resist_fire") > 0)):
        return False
    proof = defences(state, target)
    if proof.harmed_only_by and not any(key in proof.harmed_only_by for key in keys):
        return False
    return not any(key in proof.immune or (key in proof.immune_unless_magical and "magic" not in keys) for key in keys)


def hurt(play: Play, target: Member | Foe, amount: int, keys: tuple[str, ...] = (), by: str | None = None) -> bool:
    """Deal damage through the target's defences, and say whether any got through."""
    if "fire" in keys and _clinging(play.state, target):
        wound(play, target, max(1, amount), keys, by)
        return True
    if not can_harm(play.state, target, keys):
        play.emit(ev.DamageAbsorbedEvent(target.id, by))
        return False
    halved = defences(play.state, target).half_damage
    if halved and ("all" in halved or any(key in halved for key in keys if key != "silver" or "magic" not in keys)):
        amount //= 2
    wound(play, target, max(1, amount), keys, by)
    return True


def wound(play: Play, target: Member | Foe, amount: int, keys: tuple[str, ...] = (), by: str | None = None) -> None:
    """Deal damage whatever the target's defences. Fire is shared between a clinging slime and its victim."""
    clinging = _clinging(play.state, target) if "fire" in keys else None
    if not clinging:
        _wound(play, target, amount, keys, by)
        return
    victim, effect = clinging
    half, rest = amount // 2, amount - amount // 2
    if (left := effect.traits["clings"] - rest) > 0:
        rounds = effect.ends_at and effect.ends_at - play.state.clock
        attach(play, victim, replace(effect, traits=effect.traits | {"clings": left}), rounds)
    end(play, victim, effect)
    if (slime := play.state.foes.get(effect.maker or "")) and slime.current_hp:
        _wound(play, slime, rest, keys, by)
    if half and can_harm(play.state, victim, keys):
        _wound(play, victim, half, keys, by)


def _clinging(state: State, target: Member | Foe) -> tuple[Member | Foe, Effect] | None:
    """The victim and the effect, if the target is one that clings or one that is clung to."""
    for bearer in (target, *state.party.values(), *state.foes.values()):
        for effect in bearer.effects:
            if "clings" in effect.traits and target.id in (bearer.id, effect.maker):
                return bearer, effect
    return None


def _wound(play: Play, target: Member | Foe, amount: int, keys: tuple[str, ...], by: str | None) -> None:
    play.emit(ev.DamageDealtEvent(target.id, by, amount, keys))
    burnt = "fire" in keys or "acid" in keys
    if amount >= target.current_hp or (target.effects and trait(target, "below")):
        kill(play, target, "wounds", hit_points(target) - amount)
        if target.effects and trait(target, "revives") and not burnt and not target.current_hp:
            attach(play, target, RETURNING, play.roll("effects", "2d6"))
        return
    if target.effects:
        _react_to_wound(play, target, amount if burnt else 0)
    play.emit(ev.HitPointsEvent(target.id, target.current_hp - amount, target.max_hp))


def _react_to_wound(play: Play, target: Member | Foe, burnt: int) -> None:
    """A wound wakes a sleeper, and sets regeneration back."""
    for effect in target.effects:
        if effect.condition in ("asleep", "entranced"):
            end(play, target, effect)
    if burnt and trait(target, "scars"):
        attach(play, target, Effect("burn", traits={"burns": burnt}))
    if (delay := trait(target, "regeneration_delay")) and target.current_hp == target.max_hp:
        attach(play, target, Effect("shock", traits={"shocked": 1}), delay)


def kill(play: Play, target: Member | Foe, cause: str, left: int = 0) -> None:
    """A house rule may leave the target unconscious instead, with the hit points that are `left`: 0 or less."""
    if not target.current_hp:
        return
    if play.hooks and cause not in FINAL:
        left = min(left, hit_points(target))
        dies = hooked(play, "dying", AboutDying(target.id, cause, left), True)
        if not target.current_hp:  # the hook itself has seen to it
            return
        if not dies:
            _lay_low(play, target, max(left, play.state.ruleset.death_at))
            return
    play.emit(ev.HitPointsEvent(target.id, 0, target.max_hp))
    play.emit(ev.DeathEvent(target.id, cause))
    if target.effects:
        if isinstance(target, Foe) and (form := true_form(play.state, target)).id != target.template_id:
            release(play, target, lambda effect: "innate" in effect.traits)
            play.emit(ev.TransformedEvent(target.id, form.id, form.name))
        kept = {"worth", "innate", "burns"} if trait(target, "revives") else {"worth"}
        release(play, target, lambda effect: kept.isdisjoint(effect.traits))
    unbind(play, target.id)
    play.losses |= target.id in play.state.party


def _lay_low(play: Play, target: Member | Foe, left: int) -> None:
    """In the state 0 hit points mean death. So the target keeps 1, and an effect says how far below that it is."""
    earlier = [effect for effect in target.effects if "below" in effect.traits]
    play.emit(ev.LaidLowEvent(target.id, left))
    attach(play, target, Effect("unconscious", "unconscious", {"below": 1 - left}), even_if_immune=True)
    for effect in earlier:
        end(play, target, effect)


def heal(play: Play, target: Member | Foe, amount: int) -> None:
    if target.effects and amount > 0 and (below := trait(target, "below")):
        amount = min(amount, target.max_hp - hit_points(target))
        play.emit(ev.HealingAppliedEvent(target.id, amount))
        if amount < below:
            _lay_low(play, target, hit_points(target) + amount)
        else:
            play.emit(ev.HitPointsEvent(target.id, hit_points(target) + amount, target.max_hp))
            release(play, target, lambda effect: "below" in effect.traits)
        return
    amount = min(amount, target.max_hp - target.current_hp)
    if amount > 0 and target.current_hp:
        play.emit(ev.HealingAppliedEvent(target.id, amount))
        play.emit(ev.HitPointsEvent(target.id, target.current_hp + amount, target.max_hp))
        if target.effects and regrowable(target) < 0:
            release(play, target, lambda effect: "burns" in effect.traits)


def shift_most(play: Play, creature: Member | Foe, change: int) -> None:
    """For a level that is gained or lost, which moves its hit points too. It may wake a creature, but fells none."""
    most, below = creature.max_hp + change, trait(creature, "below")
    moved = min(0, change) if is_past_healing(creature) else change
    left = hit_points(creature) + (max(0, moved) if below else moved)
    play.emit(ev.HitPointsEvent(creature.id, creature.current_hp and max(1, left), most))
    if below and left > 0:
        release(play, creature, lambda effect: "below" in effect.traits)
    elif below:
        _lay_low(play, creature, left)


def regrowable(creature: Member | Foe) -> int:
    """The hit points that regeneration can give back: not those lost to fire or acid."""
    return creature.max_hp - hit_points(creature) - trait(creature, "burns")


def revive(play: Play, target: Member | Foe) -> None:
    play.emit(ev.RevivedEvent(target.id))
    play.emit(ev.HitPointsEvent(target.id, 1, target.max_hp))
