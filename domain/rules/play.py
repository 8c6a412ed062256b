"""How a rule is written.

A rule is a generator. Up to its one `yield` it is the check: it can only read, and it refuses with `require`. The
`yield` hands it the `Play`, through which alone it rolls dice and emits events.

Beside a rule stands a function that yields its options. They are only candidates: the game keeps those that the rule's
check accepts.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar, get_args

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.base.dice import Dice, parse_dice
from delvelog.domain.base.grid import Direction
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand, Command
from delvelog.domain.content.declaration import BattleDeclaration
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.terms import Mode
from delvelog.domain.events import Event
from delvelog.domain.state import FOLDS, Member, State, take_document

T = TypeVar("T")
C = TypeVar("C", bound=Command)
F = TypeVar("F", bound=Callable[..., Any])

# Functions in the order in which they run, by a point of `hooks.py` or by an event's code.
Hooks = dict[str, tuple[Callable[..., Any], ...]]

ANY_MODE: tuple[Mode, ...] = get_args(Mode)
IN_PLAY: tuple[Mode, ...] = ("town", "traveling", "exploring", "encounter", "battle")
OUT_OF_BATTLE: tuple[Mode, ...] = ("town", "traveling", "exploring", "encounter")
AT_LEISURE: tuple[Mode, ...] = ("town", "traveling", "exploring")

# What one command may use, with its follow-ups.
MOST_DICE, MOST_EVENTS = 100_000, 30_000


class Refusal(Exception):
    """Ends a check. It never leaves the domain."""

    def __init__(self, *rejections: Rejection) -> None:
        self.rejections = rejections


class LateRefusal(Refusal):
    """One that comes in the middle of a resolution, so the game must take back what was done."""


class OverBudget(LateRefusal):
    def __init__(self, limit: int, what: str) -> None:
        super().__init__(Rejection("session.command.over_budget", {"limit": limit, "what": what}))


class Budget(Struct, gc=False):
    """The dice and events that are left to a command."""

    dice: int = MOST_DICE
    events: int = MOST_EVENTS
    # The commands that extensions have given, and how many of them are under way, one within another.
    deeds: int = 0
    depth: int = 0


def refusal(code: str, /, **params: Any) -> Refusal:
    return Refusal(Rejection(code, params))


def require(needed: T | None, code: str, /, **params: Any) -> T:
    if not needed:
        raise refusal(code, **params)
    return needed


_NONE_DECLARED: Mapping[str, BattleDeclaration] = MappingProxyType({})


class Flight(Frozen):
    """How the party got away: through a door, or else by running some feet, or else out of a keyed room."""

    doorway: Direction | None = None
    feet: int | None = None


class Play(Struct, eq=False, gc=False):
    """One command's resolution."""

    state: State
    _dice: Dice
    budget: Budget
    # Those of the ruleset in force.
    hooks: Hooks
    events: list[Event] = []
    draws: dict[str, int] = {}
    # Whether the party has lost someone, and so may be wiped out.
    losses: bool = False
    # Set when the party has fled, and has yet to be moved.
    flight: Flight | None = None
    # What the log holds in place of the command that was sent.
    logged: Command | None = None
    # A round's declarations by member, where a house rule reads them.
    declared: Mapping[str, BattleDeclaration] = _NONE_DECLARED
    _issued: dict[str, int] = {}

    def emit(self, event: Event) -> None:
        self.budget.events -= 1
        if self.budget.events < 0:
            raise OverBudget(MOST_EVENTS, "events")
        self.events.append(event)
        if apply := FOLDS.get(type(event)):  # `evolve`, less a call
            apply(self.state, event)

    def take_document(self, logged: Command) -> None:
        """For a command that brings or amends an adventure, in the form that the log is to hold."""
        self.logged = logged
        take_document(self.state, logged, self.state.seq + 1)

    def die(self, stream: str, sides: int) -> int:
        self._spend_die()
        n = self.draws.get(stream) or self.state.draws.get(stream, 0)
        self.draws[stream] = n + 1
        return self._dice(stream, n, sides)

    def roll(self, stream: str, expression: str) -> int:
        dice = parse_dice(expression)
        if not dice.count:
            self._spend_die()  # or a volley of fixed damage could go on for ever
        return dice.total(sum([self.die(stream, dice.sides) for _ in range(dice.count)]))

    def pick(self, stream: str, options: Sequence[T]) -> T:
        return options[self.die(stream, len(options)) - 1] if len(options) > 1 else options[0]

    def new_id(self, kind: str) -> str:
        number = self._issued[kind] = max(self._issued.get(kind, 0), self.state.issued.get(kind, 0)) + 1
        return f"{kind}-{number:04}"

    def _spend_die(self) -> None:
        self.budget.dice -= 1
        if self.budget.dice < 0:
            raise OverBudget(MOST_DICE, "dice")


Rule = Generator[None, Play, None]

Decide = Callable[[State, C], Rule]


class Labelled(Frozen):
    label: str


class Option(Labelled):
    """A command, and the words for a button that sends it."""

    command: AnyCommand


Options = Iterator[Option]
ListOptions = Callable[[State], Options]
ListMemberOptions = Callable[[State, Member], Options]


class Listing(Frozen):
    """A rule as the rulebook lists it."""

    modes: frozenset[Mode]
    decide: Decide[Any]
    page: str
    # None for a command that needs free text.
    options: ListOptions | None = None
    # Whether its options and its check read only the mode, the members and their things, and so may be remembered.
    party_only: bool = False
    # Where its options are listed member by member: those of one member, whose name the labels lack.
    member_options: ListMemberOptions | None = None


def _add_to(table: Hooks, key: str, function: F) -> F:
    table[key] = (*table.get(key, ()), function)
    return function


class Rules(dict[type[Command], Listing]):
    """One module's rules, or one extension's. `page` is the title of the SRD's page that they follow.

    Its hooks and reactions run only under a ruleset that `when` picks.
    """

    def __init__(self, page: str = "Dungeon Adventuring", when: Callable[[Ruleset], object] = bool) -> None:
        self._page, self.when = page, when
        self.hooks: Hooks = {}
        self.reactions: Hooks = {}

    def hook(self, point: str) -> Callable[[F], F]:
        """For a function of `(play, about, figure)` that returns the figure. See `hooks.py`."""
        return partial(_add_to, self.hooks, point)

    def after(self, code: str) -> Callable[[F], F]:
        """For a function of `(play, event)`, which runs once the command's own rule is done."""
        return partial(_add_to, self.reactions, code)

    def on(self, kind: type[C], modes: Iterable[Mode]) -> Callable[[Decide[C]], Decide[C]]:
        def add(decide: Decide[C]) -> Decide[C]:
            self[kind] = Listing(frozenset(modes), decide, self._page)
            return decide

        return add

    def options(self, kind: type[Command], *, party_only: bool = False) -> Callable[[ListOptions], ListOptions]:
        """For the function below a rule that yields its options."""

        def add(list_options: ListOptions) -> ListOptions:
            self[kind] = replace(self[kind], options=list_options, party_only=party_only)
            return list_options

        return add

    def member_options(
        self, kind: type[Command], *, party_only: bool = False
    ) -> Callable[[ListMemberOptions], ListMemberOptions]:
        """As `options`, for a function that is called for each member, living or dead. Labels gain the name."""

        def add(list_options: ListMemberOptions) -> ListMemberOptions:
            @self.options(kind, party_only=party_only)
            def for_everyone(state: State) -> Options:
                for member in state.party.values():
                    for option in list_options(state, member):
                        yield Option(f"{member.name}: {option.label}", option.command)

            self[kind] = replace(self[kind], member_options=list_options)
            return list_options

        return add
