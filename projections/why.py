"""Why a figure is what it is: the entries that changed it, each traced to the command that someone sent."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Goods, Inventory, Valuable
from delvelog.domain.content.homebrew import Origin
from delvelog.domain.content.rows.transport import TRANSPORT
from delvelog.domain.entry import Entry
from delvelog.domain.rules.arithmetic import xp_percent
from delvelog.domain.rules.creatures.figures import class_of, gear, hit_points
from delvelog.domain.rules.names import item_name, piece_name
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.domain.state import FOLDS, Member, State, combat, dungeon, story
from delvelog.domain.state.references import homebrew_here, origin_of
from delvelog.domain.state.scopes import CAMPAIGN_FLAG
from delvelog.projections.awards import Award
from delvelog.projections.cursor import Cursor, Projection, credit
from delvelog.projections.glossary import Glossary
from delvelog.projections.names import Names, row_name
from delvelog.projections.party import XP_EVENTS
from delvelog.projections.search import mentions
from delvelog.projections.text.narration import Narrator
from delvelog.projections.treasure import BAGGAGE

Subject = Literal["xp", "coins", "hp", "item", "flag", "hex", "entry"]

MEMBERS_FIGURES: dict[str, Callable[[Member], int]] = {
    "xp": lambda member: member.xp,
    "coins": lambda member: member.inventory.purse.value_cp,
    "hp": hit_points,
}
# Whatever might change who is in the party, or what they carry. After an `AdventureEvent`, what they carry gets its ids
# in that adventure only from the next event.
_ELSEWHERE = {*combat.folds, *dungeon.folds, *story.folds}
_CHANGES_THE_PARTY = tuple(kind for kind in FOLDS if kind not in _ELSEWHERE and not issubclass(kind, ev.AdventureEvent))
_HANDLED: dict[str, tuple[type[ev.Event], ...]] = {
    "xp": (*XP_EVENTS, ev.MemberAddedEvent, ev.MemberRemovedEvent, ev.UndoneEvent),
    "hp": (*_CHANGES_THE_PARTY, *combat.folds),
    "flag": (ev.FlagSetEvent,),
    "hex": (ev.JourneyBegunEvent, ev.HexEnteredEvent, ev.BearingsFoundEvent, ev.LocationEnteredEvent),
}
_OF_THE_WAY = (
    ev.MarchedEvent,
    ev.FledOverlandEvent,
    ev.CourseRolledEvent,
    ev.HexReachedEvent,
    ev.HexEnteredEvent,
    ev.BearingsFoundEvent,
)


class Link(Frozen):
    seq: int
    command_type: str
    source: str | None
    actor: str | None
    at: str


class Reason(Frozen):
    seq: int
    character_id: str | None
    # In XP, copper pieces, hit points or items. A flag or an entry has none.
    change: int | None
    text: str
    # This entry, its cause, and so on back to the command that someone sent.
    chain: tuple[Link, ...]
    # For an adventure's award, the entries in which monsters were beaten and treasure was won.
    earned_in: tuple[int, ...] = ()
    # The adventure in which it happened.
    adventure_id: str = ""


class Explanation(Frozen):
    subject: Subject
    of: str | int | None
    reasons: tuple[Reason, ...]
    # The sum of the changes, which is the figure on the sheet.
    total: int | None


class _Change(Frozen, array_like=True):
    seq: int
    member_id: str | None
    # A flag's key, or `town` for a move that ends in one.
    name: str
    # For homebrew or a flag, whose it is: two adventures may use one id.
    origin: Origin | None
    reason: Reason
    # Whether the figure only left the party with its member.
    left: bool = False
    shared: bool = False


_Holding = tuple[str, Origin | None]


def check_subject(subject: Subject, of: str | int | None) -> None:
    if subject not in get_args(Subject):
        raise InputError(f"there is no subject {subject!r}; there are {', '.join(get_args(Subject))}")
    if subject not in (*MEMBERS_FIGURES, "hex") and not isinstance(of, int if subject == "entry" else str):
        raise InputError(f"say which {subject} to explain")


def check_item(wanted: str, state: State, names: Names) -> None:
    """Refuse what is no item's id or name, in any of a game's adventures. The party need never have had it."""
    world, catalog = state.world, state.catalog
    known = {*TRANSPORT, *(each.name for each in TRANSPORT.values()), *state.enchantments, *names.latest["seen"]}
    known.update(map(piece_name, catalog.equipment.values()))
    for rows in (catalog.equipment, catalog.magic_items):
        known.update(rows, (each.name for each in rows.values()))
    for kind in ("own", "looks", "identity"):
        known.update(names.latest[kind], names.latest[kind].values())
    for adventure_id, adventure in {**world.shelved, state.adventure_id: world.adventure}.items():
        for rows_of_its_own in (adventure.items, adventure.magic_items):
            known.update(*((each.id, f"{adventure_id}/{each.id}", each.name) for each in rows_of_its_own))
    if wanted not in known:
        raise InputError(f"no item has the id or name {wanted!r}{did_you_mean(wanted, known)}")


def explain_entry(batch: Sequence[Entry], glossary: Glossary, is_undone: bool) -> Explanation:
    """For the last of these entries of one batch."""
    entry, adventure_id = batch[-1], glossary.edition.adventure_id if glossary.edition else ""
    text = " ".join(map(Narrator(glossary).say, entry.events)) + (" This has been undone." if is_undone else "")
    return Explanation(
        "entry", entry.seq, (Reason(entry.seq, None, None, text, _chain(batch), (), adventure_id),), None
    )


class WhyProjection(Projection[_Change, None]):
    """Every change to one subject. It watches the figure itself as events are folded, so that none can be missed."""

    note_type = _Change

    def __init__(self, subject: Subject, item: str | None = None) -> None:
        super().__init__()
        self._subject, self._item = subject, item
        self.handles = _HANDLED.get(subject, _CHANGES_THE_PARTY)
        self._figures: dict[_Holding, int] | None = None

    def before(self, cursor: Cursor, event: ev.Event) -> None:
        if self._figures is None and self._subject not in ("flag", "hex"):
            self._figures = self._measure(cursor.state)

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        state, seq = cursor.state, cursor.entry.seq
        if self._subject == "hex":
            self._note_move(cursor, event)
            return
        if isinstance(event, ev.FlagSetEvent):
            reason = _reason(cursor, Narrator(cursor.glossary).say(event))
            self.notes.append(_Change(seq, None, event.key, _flag_meant(state, event.key), reason))
            return
        before, self._figures = self._figures or {}, self._measure(state)
        if before == self._figures or isinstance(event, ev.UndoneEvent):
            return
        ranks = cursor.glossary.names.ranks
        for holding in sorted(before | self._figures, key=lambda holding: ranks.get(holding[0], 0)):
            member_id, origin = holding
            left = member_id not in state.party and member_id not in state.waiting and member_id != BAGGAGE
            if change := self._figures.get(holding, 0) - before.get(holding, 0):
                told = _telling(cursor.entry.events, cursor.index(event), member_id)
                told[-1] = self._narrowed(state, event)
                holder = None if member_id == BAGGAGE else member_id
                reason = _reason(cursor, " ".join(_sentences(cursor, told, change)), holder, change)
                shared = isinstance(told[0], ev.AdventureAwardEvent)
                self.notes.append(_Change(seq, member_id, "", origin, reason, left, shared))

    def _narrowed(self, state: State, event: ev.Event) -> ev.Event:
        """The event, with only those of its goods that were asked about."""
        goods: Goods | None = getattr(event, "goods", None)
        if not goods:
            return event
        if self._subject == "item":
            lots = tuple(lot for lot in goods.items if self._origins(state, lot.item_id))
            asked = Goods(lots, valuables=tuple(filter(self._is_wanted, goods.valuables)))
        else:
            asked = Goods(coins=goods.coins)
        return replace(event, goods=asked or goods)

    def _note_move(self, cursor: Cursor, event: ev.Event) -> None:
        """One reason for an entry, with all that it says of the way. A note named `town` begins the tale afresh."""
        seq, is_in_town = cursor.entry.seq, cursor.state.in_town
        if not cursor.state.journey or (isinstance(event, ev.LocationEnteredEvent) and not is_in_town):
            return
        told = [each for each in cursor.entry.events if isinstance(each, _OF_THE_WAY) or each is event]
        reason = _reason(cursor, " ".join(map(Narrator(cursor.glossary).say, told)))
        self.notes.append(_Change(seq, None, "town" if is_in_town else "", None, reason))

    def explain(
        self, notes: Sequence[_Change], state: State, of: str | int | None, awards: Sequence[Award] = ()
    ) -> Explanation:
        """A purse leaves the party's total with its member, whose own figure stays as its last sheet has it.

        For one who came back, what it took away and what it brought are both told. A member is given by its id.
        """
        if self._subject == "xp" or (self._subject in MEMBERS_FIGURES and of is not None):
            last = {each.member_id: each for each in notes}
            notes = [each for each in notes if not (each.left and each is last[each.member_id])]
        if self._subject == "hex":
            notes = list({each.seq: each for each in notes}.values())
            notes = notes[max((index for index, each in enumerate(notes) if each.name), default=0) :]
        elif self._subject == "flag":
            origin = _flag_meant(state, str(of))
            notes = [each for each in notes if each.name == of and each.origin == origin]
        elif self._subject == "item" and ("item", of) in homebrew_here(state):
            origin = origin_of(state, "item", str(of))
            notes = [each for each in notes if each.origin == origin]
        elif self._subject != "item" and of is not None:
            notes = [each for each in notes if each.member_id == of]
        earned = {each.seq: tuple({part.seq: None for part in each.earnings if part.kind != "loss"}) for each in awards}
        reasons = [
            replace(each.reason, earned_in=earned.get(each.seq, ())) if each.shared else each.reason for each in notes
        ]
        total = None if self._subject in ("flag", "hex") else sum([each.change or 0 for each in reasons])
        return Explanation(self._subject, of, tuple(reasons), total)

    def _measure(self, state: State) -> dict[_Holding, int]:
        members = (state.party | state.waiting if state.waiting else state.party).values()
        if self._subject == "item":
            held = {
                key: count for each in members for key, count in self._count(state, each.id, each.inventory).items()
            }
            return held | self._count_in_train(state) if state.journey else held
        figure = MEMBERS_FIGURES[self._subject]
        return {(each.id, None): figure(each) for each in members}

    def _count_in_train(self, state: State) -> Counter[_Holding]:
        """The baggage, and the animals, vehicles and boats themselves."""
        journey, counts = state.trek, self._count(state, BAGGAGE, state.baggage)
        for owned in (journey.train, *journey.moored.values(), dict([journey.afloat] if journey.afloat else [])):
            counts[BAGGAGE, None] += sum(owned[kind] for kind in owned if self._item in (kind, TRANSPORT[kind].name))
        return counts

    def _count(self, state: State, holder: str, inventory: Inventory) -> Counter[_Holding]:
        goods, counts = inventory.everything(), Counter[_Holding]()
        for lot in goods.items:
            for origin in self._origins(state, lot.item_id):
                counts[holder, origin] += lot.quantity
        counts[holder, None] += sum(map(self._is_wanted, goods.valuables))
        return counts

    def _origins(self, state: State, item_id: str) -> list[Origin | None]:
        """Empty, unless the item was asked about. Only homebrew that is asked for by its id has an origin."""
        wanted, origin = self._item, origin_of(state, "item", catalog_id(state, item_id))
        if wanted in (origin.id, f"{origin.adventure_id}/{origin.id}"):
            built_in = state.world.base_catalog
            return [None if origin.id in built_in.equipment or origin.id in built_in.magic_items else origin]
        return [None] if wanted in _names_of(state, item_id) else []

    def _is_wanted(self, valuable: Valuable) -> bool:
        return self._item in (valuable.instance_id, valuable.name or valuable.kind)


def _names_of(state: State, item_id: str) -> tuple[str, ...]:
    """A magic item answers to its true name from the first, and to its looks until it is identified."""
    if not (enchantment := state.enchantments.get(item_id)):
        row = gear(state, item_id)
        return (row.name, piece_name(row)) if row else ()
    true_name = row_name(state.catalog, enchantment.template_id)
    return (item_id, true_name) if enchantment.identified else (item_id, true_name, item_name(state, item_id))


def _flag_meant(state: State, key: str) -> Origin | None:
    return None if key.startswith(CAMPAIGN_FLAG) else Origin(state.adventure_id, key)


def _reason(cursor: Cursor, text: str, member_id: str | None = None, change: int | None = None) -> Reason:
    return Reason(cursor.entry.seq, member_id, change, text, _chain(cursor.batch), (), cursor.state.adventure_id)


def _chain(batch: Sequence[Entry]) -> tuple[Link, ...]:
    links, wanted = [], batch[-1].seq
    for entry in reversed(batch):
        if entry.seq == wanted:
            links.append(Link(entry.seq, entry.command.command_type, credit(entry), entry.actor, entry.at))
            wanted = -1 if entry.cause is None else entry.cause
    return tuple(links)


def _telling(events: Sequence[ev.Event], index: int, member_id: str) -> list[ev.Event]:
    """The event that made the change, after those that led to it."""
    change, earlier = events[index], (events[each] for each in range(index - 1, -1, -1))
    if isinstance(change, ev.XpAwardedEvent):
        shared = next((each for each in earlier if isinstance(each, ev.AdventureAwardEvent)), None)
        return [shared, change] if shared else [change]
    told = [change]
    for event in earlier if isinstance(change, ev.HitPointsEvent) else ():
        if len(told) == 3 or not mentions(event, member_id):
            break
        told.insert(0, event)
    return told


def _sentences(cursor: Cursor, told: list[ev.Event], change: int) -> Iterator[str]:
    (*before, last), say = told, Narrator(cursor.glossary).say
    yield from map(say, before)
    if isinstance(last, ev.XpAwardedEvent):
        shared = next((each for each in before if isinstance(each, ev.AdventureAwardEvent)), None)
        yield from _xp_workings(cursor.state, shared, last)
    yield say(last)
    if isinstance(last, ev.XpAwardedEvent) and change < last.modified_award:
        yield f"The other {last.modified_award - change:,} is lost, since one award gives one level at most."


def _xp_workings(state: State, shared: ev.AdventureAwardEvent | None, award: ev.XpAwardedEvent) -> Iterator[str]:
    """How the party's XP came to be one member's."""
    member = state.party[award.character_id]
    if shared:
        yield f"Split among {len(shared.survivors)}, a share is {shared.share:,}."
    if shared and award.award < shared.share:
        yield f"A retainer gets half, which is {award.award:,}."
    if difference := award.modified_award - award.award:
        kind = class_of(state, member)
        percent = xp_percent(kind, member.scores)
        scores = ", ".join(f"{each.upper()} {member.scores[each]}" for each in kind.prime_requisites)
        # The log holds no percentage. Today's is given only if it yields what was recorded.
        size = f"{percent:+}%" if award.award * percent // 100 == difference else f"{difference:+,}"
        yield f"The prime requisite ({scores}) gives {size} on {award.award:,}."
