"""An author's properties: what must `always` hold, and what must `sometimes` happen."""

import ast
import inspect
import sys
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import Command
from delvelog.projections.views.game import RefereeView
from delvelog.replay.fuzz.assertions import explained
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.rig import RigReceipt
from delvelog.stores.files import FilePath


class FuzzStep:
    """One command that was sent, whether it was accepted or refused. A view is built only if it is asked for."""

    def __init__(self, session: Any, command: Command, answer: RigReceipt, seqs: tuple[int, int]) -> None:
        self.session, self.command = session, command
        self._answer, self._seqs = answer, seqs

    @cached_property
    def before(self) -> RefereeView:
        return self._view(self._seqs[0])

    @cached_property
    def after(self) -> RefereeView:
        return self._view(self._seqs[1]) if self._answer.accepted else self.before

    @cached_property
    def receipt(self) -> Any:
        """As the referee would get it, with the secret events too."""
        if not self._answer.accepted:
            return self._answer
        entries = (entry for entry in self.session.log(self._seqs[0]) if entry.seq <= self._seqs[1])
        answer: Any = self._answer
        return replace(answer, events=tuple(event for entry in entries for event in entry.events))

    def _view(self, seq: int) -> RefereeView:
        view: RefereeView = self.session.view()
        return view if view.seq == seq else self.session.view(seq)


class Property:
    def __init__(self, kind: Literal["always", "sometimes"], check: Callable[[FuzzStep], object]) -> None:
        if not callable(check):
            raise InputError(f"`{kind}` takes a function of one step")
        self.kind, self.check = kind, check
        self.__name__ = promise_of(check)
        # Where another process can find it, if it was read from a file.
        self.file: Path | None = None

    def __call__(self, step: FuzzStep) -> object:
        return self.check(step)

    def __reduce__(self) -> str | tuple[object, ...]:
        """As a decorator it takes its function's name, by which the function itself would have been pickled."""
        if self.file:
            return _in_file, (self.file, self.__name__)
        module = getattr(self.check, "__module__", "")
        if module != "__main__" and getattr(sys.modules.get(module), self.__name__, None) is self:
            return _in_module, (module, self.__name__)
        return Property, (self.kind, self.check)


# A bare function is given the session, and fails by raising.
Invariant = Property | Callable[[Any], object]


def always(check: Callable[[FuzzStep], object]) -> Property:
    """It must hold after every command. It fails by raising, or by returning anything false but None."""
    return Property("always", check)


def sometimes(check: Callable[[FuzzStep], object]) -> Property:
    """It must return something true after some command of some game."""
    return Property("sometimes", check)


def checked(invariants: Iterable[Invariant]) -> tuple[Invariant, ...]:
    if not isinstance(invariants, Iterable) or not all(map(callable, given := tuple(invariants))):
        raise InputError("the invariants are a list of functions")
    for each in given:
        check = each.check if isinstance(each, Property) else each
        if (
            inspect.iscoroutinefunction(check)
            or inspect.isgeneratorfunction(check)
            or inspect.isasyncgenfunction(check)
        ):
            raise InputError(f"`{promise_of(each)}` is `async` or has a `yield`, so calling it would check nothing")
    if len(set(hopes := hopes_among(given))) < len(hopes):
        raise InputError("each `sometimes` needs a name of its own")
    return given


def promise_of(invariant: object) -> str:
    return getattr(invariant, "__name__", "the host's invariant")


def is_hope(invariant: Invariant) -> bool:
    return isinstance(invariant, Property) and invariant.kind == "sometimes"


def hopes_among(invariants: Sequence[Invariant]) -> list[str]:
    """The names of those that must sometimes be true."""
    return [each.__name__ for each in invariants if is_hope(each)]


class PropertyWatch:
    """Puts each command of one game to the invariants."""

    def __init__(self, invariants: Sequence[Invariant]) -> None:
        self._invariants = list(invariants)
        self._last: FuzzStep | None = None
        # Once a property has asked for `before`, each view is kept, since one of the past is slow to build.
        self._keeps_views = False

    def check(self, session: Any, command: Command, answer: RigReceipt, seqs: tuple[int, int]) -> list[str]:
        """Raises `Broken`. Returns the names of the `sometimes` that came true."""
        step, last, came_true = FuzzStep(session, command, answer, seqs), self._last, []
        if last and last.session is session and "after" in vars(last) and last.after.seq == seqs[0]:
            step.before = last.after
        for each in self._invariants:
            try:
                outcome = each.check(step) if isinstance(each, Property) else each(session)
                is_true = isinstance(each, Property) and bool(outcome)
            except _failures() as error:
                detail, trace = explained(error), error.__traceback__
                # Without this frame, the traceback begins in the author's function.
                raise Broken(promise_of(each), detail) from error.with_traceback(trace and trace.tb_next)
            if is_hope(each):
                came_true += [promise_of(each)] if is_true else []
            elif isinstance(each, Property) and outcome is not None and not is_true:
                raise Broken(promise_of(each), f"it returned {outcome!r:.80}")
        self._keeps_views |= "before" in vars(step)
        self._last = step
        if self._keeps_views:
            step.after  # noqa: B018 (it is built while it is the present one)
        return came_true


def _failures() -> tuple[type[BaseException], ...]:
    """What `pytest.fail` and `pytest.raises` raise is no `Exception`. Nor are interrupts and exits, which pass."""
    pytest = sys.modules.get("pytest")
    return (Exception, pytest.fail.Exception) if pytest else (Exception,)


def properties_in(path: FilePath) -> list[Property]:
    """Run a Python file, and give what it marks with `always` or `sometimes`."""
    file = Path(path).resolve()
    name = f"delvelog_properties:{file}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, file, loader=SourceFileLoader(name, str(file)))
        if not file.is_file() or file.suffix.lower() != ".py" or not spec or not spec.loader:
            raise InputError(f"{path} is no Python file")
        sys.modules[name] = module = module_from_spec(spec)
        sys.path.append(str(file.parent))  # so that it can import the files beside it, as a script can
        try:
            spec.loader.exec_module(module)
        except _failures() as error:
            del sys.modules[name]
            raise InputError(f"{path} can't be run: {type(error).__name__}: {error}") from error
    found = {label: each for label, each in vars(sys.modules[name]).items() if isinstance(each, Property)}
    if not found:
        raise InputError(f"{path} marks no function with `@always` or `@sometimes`")
    _refuse_the_forgotten(path, ast.parse(file.read_bytes()), found)
    for label, each in found.items():
        each.file, each.__name__ = file, label
    return list(dict.fromkeys(found.values()))


def _refuse_the_forgotten(path: FilePath, module: ast.Module, marked: Container[str]) -> None:
    """A function that looks like a property, and would never be called."""
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    last = {each.name: each for each in functions}
    for each in functions:
        where = f"{path}, line {each.lineno}: `{each.name}`"
        if each.decorator_list and last[each.name] is not each:
            raise InputError(f"{where} would never be checked, since a later function has its name")
        is_helper = each.name in used or each.name.startswith(("_", "test_")) or len(each.args.args) != 1
        if each.name not in marked and not each.decorator_list and not is_helper:
            advice = "mark it with `@always` or `@sometimes`, or begin its name with `_` if it is a helper"
            raise InputError(f"{where} would never be checked: {advice}")


def _in_file(file: Path, name: str) -> Property:
    return next(each for each in properties_in(file) if each.__name__ == name)


def _in_module(module: str, name: str) -> object:
    return getattr(import_module(module), name)
