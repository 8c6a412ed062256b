"""What holds for every rule, row and fold."""

import msgspec
import pytest
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.game import Game
from delvelog.domain.loader import start_command
from delvelog.domain.rulebook import STANDARD
from delvelog.domain.state import opening
from tests.scenes import ENTER, A, exploring, hall, hero


def test_every_command_has_its_rule():
    assert set(cmd.COMMANDS.values()) <= STANDARD.rules.keys()


def test_a_rule_that_yields_twice_is_an_error(monkeypatch):
    def twice(state, command):
        yield
        yield

    monkeypatch.setitem(STANDARD.rules, cmd.TurnParty, replace(STANDARD.rules[cmd.TurnParty], decide=twice))
    with pytest.raises(RuntimeError, match="turn_party yields twice"):
        exploring().when(cmd.TurnParty("east"))


def test_a_misspelt_trait_does_not_load():
    with pytest.raises(msgspec.ValidationError, match="atack"):
        msgspec.convert({"kind": "bless", "traits": {"atack": 1}}, Lasting)


def test_a_game_plays_by_the_catalog_that_it_is_given():
    dear = replace(srd(), equipment={**srd().equipment, "rope": replace(srd().equipment["rope"], cost_gp=7)})
    left = []
    for catalog in (dear, None):
        start = start_command("shop", hall(), [hero(gp=10)])
        game = Game(opening(start, catalog))
        for command in (start, cmd.PurchaseEquipment(A, ("rope",)), ENTER):
            game.play(command)
        left.append(game.state.party[A].inventory.purse.gp)
    assert left == [3, 9]
