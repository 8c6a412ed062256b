"""Verbs that look after a store: finding its sessions, ending them, and upgrading it."""

from pathlib import Path
from typing import Annotated

import typer

from delvelog.cli.common import (
    DEFAULT_STORE,
    ForceOption,
    JsonOption,
    LabelsOption,
    SessionArgument,
    StoreOption,
    existing,
    labels_of,
)
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.stores.store import Tombstone


@app.command()
def find(
    label: LabelsOption = None,
    campaign: Annotated[str | None, typer.Option(help="Only the sessions of this campaign.")] = None,
    after: Annotated[str | None, typer.Option(help="Only those started after this session, for the next page.")] = None,
    limit: Annotated[int, typer.Option(help="At most this many.")] = 100,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """List the sessions that have all the given labels, oldest first."""
    with existing(store) as engine:
        found = engine.find(labels_of(label), campaign, after, limit)
    if json:
        print_json(found)
        return
    for each in found:
        campaigns = [] if each.campaign_id is None else [f"campaign {each.campaign_id}"]
        labels = [f"{key}={value}" for key, value in each.labels.items()]
        say("  ".join([each.name, f"entry {each.seq} at {each.last_at}", *campaigns, *labels]))


@app.command()
def archive(
    name: SessionArgument,
    file: Path,
    force: ForceOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Export a session, check the file, and delete the session."""
    with existing(store) as engine:
        _report(engine.archive(name, file, replace=force), f"Wrote {file}, and deleted", json)


@app.command()
def delete(name: SessionArgument, store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    """Destroy a session for good. Its name is never used again."""
    with existing(store) as engine:
        _report(engine.delete(name), "Deleted", json)


@app.command()
def deleted(store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    """List what is kept of the deleted sessions."""
    with existing(store) as engine:
        tombstones = engine.deleted()
    if json:
        print_json(tombstones)
        return
    for each in tombstones:
        say(f"{each.name}  deleted at {each.at}  head {each.head}")


@app.command()
def upgrade(store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    """Index the sessions that release 1 started, so that `find` is quick. It is safe during play."""
    with existing(store) as engine:
        indexed = engine.upgrade()
    if json:
        print_json({"indexed": indexed})
    else:
        say(f"The store is up to date. Sessions indexed: {indexed:,}")


def _report(tombstone: Tombstone, done: str, json: bool) -> None:
    if json:
        print_json(tombstone)
    else:
        say(f"{done} {tombstone.name}: {tombstone.seq + 1:,} entries, head {tombstone.head}")
