"""The fuzzer's own books, of treasure and of the dead, to hold against a game's state."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.entry import Entry
from delvelog.domain.state import State
from delvelog.domain.state.undos import Rewind, spans_in_force
from delvelog.projections.treasure import BAGGAGE, TreasureProjection, transfers
from delvelog.replay.fuzz.promises.broken import Broken

# Their `character_id` is the one acted upon, or stands for its player, and so may well be dead.
_DONE_TO = ("dismiss_retainer", "leave_behind", "rejoin", "purchase_healing", "take_from_body", "take_control", "say")
_COPIED_EVERY = 100  # entries
_BOOKED = frozenset(TreasureProjection.handles)


class Bookkeeper:
    """Books count only the entries in force, so after an undo it goes on from an earlier copy of them."""

    def __init__(self) -> None:
        self._books, self._copies = Books(), [Books()]

    def through(self, log: Sequence[Entry], rewinds: Sequence[Rewind]) -> "Books":
        """The books after a log's last entry."""
        spans = list(spans_in_force(rewinds, len(log) - 1))

        def is_in_force(books: Books) -> bool:
            return books.seq < 0 or any(books.seq in span for span in spans)

        if not is_in_force(self._books):
            self._books = deepcopy(next(filter(is_in_force, reversed(self._copies))))
        for span in reversed(spans):
            for entry in log[max(span.start, self._books.seq + 1) : span.stop]:
                self._books.read(entry)
        if self._books.seq >= self._copies[-1].seq + _COPIED_EVERY:
            self._copies.append(deepcopy(self._books))
        return self._books

    def go_back(self, seq: int) -> None:
        self._copies = [books for books in self._copies if books.seq <= seq]
        self._books = deepcopy(self._copies[-1])


class Books:
    def __init__(self) -> None:
        self.seq = -1
        self._balances, self._earnings = Counter[str](), Earnings()
        self._dead: set[str] = set()
        # The slain that their room keeps, such as trolls, who have risen by the time that the party returns.
        self._rising: set[str] = set()

    def read(self, entry: Entry) -> None:
        self.seq = entry.seq
        for moved in (each for event in entry.events if type(event) in _BOOKED for each in transfers(event)):
            value_cp = moved.what if isinstance(moved.what, int) else moved.what.value_cp
            self._balances[moved.source] -= value_cp
            self._balances[moved.to] += value_cp
        self._earnings.apply(entry)
        if excess := self._earnings.excess_xp:
            raise Broken("treasure earns XP once", f"by entry {entry.seq}, {excess} XP more than was ever found")
        command = entry.command
        is_built_in = command.command_type in cmd.COMMANDS  # an extension decides for itself what the dead may do
        if isinstance(command, cmd.PlayerCommand) and is_built_in and command.command_type not in _DONE_TO:
            for each in getattr(command, "declarations", [command]):
                self._lives(getattr(each, "character_id", None), command.command_type)
        for event in entry.events:
            match event:
                case ev.DeathEvent(creature_id):
                    self._lives(creature_id, event.code)
                    self._dead.add(creature_id)
                case ev.MemberAddedEvent(creature_id, sheet) if not sheet.current_hp:
                    self._dead.add(creature_id)
                case ev.RevivedEvent(creature_id) | ev.MemberAddedEvent(creature_id):
                    self._dead.discard(creature_id)
                case ev.AreaHeldEvent(occupants=held):
                    self._rising |= {each.id for group in held.groups for each in group if not each.current_hp}
                case ev.MonstersSpawnedEvent(hit_points=hit_points):
                    self._dead -= self._rising & hit_points.keys()
                    self._rising -= hit_points.keys()
                case ev.AttackEvent(attacker_id):
                    self._lives(attacker_id, event.code)
                case ev.SpellCastEvent(caster_id) | ev.TurningEvent(caster_id):
                    self._lives(caster_id, event.code)

    def _lives(self, creature_id: str | None, deed: str) -> None:
        if creature_id in self._dead:
            raise Broken("the dead don't act", f"{creature_id} is dead, and the subject of {deed}")

    def check(self, state: State) -> None:
        balances = self._balances
        members = (state.party | state.waiting).values()
        held = dict.fromkeys(state.departed, 0) | {each.id: each.inventory.value_cp for each in members}
        for account, value_cp in (held | {BAGGAGE: state.baggage.value_cp}).items():
            if balances[account] != value_cp:
                raise Broken("the ledger balances", f"{account} holds {value_cp} cp, and is booked {balances[account]}")
        for each in (*state.party.values(), *state.foes.values()):
            if not 0 <= each.current_hp <= each.max_hp or (each.id in self._dead) == bool(each.current_hp):
                raise Broken("hit points fit", f"{each.id} has {each.current_hp} of {each.max_hp}")


class Earnings:
    """The XP that treasure has earned, beside the worth of all that came to the party for the first time.

    It is counted apart from the rules' own tally, so that it can catch them out.
    """

    def __init__(self) -> None:
        self._found_cp = self._xp = 0
        # What lies in each pile and has never been the party's.
        self._unfound_cp = Counter[str]()

    def apply(self, entry: Entry) -> None:
        for event in entry.events:
            match event:
                case ev.ItemsLeftBehindEvent(goods, source, place) if source != place:
                    self._unfound_cp[place] += goods.value_cp
                case ev.ItemAcquiredEvent(goods=goods, place=place) if place.startswith("pile:"):
                    found_cp = min(goods.value_cp, self._unfound_cp[place])
                    self._unfound_cp[place] -= found_cp
                    self._found_cp += found_cp
                case ev.ItemAcquiredEvent(goods=goods):
                    self._found_cp += goods.value_cp
                case ev.AdventureAwardEvent(treasure_xp=xp):
                    self._xp += xp

    @property
    def excess_xp(self) -> int:
        return max(0, self._xp - self._found_cp // GP)
