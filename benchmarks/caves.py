"""The bot plays a published module in each engine: the same party and policy, and each engine's own dice.

Release 1 runs this module and `games` too, so they use only its API.
"""

import delvelog
from benchmarks import games
from delvelog.replay.bot import Bot, roll_party

# osrlib can't replace the dead, so the party must be strong enough to last.
LEVEL = 6
ARMS = {"sword": "sword_plus_1", "mace": "mace_plus_1", "dagger": "dagger_plus_1"}
LEAST_BATTLES, MOST_MOVES = 40, 0.8 * games.COMMANDS


def party(seed):
    """With enchanted arms, since neither side could end a fight with a wight otherwise."""
    members = games.plain(roll_party(seed, LEVEL))
    for number, member in enumerate(members):
        wielded = member["inventory"]["wielded"]
        base = wielded[0]["template"]
        wielded[0] = {"instance_type": "magic_item", "instance_id": f"heirloom-{number}", "identified": True}
        wielded[0] |= {"template_id": ARMS[base], "base_item_id": base}
    return members


def our_seat(game):
    return delvelog.open("memory://").start("caves", game.adventure, game.party, seed=game.seed).player()


def played(engine, seat_at):
    """The game of the first seed in which the party lasts, and meets enough monsters."""
    for seed in range(1, 11):
        game, bot, battles = games.Game(games.module(), party(seed), seed, []), Bot(seed), 0
        seat = seat_at(game)
        while len(game.commands) < games.COMMANDS and (command := bot.choose(seat.view())):
            bot.observe(command, receipt := seat.execute(command))
            if receipt.accepted:
                game.commands.append(games.plain(command))
                battles += sum(event.code == "battle.started" for event in receipt.events)
        moves = sum(command["command_type"] == "move_party" for command in game.commands)
        if len(game.commands) == games.COMMANDS and battles >= LEAST_BATTLES and moves <= MOST_MOVES:
            print(f"caves, {engine}: {game.adventure['name']}, seed {seed}, {battles} battles")
            return game
        print(f"caves, {engine}: seed {seed} won't do: {len(game.commands)} commands, {moves} moves, {battles} battles")
    raise SystemExit(f"no seed gave {engine} a game to measure")
