"""The fuzzer's verb."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from delvelog.cli.common import As, Force, Json, Role, adventure_file
from delvelog.cli.output import complain, print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.stores.files import writing

if TYPE_CHECKING:
    from delvelog.testing import FuzzReport

MOST_SHOWN = 30


@app.command()
def fuzz(
    adventures: Annotated[
        list[Path] | None, typer.Argument(metavar="[ADVENTURE]...", help="Without one, adventures are generated.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="How long to play. 10, unless games are counted.")] = None,
    games: Annotated[int | None, typer.Option(help="How many games to play, of about 1,000 commands each.")] = None,
    game: Annotated[int | None, typer.Option(help="Play only the game of this number.")] = None,
    seed: Annotated[int | None, typer.Option(help="Random, unless given.")] = None,
    party: Annotated[Path | None, typer.Option(help="Without one, each game gets a random party.")] = None,
    jobs: Annotated[int | None, typer.Option(help="How many processes. One for each core, unless given.")] = None,
    out: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The folder for a fault's log.")] = Path(),
    force: Force = False,
    json: Json = False,
    role: As = Role.referee,
) -> None:
    """Play random commands, and check the engine's promises after each. Exits with 1 on a fault, which it shrinks."""
    from delvelog import testing  # no other verb should wait for it

    with progress("Fuzzing", "commands") as report_progress:
        report = testing.fuzz(
            *map(adventure_file, adventures or ()),
            party=party,
            seed=seed,
            seconds=seconds,
            games=games if game is None else 1,
            first_game=game or 0,
            jobs=jobs,
            progress=report_progress,
            player=role == "player",
        )
    repeat = log = None
    if report.fault:
        given = [*(adventures or ()), *(["--party", party] if party else ())]
        given += ["--as", "player"] if role == "player" else []
        repeat = shlex.join(map(str, ["delvelog", "fuzz", *given, "--seed", report.seed, "--game", report.fault.game]))
        log = str(out / f"fuzz-{report.seed}-{report.fault.game}.jsonl")
        try:
            with writing(log, replace=force) as file:
                file.write(report.fault.log.encode())
        except InputError as refusal:  # the fault is still shown
            complain(str(refusal))
            log = None
    if json:
        print_json(msgspec.structs.asdict(report) | {"log": log, "repeat": repeat})
    else:
        _show(report, log, repeat)
    raise typer.Exit(int(not report.ok))


def _show(report: "FuzzReport", log: str | None, repeat: str | None) -> None:
    share = report.accepted / max(1, report.sent)
    say(f"Seed {report.seed}. Games: {report.games:,}. Commands: {report.sent:,}, {share:.0%} of them accepted.")
    kinds = {
        "command types": report.commands,
        "event types": report.events,
        "rejection types": report.rejections,
        "areas": report.areas,
        "triggers": report.triggers,
        "objectives": report.objectives,
    }
    for kind, coverage in kinds.items():
        if known := len(coverage.reached) + len(coverage.missed):
            say(f"Reached {len(coverage.reached)} of {known} {kind}.")
        if coverage.missed and report.ok:
            say(f"  Missed: {', '.join(coverage.missed)}")
    if not (fault := report.fault):
        say("No fault found.")
        return
    say(f'Game {fault.game} breaks the promise that "{fault.promise}": {fault.detail}')
    for line in fault.traceback.splitlines():
        say(f"  {line}")
    say(f"Commands that do it: {len(fault.commands)}" + (", ending with" if len(fault.commands) > MOST_SHOWN else ""))
    for command in fault.commands[-MOST_SHOWN:]:
        say(f"  {msgspec.json.encode(command).decode()}")
    if log:
        say(f"Their log: {log}")
    say(f"To repeat it: {repeat}")
