"""Every rule of the game, by the command that it decides."""

from delvelog.domain.rules.combat import declaring, encounter, pursuit, rounds, turning
from delvelog.domain.rules.dungeon import doors, dropping, features, light, movement, searching, treasure, turns
from delvelog.domain.rules.magic import items, spells
from delvelog.domain.rules.party import experience, gear, members, retainers
from delvelog.domain.rules.story import flags, quests
from delvelog.domain.rules.table import dice, facts, mending, rulings, session, undo
from delvelog.domain.rules.town import shop, temple

RULES = {
    **experience.rules,
    **gear.rules,
    **members.rules,
    **retainers.rules,
    **shop.rules,
    **temple.rules,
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
    **flags.rules,
    **quests.rules,
    **dice.rules,
    **facts.rules,
    **mending.rules,
    **rulings.rules,
    **session.rules,
    **undo.rules,
}
