"""`Extension`, which gathers a host's functions into rules that a rulebook takes like its own.

Each function is wrapped so that it sees only a handle, and so that its faults name the extension.
"""

import inspect
import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.machinery import PathFinder
from pickle import PicklingError
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.errors import ExtensionError, InputError
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.base.values import tag_of
from delvelog.domain.commands import Command, PlayerCommand, RefereeCommand
from delvelog.domain.content.ruleset import EXTENSION_NAME
from delvelog.domain.events import EVENTS, Event, PublicEvent, SecretEvent
from delvelog.domain.foreign import LINE_PART
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.rules import play as core
from delvelog.domain.state import State
from delvelog.extend.handles import GameHandle, PlayHandle

C = TypeVar("C", bound=Command)
F = TypeVar("F", bound=Callable[..., Any])
HostRule = Callable[[GameHandle, C], Generator[None, PlayHandle, None]]

HOOKS = ("attack_bonus", "damage", "save_bonus", "dying", "initiative", "xp", "load", "price")
_WITHOUT_PLAY = ("load", "price")
LARGEST_FIGURE, MOST_OPTIONS, LONGEST_LINE = 10**9, 10_000, 1_000
# The first words of the engine's own codes.
_TAKEN = frozenset(code.partition(".")[0] for code in EVENTS)


class Extension:
    """A host's own rules. Its tags begin with its name. Raise `version` whenever a command could come out otherwise."""

    def __init__(self, name: str, version: int = 1) -> None:
        if not isinstance(name, str) or not re.fullmatch(EXTENSION_NAME, name):
            raise InputError("an extension's name is up to 40 small letters, digits and underscores, such as `house`")
        if name in _TAKEN:
            raise InputError(f"the name {name!r} is taken: the engine's own codes begin with it")
        if type(version) is not int or not 1 <= version <= LARGEST_FIGURE:
            raise InputError("an extension's `version` is a whole number, from 1")
        self.name, self.version = name, version
        self.rules = core.Rules("The Referee's Role")
        self.events: dict[str, type[Event]] = {}
        self._module = sys._getframe(1).f_globals.get("__name__", "")  # noqa: SLF001

    def __repr__(self) -> str:
        return f"Extension({self.name!r}, version={self.version})"

    @property
    def path(self) -> str | None:
        """`module:name`, if another process can import it so."""
        names = [name for name, each in vars(sys.modules.get(self._module, sys)).items() if each is self]
        is_found = self._module != "__main__" and PathFinder.find_spec(self._module.partition(".")[0])
        return f"{self._module}:{names[0]}" if names and is_found else None

    def __reduce__(self) -> tuple[object, ...]:
        if not self.path:
            raise PicklingError(f"{self!r} is not at the top level of a module that another process can import")
        return load_extension, (self.path,)

    def rule(
        self, kind: type[C], *, modes: Iterable[str] = core.IN_PLAY, events: Iterable[type[Event]] = ()
    ) -> Callable[[HostRule[C]], HostRule[C]]:
        """For a generator of `(game, command)`. Up to its one `yield` it checks, and the `yield` hands it the play."""
        self._check_kind(kind, (PlayerCommand, RefereeCommand))
        if tag_of(kind) in map(tag_of, self.rules):
            raise InputError(f"the tag {tag_of(kind)!r} is taken: it has a rule already")
        allowed = [mode for mode in core.ANY_MODE if mode in modes] if isinstance(modes, list | tuple | set) else []
        if not allowed or len(allowed) < len(set(modes)):
            raise InputError(f"`modes` is a list of some of {', '.join(core.ANY_MODE)}")
        self._declare(*events)

        def add(function: HostRule[C]) -> HostRule[C]:
            if not inspect.isgeneratorfunction(function):
                raise InputError(f"the rule for {tag_of(kind)} has no `yield`: write `play = yield` after its checks")
            self.rules.on(kind, allowed)(lambda state, command: self._decide(function, state, command))
            return function

        return add

    def options(self, kind: type[Command]) -> Callable[[F], F]:
        """For a function of `(game)` that yields `(label, command)`. Only those that the rule's check accepts count."""
        if kind not in self.rules:
            raise InputError("give a command its `rule` before its `options`")

        def add(function: F) -> F:
            self.rules.options(kind)(lambda state: iter(self._offered(function, kind, state)))
            return function

        return add

    def hook(self, point: str, *, events: Iterable[type[Event]] = ()) -> Callable[[F], F]:
        """For a function of `(play, about, value)` that returns the value. `load` and `price` get a `game`."""
        if point not in HOOKS:
            raise InputError(f"there is no hook {point!r}; there are {', '.join(HOOKS)}")
        self._declare(*events)

        def add(function: F) -> F:
            _check_plain(function)

            def in_play(play: core.Play, about: object, figure: int) -> int:
                before = _footing(play.state)
                with self._playing(function, play) as handle:
                    new = function(handle, about, figure)
                    if _footing(play.state) != before:
                        raise InputError("a hook can't change the mode, the place or who is present: use a reaction")
                    return _checked_figure(new, figure)

            def in_view(state: State, about: object, figure: int) -> int:
                unhooked = replace(state, ruleset=replace(state.ruleset, extensions=()))  # a sheet has a load too
                with self._blamed(function, may_refuse=False):
                    return _checked_figure(function(GameHandle(unhooked), about, figure), figure)

            self.rules.hook(point)(in_view if point in _WITHOUT_PLAY else in_play)
            return function

        return add

    def after(self, code: str | type[Event], *, events: Iterable[type[Event]] = ()) -> Callable[[F], F]:
        """For a function of `(play, event)`, which runs after each event that has this code, in the same batch."""
        tag = tag_of(code) if isinstance(code, type) and issubclass(code, Event) else str(code)
        if tag not in EVENTS and (tag.partition(".")[0] in _TAKEN or "." not in tag):
            raise InputError(f"no event has the code {tag!r}{did_you_mean(tag, EVENTS)}")
        self._declare(*events)

        def add(function: F) -> F:
            _check_plain(function)

            def react(play: core.Play, event: Event) -> None:
                with self._playing(function, play) as handle:
                    function(handle, event)

            self.rules.after(tag)(react)
            return function

        return add

    def _decide(self, function: HostRule[Any], state: State, command: Command) -> core.Rule:
        core.require(self.name in state.ruleset.extensions, "session.command.extension_off", extension=self.name)
        with self._blamed(function):
            resolution = function(GameHandle(state), command)
            if next(resolution, resolution) is resolution:
                raise InputError("it returned before its `yield`: a rule refuses with `require`")
        play = yield
        with self._playing(function, play) as handle:
            try:
                resolution.send(handle)
            except StopIteration:
                return
            raise InputError("it yields twice, and a rule yields once")

    def _offered(self, function: Callable[..., Any], kind: type[Command], state: State) -> list[core.Option]:
        found: list[core.Option] = []
        with self._blamed(function, may_refuse=False):
            for label, given in function(GameHandle(state)) if self.name in state.ruleset.extensions else ():
                command = rulebook_of(state).parse(given)
                if type(command) is not kind or not isinstance(label, str) or not label.strip():
                    raise InputError(f"an option is a label and a {kind.__name__}")
                found.append(core.Option(label, command))
                if len(found) > MOST_OPTIONS:
                    raise InputError(f"it yields more than the limit of {MOST_OPTIONS:,} options")
        return found

    @contextmanager
    def _playing(self, function: Callable[..., Any], play: core.Play) -> Iterator[PlayHandle]:
        try:
            with self._blamed(function), closing(PlayHandle(play, self._declare)) as handle:
                yield handle
        except core.Refusal as refused:
            raise core.LateRefusal(*refused.rejections) from None

    @contextmanager
    def _blamed(self, function: Callable[..., Any], *, may_refuse: bool = True) -> Iterator[None]:
        try:
            yield
        except ExtensionError:
            raise
        except Exception as error:
            if isinstance(error, core.Refusal) and may_refuse:
                raise
            why = str(error) if isinstance(error, InputError) else repr(error)
            if isinstance(error, core.Refusal):
                why = f"it refuses with {error.rejections[0].code}, where there is no command to refuse"
            where = getattr(function, "__name__", "a function")
            raise ExtensionError(f"the extension {self.name!r} failed in {where}: {why}") from error

    def _declare(self, *kinds: type[Event]) -> None:
        for kind in kinds:
            if kind in self.events.values():
                continue
            self._check_kind(kind, (PublicEvent, SecretEvent))
            if tag_of(kind) in self.events:
                raise InputError(f"the tag {tag_of(kind)!r} is taken: another event has it")
            _check_line(kind)
            self.events[tag_of(kind)] = kind

    def _check_kind(self, kind: object, bases: tuple[type, type]) -> None:
        if not isinstance(kind, type) or issubclass(kind, bases[0]) == issubclass(kind, bases[1]):
            raise InputError(f"{kind!r:.100} is not a {bases[0].__name__} or a {bases[1].__name__}")
        if not re.fullmatch(rf"{self.name}\.[a-z0-9_.]{{1,100}}", tag_of(kind)):
            raise InputError(
                f"{kind.__name__} has the tag {tag_of(kind)!r}, and this extension's are like '{self.name}.some_word'"
            )
        try:
            msgspec.json.Decoder(kind)
        except (TypeError, NameError) as error:
            raise InputError(f"{kind.__name__} has a field with no JSON form: {error}") from None


def _check_plain(function: object) -> None:
    """A call would run none of its body."""
    kinds = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    if any(is_of_kind(function) for is_of_kind in kinds):
        raise InputError("a hook or a reaction is a plain function, with no `yield` or `async`")


def _check_line(kind: type[Event]) -> None:
    line = getattr(kind, "line", None)
    if not isinstance(line, str) or not 0 < len(line) <= LONGEST_LINE:
        raise InputError(f'{kind.__name__} needs its English, as in line = "{{character_id}} drinks."')
    types = {each.name: each.type for each in msgspec.structs.fields(kind)}
    for part in LINE_PART.finditer(line):
        fits = part[1] in types and (not part[2] or (types[part[1]] is int and part[1] != "amount_cp"))
        if not fits and part[0] not in ("{{", "}}"):
            raise InputError(f"{kind.__name__}'s line may hold only its fields in braces, and {part[0]} is not one")


def _footing(state: State) -> tuple[object, ...]:
    """What the rule that runs a hook takes to stay as it is."""
    return state.mode, state.level, state.cell, tuple(state.party), tuple(state.foes)


def _checked_figure(new: object, old: int) -> int:
    if not isinstance(new, int) or type(new) is not type(old) or abs(new) > LARGEST_FIGURE:
        wanted = "True or False" if isinstance(old, bool) else "a whole number"
        raise InputError(f"it returned {new!r:.60}, and this hook returns {wanted}")
    return new


def load_extension(path: str) -> Extension:
    """From `module:name`."""
    module, _, name = path.partition(":")
    if not module or not name:
        raise InputError(f"an extension is given as module:name, and {path!r} is not")
    try:
        found = getattr(import_module(module), name, None)
    except Exception as error:
        raise InputError(f"the module {module!r} can't be imported: {error!r}") from error
    if not isinstance(found, Extension):
        raise InputError(f"the module {module!r} has no Extension called {name!r}")
    return found
