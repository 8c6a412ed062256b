"""Rolling which monsters wander by."""

from delvelog.domain.adventure.document import WanderingTable
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.rows.encounters import EncounterRow
from delvelog.domain.rules.monsters.spawns import Band
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.rules.play import Play

PARTY_SIZES = {"basic": "1d4+4", "expert": "1d6+3"}


def rolled_row(play: Play, table: WanderingTable) -> EncounterRow | None:
    """None if the row's condition fails, so that nobody comes."""
    spans = table.spans(parse_dice(table.dice).least if table.dice else 1)
    total = play.roll("wandering", table.dice) if table.dice else play.die("wandering", spans[-1].stop - 1)
    row = next(row for row, span in zip(table.rows, spans, strict=True) if total in span)
    if row.requires and not holds(play.state, row.requires):
        return None
    entry = row.entry
    return EncounterRow(row.count_dice or str(row.count_fixed), entry.monster_ids, entry.variant_dice, entry.party_kind)


def rolled_band(play: Play, row: EncounterRow) -> Band:
    count, kinds = max(1, play.roll("wandering", row.count)), row.monster_ids
    if row.npc_party:
        return Band(npc_party=row.npc_party, npc_count=count)
    if row.variant_dice:
        variant = play.roll("wandering", row.variant_dice) - parse_dice(row.variant_dice).least
        kinds = (kinds[min(variant, len(kinds) - 1)],)
    return Band(tuple(play.pick("wandering", kinds) for _ in range(count)))
