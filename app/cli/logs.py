"""Verbs that move logs about, and replay them."""

import os
import time
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

import delvelog
from delvelog import replay as replaying
from delvelog.cli import screens
from delvelog.cli.common import (
    PATH,
    adventure_file,
    at_option,
    existing,
    force_option,
    is_absent,
    jobs_option,
    json_option,
    labels_of,
    labels_option,
    opened,
    session_argument,
    source_argument,
    store_option,
)
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, print_json, progress, say
from delvelog.cli.proofs import checkpoints_in, public_key
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.replay.bulk import run_all
from delvelog.replay.history import History
from delvelog.replay.replayer import pages_of, through_batch
from delvelog.stores.erasure.copies import with_erasures_logged
from delvelog.stores.files import reading
from delvelog.stores.log.files import is_log_name, write_log

salvage_option = click.option("--salvage", is_flag=True, help="Take a damaged log up to its last sound batch.")


@app.command()
@source_argument
@click.argument("file", type=PATH)
@click.option("--until", type=int, help="The last entry to write, with its batch.")
@force_option
@store_option
@json_option
def export(source: str, file: Path, until: int | None, force: bool, store: str, json: bool) -> None:
    """Write a session or a log to a log file, which is compressed if its name ends in .zst."""
    # A session of release 1 may be named like a log.
    if is_log_name(source) and (os.path.exists(source) or is_absent(store)):
        with progress("Exporting"):
            _copy(source, file, until, force)
            _report_copy(source, replaying.rebuild(file), f"Wrote {file}", json)
        return
    with existing(store) as engine, progress("Exporting"):
        session = engine.session(source)
        session.export(file, until, replace=force)
        _report_copy(source, session if until is None else replaying.rebuild(file), f"Wrote {file}", json)


def _copy(log: str, file: Path, until: int | None, force: bool) -> None:
    pages = through_batch(log, until)
    if until is not None:
        replaying.rebuild(log, until)  # it refuses an entry that the log lacks
        pages = with_erasures_logged(pages, partial(pages_of, log), partial(datetime.now, UTC))
    write_log(file, pages, replace=force)


@app.command("import")
@click.argument("file", type=PATH)
@session_argument
@salvage_option
@click.option("--seed", type=int, help="For a save: the dice's seed; random if left out.")
@click.option("--erasable", is_flag=True, help="For a save: let `erase` forget a person.")
@labels_option
@store_option
@json_option
def import_(
    file: Path,
    name: str,
    salvage: bool,
    seed: int | None,
    erasable: bool,
    label: tuple[str, ...],
    store: str,
    json: bool,
) -> None:
    """Make a new session from a log file, or from an osrlib save, campaign or party state."""
    with reading(file) as opened_file:
        is_log = is_log_name(file.name) or b'{"hash":"' in opened_file.read(64)
    if (seed is not None or erasable) if is_log else salvage:
        raise InputError("--erasable or --seed is for an osrlib save, and --salvage for a log")
    with delvelog.open(store) as engine:
        with progress("Importing") as report:
            if is_log:
                imported = engine.import_log(file, name, salvage=salvage, progress=report, labels=labels_of(label))
            else:
                imported = engine.import_save(file, name, seed=seed, labels=labels_of(label), erasable=erasable)
        _report_copy(name, imported.session, f"Imported {name}", json, imported.left)


def _report_copy(name: str, session: History, done: str, json: bool, left: tuple[str, ...] = ()) -> None:
    if json:
        print_json({"name": name, "entries": session.seq + 1, "head": session.head, "left": left})
    else:
        say(f"{done}: {session.seq + 1:,} entries, head {session.head}")
    for line in left:
        complain(line)


@app.command()
@source_argument
@at_option
@salvage_option
@store_option
@json_option
def replay(source: str, at: int | None, salvage: bool, store: str, json: bool) -> None:
    """Rebuild a game from its events, checking the chain, and show how it stands."""
    with opened(source, store) as log, progress("Rebuilding") as report:
        began = time.perf_counter()
        rebuilt = replaying.rebuild(log, at, salvage=salvage, progress=report)
        seconds = time.perf_counter() - began
        view = rebuilt.view()  # an erasable session's journal is read from its store
    if json:
        print_json(view)
    else:
        say(f"Rebuilt {rebuilt.seq + 1:,} entries in {seconds:.2f} s, head {rebuilt.head}")
        screens.show("view", view, view, rebuilt)
    if rebuilt.left:
        complain(rebuilt.left)


@app.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", help="Log files, or sessions' names.")
@click.option("--head", help="A hash kept elsewhere, which the log must hold.")
@click.option(
    "--checkpoint", type=PATH, multiple=True, help="A file of checkpoints that the log must fit. May be given again."
)
@click.option("--key", help="The public key that signed them, or its file.")
@click.option("--adventure", type=PATH, help="An edited adventure, on which it must play the same.")
@jobs_option
@store_option
@json_option
def verify(
    sources: tuple[str, ...],
    head: str | None,
    checkpoint: tuple[Path, ...],
    key: str | None,
    adventure: Path | None,
    jobs: int | None,
    store: str,
    json: bool,
) -> None:
    """Check each log's chain, and execute its commands again. With --json, prints a line for each."""
    if bool(checkpoint) != (key is not None):
        raise InputError("give --checkpoint and --key together")
    notes = [note for file in checkpoint for note in checkpoints_in(file)]
    signer = None if key is None else public_key(key)
    status = 0
    jobs = 1 if GIVEN else jobs  # a worker would not have them
    alone = len(sources) == 1 or jobs == 1
    job = partial(
        _verify,
        store=store,
        alone=alone,
        head=head,
        checkpoints=notes,
        key=signer,
        adventure=adventure and adventure_file(adventure),
        jobs=jobs if alone else 1,
    )
    for source, verdict in zip(sources, run_all(job, sources, jobs=jobs), strict=True):
        if json:
            print_json(verdict)
        if isinstance(verdict, replaying.Failure):
            complain(f"{source}: {verdict.message}")
            status = 2
        else:
            status = max(status, not verdict.ok)
            if not json:
                print_verdict(source, verdict)
    raise SystemExit(int(status))


def _verify(source: str, store: str, alone: bool, **options: Any) -> replaying.Verdict:
    with opened(source, store) as log, progress("Verifying") if alone else nullcontext() as report:
        return replaying.verify(log, progress=report, extensions=GIVEN, **options)


def print_verdict(source: str, verdict: replaying.Verdict) -> None:
    say(f"{source}: {verdict.status}, {verdict.entries:,} entries, head {verdict.head}")
    if verdict.scrubbed:
        say("  it is a scrubbed copy, on a chain of its own")
    for seq in verdict.reseeds:
        say(f"  entry {seq}: the dice were reseeded")
    for seq in verdict.imports:
        say(f"  entry {seq}: imported state is taken as given")
    for seq in verdict.undos[:20]:
        say(f"  entry {seq}: an undo")
    for seq in verdict.amendments[:20]:
        say(f"  entry {seq}: the adventure was amended")
    for seq in verdict.stirs[:20]:
        say(f"  entry {seq}: the dice were stirred")
    for seq in verdict.erasures[:20]:
        say(f"  entry {seq}: personal values were erased")
    for seq in verdict.given_dice[:20]:
        say(f"  entry {seq}: its sender brought the dice")
    for each in (each for each in verdict.other_rules if not each.extension):
        who = f"delvelog {each.release}" if each.release else "only another release"
        say(f"  entries {each.first_seq} to {each.last_seq}: played under rules {each.rules}, which {who} can verify")
    for difference in verdict.differences[:20]:
        place = f"entry {difference.seq}"
        say(
            f"  {difference.detail}" if difference.detail.startswith(f"{place} ") else f"  {place}: {difference.detail}"
        )
    if verdict.difference_count > 20:
        say(f"  and {verdict.difference_count - 20:,} more")
