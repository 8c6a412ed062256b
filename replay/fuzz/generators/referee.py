"""Generators for the referee's commands that need free text, or whose options hold only a few of their values."""

from typing import get_args

from msgspec.structs import asdict, replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.base.hexes import address
from delvelog.domain.base.values import FlagValue, parts_of
from delvelog.domain.content.hazards import LastingModifier, RollModifier, TrapEffect, TrapSave
from delvelog.domain.content.rows.classes import NORMAL_HUMAN
from delvelog.domain.content.terms import ROUNDS, Condition, Stance
from delvelog.domain.rules.creatures.sight import is_lit
from delvelog.domain.rules.party.characters import character_of
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import SECRET, SIDES, TEXTS, Draw, generates
from delvelog.replay.fuzz.generators.parties import random_character, random_ruleset

FLAGS = ("campaign.oath", "lever", "alarm")
FLAG_VALUES: tuple[FlagValue, ...] = (True, False, 0, 1, SECRET)


@generates(cmd.AddMember)
def _add(draw: Draw) -> cmd.AddMember:
    if len(draw.state.living) > 2 and draw.chance(0.97):
        raise NoChance
    return cmd.AddMember(random_character(draw.luck, catalog=draw.state.catalog))


@generates(cmd.HireRetainer)
def _hire(draw: Draw) -> cmd.HireRetainer:
    employer = draw.member()
    level = draw.randint(1, max(1, employer.level) + draw.chance(0.1))
    applicant = random_character(draw.luck, level, NORMAL_HUMAN if draw.chance(0.3) else None)
    return cmd.HireRetainer(employer.id, applicant, draw.randint(0, 5), draw.one((0, 50, 100)), draw.randint(-2, 2))


@generates(cmd.GrantItem)
def _grant_item(draw: Draw) -> cmd.GrantItem:
    world = draw.state.world
    if not is_lit(draw.state) and draw.chance(0.5):
        return cmd.GrantItem(draw.member().id, draw.one(("torch", "tinder_box")), 3)
    if draw.chance(0.7):
        return cmd.GrantItem(draw.member().id, draw.one(draw.state.catalog.magic_items), draw.one((1, 1, 2)))
    item_ids = [each.id for each in world.adventure.items] if draw.chance(0.3) else world.catalog.equipment
    return cmd.GrantItem(draw.member().id, draw.one(item_ids), draw.amount(3, 10_000))


@generates(cmd.GrantCoins)
def _grant_coins(draw: Draw) -> cmd.GrantCoins:
    return cmd.GrantCoins(draw.member().id, draw.coins())


@generates(cmd.TakeCoins)
def _take_coins(draw: Draw) -> cmd.TakeCoins:
    member = draw.member()
    return cmd.TakeCoins(member.id, draw.coins(member.inventory.purse))


@generates(cmd.AwardXP)
def _award(draw: Draw) -> cmd.AwardXP:
    return cmd.AwardXP(draw.member().id, draw.amount(20_000))


@generates(cmd.SpawnMonsters)
def _spawn(draw: Draw) -> cmd.SpawnMonsters:
    world = draw.state.world
    template_id = draw.one(
        [each.id for each in world.adventure.monsters] if draw.chance(0.1) else world.catalog.monsters
    )
    feet = draw.one((0, 5, 10, 30, 60, 200))
    if draw.chance(0.3):
        return cmd.SpawnMonsters(template_id=template_id, count_dice=draw.one(("1d6", "1d4-3")), distance_feet=feet)
    return cmd.SpawnMonsters(
        template_id=template_id,
        count_fixed=draw.amount(4, 40),
        distance_feet=feet,
        name="Old Grub" if draw.chance(0.1) else None,
        stance=draw.one(get_args(Stance)) if draw.chance(0.1) else None,
    )


@generates(cmd.SpawnNpcParty)
def _spawn_npcs(draw: Draw) -> cmd.SpawnNpcParty:
    return cmd.SpawnNpcParty(
        party_kind="basic" if draw.chance(0.6) else "expert",
        count_dice=draw.one((None, "1d3")),
        distance_feet=draw.one((5, 40)),
    )


@generates(cmd.SetDoorState)
def _set_door(draw: Draw) -> cmd.SetDoorState:
    state = draw.state
    level = state.level if state.level in state.world.levels else draw.one(state.world.levels)
    x, y, side = draw.one(state.world.floors[level].doors)
    settings = [draw.one((None, True, True, False)) for _ in range(4)]
    return cmd.SetDoorState(*level, x + draw.chance(0.05), y, side, *settings)


@generates(cmd.PlaceParty)
def _place(draw: Draw) -> cmd.PlaceParty:
    """Mostly by a keyed area, so that a short game sees the depths of a large adventure."""
    state = draw.state
    if state.encounter and draw.chance(0.9):
        raise NoChance
    if (country := state.world.country) and draw.chance(0.3):
        if draw.chance(0.3):
            return cmd.PlaceParty(cmd.Location("town"), town_id=draw.one(country.towns))
        at = address(draw.randint(1, country.width), draw.randint(1, country.height))
        return cmd.PlaceParty(cmd.Location("wilderness"), hex=at)
    if not state.living or draw.chance(0.2):
        return cmd.PlaceParty(cmd.Location("town"), ends_expedition=draw.one((None, None, False, True)))
    key, level = draw.one(state.world.levels.items())
    x, y = level.entrance if level.entrance and draw.chance(0.3) else draw.one(draw.one(level.areas).cells)
    return cmd.PlaceParty(cmd.Location("dungeon", *key, (x - draw.chance(0.3), y), draw.one(SIDES)))


@generates(cmd.AdvanceTime)
def _advance(draw: Draw) -> cmd.AdvanceTime:
    return cmd.AdvanceTime(draw.amount(7, 3_650) - 1, draw.one(ROUNDS))


@generates(cmd.StirDice)
def _stir(draw: Draw) -> cmd.StirDice:
    return cmd.StirDice(draw.one(("tea", "Åse", "0")))


@generates(cmd.RollDice)
def _roll(draw: Draw) -> cmd.RollDice:
    expression = draw.one(("2d6", "d%", "1d4-9", "3d6x10", "7"))
    return cmd.RollDice(expression, "table", draw.member().id) if draw.chance(0.4) else cmd.RollDice(expression)


@generates(cmd.Say)
def _say(draw: Draw) -> cmd.Say:
    """A whisper has a `source`, so that it goes past the seat, which must then never hear it."""
    speaker_id = draw.member().id if draw.chance(0.7) else None
    if draw.chance(0.4):
        return cmd.Say(SECRET, speaker_id, (draw.member().id,) if draw.chance(0.5) else "referee", source="referee")
    return cmd.Say(draw.one(TEXTS), speaker_id)


@generates(cmd.SavingThrow)
def _save(draw: Draw) -> cmd.SavingThrow:
    return replace(draw.option(cmd.SavingThrow), roll=draw.randint(1, 20) if draw.chance(0.3) else None)


@generates(cmd.DealDamage)
def _damage(draw: Draw) -> cmd.DealDamage:
    return cmd.DealDamage(draw.creature_id(), draw.amount(12), "fire" if draw.chance(0.2) else None)


@generates(cmd.Heal)
def _heal(draw: Draw) -> cmd.Heal:
    return cmd.Heal(draw.creature_id(), draw.amount(30))


@generates(cmd.SetCondition)
def _afflict(draw: Draw) -> cmd.SetCondition:
    rounds = None if draw.chance(0.2) else draw.amount(200)
    return cmd.SetCondition(draw.creature_id(), draw.one(get_args(Condition)), rounds)


def _flag_key(draw: Draw) -> str:
    awaited = [each.when for each in draw.state.world.adventure.triggers if isinstance(each.when, story.FlagSet)]
    return draw.one([*FLAGS, *draw.state.flags, *(each.key for each in awaited)])


@generates(cmd.SetFlag)
def _flag(draw: Draw) -> cmd.SetFlag:
    return cmd.SetFlag(_flag_key(draw), draw.one(FLAG_VALUES))


@generates(cmd.IncrementFlag)
def _increment(draw: Draw) -> cmd.IncrementFlag:
    return cmd.IncrementFlag(_flag_key(draw), draw.one((1, 1, 2, -1)))


@generates(cmd.RollFlag)
def _roll_flag(draw: Draw) -> cmd.RollFlag:
    return cmd.RollFlag(_flag_key(draw), draw.one(("1d3", "2d6-4")))


@generates(cmd.ApplyHazard)
def _hazard(draw: Draw) -> cmd.ApplyHazard:
    areas = draw.some(draw.one(draw.state.world.levels.values()).areas)
    authored = [each for each in parts_of(areas) if isinstance(each, TrapEffect)]
    curse = LastingModifier(SECRET, "Aching", (RollModifier("attack_bonus", -1),), curse=draw.one((True, False)))
    plain = TrapEffect("1d4", save=draw.one((None, TrapSave("breath"))), modifier=curse)
    return cmd.ApplyHazard((draw.member().id,), draw.one([plain, *authored]))


@generates(cmd.MarkTriggerFired)
def _mark(draw: Draw) -> cmd.MarkTriggerFired:
    names = [SECRET, *(each.id for each in draw.state.world.adventure.triggers)]
    return cmd.MarkTriggerFired(draw.one(names), draw.one((None, SECRET)))


@generates(cmd.AddJournalEntry)
def _write(draw: Draw) -> cmd.AddJournalEntry:
    return cmd.AddJournalEntry(draw.one(TEXTS))


@generates(cmd.RecordNote)
def _note(draw: Draw) -> cmd.RecordNote:
    return cmd.RecordNote(SECRET + draw.one(TEXTS))


@generates(cmd.RecordFact)
def _fact(draw: Draw) -> cmd.RecordFact:
    if draw.chance(0.4):
        return cmd.RecordFact("chat.said", {"text": draw.one(TEXTS)}, "table")
    return cmd.RecordFact("chat.whispered", {"text": SECRET}, (draw.member().id,) if draw.chance(0.5) else "referee")


@generates(cmd.Undo)
def _undo(draw: Draw) -> cmd.Undo:
    """The last command; or a stretch of them, which may hold other undos; or a redo."""
    state = draw.state
    if draw.chance(0.4):
        return cmd.Undo()
    if state.rewinds and state.seq - state.rewinds[-1].seq < 50 and draw.chance(0.5):
        return cmd.Undo(state.rewinds[-1].seq - 1)
    return cmd.Undo(max(0, state.seq - draw.amount(40, 2_000)))


@generates(cmd.SetStat)
def _stat(draw: Draw) -> cmd.SetStat:
    return cmd.SetStat(draw.member().id, draw.one(("luck", "honour")), draw.one((None, True, 3, "tarnished")))


@generates(cmd.SetRuleset)
def _ruleset(draw: Draw) -> cmd.SetRuleset:
    other = asdict(random_ruleset(draw.luck))
    return cmd.SetRuleset(
        {name: other[name] for name in draw.some(other, 8) if name != "extensions"} or {"weapon_reload": True}
    )


@generates(cmd.BringMember)
def _bring(draw: Draw) -> cmd.BringMember:
    """A member's double, so that every id that it brings is taken."""
    if not 0 < len(draw.state.living) < 6:
        raise NoChance
    return cmd.BringMember(character_of(draw.state, draw.one(draw.state.living)))
