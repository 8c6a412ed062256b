"""The verb that writes the replay viewer."""

from pathlib import Path

import click

from delvelog.cli.common import (
    PATH,
    Role,
    force_option,
    json_option,
    opened,
    role_option,
    source_argument,
    store_option,
)
from delvelog.cli.output import print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.report import report as page_of
from delvelog.stores.files import writing


@app.command()
@source_argument
@click.option("--output", "-o", type=PATH, required=True, help="The page to write.")
@role_option
@force_option
@store_option
@json_option
def report(source: str, output: Path, role: Role, force: bool, store: str, json: bool) -> None:
    """Write a game as one web page, to replay in a browser."""
    # A slip of the hand must not put a page in place of a log or a store.
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the page's name ends in .html")
    with opened(source, store) as log, progress("Reading") as tell:
        page = page_of(log, player=role == Role.player, progress=tell)
    with writing(output, replace=force) as file:
        file.write(page.encode())
    if json:
        print_json({"path": str(output), "as": role})
    elif role == Role.player:
        say(f"Wrote {output}, for the players.")
    else:
        say(f"Wrote {output}. It holds the referee's secrets: for the table, add `--as player`.")
