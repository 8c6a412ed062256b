"""Verbs that take a person's data out of a store, or out of a copy of a log."""

from pathlib import Path
from typing import Annotated

import typer

from delvelog import replay
from delvelog.cli.common import DEFAULT_STORE, ForceOption, JsonOption, SourceName, StoreOption, existing, opened
from delvelog.cli.logs import print_verdict
from delvelog.cli.output import print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.sessions.erasure import Erased


@app.command()
def erase(
    name: Annotated[str | None, typer.Argument(help="A session's name; every session if left out.")] = None,
    actor: Annotated[str | None, typer.Option(help="Erase what this actor sent.")] = None,
    seq: Annotated[int | None, typer.Option(help="Erase the values of this one entry.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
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
def scrub(
    source: SourceName,
    output: Annotated[Path, typer.Option("--output", "-o", help="The copy to write.")],
    replace: Annotated[list[str], typer.Option(metavar="OLD=NEW", help="Split at the last =. May be given again.")],
    force: ForceOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Write a copy of a log with some text replaced. It has a new chain, and says that it is such a copy."""
    replacements: dict[str, str] = {}
    for each in replace:
        old, equals, new = each.rpartition("=")
        if not equals or old in replacements:
            raise InputError(f"--replace takes OLD=NEW, and each old text once: {each!r}")
        replacements[old] = new
    with opened(source, store) as log, progress("Scrubbing"):
        done = replay.scrub(log, output, replacements, replace=force)
    if json:
        print_json(done)
        return
    for old, count in done.replaced.items():
        say(f"{old!r}: replaced {count:,} times" if count else f"{old!r}: not found")
    print_verdict(str(output), done.verdict)
