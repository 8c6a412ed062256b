"""Verbs for those who write adventures and clients."""

from pathlib import Path
from typing import Annotated

import typer

from delvelog import schemas
from delvelog.cli.common import Json, app, complain, print_json, say
from delvelog.domain.base.errors import InputError
from delvelog.domain.loading import parse_adventure
from delvelog.files import read_document


@app.command()
def check(adventure: Path, json: Json = False) -> None:
    """Validate an adventure document. Exits with 1 if it has faults, and lists each with its place."""
    document = read_document(adventure)
    unknown: list[str] = []
    try:
        loaded = parse_adventure(document, str(adventure), lambda what, paths: unknown.extend(paths))
    except InputError as error:
        print_json({"ok": False, "faults": str(error).split("\n")}) if json else complain(str(error))
        raise typer.Exit(1) from None
    levels = [level for dungeon in loaded.dungeons for level in dungeon.levels]
    counts = {
        "dungeons": len(loaded.dungeons),
        "levels": len(levels),
        "areas": sum(len(level.areas) for level in levels),
        "triggers": len(loaded.triggers),
        "quests": len(loaded.quests),
    }
    if json:
        print_json({"ok": True, "faults": [], "unknown": unknown, "name": loaded.name, **counts})
    else:
        for path in unknown:
            say(f"Left out `{path}`, a field of a later osrlib.")
        say(f"{loaded.name} is sound. " + ", ".join(f"{name}: {count}" for name, count in counts.items()).capitalize())


@app.command()
def schema(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(schemas.SHAPES)}; or a command type.")] = "command",
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print a JSON Schema."""
    print_json(schemas.schema(name))
