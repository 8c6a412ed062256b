"""For the peers' Python: plays each game on standard input in osrlib, and prints its state after each command."""

import json
import sys

from osrlib.core.character import Character
from osrlib.core.ruleset import Ruleset
from osrlib.crawl.adventure import Adventure
from osrlib.crawl.commands import parse_command
from osrlib.crawl.interpreter import Interpreter
from osrlib.crawl.party import Party
from osrlib.crawl.session import GameSession


def standing(session):
    return {
        "mode": session.mode.value,
        "clock_rounds": session.clock.rounds,
        "position": session.dungeon_state.location.position,
        "party": [
            {"id": each.id, "level": each.level, "xp": each.xp, "purse_cp": each.inventory.purse.value_cp}
            for each in session.party.members
        ],
        "purses": [each.inventory.purse.model_dump() for each in session.party.members],
        "journal": [{"text": each.text, "rounds": each.rounds} for each in session.journal],
        "flags": dict(session.flags),
        "fired_triggers": list(session.fired_triggers),
    }


for line in sys.stdin:
    game = json.loads(line)
    party = Party(members=[Character.model_validate(each) for each in game["party"]])
    adventure = Adventure.model_validate(game["adventure"])
    session = GameSession.new(party, adventure, seed=1, ruleset=Ruleset(**game["ruleset"]))
    session.register_listener(Interpreter(session))
    trace = []
    for command in game["commands"]:
        result = session.execute(parse_command(command))
        trace.append(["ok" if result.accepted else result.rejections[0].code, standing(session)])
    print(json.dumps(trace))
