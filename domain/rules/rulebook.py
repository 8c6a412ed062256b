"""Every rule of the game, by the command that it decides."""

from delvelog.domain.rules.combat import declare, encounter, pursuit, rounds, turning
from delvelog.domain.rules.dungeon import (
    bodies,
    doors,
    drops,
    features,
    light,
    movement,
    searches,
    skills,
    treasure,
    turns,
)
from delvelog.domain.rules.magic import items, spells
from delvelog.domain.rules.party import checks, classes, experience, gear, members, retainers
from delvelog.domain.rules.story import amendments, campaign, flags, quests
from delvelog.domain.rules.table import corrections, dice, facts, referee, rulings, session, undo
from delvelog.domain.rules.town import bank, shop, temple

RULES = {
    **experience.rules,
    **checks.rules,
    **classes.rules,
    **gear.rules,
    **members.rules,
    **retainers.rules,
    **shop.rules,
    **bank.rules,
    **temple.rules,
    **bodies.rules,
    **skills.rules,
    **doors.rules,
    **drops.rules,
    **features.rules,
    **light.rules,
    **movement.rules,
    **searches.rules,
    **treasure.rules,
    **turns.rules,
    **declare.rules,
    **encounter.rules,
    **pursuit.rules,
    **rounds.rules,
    **turning.rules,
    **items.rules,
    **spells.rules,
    **amendments.rules,
    **campaign.rules,
    **flags.rules,
    **quests.rules,
    **corrections.rules,
    **dice.rules,
    **facts.rules,
    **referee.rules,
    **rulings.rules,
    **session.rules,
    **undo.rules,
}
