"""Every rule of the game, by the command that it decides."""

from delvelog.domain.rules.combat import declaring, encounter, pursuit, rounds, turning
from delvelog.domain.rules.dungeon import (
    bodies,
    doors,
    dropping,
    features,
    light,
    movement,
    searching,
    skills,
    treasure,
    turns,
)
from delvelog.domain.rules.magic import items, spells
from delvelog.domain.rules.party import checks, classes, experience, gear, members, retainers
from delvelog.domain.rules.story import amending, campaign, flags, quests
from delvelog.domain.rules.table import corrections, dice, facts, mending, rulings, session, undo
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
    **dropping.rules,
    **features.rules,
    **light.rules,
    **movement.rules,
    **searching.rules,
    **treasure.rules,
    **turns.rules,
    **declaring.rules,
    **encounter.rules,
    **pursuit.rules,
    **rounds.rules,
    **turning.rules,
    **items.rules,
    **spells.rules,
    **amending.rules,
    **campaign.rules,
    **flags.rules,
    **quests.rules,
    **corrections.rules,
    **dice.rules,
    **facts.rules,
    **mending.rules,
    **rulings.rules,
    **session.rules,
    **undo.rules,
}
