import re
from itertools import product

import msgspec
import pytest

import delvelog
from delvelog import InputError
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.formulas import Throw, parse_formula
from delvelog.domain.entry import LoggedCommand
from delvelog.domain.rules.play import MOST_DICE
from delvelog.projections.text.lines import describe
from delvelog.replay import verify
from tests.scenes import EAST, ENTER, A, corridor, exploring, hall, hero, room

MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"


def roll(expression, *dice):
    return exploring().when(cmd.RollDice(expression), adjudication=dice).of(ev.DiceRolledEvent)[0]


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        (f"1d8{MINUS}3", -2, 5),
        ("1d8 \N{EN DASH} 3", -2, 5),
        ("4+1d8", 5, 12),
        ("1d8+1d4", 2, 12),
        ("4d6kh3", 3, 18),
        ("4D6 DL1", 3, 18),
        ("2d20kl", 1, 20),
        ("d%", 1, 100),
        ("-1+d4", 0, 3),
        ("1d4+1*10", 20, 50),
        (f"1d4 - 1 {TIMES} 10", 0, 30),
        ("1d4+(1*10)", 11, 14),
        ("10*2d6", 20, 120),
        ("(1d4+1)*(1d6+2)", 6, 40),
        ("3 d6 x 10", 30, 180),
        ("7", 7, 7),
        ("1d8 + -2", -1, 6),
        ("1d8 - -2", 3, 10),
        ("1d20 + (-1)", 0, 19),
        ("1d4 * -2", -2, -8),
        ("1d4 + -1 x 10", 0, 30),
        ("4d6k3", 3, 18),
        ("2d20k", 1, 20),
        ("4d6d1 + 2d6", 5, 30),
        (f"1d4 {TIMES} 1,000", 1_000, 4_000),
    ],
)
def test_the_range_of_an_expression(text, least, most):
    formula = parse_formula(text)
    assert (Throw(formula, lambda sides: 1).total, Throw(formula, lambda sides: sides).total) == (least, most)


def test_every_roll_that_the_srd_prints_can_be_typed_as_printed(srd_pages):
    printed = re.compile(rf"\b\d*d(?:\d+|%)(?: ?[-+\N{{EN DASH}}{TIMES}] ?\d+(?:,000|d\d+)?)?")
    rolls = {each for page in srd_pages.values() for each in printed.findall(page)}
    assert len(rolls) > 100
    for text in rolls:
        assert Throw(parse_formula(text), lambda sides: sides).total > 0, text


@pytest.mark.parametrize(
    ("text", "mean"),
    [("4d6kh3", 12.24), ("4d6k3", 12.24), ("4d6dl1", 12.24), ("4d6d1", 12.24), ("4d6kl3", 8.76), ("4d6dh1", 8.76)],
)
def test_the_mean_of_three_dice_in_four(text, mean):
    formula, pips = parse_formula(text), (pip for dice in product(range(1, 7), repeat=4) for pip in dice)
    assert round(sum(Throw(formula, lambda sides: next(pips)).total for _ in range(6**4)) / 6**4, 2) == mean


def test_the_line_shows_dropped_dice_and_unwritten_brackets():
    rolled = roll("4d6kh3", 5, 2, 6, 3)
    assert (rolled.rolls, rolled.dropped, rolled.total) == ((5, 2, 6, 3), (2,), 14)
    assert describe(rolled) == "The referee rolls 4d6kh3: 14, from 5, 2, 6, 3, dropping 2."
    assert describe(roll("1d4+1*10", 2)) == "The referee rolls (1d4+1)*10: 30."
    assert roll("1d8-1d4", 1, 4).total == -3


@pytest.mark.parametrize(
    "text",
    [
        *("3 1d6", "1d6 1", "1d6+1 0", "1\t0d6", "4d6kh 1 1", "1d6*10+5", "2+1d6*10", "1d4+1d4*10", "1d6*2-1"),
        *("d", "0d6", "1d0", "4d6kh5", "4d6kh0", "4d6dl4", "(1d6", "1d6)", "()", "1d6+", "1d6++1", "2(1d6)", "1d6/2"),
        *("1001d6", "1d1001", "600d6+600d6", "999999999*999999999", "(" * 30 + "1" + ")" * 30),
    ],
)
def test_what_is_unclear_or_too_large_is_an_error(text):
    with pytest.raises(InputError):
        cmd.parse_command({"command_type": "roll_dice", "expression": text})


def test_a_space_joins_no_digits_in_a_count_or_a_document():
    with pytest.raises(InputError, match="space"):
        cmd.parse_command(cmd.SpawnMonsters(template_id="orc", count_dice="3 1d6", distance_feet=5))
    with pytest.raises(InputError, match="space"):
        exploring(corridor(areas=[room(1, encounter={"monsters": [{"template_id": "orc", "count_dice": "3 1d6"}]})]))


def test_a_stored_roll_that_is_refused_today_still_reads():
    assert msgspec.json.decode('{"command_type":"roll_dice","expression":"3 1d6"}', type=LoggedCommand)


VOLLEYS = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "1000d1000", "volley_dice": "1000"}}
POTIONS = cmd.GrantItem("@first", "potion_of_healing", 100)
GLUTTON = {"id": "t", "when": {"pattern_type": "item_acquired", "item_id": "potion_of_healing"}, "repeatable": True}


def test_a_trap_of_a_million_dice_is_refused_and_changes_nothing():
    scene = exploring(corridor(areas=[room(2, trap=VOLLEYS)])).given(EAST)
    refused = scene.when(EAST, trap=[1]).then_refused("session.command.over_budget")
    assert refused.rejections[0].params == {"limit": MOST_DICE, "what": "dice"}
    scene.when(EAST, trap=[6]).then("exploration.party.moved")


def test_follow_ups_count_towards_the_budget_and_the_session_plays_on():
    adventure = hall(triggers=[GLUTTON | {"consequences": [POTIONS] * 10}])
    with delvelog.open("memory://") as engine:
        session = engine.start("game", adventure, [hero()], seed=1)
        session.execute(ENTER)
        before = session.view()
        receipt = session.execute(cmd.GrantItem(A, "potion_of_healing"))
        assert [each.code for each in receipt.rejections] == ["session.command.over_budget"]
        assert session.view() == before
        assert session.execute(EAST).accepted and verify(session).ok
