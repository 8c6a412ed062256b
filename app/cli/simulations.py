"""The verb that tells an author how an adventure plays."""

from pathlib import Path

import click

import delvelog
from delvelog import replay
from delvelog.cli import screens
from delvelog.cli.common import (
    PATH,
    adventure_file,
    force_option,
    jobs_option,
    json_option,
    placement_option,
    setting_option,
)
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.errors import InputError
from delvelog.replay.expeditions import Death, Room
from delvelog.replay.intervals import Gap, Odds, Spread
from delvelog.replay.simulation import Comparison, Simulation


@app.command()
@click.argument("adventures", type=PATH, nargs=-1, metavar="[ADVENTURE [OTHER]]", help="With two, they are compared.")
@click.option("--games", default=100, help="How many to play.")
@click.option("--party", type=PATH, help="A party document; each game rolls one if left out.")
@click.option("--level", type=int, help="The rolled parties' level.")
@click.option("--seed", default=0, help="The first game's seed.")
@click.option("--ruleset", help='Optional rules, as JSON: {"encumbrance": "detailed"}.')
@click.option("--commands", default=3000, help="The most that one game may take.")
@click.option("--policy", help="fight, talk or flee. Without one, the bot judges.")
@click.option("--room", help="Play only this room, as dungeon/level/area.")
@setting_option
@placement_option
@click.option("--start", type=PATH, help="A log to play on from, in place of an adventure.")
@click.option("--at", type=int, help="The entry of that log; its last, if left out.")
@click.option("--to-the-end", is_flag=True, help="Go on after the room or the encounter.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for each game's log.")
@force_option
@click.option("--rows", is_flag=True, help="Also print a row for each game.")
@jobs_option
@json_option
def simulate(
    adventures: tuple[Path, ...],
    games: int,
    party: Path | None,
    level: int | None,
    seed: int,
    ruleset: str | None,
    commands: int,
    policy: str | None,
    room: str | None,
    setting: Path | None,
    placement: Path | None,
    start: Path | None,
    at: int | None,
    to_the_end: bool,
    out: Path | None,
    force: bool,
    rows: bool,
    jobs: int | None,
    json: bool,
) -> None:
    """Let the bot play many games, and report the odds, the deaths, the rewards and what no game reached."""
    if len(adventures) > 2:
        raise InputError("give one adventure, or two to compare")
    results: list[tuple[str, Simulation]] = []
    paths: list[Path | None] = [*adventures] if adventures else [None]
    for side, path in zip("ab", paths, strict=False):
        loaded = path and delvelog.load_adventure(adventure_file(path), setting=setting, placement=placement)
        with progress("Playing", f"of {games:,} games") as report:
            result = replay.simulate(
                loaded,
                party and delvelog.load_party(party, adventure=loaded),
                games=games,
                seed=seed,
                level=level,
                ruleset=None if ruleset is None else parse_json(ruleset, "--ruleset"),
                commands=commands,
                jobs=jobs,
                progress=report,
                logs=out / side if out and len(adventures) == 2 else out,
                replace=force,
                room=room,
                policy=policy,
                start=start,
                at=at,
                to_the_end=to_the_end,
                extensions=GIVEN,
            )
        results.append((loaded.name if loaded else str(start), result))
    if len(adventures) == 2:
        (_, a), (_, b) = results
        comparison = replay.compare(a, b)
        if json:
            print_json({"a": a, "b": b, "comparison": comparison})
        else:
            say(f"A is {adventures[0]}{_parties(a)}, and B is {adventures[1]}{_parties(b)}.")
            _show_gaps(games, comparison)
    else:
        print_json(result) if json else _show(f"{results[0][0]}, room {room}" if room else results[0][0], result)
    for _, result in results:
        if rows and not json:
            _show_games(result)
        for failed, failure in result.failures.items():
            complain(f"the game with --seed {failed} failed: {failure.error}: {failure.message}")
    raise SystemExit(int(any(result.failures for _, result in results)))


def _show_gaps(games: int, comparison: Comparison) -> None:
    say(f"Each was played {games:,} times.")
    shares = {"Victory": comparison.victory, "Wipe": comparison.wipe, "Someone dies": comparison.death}
    means = {"Deaths": comparison.deaths, "XP for each": comparison.xp, "Treasure, in gp": comparison.treasure_gp}
    screens.table(
        "B beside A",
        ["", "A", "B", "Difference", "95% interval", "Beyond chance"],
        [
            *(_gap(what, gap, ".0%") for what, gap in shares.items()),
            *(_gap(what, gap, ",.1f") for what, gap in means.items()),
        ],
    )


def _gap(what: str, gap: Gap, form: str) -> tuple[str, ...]:
    figures = format(gap.a, form), format(gap.b, form), format(gap.difference, "+" + form)
    return what, *figures, _interval(gap, "+" + form), "yes" if gap.clear else "no"


def _interval(figure: Gap | Spread | Odds, form: str) -> str:
    return "" if figure.low is None else f"{figure.low:{form}} to {figure.high:{form}}"


def _parties(result: Simulation) -> str:
    return f", with parties of level {result.level}" if result.level else ""


def _show(name: str, result: Simulation) -> None:
    detail = ", each to the end of the encounter" if result.scope == "encounter" else ""
    say(f"{name}: {result.games:,} games{detail}{_parties(result)}")
    say(f"Victory: {_odds(result.victory) if result.has_goal else 'no quest concludes this adventure'}")
    for key, games in result.forced_flags.items():
        say(f'Nothing in the adventure sets the flag "{key}", so the referee forced it in {games:,} games.')
    if result.forced_flags:
        say(f"Won only with a forced flag, which is no victory: {result.endings['forced_victory']:,} games")
    say(f"Wipe: {_odds(result.wipe)}")
    say(f"Someone dies: {_odds(result.death)}")
    if result.scope != "adventure":
        say(f"Parted in peace: {_odds(result.odds['parted'])}")
        say(f"Got away: {_odds(result.odds['fled'])}")
    say(f"Ran out of things to try: {result.endings['retired']:,} games")
    say(f"Cut off by --commands: {result.endings['cut_off']:,} games")
    say("")
    spreads = {"Deaths": result.deaths, "XP for each character": result.xp, "Treasure, in gp": result.treasure_gp}
    screens.table(
        "In a game",
        ["", "Mean", "95% interval", "Median", "Least", "Most"],
        (
            (what, f"{e.mean:,.1f}", _interval(e, ",.1f"), f"{e.median:,.1f}", f"{e.least:,}", f"{e.most:,}")
            for what, e in spreads.items()
        ),
    )
    screens.table(
        "Deaths by room",
        ["Room", "Name", "Deaths", "Games that reached it", "Lost someone"],
        (
            (_place(room), room.name, room.deaths, room.games, _odds(room.lethal, ""))
            for room in result.rooms
            if room.deaths
        ),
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


def _odds(odds: Odds, label: str = "95% interval ") -> str:
    return f"{odds.share:.0%} ({label}{_interval(odds, '.0%')})"


def _place(room: Room) -> str:
    if not room.dungeon_id:
        return "the town and the road"
    return f"{room.dungeon_id}, level {room.level_number}, {room.area_id or 'corridors'}"
