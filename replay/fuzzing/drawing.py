"""How a command is drawn. A generator makes one that stands a good chance now, and a few are then spoiled."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from random import Random
from typing import TypeVar

from msgspec.structs import asdict, replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, Direction
from delvelog.domain.commands import COMMANDS, Command, parse_command
from delvelog.domain.content.goods import Coins
from delvelog.domain.rules.core.creatures import is_able
from delvelog.domain.rules.play import ANY_MODE
from delvelog.domain.rules.rulebook import RULES
from delvelog.domain.state import Member, State

T = TypeVar("T")
C = TypeVar("C", bound=Command)

# Marks text that no seat may be told.
SECRET = "[secret]"
SIDES: tuple[Direction, ...] = tuple(STEPS)
TEXTS = ("The door was ajar.", "{0} {name} %s", '<b>"it\'s"</b>\n\\', "\x1b[31m\x00", "Þórr \U0001f409", " ")

OUT_OF_TURN, SPOILED = 0.03, 0.08


class NoChance(Exception):
    """The state holds nothing for this command to act on."""


class Draw(Random):
    """Random choices about one state."""

    state: State

    def one(self, options: Iterable[T]) -> T:
        if not (listed := list(options)):
            raise NoChance
        return self.choice(listed)

    def some(self, options: Iterable[T], most: int = 3) -> tuple[T, ...]:
        listed = list(options)
        return tuple(self.sample(listed, self.randint(0, min(most, len(listed)))))

    def chance(self, odds: float) -> bool:
        return self.random() < odds

    def amount(self, usual: int, most: int = 10**9) -> int:
        return most if self.chance(0.01) else self.randint(1, usual)

    def member(self, suits: Callable[[Member], object] = is_able) -> Member:
        """Now and then anyone at all, the dead too."""
        party = self.state.party.values()
        return self.one(party if self.chance(SPOILED) else filter(suits, party))

    def creature_id(self) -> str:
        return self.one([*self.state.party, *self.state.foes])

    def coins(self, purse: Coins | None = None) -> Coins:
        most = asdict(purse or Coins(20, 900, 50, 90, 90))
        return Coins(**{coin: self.randint(0, min(count, 10**8)) for coin, count in most.items() if self.chance(0.6)})

    def holdings(self, member: Member) -> list[str]:
        goods = member.inventory.everything()
        return [*(lot.item_id for lot in goods.items), *(each.instance_id for each in goods.valuables)]


GENERATORS: dict[type[Command], tuple[float, Callable[[Draw], Command]]] = {}


def generates(kind: type[C], weight: float = 1) -> Callable[[Callable[[Draw], C]], Callable[[Draw], C]]:
    def register(generate: Callable[[Draw], C]) -> Callable[[Draw], C]:
        GENERATORS[kind] = weight, generate
        return generate

    return register


class Temper:
    """One game's taste in commands. Games that shun some and dwell on others go deeper than even-handed ones."""

    def __init__(self, random: Random, *, even: bool = False) -> None:
        self._draw = Draw(random.getrandbits(64))
        self._kinds = [kind for kind in COMMANDS.values() if kind in GENERATORS]
        weights = [GENERATORS[kind][0] * (1 if even else random.choice((0.1, 1, 1, 3))) for kind in self._kinds]
        self._odds = {
            mode: list(
                accumulate(
                    weight * (1 if mode in RULES[kind].modes else OUT_OF_TURN)
                    for kind, weight in zip(self._kinds, weights, strict=True)
                )
            )
            for mode in ANY_MODE
        }

    def command(self, state: State) -> Command:
        draw = self._draw
        draw.state = state
        while True:
            (kind,) = draw.choices(self._kinds, cum_weights=self._odds[state.mode])
            try:
                command = GENERATORS[kind][1](draw)
                return _spoil(draw, command) if draw.chance(SPOILED) else command
            except NoChance:
                pass


def _spoil(draw: Draw, command: Command) -> Command:
    """Put a stray value in one field, as a confused client would."""
    state = draw.state
    field, value = draw.one(each for each in asdict(command).items() if isinstance(each[1], str | tuple | None))
    strays = [*state.departed, *state.foes, *state.enchantments, draw.one(state.catalog.equipment), *SIDES, "nothing"]
    stray = SECRET if field == "source" else draw.one([*state.party, *draw.some(strays, 6), "pile"])
    spoiled = draw.one([value[1:], value + value[:1], (*value, stray)]) if isinstance(value, tuple) else stray
    try:
        return parse_command(replace(command, **{field: spoiled}))
    except InputError:
        return command
