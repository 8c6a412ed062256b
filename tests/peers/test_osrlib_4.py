"""Beside osrlib 4.3: the adventures that it wrote, and the games that it played."""

import json

import pytest

import delvelog
from delvelog.replay import verify
from tests.peers.dice_free import standing
from tests.peers.test_beside_osrlib import as_text

pytestmark = pytest.mark.filterwarnings("error")


def final_state(view):
    state = standing(view)
    party = [each | {"hp": member.current_hp} for each, member in zip(state["party"], view.party, strict=True)]
    return state | {"party": party, "quests": {each.id: each.status for each in view.quests}, "hex": None, "town": None}


@pytest.mark.parametrize("name", ["features", "companions"])
def test_a_script_goes_as_it_did_in_osrlib(corpus, name):
    folder = corpus / "osrlib-4" / "scripts" / name
    expected = json.loads((folder / "expected.json").read_bytes())
    commands = map(json.loads, (folder / "commands.jsonl").read_bytes().splitlines())
    with delvelog.open("memory://") as engine:
        session = engine.start(name, folder / "adventure.json", folder / "party.json")
        for number, (command, outcome, after) in enumerate(
            zip(commands, expected["outcomes"], expected["steps"], strict=True)
        ):
            try:
                receipt = session.execute(command)
                codes = [each.code for each in receipt.rejections]
            except delvelog.InputError:
                codes = ["a command of the wilderness"]
            # osrlib accepts a first try at a door that stays shut.
            is_a_try = outcome == "ok" and codes in (["exploration.door.locked"], ["exploration.door.stuck"])
            assert (not codes or is_a_try) == (outcome == "ok"), (number, command, codes)
            assert [session.view().mode, session.view().clock_rounds] == after, (number, command)
        final = final_state(session.view())
        assert as_text({key: final[key] for key in expected["final"]}) == as_text(expected["final"])
        assert verify(session).ok
