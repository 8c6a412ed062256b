"""A log as tidy tables: a row for each fact of one kind, with names beside ids."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from msgspec.structs import astuple

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP, Goods
from delvelog.domain.entry import Entry
from delvelog.projections.text.narration import Narrator
from delvelog.projections.witness import Meeting, Place, Witness

Row = tuple[object, ...]

WHEN_AND_WHERE = ("seq", "at", "clock_rounds", *Place.__struct_fields__)


class Table(Frozen):
    columns: str
    # The rows that one of an entry's events gives, by its index. The witness has not yet learnt of that event.
    rows: Callable[[Witness, Entry, int], Iterator[Row]]


def columns(kind: str) -> tuple[str, ...]:
    return (*WHEN_AND_WHERE, *TABLES[kind].columns.split())


def rows(kind: str, entries: Iterable[Entry]) -> Iterator[Row]:
    """`entries` are those in force, from entry 0."""
    narrator, table = Narrator(), TABLES[kind]
    witness, entry = Witness(narrator), None

    def whole(entry: Entry, row: Row) -> Row:
        # A party that flees is elsewhere by the encounter's end.
        place = witness.meeting.place if kind == "encounters" and witness.meeting else witness.place
        return (entry.seq, entry.at, witness.clock, *astuple(place), *row)

    for entry in entries:
        narrator.read(entry)
        witness.killers.begin_entry()
        for index, event in enumerate(entry.events):
            for row in table.rows(witness, entry, index):
                yield whole(entry, row)
            witness.learn(event)
    if entry and witness.meeting and kind == "encounters":
        yield whole(entry, _encounter(witness, witness.meeting, "unfinished"))


def _who(witness: Witness, creature_id: str) -> Row:
    creature = witness.creature(creature_id)
    return creature_id, creature.name, creature.kind, creature.side


def _attacks(witness: Witness, entry: Entry, index: int) -> Iterator[Row]:
    attack = entry.events[index]
    if not isinstance(attack, ev.AttackEvent):
        return
    rolled = isinstance(attack, ev.AttackHitEvent | ev.AttackMissedEvent)
    dice = [getattr(attack, name) if rolled else None for name in ("roll", "modifier", "required")]
    hit, damage, killed = not isinstance(attack, ev.AttackMissedEvent), 0, False
    later = (entry.events[each] for each in range(index + 1, len(entry.events)))
    for event in takewhile(lambda event: hit and not isinstance(event, _NEXT_ACTION), later):
        match event:
            case ev.DamageDealtEvent(attack.defender_id, attack.attacker_id, amount):
                damage += amount
            case ev.DeathEvent(attack.defender_id):
                killed = True
    sides = *_who(witness, attack.attacker_id), *_who(witness, attack.defender_id)
    yield (_encounter_id(witness), *sides, attack.attack_name, *dice, hit, damage, killed)


_NEXT_ACTION = (
    ev.AttackEvent,
    ev.SpellCastEvent,
    ev.PowerUsedEvent,
    ev.TurningEvent,
    ev.DeviceActivatedEvent,
    ev.ClockMovedEvent,
    ev.TrapSprungEvent,
)


def _encounter_id(witness: Witness) -> str | None:
    return witness.meeting.encounter_id if witness.meeting else None


def _deaths(witness: Witness, entry: Entry, index: int) -> Iterator[Row]:
    death = entry.events[index]
    if isinstance(death, ev.DeathEvent):
        killer_id, killer = witness.killer(death)
        named = (killer.name, killer.kind) if killer else (None, None)
        yield (_encounter_id(witness), *_who(witness, death.target_id), death.cause, killer_id, *named)


def _xp(witness: Witness, entry: Entry, index: int) -> Iterator[Row]:
    source = entry.command.source
    award: int | None = None
    match entry.events[index]:
        case ev.MemberAddedEvent(member_id, sheet) if sheet.xp:
            yield member_id, sheet.name, "joined", source, None, sheet.xp, sheet.xp
            return
        case ev.XpAwardedEvent(member_id, award, _, xp_after):
            why = "award" if entry.command.command_type == "award_xp" else "share"
        case ev.XpAdjustedEvent(member_id, xp_after=xp_after):
            why = "adjustment"
        case ev.LevelDrainedEvent(member_id, xp_after=int(xp_after)) if member_id in witness.party:
            why = "drain"
        case ev.ClassChosenEvent(member_id, xp_after=xp_after):
            why = "class"
        case _:
            return
    member = witness.creature(member_id)
    yield member_id, member.name, why, source, award, xp_after - member.xp, xp_after


def _treasure(witness: Witness, entry: Entry, index: int) -> Iterator[Row]:
    match entry.events[index]:
        case ev.ItemAcquiredEvent(member_id, goods, "treasure" | "grant" as origin, account):
            how, sign = "found" if origin == "treasure" else "granted", 1
        case ev.ItemsDroppedEvent(member_id, goods, account):
            how, sign = "dropped", -1
        case _:
            return
    for kind, thing_id, name, quantity, value_cp in _things(witness, goods):
        value_gp = None if value_cp is None else sign * value_cp / GP
        yield member_id, witness.creature(member_id).name, how, account, kind, thing_id, name, sign * quantity, value_gp


def _things(witness: Witness, goods: Goods) -> Iterator[tuple[str, str | None, str, int, int | None]]:
    if goods.coins.count:
        yield "coins", None, "coins", goods.coins.count, goods.coins.value_cp
    for each in goods.valuables:
        yield each.kind, each.instance_id, each.name or each.kind, 1, each.value_gp * GP
    for lot in goods.items:
        kind = "magic_item" if lot.item_id in witness.enchantments else "item"
        yield kind, lot.item_id, witness.item(lot.item_id), lot.quantity, None


def _rolls(witness: Witness, entry: Entry, index: int) -> Iterator[Row]:
    event = entry.events[index]
    for kind, detail, roller, *figures in _dice_of(event):
        # A side or a group rolls too, and is no creature.
        name = roller and witness.name(roller)
        yield (kind, detail, roller, name, *figures, isinstance(event, ev.SecretEvent))


# The kind, detail, roller, dice, roll, modifier, target and success.
_Roll = tuple[str, str | None, str | None, str | None, int, int, int | None, bool | None]


def _dice_of(event: ev.Event) -> Iterator[_Roll]:
    match event:
        case ev.AttackHitEvent(who, _, weapon, roll, bonus, target) | ev.AttackMissedEvent(
            who, _, weapon, roll, bonus, target
        ):
            yield "attack", weapon, who, "1d20", roll, bonus, target, isinstance(event, ev.AttackHitEvent)
        case ev.SaveEvent(who, category, roll, bonus, target):
            yield "save", category, who, "1d20", roll, bonus, target, isinstance(event, ev.SavePassedEvent)
        case ev.AbilityCheckedEvent(who, ability, score, bonus, roll, success):
            yield "ability", ability, who, "1d20", roll, bonus, score, success
        case ev.InitiativeRolledEvent(entries):
            for each in entries:
                yield "initiative", None, each.key, "1d6", each.roll, each.modifier, None, None
        case ev.SurpriseRolledEvent(side, threshold, roll, surprised):
            yield "surprise", None, side, "1d6", roll, 0, threshold, surprised
        case ev.ReactionRolledEvent(roll, bonus, stance):
            yield "reaction", stance, None, "2d6", roll, bonus, None, None
        case ev.MoraleCheckedEvent(group_id, occasion, score, roll, held):
            yield "morale", occasion, group_id, "2d6", roll, 0, score, held
        case ev.LoyaltyCheckedEvent(who, roll, loyalty, held):
            yield "loyalty", None, who, "2d6", roll, 0, loyalty, held
        case ev.TurningEvent(who, roll):
            yield "turning", None, who, "2d6", roll, 0, None, not isinstance(event, ev.TurningFailedEvent)
        case ev.WanderingCheckedEvent(chance, roll, encounter):
            yield "wandering", None, None, "1d6", roll, 0, chance, encounter
        case ev.DetectionRolledEvent(who, kind, chance, int(roll), passed):
            yield "detection", kind, who, None, roll, 0, chance, passed
        case ev.DiceRolledEvent(expression, _, total):
            yield "referee", None, None, expression, total, 0, None, None


def _encounters(witness: Witness, entry: Entry, index: int) -> Iterator[Row]:
    event = entry.events[index]
    if witness.meeting and isinstance(event, ev.EncounterEndedEvent | ev.GameOverEvent):
        outcome = event.outcome if isinstance(event, ev.EncounterEndedEvent) else "defeat"
        yield _encounter(witness, witness.meeting, outcome)


def _encounter(witness: Witness, meeting: Meeting, outcome: str) -> Row:
    met = set(meeting.monster_ids)
    kinds = Counter(witness.creature(each).kind for each in meeting.monster_ids)
    return (
        meeting.encounter_id,
        "; ".join(kinds),
        len(met),
        meeting.keyed,
        meeting.party_surprised,
        meeting.monsters_surprised,
        meeting.fought,
        meeting.rounds,
        outcome,
        sum(each in met for each in meeting.deaths),
        sum(witness.creature(each).side == "party" for each in meeting.deaths),
        meeting.xp,
    )


TABLES = {
    "attacks": Table(
        "encounter_id attacker_id attacker attacker_kind attacker_side defender_id defender defender_kind"
        " defender_side weapon roll modifier required hit damage killed",
        _attacks,
    ),
    "deaths": Table("encounter_id victim_id victim victim_kind side cause killer_id killer killer_kind", _deaths),
    "xp": Table("character_id character why source award change xp_after", _xp),
    "treasure": Table("character_id character how account kind item_id item quantity value_gp", _treasure),
    "rolls": Table("kind detail roller_id roller dice roll modifier target success secret", _rolls),
    "encounters": Table(
        "encounter_id monsters count keyed party_surprised monsters_surprised fought rounds outcome"
        " monster_deaths party_deaths xp",
        _encounters,
    ),
}
