"""What a scene takes, and what it refuses."""

import re

import msgspec
import pytest

from delvelog.domain import commands as cmd
from delvelog.extend import Extension, PlayerCommand
from delvelog.testing import Scene
from delvelog.testing.scenes import STREAMS
from tests.fuzzing.mutants import PACKAGE
from tests.scenes import hall, hero

ROLL = cmd.RollDice("2d6")


def test_the_adventure_and_the_party_may_be_paths(tmp_path):
    (adventure := tmp_path / "hall.json").write_bytes(msgspec.json.encode(hall()))
    (party := tmp_path / "party.json").write_bytes(msgspec.json.encode([hero()]))
    assert Scene(str(adventure), party).view() == Scene(hall(), [hero()]).view()


@pytest.mark.parametrize("send", [Scene.given, Scene.when])
def test_a_misspelt_stream_fails(send):
    with pytest.raises(AssertionError, match=r"named 'adjudicaton'.* adjudication,"):
        send(Scene(hall(), [hero()]), ROLL, adjudicaton=[6, 5])


def test_a_stream_need_not_be_rolled():
    assert Scene(hall(), [hero()]).when(ROLL, adjudication=[6], surprise=[1]).events[0].total > 6


class Gamble(PlayerCommand, tag="den.gamble"):
    pass


def test_an_extension_has_streams_of_its_own():
    den, rolled = Extension("den"), []

    @den.rule(Gamble)
    def gamble(game, command):
        play = yield
        rolled.extend(play.roll("bones", "1d6") for _ in range(2))

    scene = Scene(hall(), [hero()], extensions=[den])
    scene.when(Gamble(), bones=[4]).then()
    assert rolled[0] == 4
    with pytest.raises(AssertionError, match=r"named 'bone'.* bones,"):
        scene.when(Gamble(), bone=[4])


def test_the_streams_are_those_that_the_rules_roll():
    naming = re.compile(r'(?:\.(?:die|roll|pick)\(|(?:given_or_rolled|level_hit_points)\([^"()]*)\s*"(\w+)"')
    sources = (each.read_text("utf-8") for each in (PACKAGE / "domain").rglob("*.py"))
    assert {name for source in sources for name in naming.findall(source)} == STREAMS
