"""The explorer's verb."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec
from msgspec.structs import replace

import delvelog
from delvelog.cli.common import PATH, adventure_file, force_option, json_option, placement_option, setting_option
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.drawn_levels import WrittenPlaces
from delvelog.domain.commands import Command, PlayerCommand
from delvelog.domain.loader import parse_adventure
from delvelog.importers.documents import load_placement, load_setting
from delvelog.stores.documents import read_document
from delvelog.stores.files import make_folder
from delvelog.stores.log.entries import fixed_clock

if TYPE_CHECKING:
    from delvelog.testing import Exploration

VERDICTS = {
    "winnable": "It can be won.",
    "unwinnable": "It can't be won.",
    "no_goal": "It has no quest that concludes it, so there is nothing to win.",
    "unknown": "Whether it can be won is unknown.",
}


@app.command()
@click.argument("adventure", type=PATH)
@click.option("--party", type=PATH, help="Without one, six equipped adventurers with money.")
@click.option("--seconds", type=float, default=30, help="How long to search at most, in processor time.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the log of each witness.")
@setting_option
@placement_option
@force_option
@json_option
def explore(
    adventure: Path,
    party: Path | None,
    seconds: float,
    out: Path | None,
    setting: Path | None,
    placement: Path | None,
    force: bool,
    json: bool,
) -> None:
    """Find out whether an adventure can be won. Exits with 1 if it can't, or has a dead end or a farm."""
    from delvelog import testing  # no other verb should wait for it

    path = adventure_file(adventure)
    document = read_document(path)
    loaded = parse_adventure(
        document,
        str(path),
        setting=load_setting(setting) if setting else None,
        placement=load_placement(placement) if placement else None,
    )
    found, written = testing.explore(loaded, party, seconds), WrittenPlaces(document)
    # A placement that is given apart has no place in the file.
    placed = (replace(each, where=written.pointer(each.where) or each.where) for each in found.findings)
    found = replace(found, findings=tuple(placed))
    no_logs: list[str | None] = [None] * len(found.findings)
    win, logs = _write_logs(loaded, found, out, force) if out else (None, no_logs)
    if json:
        findings = [msgspec.structs.asdict(each) | {"log": log} for each, log in zip(found.findings, logs, strict=True)]
        print_json(msgspec.structs.asdict(found) | {"findings": findings, "log": win})
    else:
        _show(found, win, logs)
    is_faulty = found.verdict == "unwinnable" or any(each.kind in ("dead_end", "farm") for each in found.findings)
    raise SystemExit(int(is_faulty))


def _write_logs(
    adventure: Adventure, found: "Exploration", out: Path, force: bool
) -> tuple[str | None, list[str | None]]:
    make_folder(out)
    counts = Counter[str]()

    def write(name: str, commands: Iterable[Command]) -> str:
        path = str(out / f"{name}.jsonl")
        with delvelog.open("memory://", clock=fixed_clock) as engine:
            session = engine.start(name, adventure, found.party, seed=found.seed)
            players = session.player("players")
            for command in commands:
                (players if isinstance(command, PlayerCommand) else session).execute(command)
            session.export(path, replace=force)
        return path

    logs: list[str | None] = []
    for finding in found.findings:
        counts[finding.kind] += 1
        logs.append(write(f"{finding.kind}-{counts[finding.kind]}", finding.commands) if finding.commands else None)
    return write("win", found.witness) if found.witness else None, logs


def _show(found: "Exploration", win: str | None, logs: list[str | None]) -> None:
    say(VERDICTS[found.verdict] + (f" One way takes {len(found.witness):,} commands." if found.witness else ""))
    if win:
        say(f"  Its log: {win}")
    for finding, log in zip(found.findings, logs, strict=True):
        say(f"{finding.kind.replace('_', ' ').capitalize()}: {finding.message}")
        say(f"  At {finding.where}" + (f". The way there: {log}" if log else ""))
    for line in found.unsettled:
        say(line)
    if not found.findings and not found.unsettled:
        say("Play reaches all of it, and the search has found nothing amiss.")
