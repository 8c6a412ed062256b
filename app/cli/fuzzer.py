"""The fuzzer's verb."""

import shlex
from hashlib import sha256
from pathlib import Path

import click
import msgspec

from delvelog.cli.common import PATH, Role, adventure_file, force_option, json_option, role_option
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.stores.files import make_folder, writing


@app.command()
@click.argument(
    "adventures", type=PATH, nargs=-1, metavar="[ADVENTURE]...", help="Without one, adventures are generated."
)
@click.option("--seconds", type=float, help="How long to play. 10, unless games are counted.")
@click.option("--games", type=int, help="How many games to play, of about 1,000 commands each.")
@click.option("--game", type=int, help="Play only the game of this number.")
@click.option("--seed", type=int, help="Random, unless given.")
@click.option("--party", type=PATH, help="Without one, each game gets a random party.")
@click.option(
    "--properties", type=PATH, multiple=True, metavar="FILE.py", help="Check its `@always` and `@sometimes` functions."
)
@click.option(
    "--corpus", type=PATH, metavar="DIR", help="Keep faults and new games there, and begin with those it has."
)
@click.option("--jobs", type=int, help="How many processes. One for each core, unless given.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default=Path(), help="The folder for a fault's log."
)
@force_option
@json_option
@role_option
def fuzz(
    adventures: tuple[Path, ...],
    seconds: float | None,
    games: int | None,
    game: int | None,
    seed: int | None,
    party: Path | None,
    properties: tuple[Path, ...],
    corpus: Path | None,
    jobs: int | None,
    out: Path,
    force: bool,
    json: bool,
    role: Role,
) -> None:
    """Play random commands against your properties and the engine's promises. Exits with 1 on a fault."""
    from delvelog import testing  # no other verb should wait for it
    from delvelog.replay.fuzz.properties import properties_in
    from delvelog.replay.fuzz.report import report_lines

    make_folder(out)
    with progress("Fuzzing", "commands") as report_progress:
        report = testing.fuzz(
            *map(adventure_file, adventures),
            party=party,
            seed=seed,
            seconds=seconds,
            games=games if game is None else 1,
            first_game=game or 0,
            jobs=jobs,
            progress=report_progress,
            player=role == "player",
            invariants=dict.fromkeys(each for file in properties for each in properties_in(file)),
            corpus=corpus,
            extensions=GIVEN,
        )
    repeat = log = None
    if report.fault and report.fault.log:
        given = [*adventures, *(["--party", party] if party else ())]
        given += [word for file in properties for word in ("--properties", file)]
        given += [word for each in GIVEN for word in ("--extension", each.path or each.name)]
        given += ["--as", "player"] if role == "player" else []
        # With a corpus the fault is played first, whatever the seed.
        given += ["--corpus", corpus] if corpus else ["--seed", str(report.seed), "--game", str(report.fault.game)]
        given += ["--out", out] if out != Path() else []
        repeat = shlex.join(map(str, ["delvelog", "fuzz", *given]))
        # A corpus gives the same fault under any seed, so its log is named for what it holds.
        name = sha256(report.fault.log.encode()).hexdigest()[:8] if corpus else f"{report.seed}-{report.fault.game}"
        log = str(out / f"fuzz-{name}.jsonl")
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
    raise SystemExit(int(not report.ok))
