"""Seeded dice, many times over, against the odds that the SRD prints."""

from collections import Counter
from math import sqrt
from statistics import fmean, stdev

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.scenes import EAST, ENTER, corridor, hall, hero, room

TRIALS = 2_000
AVERAGE_GP = {
    "A": 18_000, "B": 2_000, "C": 1_000, "D": 3_900, "E": 2_300, "F": 7_700, "G": 23_000, "H": 60_000, "I": 11_000,
    "J": 25, "K": 180, "L": 240, "M": 50_000, "N": 0, "O": 0, "P": 0.1, "Q": 1, "R": 3, "S": 5, "T": 17,
    "U": 160, "V": 330,
}  # fmt: skip


def events_of(level, commands, kind, party=None):
    with delvelog.open("memory://") as engine:
        session = engine.start("odds", hall(level), party or [hero(level=9, hp=10**6)], seed=1)
        return [event for each in (ENTER, *commands) for event in session.execute(each).events if type(event) is kind]


def assert_chance(hits, trials, chance):
    """Within three and a half standard errors."""
    assert trials >= TRIALS // 2
    assert abs(hits / trials - chance) <= 3.5 * sqrt(chance * (1 - chance) / trials)


def hoards(letter):
    """One for each room that has anything in it."""
    level = corridor(1_000, areas=[room(x, treasure={"letters": [letter]}) for x in range(1_000)])
    return [event.hoard for event in events_of(level, [EAST] * 999, ev.HoardGeneratedEvent)]


@pytest.mark.parametrize("letter", AVERAGE_GP)
def test_a_treasure_type_is_worth_its_printed_average(letter):
    worths = [each.coins.value_cp / 100 + sum(gem.value_gp for gem in each.valuables) for each in hoards(letter)]
    worths += [0] * (1_000 - len(worths))
    printed = AVERAGE_GP[letter]
    rounding = 0.05 * printed if printed >= 20 else min(0.5, printed / 2)
    assert abs(fmean(worths) - printed) <= rounding + 3 * stdev(worths) / sqrt(len(worths))


@pytest.mark.parametrize(("letter", "percent"), [("A", 30), ("B", 10), ("G", 35), ("N", 40), ("O", 50), ("J", 0)])
def test_a_hoard_holds_magic_at_its_printed_chance(letter, percent):
    assert_chance(sum(bool(each.magic_item_ids) for each in hoards(letter)), 1_000, percent / 100)


def meetings(kind, monster="orc", class_id="dwarf"):
    meeting = [cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=500), cmd.EndEncounter()]
    return events_of(corridor(), meeting * TRIALS, kind, [hero(class_id)])


def test_reactions_follow_two_dice():
    first_rolls = meetings(ev.ReactionRolledEvent)
    stances = Counter(event.result for event in first_rolls)
    for stance, ways in {"attacks": 1, "hostile": 9, "uncertain": 16, "indifferent": 9, "friendly": 1}.items():
        assert_chance(stances[stance], len(first_rolls), ways / 36)


@pytest.mark.parametrize(("monster", "in_six"), [("orc", 2), ("bugbear", 3)])
def test_either_side_is_surprised_on_two_in_six_or_as_the_monsters_page_says(monster, in_six):
    started = meetings(ev.EncounterStartedEvent, monster)
    assert_chance(sum(event.party_surprised for event in started), len(started), in_six / 6)
    assert_chance(sum(event.monsters_surprised for event in started), len(started), 2 / 6)


@pytest.mark.soak
def test_monsters_wander_by_on_one_in_six_every_second_turn():
    pacing = [cmd.MoveParty("east"), cmd.EndEncounter(), cmd.MoveParty("west"), cmd.EndEncounter()] * 18 * TRIALS
    table = {"id": "rats", "label": "Rats", "min_level": 1, "rows": RATS}
    level = corridor(wandering={"table": table})
    checks = events_of(level, pacing, ev.WanderingCheckedEvent)
    assert len(checks) == pytest.approx(TRIALS / 2, rel=0.1)  # a turn is 36 steps on known ground
    assert_chance(sum(event.encounter for event in checks), len(checks), 1 / 6)


RATS = [
    {"roll": roll, "name": "Rat", "count_fixed": 1, "entry": {"kind": "monster", "monster_ids": ["giant_rat"]}}
    for roll in range(1, 21)
]
