"""A log as tidy tables: a row for each fact of one kind, with names beside ids."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import msgspec
from msgspec.structs import astuple

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Travel
from delvelog.domain.content.goods import GP, Goods
from delvelog.domain.rules.names import in_words
from delvelog.projections.cursor import Cursor, Place, Reader, credit
from delvelog.projections.encounters import Encounters, Killers, Meeting, who
from delvelog.projections.party import XP_EVENTS, xp_holder
from delvelog.projections.rolls import CHECK_EVENTS, Die, UnclaimedDice, checks_in
from delvelog.projections.text.narration import Narrator

Row = tuple[object, ...]

WHEN_AND_WHERE = ("seq", "at", "clock_rounds", *Place.__struct_fields__)


class RowTable(Frozen):
    columns: str
    handles: tuple[type[ev.Event], ...]
    # The rows that an event gives, before it is folded.
    rows: Callable[["Tabulator", Cursor, Any], Iterator[Row]]


def columns(kind: str) -> tuple[str, ...]:
    return (*WHEN_AND_WHERE, *ROW_KINDS[kind].columns.split(), "actor")


class Tabulator(Reader):
    """`dice_of` gives an entry's dice, and is asked about each entry in force in turn, if `rolls` are wanted."""

    def __init__(self, kinds: Collection[str], dice_of: Callable[[int], Sequence[Die]]) -> None:
        self._kinds, self._dice_of = {name: ROW_KINDS[name] for name in kinds}, dice_of
        self.handles = tuple(event for kind in self._kinds.values() for event in kind.handles)
        self.handles += (ev.HexReachedEvent,) if "hexes" in kinds else ()
        self.encounters, self.killers, self.dice = Encounters(), Killers(), UnclaimedDice(())
        self._found: list[tuple[str, Row]] = []
        # The dead, by encounter. Poison may add to them long after, so encounters' rows wait for the log's end.
        self.dead: defaultdict[str | None, list[str]] = defaultdict(list)
        self._ended: list[tuple[Row, Meeting, str, str | None]] = []

    def rows(self, walk: Callable[[Sequence[Reader]], Iterable[Cursor]]) -> Iterator[tuple[str, Row]]:
        """Each with its kind."""
        readers: list[Reader] = [self, self.encounters] if "encounters" in self._kinds else [self]
        if self._kinds.keys() & {"encounters", "deaths", "damage"}:
            readers.append(self.killers)
        for cursor in walk(readers):
            if cursor.in_force:
                last = cursor.entry
            for die in self.dice.rest():
                self._add("rolls", cursor, (*_NO_CHECK, *astuple(die)))
            yield from self._found
            self._found.clear()
        cursor.entry = last
        self.end_encounter(cursor, "unfinished")
        for when, meeting, outcome, actor in self._ended:
            row = _encounter(cursor, meeting, outcome, self.dead[meeting.start.encounter_id])
            yield "encounters", (*when, *astuple(meeting.place), *row, actor)

    def end_encounter(self, cursor: Cursor, outcome: str) -> None:
        if meeting := self.encounters.meeting:
            when = cursor.entry.seq, cursor.entry.at, cursor.state.clock
            self._ended.append((when, meeting, outcome, cursor.sent.actor))

    def begin(self, cursor: Cursor) -> None:
        if "rolls" in self._kinds and cursor.in_force and cursor.entry.draws:
            self.dice = UnclaimedDice(self._dice_of(cursor.entry.seq))

    def before(self, cursor: Cursor, event: ev.Event) -> None:
        for name, kind in self._kinds.items():
            if isinstance(event, kind.handles):
                for row in kind.rows(self, cursor, event):
                    self._add(name, cursor, row)

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        if type(event) is ev.HexReachedEvent and "hexes" in self._kinds:  # its row needs the fold
            for row in _fled_to(cursor, event):
                self._add("hexes", cursor, row)

    def _add(self, kind: str, cursor: Cursor, row: Row) -> None:
        # On its way out of a dungeon, the party is told of its hex before it steps into the open.
        entry, place = cursor.entry, astuple(cursor.place_above_ground if kind == "hexes" else cursor.place)
        self._found.append((kind, (entry.seq, entry.at, cursor.state.clock, *place, *row, cursor.sent.actor)))


def _who(cursor: Cursor, creature_id: str | None) -> Row:
    return astuple(who(cursor, creature_id)) if creature_id else (None, None, None, None)


def _encounter_id(cursor: Cursor) -> str | None:
    return cursor.state.encounter.id if cursor.state.encounter else None


def _attacks(_: Tabulator, cursor: Cursor, attack: ev.AttackEvent) -> Iterator[Row]:
    dice = [getattr(attack, name, None) for name in ("roll", "modifier", "required")]
    hit, damage, killed = not isinstance(attack, ev.AttackMissedEvent), 0, False
    events = cursor.entry.events
    later = (events[each] for each in range(cursor.index(attack) + 1, len(events)))
    for event in takewhile(lambda event: not isinstance(event, _NEXT_ACTION), later) if hit else ():
        match event:
            case ev.DamageDealtEvent(attack.defender_id, attack.attacker_id, amount):
                damage += amount
            case ev.DeathEvent(attack.defender_id):
                killed = True
    sides = *_who(cursor, attack.attacker_id), *_who(cursor, attack.defender_id)
    yield (_encounter_id(cursor), *sides, attack.attack_name, *dice, hit, damage, killed)


_NEXT_ACTION = (
    ev.AttackEvent,
    ev.SpellCastEvent,
    ev.PowerUsedEvent,
    ev.TurningEvent,
    ev.DeviceActivatedEvent,
    ev.ClockMovedEvent,
    ev.TrapSprungEvent,
)


def _damage(tables: Tabulator, cursor: Cursor, wound: ev.DamageDealtEvent) -> Iterator[Row]:
    actor_id, act = tables.killers.act(cursor)
    wounder_id, effect = tables.killers.wounder(cursor, wound)
    means = ("effect", in_words(effect.kind)) if effect else ("other", None)
    match act if wound.attacker_id in (None, actor_id) else None:
        case ev.AttackEvent(attack_name=weapon):
            means = "attack", weapon
        case ev.SpellCastEvent(_, spell_id, reverse):
            means = "spell", cursor.glossary.spell(spell_id, reverse)
        case ev.ItemUsedEvent(_, instance_id):
            means = "item", cursor.item(instance_id)
        case ev.PowerUsedEvent(_, power):
            means = "power", power
        case ev.TrapSprungEvent():
            means = "trap", None
    sides = *_who(cursor, wounder_id), *_who(cursor, wound.target_id)
    yield (_encounter_id(cursor), *sides, *means, wound.amount)


def _deaths(tables: Tabulator, cursor: Cursor, death: ev.DeathEvent) -> Iterator[Row]:
    killer = tables.killers.of(cursor, death)
    named = astuple(killer)[:3] if killer else (None, None, None)
    yield (tables.killers.encounter_of(cursor, death), *_who(cursor, death.target_id), death.cause, *named)


_WHY_XP: dict[type, str] = {
    ev.XpAdjustedEvent: "adjustment",
    ev.LevelDrainedEvent: "drain",
    ev.ClassChosenEvent: "class",
}


def _xp(_: Tabulator, cursor: Cursor, event: Any) -> Iterator[Row]:
    entry = cursor.entry
    if isinstance(event, ev.MemberAddedEvent):
        if xp := event.sheet.xp:
            yield event.character_id, event.sheet.name, "joined", credit(entry), None, xp, xp
    elif (member := cursor.state.party.get(xp_holder(event))) and event.xp_after is not None:
        why = _WHY_XP.get(type(event)) or ("award" if entry.command.command_type == "award_xp" else "share")
        change = event.xp_after - member.xp
        yield member.id, member.name, why, credit(entry), getattr(event, "award", None), change, event.xp_after


def _treasure(_: Tabulator, cursor: Cursor, event: ev.Event) -> Iterator[Row]:
    match event:
        case ev.ItemAcquiredEvent(member_id, goods, "treasure" | "grant" as origin, account):
            how, sign = "found" if origin == "treasure" else "granted", 1
        case ev.ItemsDroppedEvent(member_id, goods, account):
            how, sign = "dropped", -1
        case _:
            return
    for kind, thing_id, name, quantity, value_cp in _things(cursor, goods):
        value_gp = None if value_cp is None else sign * value_cp / GP
        yield member_id, who(cursor, member_id).name, how, account, kind, thing_id, name, sign * quantity, value_gp


def _things(cursor: Cursor, goods: Goods) -> Iterator[tuple[str, str | None, str, int, int | None]]:
    if goods.coins.count:
        yield "coins", None, "coins", goods.coins.count, goods.coins.value_cp
    for each in goods.valuables:
        yield each.kind, each.instance_id, each.name or each.kind, 1, each.value_gp * GP
    for lot in goods.items:
        kind = "magic_item" if lot.item_id in cursor.state.enchantments else "item"
        yield kind, lot.item_id, cursor.item(lot.item_id), lot.quantity, None


_NO_CHECK = (None,) * 10


def _rolls(tables: Tabulator, cursor: Cursor, event: ev.Event) -> Iterator[Row]:
    for check in checks_in(event):
        kind, detail, roller, *figures = astuple(check)
        # A side rolls too, and is its own name.
        name = roller and (cursor.glossary.creature(roller) or roller)
        first, *others = tables.dice.claim(check)
        yield (kind, detail, roller, name, *figures, isinstance(event, ev.SecretEvent), *astuple(first))
        for die in others:
            yield (*_NO_CHECK, *astuple(die))


def _encounters(tables: Tabulator, cursor: Cursor, event: ev.Event) -> Iterator[Row]:
    """It only takes notes, of which the tabulator makes rows at the end."""
    if isinstance(event, ev.DeathEvent):
        tables.dead[tables.killers.encounter_of(cursor, event)].append(event.target_id)
    else:
        tables.end_encounter(cursor, event.outcome if isinstance(event, ev.EncounterEndedEvent) else "defeat")
    return iter(())


def _encounter(cursor: Cursor, meeting: Meeting, outcome: str, dead: list[str]) -> Row:
    start = meeting.start
    return (
        start.encounter_id,
        "; ".join(dict.fromkeys(meeting.monsters.values())),
        len(meeting.monsters),
        start.area_id is not None,
        start.party_surprised,
        start.monsters_surprised,
        meeting.fought,
        meeting.rounds,
        outcome,
        sum(each in meeting.monsters for each in dead),
        sum(each in cursor.glossary.names.ranks for each in dead),
        meeting.xp,
    )


def _hexes(_: Tabulator, cursor: Cursor, event: ev.HexEnteredEvent) -> Iterator[Row]:
    """The party is already in the hex, which is the row's place."""
    journey = cursor.state.trek
    command = cursor.entry.command
    heading = command.direction if isinstance(command, Travel) else None
    yield event.hex, event.hex != journey.hex, event.name, heading, journey.afloat and journey.afloat[0]


def _fled_to(cursor: Cursor, event: ev.HexReachedEvent) -> Iterator[Row]:
    """In flight the party is told of no hex, though it may then find its bearings."""
    kinds = set(map(type, cursor.entry.events))
    if ev.FledOverlandEvent in kinds:
        believed = event.hex if ev.BearingsFoundEvent in kinds else cursor.state.trek.believed
        yield believed, believed != event.hex, None, None, None


def _events(_: Tabulator, cursor: Cursor, event: ev.Event) -> Iterator[Row]:
    entry, text = cursor.entry, Narrator(cursor.glossary).say(event)
    is_secret, data = not isinstance(event, ev.PublicEvent), msgspec.json.encode(event).decode()
    yield entry.command.command_type, credit(entry), event.code, is_secret, text, data


_SIDES = (
    "encounter_id attacker_id attacker attacker_kind attacker_side defender_id defender defender_kind defender_side"
)
ROW_KINDS = {
    "attacks": RowTable(f"{_SIDES} weapon roll modifier required hit damage killed", (ev.AttackEvent,), _attacks),
    "damage": RowTable(f"{_SIDES} means weapon damage", (ev.DamageDealtEvent,), _damage),
    "deaths": RowTable(
        "encounter_id victim_id victim victim_kind side cause killer_id killer killer_kind", (ev.DeathEvent,), _deaths
    ),
    "xp": RowTable("character_id character why source award change xp_after", (ev.MemberAddedEvent, *XP_EVENTS), _xp),
    "treasure": RowTable(
        "character_id character how account kind item_id item quantity value_gp",
        (ev.ItemAcquiredEvent, ev.ItemsDroppedEvent),
        _treasure,
    ),
    "rolls": RowTable(
        "kind detail roller_id roller dice roll modifier target success secret purpose sides face", CHECK_EVENTS, _rolls
    ),
    "encounters": RowTable(
        "encounter_id monsters count keyed party_surprised monsters_surprised fought rounds outcome"
        " monster_deaths party_deaths xp",
        (ev.EncounterEndedEvent, ev.GameOverEvent, ev.DeathEvent),
        _encounters,
    ),
    "hexes": RowTable("believed_hex lost name direction boat", (ev.HexEnteredEvent,), _hexes),
    "events": RowTable("command source code secret text data", (ev.Event,), _events),
}
