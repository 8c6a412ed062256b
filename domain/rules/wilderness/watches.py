"""Time under the open sky, and the monsters that it brings. They are checked for once from each dawn to the next."""

from delvelog.domain import events as ev
from delvelog.domain.content.rows.encounters import EncounterRow
from delvelog.domain.content.rows.terrain import GOING, RIVER, Going, outdoor_tables
from delvelog.domain.content.terms import TURN
from delvelog.domain.rules.clock import pass_until
from delvelog.domain.rules.combat.encounter import meet
from delvelog.domain.rules.creatures.figures import is_flesh
from delvelog.domain.rules.monsters.spawns import PartyKind
from delvelog.domain.rules.monsters.wanderers import PARTY_SIZES, rolled_band, rolled_row
from delvelog.domain.rules.places.daylight import next_dawn
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State

# The last two rows of the table of dragons are rolled again at sea.
_DRAGONS, _SEA_DRAGONS = "1-Dragon", 10


def going_here(state: State) -> Going:
    terrain = state.country.terrain(state.trek.hex)
    return RIVER if state.trek.afloat and terrain not in ("water", "swamp") else GOING[terrain]


def pass_outdoors(play: Play, until: int, *, hidden: bool = False) -> EncounterRow | None:
    """Stops short if monsters come, and returns them. A check that fell due under a roof comes first."""
    state = play.state
    journey = state.trek
    while state.clock < until:
        if journey.check_at is not None and journey.check_at <= state.clock:
            if row := _check(play, hidden=hidden):
                return row
        elif journey.check_at is None and journey.next_dawn <= state.clock:
            dawn = next_dawn(state, state.clock)
            turn = play.die("wandering", -((state.clock - dawn) // TURN)) - 1
            play.emit(ev.WatchSetEvent(state.clock + turn * TURN, dawn))
        else:
            pass_until(play, min(until, journey.next_dawn if journey.check_at is None else journey.check_at))
    return None


def _check(play: Play, *, hidden: bool) -> EncounterRow | None:
    state = play.state
    going, zone = going_here(state), state.country.zones.get(state.trek.hex)
    chance = going.monsters_in_six if not zone or zone.chance_in_six is None else zone.chance_in_six
    chance -= hidden and chance > 1
    roll = play.die("wandering", 6)
    play.emit(ev.WatchKeptEvent(chance, roll, roll <= chance))
    if roll > chance or not any(map(is_flesh, state.party.values())):
        return None
    if zone and zone.table:
        return rolled_row(play, zone.table)
    return row_from(play, play.pick("wandering", outdoor_tables()[going.table])[0])


def row_from(play: Play, sub_table: str) -> EncounterRow:
    """Monsters come in the numbers of a lair."""
    state, rows = play.state, outdoor_tables()[sub_table]
    is_at_sea = sub_table == _DRAGONS and not state.country.is_dry(state.trek.hex)
    kind = play.pick("wandering", play.pick("wandering", rows[:_SEA_DRAGONS] if is_at_sea else rows))
    if not kind.startswith("npc:"):
        monster = state.catalog.monsters[kind]
        return EncounterRow(monster.lair_size or monster.number_appearing, (kind,))
    party: PartyKind = "basic" if kind == "npc:basic" else "expert"
    if kind != f"npc:{party}":
        ask_ruling(play, kind.removeprefix("npc:"), "these adventurers have a leader of high level, and a retinue")
    return EncounterRow(PARTY_SIZES[party], npc_party=party)


def meet_outdoors(play: Play, row: EncounterRow) -> None:
    """What lives in the water is not surprised by a boat."""
    meet(play, [rolled_band(play, row)], aware=bool(play.state.trek.afloat))


def ask_ruling(play: Play, subject_id: str, detail: str) -> None:
    play.emit(ev.RulingNeededEvent("travel", subject_id, next(iter(play.state.party)), detail))
