"""Verbs for those who write adventures and clients."""

import secrets
from pathlib import Path
from typing import Any

import click

from delvelog import schemas
from delvelog.cli.common import PATH, adventure_file, force_option, json_option, placement_option, setting_option
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, plain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.drawing import LEGEND, OwnMarks, draw
from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.errors import InputError
from delvelog.importers import maps
from delvelog.projections.text.phrases import counted
from delvelog.stores.documents import read_bytes, read_document
from delvelog.stores.files import writing


@app.command()
@click.argument("adventure", type=PATH)
@json_option
@click.option("--map", "map_", is_flag=True, help="Draw each level, with its secrets.")
@click.option(
    "--referee/--no-referee", default=True, help="With --no-referee, also warn of what only one could tell or settle."
)
@setting_option
@placement_option
def check(adventure: Path, json: bool, map_: bool, referee: bool, setting: Path | None, placement: Path | None) -> None:
    """Validate an adventure document. Exits with 1 if it has faults, and lists each with its line and place."""
    from delvelog.importers.check import check_adventure  # slow to import

    data = read_bytes(adventure_file(adventure))
    checked = check_adventure(data, str(adventure), has_referee=referee, setting=setting, placement=placement)
    faults = [f"{adventure}: {each}" for each in checked.faults]
    result = {"ok": not faults, "faults": faults, "details": checked.faults, "warnings": checked.warnings}
    if not (loaded := checked.adventure):
        if json:
            print_json(result)
        else:
            complain("\n".join(map(plain, faults)))
        raise SystemExit(1)
    levels = [(dungeon.id, level) for dungeon in loaded.dungeons for level in dungeon.levels]
    counts = {
        "dungeons": len(loaded.dungeons),
        "levels": len(levels),
        "areas": sum(len(level.areas) for _, level in levels),
        "triggers": len(loaded.triggers),
        "quests": len(loaded.quests),
    }
    plans = _plans(loaded, parse_json(data, str(adventure))) if map_ else {}
    if json:
        print_json({**result, "unknown": checked.unknown, "name": loaded.name, **counts, "maps": plans})
        return
    for title, lines in plans.items():
        for line in (title, *lines, ""):
            say(line)
    if plans:
        say(LEGEND)
    for path in checked.unknown:
        say(f"Left out `{path}`, a field of a later osrlib.")
    for warning in checked.warnings:
        say(f"Warning: {adventure}: {warning}")
    verdict = "loads, but see the warnings" if checked.warnings else "is sound"
    say(f"{loaded.name} {verdict}. " + ", ".join(f"{name}: {count}" for name, count in counts.items()).capitalize())


def _plans(adventure: Adventure, document: Any) -> dict[str, list[str]]:
    return {
        f"{dungeon.id}, level {level.number}": draw(level, OwnMarks(written))
        for dungeon, fields in zip(adventure.dungeons, document.get("payload", document)["dungeons"], strict=True)
        for level, written in zip(dungeon.levels, fields["levels"], strict=True)
    }


@app.command()
@click.argument("source", type=PATH, metavar="MAP", help="A JSON export of One Page Dungeon.")
@click.option("--out", "-o", type=PATH, required=True, help="The adventure to write.")
@click.option(
    "--stock", type=click.IntRange(min=1, max=100), metavar="LEVEL", help="Stock it as a dungeon level of this depth."
)
@click.option("--seed", type=click.IntRange(min=0), help="For the stocking. Any, if left out.")
@force_option
@json_option
def convert(source: Path, out: Path, stock: int | None, seed: int | None, force: bool, json: bool) -> None:
    """Make an adventure from a One Page Dungeon map."""
    if seed is not None and stock is None:
        raise InputError("--seed is for the stocking: give --stock LEVEL too")
    if stock and seed is None:
        seed = secrets.randbelow(10**6)
    adventure = maps.convert_map(read_document(source), str(source), stock, seed or 0)
    text = maps.adventure_text(adventure)
    if out.exists() and out.samefile(source):
        raise InputError(f"{out} is the map itself: give the adventure another name")
    with writing(out, replace=force) as file:
        file.write(text)
    areas = len(adventure.dungeons[0].levels[0].areas)
    if json:
        print_json({"path": str(out), "name": adventure.name, "areas": areas, "stock": stock, "seed": seed})
    else:
        stocked = f", stocked for level {stock} with --seed {seed}" if stock else ""
        say(f"Wrote {out}: {adventure.name}, with {counted(areas, 'area')}{stocked}.")


@app.command()
@click.option("--out", "-o", type=PATH, required=True, help="The adventure to write.")
@click.option("--levels", default=3, help="How many levels it has, from 1 to 20.")
@click.option("--seed", type=click.IntRange(min=0), help="Any, if left out.")
@click.option("--setting", is_flag=True, help="Make a region too, and place the dungeon in it.")
@force_option
@json_option
def generate(out: Path, levels: int, seed: int | None, setting: bool, force: bool, json: bool) -> None:
    """Make a stocked dungeon that can be won."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    adventure = maps.generate(seed, levels)
    if setting:
        adventure = maps.in_a_region(adventure, seed)
    with writing(out, replace=force) as file:
        file.write(maps.generated_text(adventure))
    if json:
        print_json({"path": str(out), "name": adventure.name, "levels": levels, "seed": seed})
    else:
        where = f" in {adventure.setting.name}" if adventure.setting else ""
        say(f"Wrote {out}: {adventure.name}{where}, with {counted(levels, 'level')}, from --seed {seed}.")


@app.command()
@click.argument(
    "name", default="command", help=f"One of {', '.join(schemas.SHAPES)}; or a command type. Left out, it is `command`."
)
@click.option("--json", is_flag=True, hidden=True)
def schema(name: str, json: bool) -> None:
    """Print a JSON Schema."""
    print_json(schemas.schema(name, GIVEN))
