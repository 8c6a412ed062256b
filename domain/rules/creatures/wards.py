"""How the effects on two fighters bear on a blow between them."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import attach, end, show_oneself
from delvelog.domain.rules.creatures.figures import kinds, powers_of, trait
from delvelog.domain.rules.creatures.sight import shines
from delvelog.domain.rules.places.daylight import is_sunlit
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State


def _bars(state: State, effect: Effect, creature: Member | Foe) -> bool:
    barred = [name.removeprefix("bars_") for name in effect.traits if name.startswith("bars_")]
    return bool(barred) and not kinds(state, creature).isdisjoint(barred)


def is_warded_from(state: State, warded: Member | Foe, attacker: Member | Foe) -> bool:
    for effect in warded.effects:  # noqa: SIM110 (asked before every blow, of each who bears a torch)
        if effect.maker and _bars(state, effect, attacker):
            return True
    return False


def reveal_attacker(play: Play, attacker: Member | Foe, defender: Member | Foe, *, melee: bool) -> None:
    """An attack shows the attacker. In melee with what a ward bars, it breaks that bar for all who share it."""
    state = play.state
    for effect in attacker.effects:
        if "until_attack" in effect.traits and (edge := effect.traits.get("second_initiative")):
            attach(play, attacker, Effect("quick", traits={"initiative": edge}), 2)
    show_oneself(play, attacker)
    for ward in [each for each in attacker.effects if melee and each.maker and _bars(state, each, defender)]:
        left = {name: value for name, value in ward.traits.items() if not name.startswith("bars_")}
        for bearer in (*state.party.values(), *state.foes.values()):
            for shared in bearer.effects:
                if (shared.kind, shared.maker, shared.since) == (ward.kind, ward.maker, ward.since):
                    end(play, bearer, shared)
                    if left:
                        attach(
                            play, bearer, replace(shared, traits=left), shared.ends_at and shared.ends_at - state.clock
                        )


def strikes_an_image(play: Play, attacker: Member | Foe, defender: Member | Foe) -> bool:
    image = next((effect for effect in defender.effects if "image" in effect.traits), None)
    if image:
        play.emit(ev.ImageStruckEvent(attacker.id, defender.id))
        end(play, defender, image)
    return image is not None


def guard(attacker: Member | Foe, defender: Member | Foe, *, melee: bool) -> int:
    """The penalty on the attack roll."""
    penalty = trait(defender, "displaced") if melee else 0
    if attacker.alignment != defender.alignment and trait(defender, "ward"):
        penalty += 1
    return penalty if trait(attacker, "see_invisible") else penalty + trait(defender, "unseen")


def attack_bonus(play: Play, monster: Foe, victim: Member | Foe, attack_name: str) -> int:
    """What the monster's page adds to this attack roll."""
    state, total = play.state, 0
    for each in powers_of(state, monster).attack_bonuses:
        if each.on not in (None, attack_name) or (each.under and not _is_under(state, each.under)):
            continue
        if each.spares_leaders and trait(monster, "worth"):
            continue
        its = kinds(state, victim)
        fits = its.isdisjoint(each.never) and not (each.only and its.isdisjoint(each.only))
        if fits and (not each.after or hits_this_round(play, monster, victim, each.after)):
            total += each.bonus
    return total


def hits_this_round(play: Play, monster: Foe, victim: Member | Foe, attack_name: str) -> int:
    hits = 0
    for event in reversed(play.events):
        if isinstance(event, ev.BattleRoundEvent):
            break
        if isinstance(event, ev.AttackHitEvent | ev.AutoHitEvent):
            hits += (event.attacker_id, event.defender_id, event.attack_name) == (monster.id, victim.id, attack_name)
    return hits


def modified_damage(
    play: Play, attacker: Member | Foe, damage: int, keys: tuple[str, ...], *, melee: bool, weapon_id: str | None = None
) -> tuple[int, tuple[str, ...]]:
    """A blow's damage, and what it counts as."""
    mighty = trait(attacker, "double_damage") or (weapon_id and trait(attacker, "double_armed"))
    if mighty or (melee and trait(attacker, "double_melee")):
        damage *= 2
    if any("striking" in each.traits and (each.weapon_id or weapon_id) == weapon_id for each in attacker.effects):
        # Two spells don't raise the same figure, so this die takes the place of a blessing.
        blessing = sum(max(0, effect.traits.get("damage", 0)) for effect in attacker.effects if effect.level)
        damage, keys = damage + play.die("damage", 6) - blessing, (*keys, "magic")
    return damage + trait(attacker, "damage"), keys


def _is_under(state: State, light: Trait) -> bool:
    return shines(state, light) or (light == "daylight" and is_sunlit(state))
