"""How a command is drawn: from its rule's options, or by its generator if it has one.

Most stand a good chance. A few are spoiled, and a few are stale: drawn for a state that has since passed.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, islice
from math import sqrt
from random import Random
from typing import TypeVar, cast

from msgspec.structs import asdict, replace

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, Direction
from delvelog.domain.commands import AddMember, AmendAdventure, BeginAdventure, Command, MoveParty, PlayerCommand
from delvelog.domain.content.character_faults import character_faults
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.terms import Mode
from delvelog.domain.game import Game
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.rules.creatures.figures import is_able
from delvelog.domain.rules.play import Option
from delvelog.domain.rules.story.amendments import amend_as_logged
from delvelog.domain.rules.story.campaign import begin_as_logged
from delvelog.domain.state import Member, State
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.replay.fuzz.generators.choices import Chooser, Luck, NoChance
from delvelog.replay.fuzz.generators.weights import weight_of

C = TypeVar("C", bound=Command)

# Marks text that no seat may be told.
SECRET = "[secret]"
SIDES: tuple[Direction, ...] = tuple(STEPS)
TEXTS = ("The door was ajar.", "{0} {name} %s", '<b>"it\'s"</b>\n\\', "\x1b[31m\x00", "Þórr \U0001f409", " ")

OUT_OF_TURN, SPOILED, STALE, UNCHECKED, RECONSIDERED = 0.03, 0.12, 0.02, 0.05, 0.2
# Of a rule's candidates, in search of one that is accepted.
MOST_TRIED = 12
# Types of command that are drawn by their weights, before each is tried in turn.
MOST_DRAWN = 40
# The odds that a short game first tries types that it has not seen accepted, and how many of them.
NEWS_FIRST, MOST_NEWS = 0.3, 3


class Draw(Chooser):
    """Random choices about one state."""

    state: State
    # The adventure last generated, whose parts amendments borrow, since a new one is slow to make.
    spare: Adventure | None = None
    # The refusals that have been drawn, by type of command and code, if each new one is to be sent.
    refusals: set[tuple[type[Command], str]] | None = None

    def command(self, kind: type[Command]) -> Command:
        return GENERATORS[kind](self) if kind in GENERATORS else self.option(kind)

    def option(self, kind: type[C]) -> C:
        """Now and then a candidate that the rule's check refuses."""
        game, unchecked = Game(self.state), self.chance(UNCHECKED)
        for command in islice(self._candidates(game, kind), MOST_TRIED):
            if unchecked or not (rejections := game.check(command)):
                return cast(C, command)
            if self.refusals is not None and (kind, rejections[0].code) not in self.refusals:
                self.refusals.add((kind, rejections[0].code))
                return cast(C, command)
        raise NoChance

    def _candidates(self, game: Game, kind: type[Command]) -> Iterator[Command]:
        """In a random order. A member's are listed only once they are needed."""
        state, rule = self.state, game.rulebook.rules[kind]
        lists: list[Iterable[Option]] = []
        if not rule.member_options:
            lists = [game.candidates(kind)]
        elif state.mode in rule.modes:
            lists = [rule.member_options(state, member) for member in state.party.values()]
        while lists:
            options = self.shuffled(self.take(lists))
            yield from (each.command for each in islice(options, MOST_TRIED // 2 if lists else MOST_TRIED))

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

    def __init__(
        self, luck: Random | Luck, *, even: bool = False, campaigns: bool = False, player: bool = False
    ) -> None:
        """Only with `campaigns` does it leave the adventure in play, or change it. A `player` is no referee.

        An `even` one has no taste, and draws the rare commands more often, since it is for short games.
        """
        self._even, self._campaigns, self._player = even, campaigns, player
        self._draw = Draw(luck)
        self._draw.refusals = set() if isinstance(luck, Random) else None
        self._last: dict[type[Command], Command] = {}
        # What could not be drawn where the party stands. It is seldom worth trying again until the party moves.
        self._where: object = None
        self._no_chance: set[type[Command]] = set()
        # The type last drawn, and the entry that the game then stood at; and the types that moved it on.
        self._sent: tuple[type[Command], int] | None = None
        self._accepted: set[type[Command]] = set()
        self._tastes: dict[type[Command], float] = {}
        self._odds: dict[Mode, tuple[list[type[Command]], list[float]]] = {}

    def command(self, state: State) -> Command:
        draw = self._draw
        draw.state = state
        if state.mode not in self._odds:
            self._odds[state.mode] = self._odds_in(state)
        kinds, odds = self._odds[state.mode]
        if (
            self._where != (where := (state.mode, state.level, state.cell))
            or state.encounter
            or draw.chance(RECONSIDERED)
        ):
            self._where, self._no_chance = where, set()
        no_chance = self._no_chance
        news = self._news(state, kinds) if draw.refusals is not None and self._even else []
        for kind in chain(news, (draw.weighted(kinds, odds) for _ in range(MOST_DRAWN)), kinds):
            try:
                if kind not in no_chance:
                    command = self._likely(kind)
                    spoiled = _spoil(draw, command) if draw.chance(SPOILED) else command
                    if not (self._player and spoiled.source):
                        self._sent = kind, state.seq
                        return spoiled
            except NoChance:
                no_chance.add(kind)
        return MoveParty(SIDES[0])

    def _news(self, state: State, kinds: list[type[Command]]) -> list[type[Command]]:
        """Now and then, a few of the types that this game has yet to see accepted."""
        if self._sent and state.seq > self._sent[1]:
            self._accepted.add(self._sent[0])
        if not self._draw.chance(NEWS_FIRST):
            return []
        rules = rulebook_of(state).rules
        new = [kind for kind in kinds if kind not in self._accepted and state.mode in rules[kind].modes]
        return list(islice(self._draw.shuffled(new), MOST_NEWS))

    def _odds_in(self, state: State) -> tuple[list[type[Command]], list[float]]:
        """The likeliest come first, so that Hypothesis shrinks a command towards them."""
        rules, weights = rulebook_of(state).rules, {}
        for kind in sendable(state, player=self._player).values():
            if (kind in GENERATORS or rules[kind].options) and (self._campaigns or kind not in BRINGS_A_DOCUMENT):
                if kind not in self._tastes:
                    weight = weight_of(kind)
                    self._tastes[kind] = sqrt(weight) if self._even else weight * self._draw.one((0.1, 1, 1, 3))
                fit = 1 if state.mode in rules[kind].modes else OUT_OF_TURN
                weights[kind] = self._tastes[kind] * fit
        kinds = sorted(weights, key=lambda kind: -weights[kind])
        return kinds, list(accumulate(weights[kind] for kind in kinds))

    def _likely(self, kind: type[Command]) -> Command:
        draw = self._draw
        is_out_of_turn = draw.state.mode not in rulebook_of(draw.state).rules[kind].modes
        again = kind in self._last and (is_out_of_turn or draw.chance(STALE))
        if again and not is_malformed(draw.state, self._last[kind]):
            return self._last[kind]
        command = self._last[kind] = draw.command(kind)
        return command


def sendable(state: State, *, player: bool) -> dict[str, type[Command]]:
    """The built-in types of command, and those of the ruleset's extensions."""
    return {
        name: kind
        for name, kind in rulebook_of(state).commands.items()
        if "." not in name or name.partition(".")[0] in state.ruleset.extensions
        if not player or issubclass(kind, PlayerCommand)
    }


def is_malformed(state: State, command: Command) -> bool:
    """A sheet that was sound may no longer be, once its class has been amended or left behind. Nor may a
    document, once the setting or the placement in play has changed.
    """
    if state.world.adventure.setting and isinstance(command, BeginAdventure | AmendAdventure):
        try:
            begin_as_logged(state, command) if isinstance(command, BeginAdventure) else amend_as_logged(state, command)
        except InputError:
            return True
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
        return rulebook_of(state).parse(replace(command, **{field: spoiled}))
    except InputError:
        return command
