"""The verb that looks things up in the catalog."""

from pathlib import Path

import click

from delvelog import lookup
from delvelog.cli.common import PATH, adventure_at, json_option
from delvelog.cli.output import print_json, say
from delvelog.cli.screens import table
from delvelog.cli.verbs import app
from delvelog.domain.adventure.world import World
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.classes import CharacterClass, Rank
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.rows.monsters import Monster
from delvelog.projections.text.rows import power_lines, row_lines, skills_in_words
from delvelog.projections.text.stat_blocks import saves_in_words, stat_block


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
            lines = [f"{heading:16}  {text}" for heading, text in stat_block(row)]
            lines += power_lines(rows.monster_powers.get(row_id, MonsterPowers()))
        else:
            lines = list(row_lines(row))
        for line in lines:
            say(f"  {line}")
        if isinstance(row, CharacterClass):
            print()
            headings = ["Level", "XP", "THAC0", "Saves", "Spells by level", "Skills"]
            table("Levels", headings, (_level(*each) for each in enumerate(row.ranks, row.first_level)))


def _level(level: int, rank: Rank) -> tuple[object, ...]:
    spells = " / ".join(map(str, rank.spells))
    return level, f"{rank.xp:,}", rank.thac0, saves_in_words(rank.saves), spells, skills_in_words(rank.skills)
