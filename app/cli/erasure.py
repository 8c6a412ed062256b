"""Verbs that take a person's data out of a store, or out of a copy of a log."""

from pathlib import Path

import click

from delvelog import replay
from delvelog.cli.common import (
    PATH,
    existing,
    force_option,
    json_option,
    opened,
    source_argument,
    store_option,
)
from delvelog.cli.extensions import GIVEN
from delvelog.cli.logs import print_verdict
from delvelog.cli.output import print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.sessions.erasure import Erased


@app.command()
@click.argument("name", required=False, help="A session's name; every session if left out.")
@click.option("--actor", help="Erase what this actor sent.")
@click.option("--seq", type=int, help="Erase the values of this one entry.")
@store_option
@json_option
def erase(name: str | None, actor: str | None, seq: int | None, store: str, json: bool) -> None:
    """Destroy personal values for good, in sessions that were started with --erasable. No hash changes."""
    with existing(store) as engine:
        if name is not None:
            seqs = engine.session(name).erase(actor=actor, seq=seq)
            done = Erased({name: seqs} if seqs else {}, ())
        elif actor is not None and seq is None:
            done = engine.erase(actor=actor)
        else:
            raise InputError("give --actor, or a session's name with --actor or --seq")
    if json:
        print_json(done)
        return
    for session, seqs in done.erased.items():
        say(f"{session}: erased the values of {len(seqs):,} {'entry' if len(seqs) == 1 else 'entries'}")
    if not done.erased:
        say("No entry had such values to erase.")
    for session in done.not_erasable:
        say(f"{session}: not erasable, so it was not searched")


@app.command()
@source_argument
@click.option("--output", "-o", type=PATH, required=True, help="The copy to write.")
@click.option(
    "--replace", multiple=True, required=True, metavar="OLD=NEW", help="Split at the last =. May be given again."
)
@force_option
@store_option
@json_option
def scrub(source: str, output: Path, replace: tuple[str, ...], force: bool, store: str, json: bool) -> None:
    """Write a copy of a log with some text replaced. It has a new chain, and says that it is such a copy."""
    replacements: dict[str, str] = {}
    for each in replace:
        old, equals, new = each.rpartition("=")
        if not equals or old in replacements:
            raise InputError(f"--replace takes OLD=NEW, and each old text once: {each!r}")
        replacements[old] = new
    with opened(source, store) as log, progress("Scrubbing"):
        done = replay.scrub(log, output, replacements, replace=force, extensions=GIVEN)
    if json:
        print_json(done)
        return
    for old, count in done.replaced.items():
        say(f"{old!r}: replaced {count:,} times" if count else f"{old!r}: not found")
    print_verdict(str(output), done.verdict)
