"""How a broken promise is reported, and the comparisons that the fuzzer's checks share."""

import msgspec

from delvelog.domain import events as ev
from delvelog.domain.adventure.world import World
from delvelog.domain.state import State, dump
from delvelog.domain.state.model import Past
from delvelog.replay.differences import changes
from delvelog.replay.fuzz.generators.draws import SECRET

encode = msgspec.json.Encoder().encode


class Broken(AssertionError):
    def __init__(self, promise: str, detail: str) -> None:
        super().__init__(f"{promise}: {detail}")
        self.promise, self.detail = promise, detail


class promising:
    """Within it, any exception breaks this promise. It is entered for every command, so it is no generator."""

    def __init__(self, promise: str) -> None:
        self._promise = promise

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, Broken):
            raise Broken(self._promise, f"{type(error).__name__}: {error}") from error


def keeps_secrets(what: str, told: object) -> None:
    if SECRET.encode() in encode(told):
        raise Broken("a seat learns no secret", f"{what} holds a text that is for the referee alone")
    if any(isinstance(event, ev.SecretEvent) for event in getattr(told, "events", ())):
        raise Broken("a seat learns no secret", f"{what} holds a secret event")


def agree(promise: str, live: State, other: State) -> None:
    if dump(live) != dump(other):
        raise Broken(promise, f"they differ {where(live, other)}")


def where(one: object, other: object) -> str:
    change = next(changes(_plain(one), _plain(other)), None)
    return f"at {change.path}: {change.a!r:.80} and {change.b!r:.80}" if change else "in their order"


def _plain(value: object) -> object:
    """JSON values, where a state has cells and edges for keys."""
    if isinstance(value, msgspec.Struct):
        return _plain(msgspec.structs.asdict(value))
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items() if not isinstance(each, World | Past)}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if value is msgspec.UNSET else value
