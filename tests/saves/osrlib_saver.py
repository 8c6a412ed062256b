"""Run by the peers' Python: plays each game on standard input in osrlib, and prints its save.

A game has an adventure, a party, commands, and perhaps a ruleset and `until`: texts that its save must hold, for
which seeds are tried in turn.
"""

import json
import sys

from osrlib.core.character import Character
from osrlib.core.ruleset import Ruleset
from osrlib.crawl.adventure import Adventure
from osrlib.crawl.commands import parse_command
from osrlib.crawl.interpreter import Interpreter
from osrlib.crawl.party import Party
from osrlib.crawl.session import GameSession
from osrlib.persistence import save_game


def play(game, seed):
    party = Party(members=[Character.model_validate(sheet) for sheet in game["party"]])
    adventure, ruleset = Adventure.model_validate(game["adventure"]), Ruleset(**game.get("ruleset", {}))
    session = GameSession.new(party, adventure, seed=seed, ruleset=ruleset)
    session.register_listener(Interpreter(session))
    for command in game["commands"]:
        session.execute(parse_command(command))
    return save_game(session, include_event_log=False)


def holds(save, wanted):
    state = json.dumps({key: part for key, part in save["payload"].items() if key not in ("command_log", "adventure")})
    return all(text in state for text in wanted)


for line in sys.stdin:
    game = json.loads(line)
    saves = (play(game, seed) for seed in range(2_000))
    print(json.dumps(next(save for save in saves if holds(save, game.get("until", ())))))
