"""The words for the blanks in the lines of a journey's events."""

from delvelog.domain import events as ev
from delvelog.domain.content.terms import HOUR

_COURSES = {-1: "strays to the left", 0: "keeps its course", 1: "strays to the right"}
_WINDS = {2: "no wind", 12: "a gale"}


def hours_in_words(rounds: int) -> str:
    hours, minutes = divmod(round(rounds * 60 / HOUR), 60)
    parts = [f"{count} {unit}{'s' * (count != 1)}" for count, unit in ((hours, "hour"), (minutes, "minute")) if count]
    return " and ".join(parts) or "a moment"


def travel_words(event: ev.Event) -> dict[str, str]:
    match event:
        case ev.HexEnteredEvent(_, terrain, name):
            return {"scene": f"{name} ({terrain})" if name else terrain}
        case ev.CourseRolledEvent(veer=veer):
            return {"course": _COURSES.get(veer, "strays")}
        case ev.MarchedEvent(rounds=rounds):
            return {"hours": hours_in_words(rounds)}
        case ev.HuntedEvent(rounds, _, found):
            return {"hours": hours_in_words(rounds), "quarry": "game" if found else "nothing"}
        case ev.ForageRolledEvent(meals=meals) | ev.GameDressedEvent(meals=meals):
            return {"meals": str(meals or "nobody")}
        case ev.WayBarredEvent(_, terrain):
            return {"obstacle": f"wheels can't cross the {terrain} there" if terrain else "the map ends there"}
        case ev.WeatherRolledEvent(wind, current):
            return {"weather": f"{_WINDS.get(wind, 'a fair wind')}, and rivers run at {current} miles a day"}
    return {}
