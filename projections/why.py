"""Why a figure is what it is: the entries that changed it, each traced to the command that someone sent."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, get_args

from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.homebrew import Origin
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.rules.arithmetic import xp_percent
from delvelog.domain.rules.creatures.figures import class_of
from delvelog.domain.rules.names import item_name
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.domain.state import Member, State, evolve, opening, take_document
from delvelog.domain.state.references import homebrew_here, origin_of
from delvelog.domain.state.scopes import CAMPAIGN_FLAG
from delvelog.projections.search import mentions
from delvelog.projections.text.narration import Narrator

Subject = Literal["xp", "coins", "hp", "item", "flag", "entry"]

_FIGURES: dict[str, Callable[[Member], int]] = {
    "xp": lambda member: member.xp,
    "coins": lambda member: member.inventory.purse.value_cp,
    "hp": lambda member: member.current_hp,
}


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


# Whose figure it is and, for a homebrew item, which adventure's item: two may have one id.
_Holding = tuple[str, Origin | None]


def _link(entry: Entry) -> Link:
    return Link(entry.seq, entry.command.command_type, entry.command.source, entry.actor, entry.at)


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


class WhyProjection:
    """It watches the figure itself as each event is folded, so no way of changing it can be missed."""

    _state: State

    def __init__(self, subject: Subject, of: str | int | None) -> None:
        if subject not in get_args(Subject):
            raise InputError(f"there is no subject {subject!r}; there are {', '.join(get_args(Subject))}")
        if subject not in _FIGURES and not isinstance(of, int if subject == "entry" else str):
            raise InputError(f"say which {subject} to explain")
        self._subject, self._of = subject, of
        self._narrator = Narrator()
        self._batch: dict[int, tuple[Link, int | None]] = {}
        self._figures: dict[_Holding, int] = {}
        self._earned_in: dict[int, None] = {}
        self._reasons: list[tuple[Origin | None, Reason]] = []

    def apply(self, entry: Entry) -> None:
        if isinstance(entry.command, StartSession):
            self._state = opening(entry.command)
        take_document(self._state, entry.command, entry.seq)
        self._narrator.glossary.documents.read(entry)
        if entry.cause is None:
            self._batch = {}
        self._batch[entry.seq] = _link(entry), entry.cause
        for index, event in enumerate(entry.events):
            evolve(self._state, event)
            self._narrator.learn(event)
            self._note_earnings(entry, event)
            if self._subject == "flag" and isinstance(event, ev.FlagSetEvent) and event.key == self._of:
                self._reasons.append((self._meant(), self._reason(entry, self._narrator(event))))
            elif self._subject == "item" or self._subject in _FIGURES:
                self._note_changes(entry, index)
        if any(isinstance(event, ev.AdventureAwardEvent | ev.GameOverEvent) for event in entry.events):
            self._earned_in = {}

    def explain_entry(self, entry: Entry, is_undone: bool = False) -> Explanation:
        """For the last entry that was applied, or an undo that follows it."""
        text = " ".join(map(self._narrator, entry.events)) + (" This has been undone." if is_undone else "")
        return Explanation("entry", entry.seq, (self._reason(entry, text),), None)

    def result(self) -> Explanation:
        if self._subject in _FIGURES and self._of is not None and not self._figures:
            raise InputError(f"no member has the id or name {self._of!r}")
        meant = self._meant()
        bearer = self._bearer_of_the_name()
        reasons = tuple(
            each for origin, each in self._reasons if meant in (None, origin) and bearer in (None, each.character_id)
        )
        figures = self._figures.items()
        total = sum(figure for (who, origin), figure in figures if meant in (None, origin) and bearer in (None, who))
        return Explanation(self._subject, self._of, reasons, None if self._subject in ("flag", "entry") else total)

    def _bearer_of_the_name(self) -> str | None:
        """Of members who have shared a name, the one who is still in the party."""
        named = [member_id for member_id, _ in self._figures]
        if self._subject not in _FIGURES or self._of is None or len(named) == 1:
            return None
        present = [each for each in named if each in self._state.party]
        if len(present) != 1:
            raise InputError(f"{' and '.join(present or named)} answer to {self._of!r}: give an id")
        return present[0]

    def _meant(self) -> Origin | None:
        """Which adventure's flag or item the id stands for now; None for any."""
        state, name = self._state, str(self._of)
        if self._subject == "flag" and not name.startswith(CAMPAIGN_FLAG):
            return Origin(state.adventure_id, name)
        if self._subject == "item" and ("item", name) in homebrew_here(state):
            return origin_of(state, "item", name)
        return None

    def _reason(
        self,
        entry: Entry,
        text: str,
        member_id: str | None = None,
        change: int | None = None,
        earned: tuple[int, ...] = (),
    ) -> Reason:
        chain = self._chain(entry.seq) or (_link(entry),)
        return Reason(entry.seq, member_id, change, text, chain, earned, self._state.adventure_id)

    def _note_earnings(self, entry: Entry, event: ev.Event) -> None:
        won = isinstance(event, ev.ItemAcquiredEvent) and event.goods.value_cp and self._state.carried_in_cp is not None
        if won or isinstance(event, ev.MonsterDefeatedEvent):
            self._earned_in[entry.seq] = None

    def _measure(self) -> dict[_Holding, int]:
        party = self._state.party.values()
        if self._subject == "item":
            # Unlike XP, an item leaves the party with its bearer.
            return dict.fromkeys(self._figures, 0) | {
                key: count for member in party for key, count in self._count(member).items()
            }
        # So does a purse, from the party's total. A member's own figure stays as its last sheet has it.
        gone = dict.fromkeys(self._figures, 0) if self._of is None and self._subject != "xp" else {}
        figure = _FIGURES[self._subject]
        return gone | {(each.id, None): figure(each) for each in party if self._of in (None, each.id, each.name)}

    def _count(self, member: Member) -> Counter[_Holding]:
        state, goods, counts = self._state, member.inventory.everything(), Counter[_Holding]()
        for lot in goods.items:
            origin = origin_of(state, "item", catalog_id(state, lot.item_id))
            is_named = self._of != lot.item_id and self._of == item_name(state, lot.item_id)
            if is_named or (self._of == lot.item_id and lot.item_id in state.enchantments):
                counts[member.id, None] += lot.quantity
            elif self._of in (origin.id, f"{origin.adventure_id}/{origin.id}"):
                is_built_in = (
                    origin.id in state.world.base_catalog.equipment or origin.id in state.world.base_catalog.magic_items
                )
                counts[member.id, None if is_built_in else origin] += lot.quantity
        counts[member.id, None] += sum(each.instance_id == self._of for each in goods.valuables)
        return counts

    def _note_changes(self, entry: Entry, index: int) -> None:
        if isinstance(entry.events[index], ev.PartyMovedEvent | ev.ClockMovedEvent):
            return  # most of a log, and neither touches a member
        if isinstance(entry.events[index], ev.AdventureEvent):
            return  # what the party carries gets its ids in this adventure from the next event
        for holding, figure in self._measure().items():
            member_id, origin = holding
            change, self._figures[holding] = figure - self._figures.get(holding, 0), figure
            if change:
                told = self._telling(entry.events[: index + 1], member_id)
                earned = tuple(self._earned_in) if isinstance(told[0], ev.AdventureAwardEvent) else ()
                text = " ".join(self._sentences(told, change))
                self._reasons.append((origin, self._reason(entry, text, member_id, change, earned)))

    def _sentences(self, told: list[ev.Event], change: int) -> Iterator[str]:
        *before, last = told
        yield from map(self._narrator, before)
        if isinstance(last, ev.XpAwardedEvent):
            shared = next((each for each in before if isinstance(each, ev.AdventureAwardEvent)), None)
            yield from _xp_workings(self._state, shared, last)
        yield self._narrator(last)
        if isinstance(last, ev.XpAwardedEvent) and change < last.modified_award:
            yield f"The other {last.modified_award - change:,} is lost, since one award gives one level at most."

    @staticmethod
    def _telling(events: tuple[ev.Event, ...], member_id: str) -> list[ev.Event]:
        """The event that made the change, after those that led to it."""
        *before, change = events
        if isinstance(change, ev.XpAwardedEvent):
            return [*[each for each in before if isinstance(each, ev.AdventureAwardEvent)][-1:], change]
        told = [change]
        while isinstance(change, ev.HitPointsEvent) and before and len(told) < 3 and mentions(before[-1], member_id):
            told.insert(0, before.pop())
        return told

    def _chain(self, seq: int | None) -> tuple[Link, ...]:
        links: list[Link] = []
        while seq in self._batch and len(links) < len(self._batch):
            link, seq = self._batch[seq]
            links.append(link)
        return tuple(links)
