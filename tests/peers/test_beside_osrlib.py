import json
import subprocess
from pathlib import Path

import pytest

import delvelog
from delvelog.replay import verify
from tests.peers.dice_free import play, standing


def as_text(value):
    """JSON text, in which `true` is not `1`."""
    return json.dumps(value, sort_keys=True)


@pytest.mark.parametrize("name", ["plain-1", "plain-2", "walk", "wired-1", "wired-2", "wired-3"])
def test_a_script_gives_the_outcomes_and_final_state_that_osrlib_gave(corpus, name):
    folder = corpus / "scripts" / name
    expected = json.loads((folder / "expected.json").read_bytes())
    with delvelog.open("memory://") as engine:
        session = engine.start(name, folder / "adventure.json", corpus / "parties" / "four-short-form.json")
        receipts = [session.execute(json.loads(line)) for line in (folder / "commands.jsonl").read_bytes().splitlines()]
        assert ["ok" if each.accepted else each.rejections[0].code for each in receipts] == expected["outcomes"]
        final = standing(session.view())
        assert as_text({key: final[key] for key in expected["final"]}) == as_text(expected["final"])
        assert verify(session).ok


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 300), marks=pytest.mark.soak)])
def test_generated_games_go_as_in_the_live_osrlib_at_every_command(peer_python, seeds):
    games = [play(seed) for seed in seeds]
    script = Path(__file__).with_name("osrlib_player.py")
    sent = "\n".join(json.dumps(game) for game, _ in games)
    played = subprocess.run([peer_python, script], input=sent, capture_output=True, text=True, check=True)
    for seed, (game, ours), theirs in zip(seeds, games, played.stdout.splitlines(), strict=True):
        for command, mine, peers in zip(game["commands"], ours, json.loads(theirs), strict=True):
            assert as_text(mine) == as_text(peers), (seed, command)
