"""Retelling the effects that were running, as the effects that these rules would have made."""

from collections.abc import Iterator
from typing import cast, get_args

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.documents import convert
from delvelog.domain.content.character import ActiveCondition, Character
from delvelog.domain.content.hazards import LastingModifier, RollModifier
from delvelog.domain.content.osrlib.spells import PLAIN_MODIFIERS
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import MAX_PARTY, Condition
from delvelog.domain.rules.combat.pursuit import EXHAUSTION
from delvelog.domain.rules.creatures.effects import effect_from
from delvelog.domain.rules.creatures.figures import has
from delvelog.domain.rules.creatures.provisions import privation
from delvelog.domain.rules.dungeon.light import BURNING_POOL, FLAME, TORCH_FLAME
from delvelog.domain.rules.dungeon.traps import effect_of
from delvelog.domain.rules.dungeon.turns import FATIGUE
from delvelog.domain.rules.powers.potions import POTION_SICKNESS
from delvelog.domain.rules.wilderness.days import WEARINESS
from delvelog.domain.state import Foe, Member
from delvelog.importers.saves.document import SavedDefinition, SavedEffect, SavedMonster
from delvelog.importers.saves.retelling import Retelling

# By osrlib's names: the effects that no catalog row makes, and the rows' kinds that go by other names here.
_MUNDANE = {
    "fatigue": FATIGUE,
    "exhausted": EXHAUSTION,
    "burning_oil_pool": BURNING_POOL,
    "potion_sickness": POTION_SICKNESS,
    "invulnerability_cooldown": Effect("surfeit"),
}
_RENAMED = {"raise_dead_weakness": "raised", "cursed_slow_healing": "slow_healing"}


def retell_effects(telling: Retelling) -> None:
    save, state = telling.save, telling.state
    creatures: list[Character | SavedMonster] = [*save.characters, *save.monsters]
    gone = {each.id for each in creatures} - state.party.keys() - state.foes.keys()
    items = [item for each in save.characters for item, _ in each.inventory.by_slot()]
    # What is worn gives its effects here by being worn.
    worn = {name for item in items if isinstance(ids := item.state.get("effect_ids"), tuple) for name in ids}
    for saved in save.ledger.effects:
        if saved.target_ref in gone or saved.effect_id in worn or saved.definition.params.get("source") == "sword":
            continue
        bearer = state.party.get(saved.target_ref) or state.foes.get(saved.target_ref)
        named = f"{saved.definition.kind} on {saved.target_ref}"
        if bearer and not bearer.current_hp:
            if bearer.id in state.party:
                telling.leave("effects on the dead, which end with death here", named)
        elif (effect := effect_like(telling, saved, bearer)) and (bearer or _is_cell(telling, saved.target_ref)):
            _lay(telling, saved, effect)
        elif not is_innate(saved, bearer):
            telling.leave("effects that have no like here", named)
    caused = {saved.effect_id for saved in save.ledger.effects}
    for creature in creatures:
        if (bearer := state.party.get(str(creature.id)) or state.foes.get(str(creature.id))) and bearer.current_hp:
            _keep_conditions(telling, bearer, [each for each in creature.conditions if each.effect_id not in caused])


def is_innate(saved: SavedEffect, bearer: Member | Foe | None) -> bool:
    """A monster's regeneration is a part of its nature here."""
    return isinstance(bearer, Foe) and saved.definition.tick == "regeneration"


def _is_cell(telling: Retelling, reference: str) -> bool:
    return reference.startswith("cell:") and bool(telling.cell_of(*telling.level_of(reference.removeprefix("cell:"))))


def _keep_conditions(telling: Retelling, bearer: Member | Foe, conditions: list[ActiveCondition]) -> None:
    """Those that no effect accounts for have no end of their own."""
    for each in conditions:
        _attach(telling, bearer.id, Effect(each.condition, each.condition, since=telling.state.clock))


def effect_like(telling: Retelling, saved: SavedEffect, bearer: Member | Foe | None) -> Effect | None:
    """With its dates, and with no id."""
    definition, now = saved.definition, telling.save.clock_rounds
    effect = (
        WEARINESS
        if saved.rule == "march"
        else _lasting_modifier(telling, definition) or _like(definition, bearer, _lastings(telling))
    )
    level = (saved.caster_level or 1) if definition.dispellable else 0
    ends_at = None if saved.expires_round is None else max(saved.expires_round, now + 1)
    return effect and replace(effect, level=level, since=min(saved.attached_round, now), ends_at=ends_at)


def _lasting_modifier(telling: Retelling, saved: SavedDefinition) -> Effect | None:
    """A trap's or a hazard's curse or boon."""
    kind, _, modifier_id = saved.kind.partition(":")
    if kind != "lasting_modifier":
        return None
    rolls = [{name: getattr(each, name) for name in RollModifier.__struct_fields__} for each in saved.modifiers]
    given = {"id": modifier_id, "label": saved.params.get("label") or modifier_id, "modifiers": rolls}
    modifier = convert(given | {"curse": bool(saved.params.get("curse"))}, LastingModifier, f"{telling.what}'s effect")
    if any(each.element for each in modifier.modifiers):
        telling.leave("what a curse or a boon adds to saves against an element", modifier.label)
    return effect_of(modifier)


def _lay(telling: Retelling, saved: SavedEffect, effect: Effect) -> None:
    state, away = telling.state, telling.save.away
    shared = saved.definition.params.get("party_wide") and saved.target_ref in state.party.keys() - away
    for target_id in [each.id for each in state.living if each.id not in away] if shared else [saved.target_ref]:
        for _ in range(min(saved.state.get("images", 1), MAX_PARTY)):
            _attach(telling, target_id, effect)


def _attach(telling: Retelling, target_id: str, effect: Effect) -> None:
    bearer = telling.state.party.get(target_id) or telling.state.foes.get(target_id)
    gained = effect.condition if bearer and effect.condition and not has(bearer, effect.condition) else None
    telling.emit(ev.EffectAttachedEvent(target_id, replace(effect, effect_id=telling.new_id("effect"))))
    if gained:
        telling.emit(ev.ConditionGainedEvent(target_id, gained))


def _like(saved: SavedDefinition, bearer: Member | Foe | None, lastings: dict[str, list[Lasting]]) -> Effect | None:
    kind, params = _RENAMED.get(saved.kind, saved.kind), saved.params
    if kind in _MUNDANE:
        return _MUNDANE[kind]
    if kind == "light" and params.get("brightness") == "flame":
        return TORCH_FLAME if params.get("burn_turns") == 6 else FLAME
    if kind == "deprivation" and isinstance(bearer, Member):
        return privation(bearer.days_short)
    if kind == "protection_ward":
        kind = f"protection_from_{params.get('targets')}"
    plain = _plain_traits(saved)
    if fitting := [each for each in lastings.get(kind, ()) if each.condition == saved.condition]:
        # A spell and its reverse can share a name, and so can a spell and a potion.
        potion = params.get("item_source") == "potion"
        lasting = min(fitting, key=lambda each: (("potion" in each.traits) != potion, each.traits != plain))
        return replace(effect_from(lasting), traits=lasting.traits | (plain or {}))
    # A trap's, or one that the host made up.
    condition = cast(Condition, saved.condition) if saved.condition in get_args(Condition) else None
    known = plain is not None and saved.condition == condition != "dead" and saved.expiry in (None, "death")
    if known and not saved.tick and (condition or plain or saved.expiry):
        return Effect(saved.kind, condition, plain or {}, fatal=saved.expiry == "death")
    return None


def _plain_traits(saved: SavedDefinition) -> dict[Trait, int] | None:
    """None if any modifier needs more than a number to say."""
    traits: dict[Trait, int] = {}
    for each in saved.modifiers:
        scoped = each.dice or each.element or each.versus_other_alignment or each.save_categories or each.melee_only
        if scoped or each.kind not in PLAIN_MODIFIERS:
            return None
        name, sign = PLAIN_MODIFIERS[each.kind]
        traits[name] = traits.get(name, 0) + sign * each.value
    return traits


def _lastings(telling: Retelling) -> dict[str, list[Lasting]]:
    """osrlib names an effect for its kind, or else for its spell."""
    named, catalog = telling.lastings, telling.state.catalog
    if named:
        return named
    for spell in catalog.spells.values():
        for lasting in _laid_by([*spell.modes.values(), *spell.reversed_modes.values()]):
            for name in (lasting.kind, spell.id):
                named.setdefault(name, []).append(lasting)
    for item in catalog.magic_items.values():
        for lasting in _laid_by(list(item.uses.values())):
            named.setdefault(lasting.kind, []).append(lasting)
    return named


def _laid_by(powers: list[Power]) -> Iterator[Lasting]:
    for power in powers:
        if power.lasting:
            yield power.lasting
        yield from _laid_by([*power.then, *filter(None, [power.otherwise])])
