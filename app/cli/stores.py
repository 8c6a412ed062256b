"""Verbs that look after a store: finding its sessions, ending them, and upgrading it."""

from pathlib import Path

import click

from delvelog.cli.common import (
    PATH,
    existing,
    force_option,
    json_option,
    labels_of,
    labels_option,
    session_argument,
    store_option,
)
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.stores.store import Tombstone


@app.command()
@labels_option
@click.option("--campaign", help="Only the sessions of this campaign.")
@click.option("--after", help="Only those started after this session, for the next page.")
@click.option("--limit", default=100, help="At most this many.")
@store_option
@json_option
def find(label: tuple[str, ...], campaign: str | None, after: str | None, limit: int, store: str, json: bool) -> None:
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
@session_argument
@click.argument("file", type=PATH)
@force_option
@store_option
@json_option
def archive(name: str, file: Path, force: bool, store: str, json: bool) -> None:
    """Export a session, check the file, and delete the session."""
    with existing(store) as engine:
        _report(engine.archive(name, file, replace=force), f"Wrote {file}, and deleted", json)


@app.command()
@session_argument
@store_option
@json_option
def delete(name: str, store: str, json: bool) -> None:
    """Destroy a session for good. Its name is never used again."""
    with existing(store) as engine:
        _report(engine.delete(name), "Deleted", json)


@app.command()
@store_option
@json_option
def deleted(store: str, json: bool) -> None:
    """List what is kept of the deleted sessions."""
    with existing(store) as engine:
        tombstones = engine.deleted()
    if json:
        print_json(tombstones)
        return
    for each in tombstones:
        say(f"{each.name}  deleted at {each.at}  head {each.head}")


@app.command()
@store_option
@json_option
def upgrade(store: str, json: bool) -> None:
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
