"""The bot plays a published module in each engine: the same party and policy, and each engine's own dice.

Release 1 runs this module and `games` too, so they use only its API.
"""

from functools import cache

import delvelog
from benchmarks import games
from delvelog.replay.bot import autoplay, roll_party

# osrlib can't replace the dead, so the party must be strong enough to last.
LEVEL = 6
ARMS = {"sword": "sword_plus_1", "mace": "mace_plus_1", "dagger": "dagger_plus_1"}
LEAST_BATTLES = 40


def party(seed):
    """With enchanted arms, since neither side could end a fight with a wight otherwise."""
    members = games.plain(roll_party(seed, LEVEL))
    for number, member in enumerate(members):
        wielded = member["inventory"]["wielded"]
        base = wielded[0]["template"]
        wielded[0] = {"instance_type": "magic_item", "instance_id": f"heirloom-{number}", "identified": True}
        wielded[0] |= {"template_id": ARMS[base], "base_item_id": base}
    return members


@cache
def ours():
    """The bot's referee replaces the dead, so that the game lasts whatever the dice do."""
    game = games.Game(games.module(), party(1), 1, [])
    with delvelog.open("memory://") as engine:
        session = engine.start("caves", game.adventure, game.party, seed=game.seed)
        assert autoplay(session, games.COMMANDS, seed=game.seed) == games.COMMANDS
        game.commands.extend(games.plain(each.command) for each in session.log() if each.seq and each.cause is None)
        battles = sum(event.code == "battle.started" for entry in session.log() for event in entry.events)
    assert battles >= LEAST_BATTLES
    print(f"caves, delvelog: {game.adventure['name']}, seed {game.seed}, {battles} battles")
    return game
