"""What the prompt says after a line: what happened, and then whatever has changed in the scene."""

from collections.abc import Iterable, Iterator, Sequence

from delvelog.cli import scenery
from delvelog.cli.prompt.situation import Situation
from delvelog.domain import events as ev
from delvelog.projections.views import PlayerView

# The scene, or the line beside them, says as much.
_UNSAID = (ev.PartyMovedEvent, ev.ClockMovedEvent, ev.RoundReadyEvent, ev.CacheEmptiedEvent, ev.StudyBeganEvent)
# Of the secret events, those that a referee must act on or asked for. `log` has the rest.
_FOR_THE_REFEREE = (ev.RulingNeededEvent, ev.DiceRolledEvent)


def worth_telling(events: Iterable[ev.Event], *, refereed: bool) -> list[ev.Event]:
    """`refereed` is for the events of a referee's command, which are all its sender has to go by."""
    if refereed:
        return [each for each in events if not isinstance(each, ev.PartyMovedEvent)]
    told = (each for each in events if isinstance(each, (ev.PublicEvent, *_FOR_THE_REFEREE)))
    return [each for each in told if not isinstance(each, _UNSAID)]


def scene(now: Situation, before: PlayerView | None = None) -> Iterator[str]:
    """All of it, or what differs from `before`."""
    view = now.view
    if not before or scenery.place(before) != scenery.place(view):
        yield f"== {scenery.place(view)} =="
    known = scenery.description(before) if before else []
    yield from (line for line in scenery.description(view) if line not in known)
    if view.mode in ("town", "exploring"):
        if not before or _outlook(before) != _outlook(view):
            yield from scenery.sights(view)
            yield scenery.exits(view)
    elif view.encounter:
        yield from _encounter(now, before)
    elif not before or before.mode != view.mode:
        yield _ending(now)


def _outlook(view: PlayerView) -> object:
    return view.mode, view.location.position, view.surroundings


def _encounter(now: Situation, before: PlayerView | None) -> Iterator[str]:
    view = now.view
    assert view.encounter
    if not before or _standing(before) != _standing(view):
        stance = f" They are {view.encounter.stance}." if view.mode == "encounter" and view.encounter.stance else ""
        yield f"Foes: {scenery.foes(view)}.{stance}"
        yield f"Party: {', '.join(map(scenery.health, view.party))}."
    if not before or before.mode != view.mode:
        yield suggestion(now)
    if now.undeclared and view.encounter.declared and (not before or before.encounter != view.encounter):
        yield f"Yet to declare: {_names(now, now.undeclared)}."


def _standing(view: PlayerView) -> Sequence[object]:
    return view.mode, view.encounter and view.encounter.round, scenery.foes(view), *map(scenery.health, view.party)


def _names(now: Situation, member_ids: Iterable[str]) -> str:
    return ", ".join(now.members[each].name for each in member_ids)


def _ending(now: Situation) -> str:
    if now.view.mode == "victory":
        return f"Victory! {now.view.adventure.name} is won. {suggestion(now)}"
    return f"The party is lost. {suggestion(now)}"


def suggestion(now: Situation) -> str:
    """A few things to type, for one who does not know what to do."""
    view = now.view
    someone = now.commanded[0].name if now.commanded else "NAME"
    if view.mode == "town":
        return f"Try `enter`, `party`, `shop`, `{someone} buy torches`, `sleep` and then `prepare`, or `help`."
    if view.mode == "exploring":
        return "Try `n`, `e`, `s`, `w`, `light torch`, `force north`, `search`, `take`, `map`, `home` or `options`."
    if view.mode == "battle":
        return f"Type `attack` for everyone, or first give orders such as `cast sleep` or `{someone} hold`."
    if view.mode == "encounter":
        return "Try `wait` to keep running, or `fight`." if view.encounter and view.encounter.pursued else _MEETING
    if view.mode == "victory":
        return "Type `quit`, or `home` to play on" + (", or `begin FILE`." if now.is_referee else ".")
    return "Type `undo` to take back the last line, or `quit`." if now.is_referee else "Only the referee can undo it."


_MEETING = "Try `fight`, `talk`, `flee` or `wait`."
