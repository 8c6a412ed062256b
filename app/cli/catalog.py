"""The verb that looks things up in the catalog."""

from pathlib import Path

import click
import msgspec

from delvelog import lookup
from delvelog.cli.common import PATH, adventure_at, json_option
from delvelog.cli.output import print_json, say
from delvelog.cli.screens import table
from delvelog.cli.verbs import app
from delvelog.domain.adventure.world import World
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.projections.text.stat_blocks import stat_block


@app.command()
@click.argument("kind", required=False, help=f"One of {', '.join(lookup.KINDS)}.")
@click.argument("row_id", required=False, metavar="[ID]", help="Left out, all of that kind are listed.")
@click.option("--adventure", type=PATH, help="An adventure whose own rows are looked in too.")
@json_option
def catalog(kind: str | None, row_id: str | None, adventure: Path | None, json: bool) -> None:
    """Look up a class, item, spell or monster."""
    rows = World(adventure_at(adventure)).catalog if adventure else srd()
    if json:
        print_json(lookup.look_up(kind, row_id, rows))
    elif kind is None:
        table("The catalog", ["Kind", "Rows"], ((name, len(lookup.rows_of(name, rows))) for name in lookup.KINDS))
    elif row_id is None:
        table(kind, ["Id", "Name"], ((row.id, row.name) for row in lookup.rows_of(kind, rows).values()))
    else:
        row = lookup.row_of(kind, row_id, rows)
        say(f"{row.name} ({row.id})")
        if isinstance(row, Monster):
            _show_monster(row, rows.monster_powers.get(row_id))
        else:
            _show(row)


def _show_monster(monster: Monster, powers: MonsterPowers | None) -> None:
    for heading, text in stat_block(monster):
        say(f"  {heading:16}  {text}")
    for special in powers.specials if powers else ():
        say(f"  {_words(special.name)}: {_words(special.power)}")


def _show(row: lookup.CatalogRow) -> None:
    for field in msgspec.to_builtins(row):
        value = getattr(row, field)
        if field in ("modes", "reversed_modes", "uses"):
            say(f"  {_words(field)}:")
            for mode, power in value.items():
                say(f"    {mode}: {_words(power)}")
        elif field not in ("id", "name", "ranks"):
            say(f"  {_words(field)}: {_words(value)}")
    if isinstance(row, CharacterClass):
        print()
        table(
            "Levels",
            ["Level", "XP", "THAC0", "Saves", "Spells", "Skills"],
            (
                (level, f"{rank.xp:,}", rank.thac0, _words(rank.saves), _words(rank.spells), _words(rank.skills))
                for level, rank in enumerate(row.ranks, 1)
            ),
        )


def _words(value: object) -> str:
    match value:
        case Power(does="referee"):
            return value.ruling or "the referee rules on it"
        case Power():
            traits = _words(value.lasting.traits) if value.lasting else None
            return "; ".join(filter(None, (value.summary, traits, value.ruling and f"to be ruled on: {value.ruling}")))
        case Lasting():
            return _words(value.traits) or _words(value.summary)
        case msgspec.Struct():
            return _words(msgspec.to_builtins(value))
        case dict():
            return ", ".join(f"{_words(key)} {_words(each)}" for key, each in value.items())
        case tuple() | list():
            return ", ".join(map(_words, value))
        case bool():
            return "yes" if value else "no"
    return "none" if value is None else str(value).replace("_", " ")
