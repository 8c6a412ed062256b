"""The bot among monsters: whether to talk, run or fight, and what each member does in a round."""

from collections.abc import Callable

from delvelog.domain import commands as cmd
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.rules.creatures.sides import MELEE_FEET
from delvelog.domain.rules.places.gates import CALM
from delvelog.projections.views.game import EncounterView, GroupView, PlayerView
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.bot import magic, roster
from delvelog.replay.bot.memory import BotMemory, Ideas

# A fight this long is one that the party's weapons can't end.
STALEMATE = 30
# A party that has been caught this often stops running, since each new battle counts its rounds afresh.
MOST_CHASES = 4
# How often it talks in one encounter to monsters that are not at peace with it.
MOST_TALKS = 3
# A party that has mapped no more rooms than this, and can find no other, has been kept at the door.
THRESHOLD = 2


def _mean(dice: str | None) -> float:
    return (parse_dice(dice).least + parse_dice(dice).most) / 2 if dice else 3


def odds(view: PlayerView, encounter: EncounterView) -> float:
    """Roughly how many times as long the party would last as the monsters."""
    party, groups = roster.able(view), [group for group in encounter.groups if not group.fleeing]
    enchanted = any(item.magical for member in party for item in member.inventory.wielded)
    their_hp = their_blows = 0.0
    for group in groups:
        kind = roster.lore(group)
        awake = sum(not foe.conditions for foe in group.monsters)
        blows = sum(each.count * _mean(each.damage) for each in kind.routines[0]) if kind.routines else 1
        needed = kind.defences.harmed_only_by
        proof = 1_000 if needed and not (enchanted and "magic" in needed) else 1
        their_hp += (awake + 0.1) * max(2, 4.5 * kind.hit_dice + kind.hp_bonus) * proof
        their_blows += min(awake + 0.1, 6) * blows * (1 + kind.stars / 2) * (25 - kind.thac0)
    our_blows = sum((3 + min(3, len(member.memorized_spells))) * (27 - member.thac0) for member in party)
    return sum(member.current_hp for member in party) * our_blows / max(1, their_hp * their_blows)


def is_shut_out(mind: BotMemory) -> bool:
    """Running again would only repeat the last sweep, so it must get past what it meets."""
    return bool(mind.stalls) and len(set(filter(None, map(mind.chart.room, mind.chart.cells)))) <= THRESHOLD


def meet(mind: BotMemory, view: PlayerView, encounter: EncounterView, *, must_pass: bool) -> Ideas:
    if encounter.pursued:
        yield cmd.Wait()
    if encounter.stance in ("attacks", "hostile") and not encounter.round and mind.policy in (None, "fight"):
        yield from (cmd.TurnUndead(each.id) for group in encounter.groups for each in magic.turners(view, group))
    if mind.policy == "fight" and encounter.stance != "friendly":
        yield cmd.EngageBattle()
    if encounter.stance in CALM:
        yield from _meet_in_peace(mind, view, encounter)
    elif mind.policy == "talk":
        yield from _talk(mind, view, encounter, MOST_TALKS)
    elif not mind.policy:
        yield from _meet_with_care(mind, view, encounter, must_pass=must_pass)
    yield cmd.Evade()
    yield cmd.Wait()


def _meet_in_peace(mind: BotMemory, view: PlayerView, encounter: EncounterView) -> Ideas:
    """It attacks the indifferent only once it has been everywhere: for their hoard, or for a quest that is stuck."""
    around = view.surroundings
    if not mind.policy and encounter.stance == "indifferent" and around and around.area_id:
        is_stuck = mind.stalls and any(quest.status == "active" for quest in view.quests)
        if (is_stuck or (mind.sweep and around.caches)) and odds(view, encounter) > 1.5:
            if mind.crept_up_on != encounter.id:
                mind.crept_up_on = encounter.id
                yield from (cmd.UseSkill(thief.id, "move_silently") for thief in roster.thieves(roster.able(view)))
            yield cmd.EngageBattle()
    if mind.policy != "flee":
        yield from _talk(mind, view, encounter, 1)
    yield cmd.Evade(stay=True)


def _meet_with_care(mind: BotMemory, view: PlayerView, encounter: EncounterView, *, must_pass: bool) -> Ideas:
    chances, pressing = odds(view, encounter), encounter.stance in ("attacks", "hostile")
    spoiling = view.surroundings and view.surroundings.area_id and not (mind.trip and mind.trip.homeward)
    if chances > 1.5 and (spoiling or pressing):
        yield cmd.EngageBattle()
    if must_pass or (pressing and not _outruns(view, encounter)):
        yield from _talk(mind, view, encounter, 1 if pressing else MOST_TALKS)
        yield cmd.EngageBattle() if must_pass or chances > 0.7 else cmd.Evade("food")


def _talk(mind: BotMemory, view: PlayerView, encounter: EncounterView, most: int) -> Ideas:
    talks = mind.talks[1] if mind.talks[0] == encounter.id else 0
    if talks < most and (able := roster.able(view)):
        mind.talks = encounter.id, talks + 1
        yield cmd.Parley(max(able, key=lambda member: member.scores["cha"]).id)


def _outruns(view: PlayerView, encounter: EncounterView) -> bool:
    slowest = min([member.movement_rate for member in roster.living(view)], default=0)
    return any(slowest > roster.lore(group).top_rate for group in encounter.groups)


def fight(mind: BotMemory, view: PlayerView, encounter: EncounterView, *, must_pass: bool) -> Ideas:
    members = [member for member in view.party if member.id in encounter.declarers]
    outmatched = not must_pass and _outruns(view, encounter) and odds(view, encounter) < 0.5
    runs = mind.policy == "flee" or (outmatched and mind.policy != "fight")
    if (runs or encounter.round >= STALEMATE) and mind.battles < MOST_CHASES:
        yield cmd.ResolveBattleRound(tuple(cmd.BattleDeclaration(each.id, "move", move="retreat") for each in members))
    if encounter.groups:
        target = min(encounter.groups, key=lambda group: (group.fleeing, group.distance_feet))
        scale = 3 if view.location.kind == "wilderness" else 1
        with_arms = [_with_arms(member, encounter, target, scale) for member in members]
        with_magic = [next(magic.in_battle(view, member, target, encounter.round <= 1), None) for member in members]
        blasting = any(spell and spell.spell_id in magic.BLASTS for spell in with_magic)
        beside = [
            cmd.BattleDeclaration(each.character_id, "hold") if blasting and each.move else each for each in with_arms
        ]
        yield cmd.ResolveBattleRound(tuple(spell or blow for spell, blow in zip(with_magic, beside, strict=True)))
        yield cmd.ResolveBattleRound(tuple(with_arms))
    yield cmd.ResolveBattleRound(tuple(cmd.BattleDeclaration(member.id, "hold") for member in members))


def _with_arms(member: MemberView, encounter: EncounterView, target: GroupView, scale: int) -> cmd.BattleDeclaration:
    """The front rank shoots only while the monsters can't reach it this round. Nobody throws a weapon away.

    Ranges and movement are `scale` times those of a dungeon.
    """
    feet, in_front = target.distance_feet, member.id in encounter.front_rank
    reach = MELEE_FEET + (roster.reach(target) - MELEE_FEET) * scale
    if "blind" in member.conditions:
        return cmd.BattleDeclaration(member.id, "hold")
    bow = _best(member, lambda weapon: _can_shoot(member, encounter, weapon, -(-feet // scale)))
    if bow and (not in_front or feet > reach):
        return cmd.BattleDeclaration(member.id, "attack", target.id, bow)
    closes = feet > MELEE_FEET
    if not in_front or (closes and (target.fleeing or member.id in encounter.immobile)):
        return cmd.BattleDeclaration(member.id, "hold")
    if feet > MELEE_FEET + member.movement_rate * scale // 3 and feet > reach:
        return cmd.BattleDeclaration(member.id, "move", target.id, move="close")
    strange = next((item.item_id for item in member.inventory.wielded if not any(roster.known_gear([item]))), None)
    return cmd.BattleDeclaration(
        member.id,
        "attack",
        target.id,
        _best(member, lambda weapon: "melee" in weapon.qualities) or strange,
        move="close" if closes else None,
        back_stab=bool(roster.thieves([member])),
    )


def _can_shoot(member: MemberView, encounter: EncounterView, weapon: Equipment, feet: int) -> bool:
    """A view does not say whether ammunition is counted, so the bot takes it that it is."""
    if (
        not weapon.shoots
        or feet > weapon.ranges[-1]
        or ("reload" in weapon.qualities and member.id in encounter.reloading)
    ):
        return False
    shots = [each.id for each in srd().equipment.values() if weapon.id in each.shot_from and not each.harms_as]
    return not shots or roster.count(member, *shots) > 0


def _best(member: MemberView, fits: Callable[[Equipment], bool]) -> str | None:
    """The id of the best wielded weapon that fits."""
    wielded = roster.known_gear(member.inventory.wielded)
    ranked = [(item.magical, _mean(weapon.damage), item.item_id) for item, weapon in wielded if fits(weapon)]
    return max(ranked)[-1] if ranked else None
