"""How a command is drawn: from its rule's options, or by its generator if it has one.

Most stand a good chance. A few are spoiled, and a few are stale: drawn for a state that has since passed.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice
from random import Random
from typing import TypeVar, cast

from msgspec.structs import asdict, replace

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, Direction
from delvelog.domain.commands import COMMANDS, AddMember, Command, PlayerCommand, parse_command
from delvelog.domain.content.character_faults import character_faults
from delvelog.domain.content.goods import Coins
from delvelog.domain.game import Game
from delvelog.domain.rulebook import STANDARD
from delvelog.domain.rules.creatures.figures import is_able
from delvelog.domain.rules.play import ANY_MODE, Option
from delvelog.domain.state import Member, State
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.replay.fuzz.generators.weights import USUAL_WEIGHT, WEIGHTS

T = TypeVar("T")
C = TypeVar("C", bound=Command)

# Marks text that no seat may be told.
SECRET = "[secret]"
SIDES: tuple[Direction, ...] = tuple(STEPS)
TEXTS = ("The door was ajar.", "{0} {name} %s", '<b>"it\'s"</b>\n\\', "\x1b[31m\x00", "Þórr \U0001f409", " ")

OUT_OF_TURN, SPOILED, STALE, UNCHECKED = 0.03, 0.12, 0.02, 0.05
# Of a rule's candidates, in search of one that is accepted.
MOST_TRIED = 12


class NoChance(Exception):
    """The state holds nothing for this command to act on."""


class Draw(Random):
    """Random choices about one state."""

    state: State
    # The adventure last generated, whose parts amendments borrow, since a new one is slow to make.
    spare: Adventure | None = None

    def one(self, options: Iterable[T]) -> T:
        if not (listed := list(options)):
            raise NoChance
        return self.choice(listed)

    def some(self, options: Iterable[T], most: int = 3) -> tuple[T, ...]:
        listed = list(options)
        return tuple(self.sample(listed, self.randint(0, min(most, len(listed)))))

    def chance(self, odds: float) -> bool:
        return self.random() < odds

    def command(self, kind: type[Command]) -> Command:
        return GENERATORS[kind](self) if kind in GENERATORS else self.option(kind)

    def option(self, kind: type[C]) -> C:
        """Now and then a candidate that the rule's check refuses."""
        game, unchecked = Game(self.state), self.chance(UNCHECKED)
        for command in islice(self._candidates(game, kind), MOST_TRIED):
            if unchecked or game.accepts(command):
                return cast(C, command)
        raise NoChance

    def _candidates(self, game: Game, kind: type[Command]) -> Iterator[Command]:
        """In a random order. A member's are listed only once they are needed."""
        state, rule = self.state, STANDARD.rules[kind]
        lists: list[Iterable[Option]] = []
        if not rule.member_options:
            lists = [game.candidates(kind)]
        elif state.mode in rule.modes:
            lists = [rule.member_options(state, member) for member in state.party.values()]
        while lists:
            options = list(lists.pop(self.randrange(len(lists))))
            for _ in range(min(len(options), MOST_TRIED // 2 if lists else MOST_TRIED)):
                yield options.pop(self.randrange(len(options))).command

    def amount(self, usual: int, most: int = 10**9) -> int:
        return most if self.chance(0.01) else self.randint(1, usual)

    def member(self, suits: Callable[[Member], object] = is_able) -> Member:
        """Now and then anyone at all, the dead too."""
        party = self.state.party.values()
        return self.one(party if self.chance(SPOILED) else filter(suits, party))

    def creature_id(self) -> str:
        return self.one([*self.state.party, *self.state.foes, *self.state.followers])

    def coins(self, purse: Coins | None = None) -> Coins:
        most = asdict(purse or Coins(20, 900, 50, 90, 90))
        return Coins(**{coin: self.randint(0, min(count, 10**8)) for coin, count in most.items() if self.chance(0.6)})

    def holdings(self, member: Member) -> list[str]:
        goods = member.inventory.everything()
        return [*(lot.item_id for lot in goods.items), *(each.instance_id for each in goods.valuables)]


Generator = Callable[[Draw], Command]
GENERATORS: dict[type[Command], Generator] = {}


def generates(kind: type[Command]) -> Callable[[Generator], Generator]:
    def register(generate: Generator) -> Generator:
        GENERATORS[kind] = generate
        return generate

    return register


class Temper:
    """One game's taste in commands. Games that shun some and dwell on others go deeper than even-handed ones."""

    def __init__(self, random: Random, *, even: bool = False, campaigns: bool = False, player: bool = False) -> None:
        """Only with `campaigns` does it leave the adventure in play, or change it. A `player` is no referee."""
        self._player = player
        self._draw = Draw(random.getrandbits(64))
        self._kinds = [kind for kind in COMMANDS.values() if kind in GENERATORS or STANDARD.rules[kind].options]
        self._kinds = [kind for kind in self._kinds if campaigns or kind not in BRINGS_A_DOCUMENT]
        self._kinds = [kind for kind in self._kinds if not player or issubclass(kind, PlayerCommand)]
        self._last: dict[type[Command], Command] = {}
        weights = [
            WEIGHTS.get(kind, USUAL_WEIGHT) * (1 if even else random.choice((0.1, 1, 1, 3))) for kind in self._kinds
        ]
        self._odds = {
            mode: list(
                accumulate(
                    weight * (1 if mode in STANDARD.rules[kind].modes else OUT_OF_TURN)
                    for kind, weight in zip(self._kinds, weights, strict=True)
                )
            )
            for mode in ANY_MODE
        }

    def command(self, state: State) -> Command:
        draw = self._draw
        draw.state = state
        odds, no_chance = self._odds[state.mode], set[type[Command]]()
        while True:
            kind = self._kinds[bisect(odds, draw.random() * odds[-1], hi=len(odds) - 1)]
            if kind in no_chance and draw.chance(0.9):
                continue
            try:
                command = self._likely(kind)
                spoiled = _spoil(draw, command) if draw.chance(SPOILED) else command
                return command if self._player and spoiled.source else spoiled
            except NoChance:
                no_chance.add(kind)

    def _likely(self, kind: type[Command]) -> Command:
        draw = self._draw
        again = kind in self._last and (draw.state.mode not in STANDARD.rules[kind].modes or draw.chance(STALE))
        if again and not _is_malformed(draw.state, self._last[kind]):
            return self._last[kind]
        command = self._last[kind] = draw.command(kind)
        return command


def _is_malformed(state: State, command: Command) -> bool:
    """A sheet that was sound may no longer be, once its class has been amended or left behind."""
    return isinstance(command, AddMember) and bool(character_faults(command.character, "$", state.catalog))


def _spoil(draw: Draw, command: Command) -> Command:
    """Put a stray value in one field, as a confused client would."""
    state = draw.state
    field, value = draw.one(each for each in asdict(command).items() if isinstance(each[1], str | tuple | None))
    strays = [*state.departed, *state.foes, *state.enchantments, draw.one(state.catalog.equipment), *SIDES, "nothing"]
    stray = SECRET if field == "source" else draw.one([*state.party, *draw.some(strays, 6), "pile"])
    # A near miss gets further into a check: another side, say, where there may be a wall or a secret door.
    for kin in (SIDES, state.party, state.catalog.spells, state.catalog.equipment, state.enchantments):
        if isinstance(value, str) and value in kin and draw.chance(0.8):
            stray = draw.one(kin)
    spoiled = draw.one([value[1:], value + value[:1], (*value, stray)]) if isinstance(value, tuple) else stray
    try:
        return parse_command(replace(command, **{field: spoiled}))
    except InputError:
        return command
