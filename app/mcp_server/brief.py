"""The brief form of each reply: short lines of English, which cost a model a quarter of the tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.play import Option
from delvelog.projections.text import scenery
from delvelog.projections.text.lines import game_time
from delvelog.projections.text.narration import Narrator
from delvelog.projections.views.game import (
    EncounterView,
    PlayerView,
    QuestView,
    RefereeView,
)

Json = dict[str, Any]

JOURNAL_LINES = 3
# In the overview, a command type with more different options than this is only counted.
MOST_LISTED = 6
# These come of what other lines have already said.
_IMPLIED = (ev.ClockMovedEvent, ev.HitPointsEvent, ev.RoundReadyEvent)


def brief_view(view: PlayerView) -> Json:
    found: Json = {
        "seq": view.seq,
        "mode": view.mode,
        "time": game_time(view.clock_rounds),
        "place": _place(view),
        "here": [
            *(f"{way}: {notes}" if notes else way for way, notes in scenery.ways(view)),
            *scenery.sights(replace(view, waiting=()), name=str),
        ],
        "known_places": scenery.known_places(view),
        "read_aloud": scenery.read_aloud(view),
        "party": list(map(scenery.summary, view.party)),
        "waiting": [f"{each.name} ({each.id})" for each in view.waiting],
        "encounter": view.encounter and _encounter(view, view.encounter),
        "quests": [_quest(each) for each in view.quests],
        "journal": [line.text for line in view.journal[-JOURNAL_LINES:]],
    }
    if isinstance(view, RefereeView):
        found["monster_hp"] = ", ".join(f"{each.name} {each.current_hp}/{each.max_hp}" for each in view.monsters)
        found["guidance"] = view.guidance
    return {key: value for key, value in found.items() if value or key == "seq"}


def brief_options(offered: Iterable[Option | str], names: Sequence[str], *, whole: bool) -> Json:
    """Labels alone. Those that several members share are given once, without the name that goes before them.

    Text among them is the type of a family that a menu left shut.
    """
    owners: dict[tuple[str, str], list[str]] = {}
    more: dict[str, None] = {}
    for option in offered:
        if isinstance(option, str) or not (whole or isinstance(option.command, cmd.PlayerCommand)):
            more[option if isinstance(option, str) else option.command.command_type] = None
            continue
        owned = [name for name in names if option.label.startswith(f"{name}: ")][:1]
        words = option.label.removeprefix(f"{owned[0]}: ") if owned else option.label
        owners.setdefault((option.command.command_type, words), []).extend(owned)
    counts = Counter(command_type for command_type, _ in owners)
    more |= {name: None for name, count in counts.items() if not whole and name != "declare" and count > MOST_LISTED}
    party: list[str] = []
    members: dict[str, list[str]] = {}
    for (command_type, words), who in owners.items():
        if command_type not in more:
            (members.setdefault(", ".join(who), []) if who else party).append(words)
    found = {"party": party, "members": members, "more": " ".join(more)}
    return {key: value for key, value in found.items() if value}


def brief_events(events: Iterable[ev.Event], narrator: Narrator) -> list[str]:
    told = [event for event in events if not isinstance(event, _IMPLIED)]
    return ["(secret) " * isinstance(event, ev.SecretEvent) + narrator.say(event) for event in told]


def _place(view: PlayerView) -> str:
    around = view.surroundings
    return scenery.place(view) + (f", at {view.location.position}, {'lit' if around.lit else 'dark'}" if around else "")


def _encounter(view: PlayerView, encounter: EncounterView) -> Json:
    names, declared = {each.id: each.name for each in view.party}, {each.character_id for each in encounter.declared}
    found = {
        "foes": list(scenery.groups(view)),
        "stance": encounter.stance,
        "round": encounter.round,
        "pursued": encounter.pursued,
        "yet_to_declare": view.mode == "battle"
        and [names[each] for each in encounter.declarers if each not in declared],
    }
    return {key: value for key, value in found.items() if value}


def _quest(quest: QuestView) -> str:
    left = ", ".join(each.name for each in quest.objectives if not each.complete)
    return f"{quest.name} ({quest.status})" + (f": {left}" if left else "")
