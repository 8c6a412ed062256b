"""Fights with plain weapons, driven in the same way in either engine. Run by the peers' Python, it drives osrlib."""

import json
import sys


def wins(execute, encounter, fight):
    """The front rank strikes until one side is dead or the monsters run."""
    execute({"command_type": "enter_dungeon", "dungeon_id": "hall"})
    told = execute({"command_type": "spawn_monsters", "distance_feet": 5, **fight["monsters"]})
    told += execute({"command_type": "engage_battle"})
    while not any(code.startswith("battle.ended") for code in told):
        now = encounter()
        group = next(each for each in now.groups if each.count)
        blow = {"action": "attack", "weapon_id": "sword", "target_group_id": group.id}
        strikers = now.front_rank if group.distance_feet <= 5 else ()
        declarations = [
            {"character_id": each, **(blow if each in strikers else {"action": "hold"})} for each in now.declarers
        ]
        told = execute({"command_type": "resolve_battle_round", "declarations": declarations})
        assert told, "the round was refused"
    return "battle.ended.victory" in told


def osrlib_wins(fight, seed):
    from osrlib.core.character import Character
    from osrlib.core.events import Visibility
    from osrlib.crawl.adventure import Adventure
    from osrlib.crawl.commands import parse_command
    from osrlib.crawl.party import Party
    from osrlib.crawl.session import GameSession

    party = Party(members=[Character.model_validate(each) for each in fight["party"]])
    session = GameSession.new(party, Adventure.model_validate(fight["adventure"]), seed=seed)

    def execute(command):
        return [event.code for event in session.execute(parse_command(command)).events]

    for command in fight["outfitting"]:
        execute(command)
    return wins(execute, lambda: session.view(Visibility.PLAYER).encounter, fight)


if __name__ == "__main__":
    fight = json.load(sys.stdin)
    print(sum(osrlib_wins(fight, seed) for seed in range(fight["times"])))
