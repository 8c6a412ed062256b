"""The rulebook: every command that a game can decide, with its rule and options, and the hooks of house rules.

It is a value. A game's world is handed one, as it is handed a catalog, and else plays by `STANDARD`.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Protocol

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen, tag_of
from delvelog.domain.commands import COMMANDS, Command, PlayerCommand, command_parser, parse_command
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry
from delvelog.domain.events import Event
from delvelog.domain.foreign import as_kind
from delvelog.domain.rules.combat import declare, encounter, pursuit, rounds, turning
from delvelog.domain.rules.dungeon import (
    aid,
    alterations,
    bodies,
    doors,
    drops,
    entrances,
    features,
    hazards,
    light,
    movement,
    searches,
    skills,
    treasure,
    turns,
)
from delvelog.domain.rules.magic import items, spells
from delvelog.domain.rules.party import (
    checks,
    classes,
    control,
    experience,
    gear,
    grants,
    members,
    retainers,
    roster,
)
from delvelog.domain.rules.play import Hooks, Listing, Rules
from delvelog.domain.rules.story import amendments, campaign, companions, flags, quests
from delvelog.domain.rules.table import (
    corrections,
    dice,
    facts,
    monsters,
    referee,
    rulings,
    session,
    settings,
    talk,
    undo,
)
from delvelog.domain.rules.table import treasure as rolled_treasure
from delvelog.domain.rules.table.house_rules import HOUSE_RULES
from delvelog.domain.rules.town import applicants, bank, recruits, shop, stables, temple
from delvelog.domain.rules.wilderness import marches, transport
from delvelog.domain.state import State

SUBJECTS = (
    experience.rules,
    checks.rules,
    classes.rules,
    gear.rules,
    grants.rules,
    members.rules,
    roster.rules,
    monsters.rules,
    settings.rules,
    talk.rules,
    rolled_treasure.rules,
    *HOUSE_RULES,
    retainers.rules,
    control.rules,
    aid.rules,
    applicants.rules,
    recruits.rules,
    shop.rules,
    bank.rules,
    temple.rules,
    stables.rules,
    marches.rules,
    transport.rules,
    bodies.rules,
    skills.rules,
    doors.rules,
    drops.rules,
    features.rules,
    hazards.rules,
    alterations.rules,
    light.rules,
    movement.rules,
    entrances.rules,
    searches.rules,
    treasure.rules,
    turns.rules,
    declare.rules,
    encounter.rules,
    pursuit.rules,
    rounds.rules,
    turning.rules,
    items.rules,
    spells.rules,
    amendments.rules,
    campaign.rules,
    companions.rules,
    flags.rules,
    quests.rules,
    corrections.rules,
    dice.rules,
    facts.rules,
    referee.rules,
    rulings.rules,
    session.rules,
    undo.rules,
)

# How many rulesets a rulebook remembers the hooks of.
_MOST_RULESETS = 256


class Extending(Protocol):
    """A host's own rules, as `delvelog.extend.Extension` gathers them."""

    name: str
    version: int
    rules: Rules
    events: dict[str, type[Event]]

    @property
    def path(self) -> str | None:
        """Where another process can import it from, if it can."""


class InForce(Frozen):
    """What a ruleset turns on."""

    hooks: Hooks
    # By the code of the event that each follows.
    reactions: Hooks
    # Of the extensions that it lists and the rulebook has.
    versions: dict[str, int]
    # The names of those that the rulebook lacks.
    absent: tuple[str, ...]


class Rulebook:
    def __init__(self, subjects: Iterable[Rules], extensions: Iterable[Extending] = ()) -> None:
        self._subjects = tuple(subjects)
        self.extensions: dict[str, Extending] = {}
        for extension in extensions:
            if self.extensions.setdefault(extension.name, extension) is not extension:
                raise InputError(f"two extensions are named {extension.name!r}")
        every = (*self._subjects, *(each.rules for each in self.extensions.values()))
        self.rules: dict[type[Command], Listing] = {kind: rule for each in every for kind, rule in each.items()}
        # Those that can be sent, by `command_type`.
        self.commands: Mapping[str, type[Command]] = COMMANDS | {
            tag_of(kind): kind for each in self.extensions.values() for kind in each.rules
        }
        self.for_seats = tuple(kind for kind in self.rules if issubclass(kind, PlayerCommand))
        self._in_force: dict[Ruleset, InForce] = {}

    def extended(self, extensions: Iterable[Extending]) -> "Rulebook":
        added = tuple(extensions) if isinstance(extensions, Iterable) else (extensions,)
        for each in added:
            if not isinstance(getattr(each, "rules", None), Rules):
                raise InputError(f"`extensions` holds a {type(each).__name__}, not a `delvelog.extend.Extension`")
        return Rulebook(self._subjects, (*self.extensions.values(), *added)) if added else self

    def sendable(self, ruleset: Ruleset | None = None, *, by_a_seat: bool = False) -> dict[str, type[Command]]:
        """The commands of the extensions that a ruleset does not list are left out."""
        off = tuple(f"{name}." for name in self.extensions if ruleset and name not in ruleset.extensions)
        kinds = {name: kind for name, kind in self.commands.items() if not name.startswith(off)}
        return {name: kind for name, kind in kinds.items() if kind.open_to_seats or not by_a_seat}

    def turned_on(self, ruleset: Ruleset) -> Ruleset:
        """With all of this rulebook's extensions, unless it lists some already."""
        return replace(ruleset, extensions=ruleset.extensions or tuple(self.extensions))

    def handed_to(self, state: State) -> State:
        """The same state, whose world now plays by this rulebook."""
        if self.extensions and state.world.rulebook is not self:
            state.world = state.world.under(self)
        return state

    @cached_property
    def parse(self) -> Callable[[object], Command]:
        """Checks a command of this rulebook, or its JSON form."""
        return command_parser(self.commands) if self.extensions else parse_command

    @property
    def events(self) -> dict[str, type[Event]]:
        """The extensions' own, by code."""
        return {code: kind for each in self.extensions.values() for code, kind in each.events.items()}

    def typed(self, entry: Entry) -> Entry:
        """A log gives an extension's command and events as data. This gives them their classes, where it has them."""
        if not entry.forms or not self.extensions:
            return entry
        return replace(entry, command=as_kind(entry.command, self.commands), events=self.typed_events(entry.events))

    def typed_events(self, events: Iterable[Event]) -> tuple[Event, ...]:
        kinds = self.events
        return tuple([as_kind(event, kinds) for event in events])

    def in_force(self, ruleset: Ruleset) -> InForce:
        """The built-in house rules come first, and then the extensions in the order of the ruleset's list."""
        if known := self._in_force.get(ruleset):
            return known
        listed = [self.extensions[name] for name in ruleset.extensions if name in self.extensions]
        on = [*(each for each in self._subjects if each.when(ruleset)), *(each.rules for each in listed)]
        if len(self._in_force) >= _MOST_RULESETS:
            self._in_force = {}
        known = self._in_force[ruleset] = InForce(
            _gathered(each.hooks for each in on),
            _gathered(each.reactions for each in on),
            {each.name: each.version for each in listed},
            tuple(name for name in ruleset.extensions if name not in self.extensions),
        )
        return known


def _gathered(tables: Iterable[Hooks]) -> Hooks:
    gathered: dict[str, tuple[Callable[..., Any], ...]] = {}
    for table in tables:
        for key, functions in table.items():
            gathered[key] = gathered.get(key, ()) + functions
    return gathered


STANDARD = Rulebook(SUBJECTS)


def rulebook_of(state: State) -> Rulebook:
    return state.world.rulebook or STANDARD
