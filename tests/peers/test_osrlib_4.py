"""Beside osrlib 4.3: the adventures that it wrote, and the games that it played."""

import json
import os
import subprocess
from itertools import product
from pathlib import Path

import pytest

import delvelog
from delvelog.replay import verify
from delvelog.replay.bot import autoplay
from tests.peers.dice_free import standing
from tests.peers.test_beside_osrlib import as_text

pytestmark = pytest.mark.filterwarnings("error")


def map_in(folder):
    return {name: path for name in ("setting", "placement") if (path := folder / f"{name}.json").exists()}


def final_state(view):
    state = standing(view)
    party = [each | {"hp": member.current_hp} for each, member in zip(state["party"], view.party, strict=True)]
    place = {"hex": view.journey and view.journey.hex, "town": view.journey and view.journey.town_id}
    return state | place | {"party": party, "quests": {each.id: each.status for each in view.quests}}


@pytest.mark.parametrize("name", ["features", "companions", "overland"])
def test_a_script_goes_as_it_did_in_osrlib(corpus, name):
    folder = corpus / "osrlib-4" / "scripts" / name
    expected = json.loads((folder / "expected.json").read_bytes())
    commands = map(json.loads, (folder / "commands.jsonl").read_bytes().splitlines())
    with delvelog.open("memory://") as engine:
        session = engine.start(name, folder / "adventure.json", folder / "party.json", **map_in(folder))
        for number, (command, outcome, after) in enumerate(
            zip(commands, expected["outcomes"], expected["steps"], strict=True)
        ):
            codes = [each.code for each in session.execute(command).rejections]
            # osrlib accepts a first try at a door that stays shut.
            is_a_try = outcome == "ok" and codes in (["exploration.door.locked"], ["exploration.door.stuck"])
            assert (not codes or is_a_try) == (outcome == "ok"), (number, command, codes)
            assert [session.view().mode, session.view().clock_rounds] == after, (number, command)
        final = final_state(session.view())
        assert as_text({key: final[key] for key in expected["final"]}) == as_text(expected["final"])
        assert verify(session).ok


@pytest.mark.parametrize("name", ["gullcoast", "marrowdale"])
def test_a_setting_loads_and_its_adventure_sets_out(corpus, name):
    folder = corpus / "osrlib-4" / "settings" / name
    assert delvelog.load_setting(folder / "setting.json").id == name
    with delvelog.open("memory://") as engine:
        party = corpus / "osrlib-4" / "parties" / "6-of-level-1.json"
        session = engine.start(name, folder / "adventure.json", party, **map_in(folder))
        assert session.execute({"command_type": "set_out"}).accepted
        assert session.view().journey.here.name == "Hearth"


@pytest.mark.parametrize("commands", [60, pytest.param(1_000, marks=pytest.mark.soak)])
def test_the_bot_plays_each_adventure_with_each_party(corpus, commands):
    folder = corpus / "osrlib-4"
    pairs = list(product(sorted(folder.glob("adventures/*.json")), sorted(folder.glob("parties/*.json"))))
    assert pairs
    for adventure, party in pairs:
        with delvelog.open("memory://") as engine:
            session = engine.start("game", adventure, party, seed=1)
            assert autoplay(session, commands, seed=1), (adventure.name, party.name)
            assert verify(session).ok, (adventure.name, party.name)


@pytest.mark.soak
@pytest.mark.skipif("DELVELOG_OSRLIB_4_PYTHON" not in os.environ, reason="DELVELOG_OSRLIB_4_PYTHON is not set")
def test_what_osrlibs_generator_makes_loads_with_no_warning():
    seeds = [str(seed) for seed in range(9_100, 9_150)]
    command = [os.environ["DELVELOG_OSRLIB_4_PYTHON"], Path(__file__).with_name("osrlib_4_generator.py"), *seeds]
    documents = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    assert [delvelog.load_adventure(json.loads(each)).name for each in documents] == [f"Dungeon {n}" for n in seeds]
