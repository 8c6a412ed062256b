from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import asdict

from delvelog import InputError
from delvelog.domain import commands as cmd
from delvelog.domain.commands import parse_command
from delvelog.replay.fuzz.generators import Temper
from tests.scenes import A, exploring


def test_an_unknown_unit_of_time_is_named():
    with pytest.raises(InputError, match="unit"):
        parse_command(cmd.AdvanceTime(1, "week"))


def test_coins_may_be_a_plain_dict_and_still_meet_their_limit():
    assert parse_command(cmd.GrantCoins(A, {"gp": 5})).coins.gp == 5
    with pytest.raises(InputError, match="limit"):
        parse_command(cmd.GrantCoins(A, {"gp": 10**9 + 1}))


def test_any_value_in_any_field_raises_nothing_but_an_input_error():
    temper, state = Temper(Random(1), even=True), exploring()._game.state
    samples = {type(command): command for command in (temper.command(state) for _ in range(2_000))}
    assert {cmd.AdvanceTime, cmd.PlaceParty, cmd.RollDice, cmd.SpawnMonsters, cmd.GrantCoins} <= samples.keys()
    for kind, command in samples.items():
        for field in asdict(command):
            for stray in (None, 3, "x", [1], {"x": 1}, object()):
                with suppress(InputError):
                    parse_command(kind(**asdict(command) | {field: stray}))
