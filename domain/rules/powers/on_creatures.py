"""What a power does to one creature: the few effects that every spell, item and monster shares."""

from collections.abc import Callable

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.rows.traits import RESISTANCES, SAVE_TRAITS, Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import DAY, MAX_PARTY
from delvelog.domain.rules.creatures.effects import attach, end, release
from delvelog.domain.rules.creatures.figures import (
    best,
    class_of,
    defences,
    half_dice,
    hit_points,
    powers_of,
    rank_of,
    score,
    tags,
    trait,
)
from delvelog.domain.rules.creatures.harm import heal, hurt, kill, revive, saves
from delvelog.domain.rules.items.magic_items import spend_charge, stuck, update_worn_effects
from delvelog.domain.rules.monsters.magic import give_innate_effects
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.destruction import corrode, destroy_gear
from delvelog.domain.rules.powers.energy_drain import drain
from delvelog.domain.rules.powers.targets import chosen_weapon
from delvelog.domain.rules.powers.use import PowerUse, ask_referee, can_touch, is_subject, roll_effect
from delvelog.domain.state import Foe, Member, State

# Deaths that leave nobody to raise.
PAST_RAISING = frozenset({"disintegration", "energy_drain", "strength_drain", "green_slime", "lycanthropy", "lost"})


def affect(play: Play, use: PowerUse, target: Member | Foe) -> None:
    power = use.power
    if not can_touch(play.state, use, target) or (power.percent < 100 and play.die("effects", 100) > power.percent):
        if power.otherwise:
            affect(play, use.of(power.otherwise), target)
        return
    if use.magical and _deflects(play, use, target):
        return
    saved = _saves(play, use, target)
    if saved and power.half:
        _harm(play, use, target, halved=True)
    elif saved == (power.does == "cure" and power.save is not None):  # a cure that asks for a save needs it made
        BY_KIND[power.does](play, use, target)
        for further in power.then:
            affect(play, use.of(further), target)
    elif power.on_save:
        affect(play, use.of(power.on_save), target)


def _deflects(play: Play, use: PowerUse, target: Member | Foe) -> bool:
    power = use.power
    cursed_item = use.source == "item" and play.state.catalog.magic_items[use.subject_id].cursed
    baleful = cursed_item or power.element == "death_ray" or (power.lasting and "curse" in power.lasting.traits)
    turnable = use.source == "spell" and power.hostile and not power.span and use.user is not target
    for effect in target.effects:
        turned = turnable and "spell_turning" in effect.traits
        if turned or "antimagic" in effect.traits or (baleful and "scarab" in effect.traits):
            play.emit(ev.MagicDeflectedEvent(target.id))
            if effect.item_id and isinstance(target, Member):
                spend_charge(play, effect.item_id)
                update_worn_effects(play, target)
            if turned:
                affect(play, use, use.user)
            return True
    return False


def _saves(play: Play, use: PowerUse, target: Member | Foe) -> bool:
    power = use.power
    if not power.save:
        return False
    if power.element in defences(play.state, target).always_saves:
        return True
    resistance = _resistance(target, power.element)
    modifier = power.save_bonus + 2 * resistance + use.level * (power.does == "cure")
    if use.user.alignment != target.alignment and trait(target, "ward"):
        # Two spells don't raise the same figure.
        resists_by = [each.level for each in target.effects if RESISTANCES.get(power.element) in each.traits]
        modifier += resistance <= 0 or not all(resists_by)
    stone = power.lasting is not None and power.lasting.condition == "petrified"
    magical = (use.magical or stone) and power.element != "poison"
    return saves(play, target, power.save, modifier, magical=magical, petrifying=stone)


def _resistance(target: Member | Foe, element: str | None) -> int:
    """1, 0, or -1 for one who is the weaker for it."""
    return max(-1, min(1, trait(target, RESISTANCES[element]))) if element in RESISTANCES else 0


def _harm(play: Play, use: PowerUse, target: Member | Foe, *, halved: bool = False) -> None:
    power = use.power
    if power.dice == "hp":
        amount = use.user.current_hp
    else:
        dice, eased = parse_dice(power.dice or "0"), _resistance(target, power.element)
        count = dice.count * (use.level if power.per_level else 1)
        amount = dice.total(sum(max(1, play.die("damage", dice.sides) - eased) for _ in range(count)))
    keys = ("magic" if use.magical else "uncanny", *([power.element] if power.element else []))
    hurt(play, target, amount // 2 if halved else amount, keys, use.user.id)
    if power.destroys and not target.current_hp and isinstance(target, Member):
        destroy_gear(play, use.power.save or "death", target)


def _kill(play: Play, use: PowerUse, target: Member | Foe) -> None:
    kill(play, target, use.power.element or "magic")
    if use.power.destroys and isinstance(target, Member):
        destroy_gear(play, use.power.save or "death", target)


def _heal(play: Play, use: PowerUse, target: Member | Foe) -> None:
    if trait(target, "no_cures"):
        play.emit(ev.HealingBlockedEvent(target.id))
    else:
        amount = play.roll("healing", use.power.dice or "0")
        heal(play, target, amount // 2 if trait(target, "half_cures") else amount)


def _lay(play: Play, use: PowerUse, target: Member | Foe) -> None:
    lasting = use.power.lasting
    if not lasting:
        return  # only a gate for what follows it
    if lasting.fatal and any(each.kind == lasting.kind for each in target.effects):
        return  # a second dose does not put death off
    effect, rounds = roll_effect(play, use, lasting)
    if use.power.is_for_a_weapon and isinstance(target, Member):
        if not (weapon_id := chosen_weapon(play.state, target, use.words)):
            return
        effect = replace(effect, weapon_id=weapon_id)
    scope = effect.kind, effect.item_id, effect.weapon_id
    same = [each for each in target.effects if (each.kind, each.item_id, each.weapon_id) == scope]
    # One monster that clings on does not dislodge another.
    older = [
        each for each in same if not lasting.stacks and ("latched" not in each.traits or each.maker == effect.maker)
    ]
    if lasting.by_intelligence:
        effect = replace(effect, every=_days_between_saves(play.state, target) * DAY)
    if "clings" in effect.traits:
        effect = replace(effect, traits=effect.traits | {"clings": use.user.current_hp})
    if effect.condition and isinstance(target, Foe):
        effect = replace(effect, traits=effect.traits | powers_of(play.state, target).suffers.get(effect.condition, {}))
    if "heroism" in effect.traits and isinstance(target, Member):
        effect = replace(effect, traits=effect.traits | _heroism(play, target))
    if "once_a_week" in effect.traits:
        if any(each.kind == "surfeit" for each in target.effects):
            opposite = {name: -value for name, value in effect.traits.items() if name in ("ac", "save")}
            effect = replace(effect, traits=effect.traits | opposite)
        attach(play, target, Effect("surfeit"), 7 * DAY)
    for _ in range(play.roll("effects", lasting.copies)):
        attach(play, target, effect, rounds, even_if_immune=use.power.compels)
    for each in older:
        end(play, target, each)
    if isinstance(target, Member) and score(target, "str") <= 0:
        kill(play, target, effect.kind)


def _days_between_saves(state: State, charmed: Member | Foe) -> int:
    """A monster has no score: an intelligent one counts as average, and any other as dull."""
    if isinstance(charmed, Foe):
        return 7 if "intelligent" in tags(state, charmed) else 30
    if charmed.scores["int"] >= 13:
        return 1
    return 7 if charmed.scores["int"] >= 9 else 30


def _heroism(play: Play, hero: Member) -> dict[Trait, int]:
    """What one to three more levels would add. A normal human gets the first four of a fighter."""
    kind, now = class_of(play.state, hero), rank_of(play.state, hero)
    gained = max(0, min(3 - hero.level // 4, len(kind.ranks) - hero.level))
    if not hero.level:
        kind, gained = play.state.catalog.classes["fighter"], 4
    then = kind.ranks[hero.level + gained - 1]
    hp = sum(play.die("effects", kind.hit_die) for _ in range(gained))
    better = {SAVE_TRAITS[category]: needed - then.saves[category] for category, needed in now.saves.items()}
    return {"attack": now.thac0 - then.thac0, "extra_hp": hp, **better}


def _cure(play: Play, use: PowerUse, target: Member | Foe) -> None:
    release(play, target, lambda effect: _cures(use, effect))


def _cures(use: PowerUse, effect: Effect) -> bool:
    return not effect.item_id and (effect.condition in use.power.names or effect.kind in use.power.names)


def dispels(play: Play, use: PowerUse, effect: Effect) -> bool:
    lead = effect.level - use.level
    return effect.level > 0 and (lead <= 0 or play.die("effects", 100) > 5 * lead)


def _dispel(play: Play, use: PowerUse, target: Member | Foe) -> None:
    before = len(target.effects)
    if release(play, target, lambda effect: dispels(play, use, effect)):
        play.emit(ev.MagicDispelledEvent(use.user.id, before - len(target.effects)))


def _uncurse(play: Play, use: PowerUse, target: Member | Foe) -> None:
    """One curse: a spell's before an item's. The item comes off, and is cursed still."""
    if curse := next((effect for effect in target.effects if "curse" in effect.traits), None):
        end(play, target, curse)
    elif target.id in play.state.party and (held := stuck(play.state, play.state.party[target.id])):
        play.emit(ev.ItemUnequippedEvent(target.id, held[0]))


def _revive(play: Play, use: PowerUse, target: Member | Foe) -> None:
    if _can_revive(play.state, use, target):
        revive(play, target)
        _lay(play, use, target)


def _can_revive(state: State, use: PowerUse, target: Member | Foe) -> bool:
    power = use.power
    dead_for = 0 if target.died_at is None else state.clock - target.died_at
    in_time = dead_for <= power.within if power.within else dead_for // DAY <= 4 * (use.level - 7)
    raisable = target.died_of in power.names if power.names else target.died_of not in PAST_RAISING
    return in_time and raisable and len(state.living) < MAX_PARTY


def would_help(state: State, use: PowerUse, target: Member | Foe) -> bool:
    """False for a remedy that would find nothing to mend."""
    power = use.power
    if not is_subject(state, power, target):
        return power.otherwise is not None and would_help(state, use.of(power.otherwise), target)
    match power.does:
        case "heal":
            return hit_points(target) < target.max_hp and not trait(target, "no_cures")
        case "cure":
            return any(_cures(use, effect) for effect in target.effects)
        case "uncurse":
            return trait(target, "curse") > 0 or (isinstance(target, Member) and bool(stuck(state, target)))
        case "revive":
            return _can_revive(state, use, target)
    return True


def _transform(play: Play, use: PowerUse, target: Member | Foe) -> None:
    state = play.state
    form = next((state.catalog.monsters[word] for word in use.words if word in state.catalog.monsters), None)
    if not form or not isinstance(target, Foe):
        ask_referee(play, use, f"{target.id} takes a new form")
    elif form.hit_dice <= half_dice(state, target):
        if not trait(target, "true_form"):
            attach(play, target, Effect(target.template_id, traits={"true_form": 1, "worth": best(target, "worth")}))
        release(play, target, lambda effect: "innate" in effect.traits)
        play.emit(ev.TransformedEvent(target.id, form.id, form.name))
        give_innate_effects(play, target)


def _sense_alignment(play: Play, use: PowerUse, target: Member | Foe) -> None:
    play.emit(ev.SensedEvent(use.user.id, "alignment", (ev.Finding(target.alignment),)))


def _refer(play: Play, use: PowerUse, target: Member | Foe) -> None:
    ask_referee(play, use, f"it takes hold of {target.id}")
    _lay(play, use, target)


BY_KIND: dict[str, Callable[[Play, PowerUse, Member | Foe], None]] = {
    "harm": _harm,
    "heal": _heal,
    "kill": _kill,
    "drain": drain,
    "lay": _lay,
    "cure": _cure,
    "dispel": _dispel,
    "uncurse": _uncurse,
    "revive": _revive,
    "corrode": corrode,
    "transform": _transform,
    "sense": _sense_alignment,
    "referee": _refer,
}
