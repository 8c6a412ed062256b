"""Verbs in which the bot plays."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import delvelog
from delvelog.cli import screens
from delvelog.cli.common import PATH, existing, force_option, json_option, session_argument, store_option
from delvelog.cli.output import print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.projections.party import Party
from delvelog.projections.text.lines import game_time, money
from delvelog.projections.treasure import Treasure
from delvelog.replay import bot, rebuild, verify
from delvelog.replay.bot.demo import PLACEMENTS, demo_setting
from delvelog.replay.history import History
from delvelog.replay.notebooks import PROJECTIONS

LONGEST_DEMO = 20_000


@app.command()
@session_argument
@click.option("--commands", type=click.IntRange(min=0), default=1000, help="How many commands to play, at most.")
@click.option("--seed", default=0, help="The bot's seed. The dice keep the session's.")
@click.option(
    "--referee/--no-referee", default=True, help="Replace the dead, and make the rulings that keep play going."
)
@store_option
@json_option
def autoplay(name: str, commands: int, seed: int, referee: bool, store: str, json: bool) -> None:
    """Let the bot play."""
    with existing(store) as engine:
        session = engine.session(name)
        with progress("Playing", "commands") as report:
            played = bot.autoplay(session, commands, referee=referee, seed=seed, progress=report)
        view = session.view()
    if json:
        print_json({"commands": played, "seq": view.seq, "mode": view.mode})
    else:
        say(
            f"Played {played:,} commands. {name} is at entry {view.seq:,}: {view.mode}, {game_time(view.clock_rounds)}."
        )


@app.command()
@click.option("--seed", default=1, help="Another seed gives another party and another game.")
@click.option("--keep", type=PATH, help="Write the game's log to this .jsonl file.")
@force_option
@json_option
def demo(seed: int, keep: Path | None, force: bool, json: bool) -> None:
    """Play the two bundled adventures and the road between them, store, rebuild and verify the game, and show it."""
    with TemporaryDirectory() as folder, delvelog.open(Path(folder, "demo.db")) as engine:
        first = delvelog.load_adventure(bot.demo_adventure(), setting=demo_setting(), placement=PLACEMENTS["demo"])
        session = engine.start("demo", first, bot.roll_party(seed), seed=seed)
        with progress("Playing", "commands") as report:
            played = bot.autoplay(session, LONGEST_DEMO, seed=seed, progress=report)
            if session.begin(bot.demo_sequel(), placement=PLACEMENTS["sequel"]).accepted:
                played += bot.autoplay(session, LONGEST_DEMO, seed=seed, progress=lambda done: report(played + done))
        session.export(log := keep or Path(folder, "demo.jsonl"), replace=force)
        rebuilt, verdict = rebuild(log), verify(log)
        view = rebuilt.view()
        same = view == session.view()
        if json:
            projections = {part: rebuilt.project(part) for part in PROJECTIONS}
            print_json({"commands": played, "view": view, **projections, "verdict": verdict})
        else:
            say(", and then ".join(each.name for each in view.adventures))
            if view.journey:
                say(f"Across {view.journey.setting}")
            print()
            _show(rebuilt)
            say(f"Played    {played:,} commands by the bot, to {view.mode} on {game_time(view.clock_rounds)}")
            say(f"Stored    {view.seq + 1:,} hash-chained entries in SQLite, then exported them")
            say(f"Rebuilt   from the events alone: {'the same as' if same else 'NOT the same as'} the live game")
            say(f"Verified  by executing every command again: {verdict.status}")
            print()
            say(f"Next: delvelog log {keep}" if keep else "To keep the log: delvelog demo --keep demo.jsonl")
    if not (same and verdict.ok):
        raise SystemExit(1)


def _show(game: History) -> None:
    view = game.view()
    party: Party = game.project("party")
    treasure: Treasure = game.project("treasure")
    screens.show("journal", game.project("journal"), view, game)
    screens.show("party", party, view, game)
    sums, postings = Counter[str](), Counter[str]()
    for posting in treasure.postings:
        sums[posting.why] += posting.value_cp
        postings[posting.why] += 1
    screens.table("Treasure", ["Why", "Postings", "Value"], ((why, postings[why], money(sums[why])) for why in sums))
    screens.show("triggers", game.project("triggers"), view, game)
