"""The verb that tells an author how an adventure plays."""

from pathlib import Path
from typing import Annotated

import typer

import delvelog
from delvelog import replay
from delvelog.cli import screens
from delvelog.cli.common import Force, Jobs, Json, adventure_at
from delvelog.cli.output import complain, print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.documents import parse_json
from delvelog.replay.expeditions import Death, Room
from delvelog.replay.simulation import Odds, Simulation


@app.command()
def simulate(
    adventure: Path,
    games: Annotated[int, typer.Option(help="How many to play.")] = 100,
    party: Annotated[Path | None, typer.Option(help="A party document; each game rolls one if left out.")] = None,
    level: Annotated[int | None, typer.Option(help="The rolled parties' level.")] = None,
    seed: Annotated[int, typer.Option(help="The first game's seed.")] = 0,
    ruleset: Annotated[str, typer.Option(help='Optional rules, as JSON: {"encumbrance": "detailed"}.')] = "{}",
    commands: Annotated[int, typer.Option(help="The most that one game may take.")] = 3_000,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="A folder for each game's log.")] = None,
    force: Force = False,
    rows: Annotated[bool, typer.Option("--rows", help="Also print a row for each game.")] = False,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Let the bot play many games, and report the odds, the deaths, the rewards and what no game reached."""
    loaded = adventure_at(adventure)
    members = party and delvelog.load_party(party, adventure=loaded)
    with progress("Playing", f"of {games:,} games") as report:
        result = replay.simulate(
            loaded,
            members,
            games=games,
            seed=seed,
            level=level,
            ruleset=parse_json(ruleset, "--ruleset"),
            commands=commands,
            jobs=jobs,
            progress=report,
            logs=out,
            replace=force,
        )
    print_json(result) if json else _show(loaded.name, result)
    if rows and not json:
        _show_games(result)
    for failed, failure in result.failures.items():
        complain(f"the game with --seed {failed} failed: {failure.error}: {failure.message}")
    raise typer.Exit(int(bool(result.failures)))


def _show(name: str, result: Simulation) -> None:
    say(f"{name}: {result.games:,} games")
    say(f"Victory: {_odds(result.victory) if result.has_goal else 'no quest concludes this adventure'}")
    for key, games in result.forced_flags.items():
        say(f'Nothing in the adventure sets the flag "{key}", so the referee forced it in {games:,} games.')
    if result.forced_flags:
        say(f"Won only with a forced flag, which is no victory: {result.endings['forced_victory']:,} games")
    say(f"Wipe: {_odds(result.wipe)}")
    say(f"Ran out of things to try: {result.endings['retired']:,} games")
    say(f"Cut off by --commands: {result.endings['cut_off']:,} games")
    say("")
    spreads = {"Deaths": result.deaths, "XP for each character": result.xp, "Treasure, in gp": result.treasure_gp}
    screens.table(
        "In a game",
        ["", "Mean", "Median", "Least", "Most"],
        ((what, f"{e.mean:,.1f}", f"{e.median:,.1f}", f"{e.least:,}", f"{e.most:,}") for what, e in spreads.items()),
    )
    screens.table(
        "Deaths by room",
        ["Room", "Name", "Deaths", "Games that reached it"],
        ((_place(room), room.name, room.deaths, room.games) for room in result.rooms if room.deaths),
    )
    missed = result.unreached
    screens.table(
        "Reached by no game",
        ["Kind", "Which"],
        [
            *(("room", _place(room)) for room in missed.rooms),
            *(("trigger", trigger_id) for trigger_id in missed.triggers),
            *(("objective", f"{objective_id}, of {quest_id}") for quest_id, objective_id in missed.objectives),
        ],
    )


def _show_games(result: Simulation) -> None:
    screens.table(
        "Games",
        ["Seed", "Ending", "Commands", "XP", "Treasure, in gp", "Deaths"],
        (
            (row.seed, row.ending, row.commands, row.xp, row.treasure_gp, "; ".join(map(_death, row.deaths)))
            for row in result.rows
        ),
    )


def _death(death: Death) -> str:
    killer = f" ({death.killer})" if death.killer else ""
    return f"{death.name}: {death.cause}{killer} in {_place(death.room)}"


def _odds(odds: Odds) -> str:
    return f"{odds.share:.0%} (95% interval {odds.low:.0%} to {odds.high:.0%})"


def _place(room: Room) -> str:
    if not room.dungeon_id:
        return "the town and the road"
    return f"{room.dungeon_id}, level {room.level_number}, {room.area_id or 'corridors'}"
