"""The fuzzer's verb."""

import shlex
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from delvelog.cli.common import AsOption, ForceOption, JsonOption, Role, adventure_file
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.stores.files import writing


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
    properties: Annotated[
        list[Path] | None, typer.Option(metavar="FILE.py", help="Check its `@always` and `@sometimes` functions.")
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep faults and new games there, and begin with those it has.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(help="How many processes. One for each core, unless given.")] = None,
    out: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The folder for a fault's log.")] = Path(),
    force: ForceOption = False,
    json: JsonOption = False,
    role: AsOption = Role.referee,
) -> None:
    """Play random commands against your properties and the engine's promises. Exits with 1 on a fault."""
    from delvelog import testing  # no other verb should wait for it
    from delvelog.replay.fuzz.properties import properties_in
    from delvelog.replay.fuzz.report import report_lines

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
            invariants=dict.fromkeys(each for file in properties or () for each in properties_in(file)),
            corpus=corpus,
            extensions=GIVEN,
        )
    repeat = log = None
    if report.fault and report.fault.log:
        given = [*(adventures or ()), *(["--party", party] if party else ())]
        given += [word for file in properties or () for word in ("--properties", file)]
        given += [word for each in GIVEN for word in ("--extension", each.path or each.name)]
        given += ["--as", "player"] if role == "player" else []
        # With a corpus the fault is played first, whatever the seed.
        given += ["--corpus", corpus] if corpus else ["--seed", str(report.seed), "--game", str(report.fault.game)]
        repeat = shlex.join(map(str, ["delvelog", "fuzz", *given]))
        log = str(out / f"fuzz-{report.seed}-{'corpus' if report.fault.game is None else report.fault.game}.jsonl")
        try:
            with writing(log, replace=force) as file:
                file.write(report.fault.log.encode())
        except InputError as refusal:  # the fault is still shown
            complain(str(refusal))
            log = None
    if json:
        print_json(msgspec.structs.asdict(report) | {"log": log, "repeat": repeat})
    else:
        for line in report_lines(report):
            say(line)
        if log:
            say(f"The fault's log: {log}")
        if repeat:
            say(f"To repeat it: {repeat}")
    raise typer.Exit(int(not report.ok))
