"""Each moment in words, and the marks that it leaves on the timeline and the map."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.grid import Cell, LevelKey
from delvelog.domain.base.values import Frozen, Terse, tag_of
from delvelog.domain.commands import BeginAdventure, Command
from delvelog.domain.entry import EngineCommand, Entry
from delvelog.projections.glossary import Glossary
from delvelog.projections.seats.filter import Told
from delvelog.projections.text.narration import Chronicler
from delvelog.projections.views.game import Glance
from delvelog.report.tracks import ValuePool

PageMomentKind = Literal["fight", "death", "trap", "treasure", "trigger", "story", "undo"]
Tone = Literal["plain", "routine", "secret", "harm", "gain", "magic", "story"]

# Where a command's own name would read badly.
_TITLES = {
    "add_journal_entry": "A line for the journal",
    "amend_adventure": "An amendment",
    "begin_adventure": "A new adventure",
    "resume_adventure": "Back to an adventure",
    "award_xp": "Award XP",
    "engage_battle": "To battle",
    "enter_dungeon": "Into the dungeon",
    "enter_town": "Into town",
    "leave_dungeon": "Out of the dungeon",
    "mark_trigger_fired": "A trigger fires",
    "move_party": "Move",
    "resolve_battle_round": "A round of battle",
    "spawn_npc_party": "Spawn NPC party",
    "start_session": "The game begins",
    "travel_to_town": "Back to town",
    "turn_party": "Turn",
}
_AN_UNDO = "An undo"
_TONES: dict[Tone, tuple[type, ...]] = {
    "secret": (ev.SecretEvent,),
    "routine": (
        *(ev.ClockMovedEvent, ev.PartyMovedEvent, ev.PartyTurnedEvent, ev.AttackMissedEvent, ev.FedEvent),
        *(ev.MarchBegunEvent, ev.MarchRestedEvent, ev.MealsEatenEvent, ev.BaggageEatenEvent),
    ),
    "harm": (ev.DeathEvent, ev.DamageDealtEvent, ev.TrapSprungEvent, ev.GameOverEvent, ev.BattleLostEvent),
    "gain": (ev.ItemAcquiredEvent, ev.XpAwardedEvent, ev.LevelGainedEvent, ev.TreasureSoldEvent, ev.BattleWonEvent),
    "magic": (ev.SpellEvent, ev.ItemUsedEvent, ev.ItemIdentifiedEvent, ev.TurningEvent, ev.PowerUsedEvent),
    "story": (ev.QuestBeat, ev.JournalEntryAddedEvent, ev.AdventureCompletedEvent, ev.AdventureEvent),
}
# Those that move the party, or may leave a mark.
_MARKED = (
    *(ev.PartyMovedEvent, ev.LocationEnteredEvent, ev.BattleStartedEvent, ev.DeathEvent, ev.TrapSprungEvent),
    *(ev.ItemAcquiredEvent, ev.TriggerFiredEvent, ev.LevelGainedEvent, ev.UndoneEvent, *_TONES["story"]),
)


class Undone(Frozen):
    seq: int
    title: int
    lines: list[int]


class PageMoment(Terse):
    """`title`, `lines` and `command` are numbers of the pool's values."""

    seq: int
    at: str
    title: int
    lines: list[int]
    command: int | None = None
    actor: str | None = None
    cause: int | None = None
    ruling: str | None = None
    # For an undo, what it took back.
    undone: tuple[Undone, ...] = ()


class Mark(Frozen):
    moment: int
    kind: PageMomentKind
    text: str
    # The adventure's id, the dungeon's and the level's number; None above ground.
    level: tuple[str, str, int] | None
    cell: Cell


class Chronicle:
    def __init__(self, pool: ValuePool) -> None:
        self._pool = pool
        # Followed through the events, since a chute leaves the party far from where it was sprung.
        self._level: LevelKey | None = None
        self._cell, self._adventure_id = (0, 0), ""
        self._undone: list[Undone] = []
        self._chronicler = Chronicler()
        self.moments: list[PageMoment] = []
        self.marks: list[Mark] = []

    def add(self, record: Entry | Told, view: Glance, glossary: Glossary) -> None:
        number, texts = self._pool.number, self._chronicler.lines(record.events, glossary)
        lines, self._adventure_id = self._lines(record.events, texts), view.adventure.id
        for event, text in zip(record.events, texts, strict=True):
            if _is_marked(type(event)):
                self._follow(event)
                if kind := _kind(event, view):
                    self._mark(kind, _foes(view) or text if kind == "fight" else text)
        command = record.command
        # These commands hold the seed, or a whole adventure.
        shown = None if command is None or isinstance(command, EngineCommand | BeginAdventure) else number(command)
        audit = (record.cause, record.ruling) if isinstance(record, Entry) else ()
        title = _title(record)
        moment = PageMoment(record.seq, record.at, number(title), lines, shown, record.actor, *audit)
        if title is _AN_UNDO:
            moment, self._undone = replace(moment, undone=tuple(self._undone)), []
        self.moments.append(moment)

    def set_aside(self, record: Entry | Told, glossary: Glossary) -> None:
        lines = self._lines(record.events, self._chronicler.lines(record.events, glossary))
        self._undone.append(Undone(record.seq, self._pool.number(_title(record)), lines))

    def _lines(self, events: Iterable[ev.Event], texts: list[str]) -> list[int]:
        return self._pool.numbers(zip(map(_tone, map(type, events)), texts, strict=True))

    def _follow(self, event: ev.Event) -> None:
        if isinstance(event, ev.PartyMovedEvent):
            self._cell = event.x, event.y
        elif isinstance(event, ev.LocationEnteredEvent) and event.location_kind != "area":
            self._level = (event.dungeon_id, event.level_number) if event.dungeon_id and event.level_number else None

    def _mark(self, kind: PageMomentKind, text: str) -> None:
        level = self._level and (self._adventure_id, *self._level)
        self.marks.append(Mark(len(self.moments), kind, text, level, self._cell))


def _title(record: Entry | Told) -> str:
    if ev.UndoneEvent in map(type, record.events):
        return _AN_UNDO
    command: Command | None = record.command
    if command is None:
        return "The referee acts" if record.seq else _TITLES["start_session"]
    title, way = _title_of(type(command)), getattr(command, "direction", None) or getattr(command, "facing", None)
    return f"{title}{',' if ' ' in title else ''} {way}" if way else title


@lru_cache(512)
def _title_of(kind: type) -> str:
    return _TITLES.get(tag := tag_of(kind)) or tag.rpartition(".")[2].replace("_", " ").capitalize()


@lru_cache(512)
def _tone(kind: type) -> Tone:
    return next((tone for tone, kinds in _TONES.items() if issubclass(kind, kinds)), "plain")


@lru_cache(512)
def _is_marked(kind: type) -> bool:
    return issubclass(kind, _MARKED)


def _kind(event: ev.Event, view: Glance) -> PageMomentKind | None:
    match event:
        case ev.BattleStartedEvent():
            return "fight"
        case ev.DeathEvent(target_id) if any(member.id == target_id for member in view.party):
            return "death"
        case ev.TrapSprungEvent():
            return "trap"
        case ev.ItemAcquiredEvent(origin="treasure"):
            return "treasure"
        case ev.UndoneEvent():
            return "undo"
        case ev.TriggerFiredEvent():
            return "trigger"
        case ev.AdventureBegunEvent() | ev.AdventureResumedEvent():
            return "story"
        case ev.QuestBeat() | ev.JournalEntryAddedEvent() | ev.LevelGainedEvent() | ev.AdventureCompletedEvent():
            return "story"
    return None


def _foes(view: Glance) -> str:
    groups = view.encounter.groups if view.encounter else ()
    return "A fight: " + ", ".join(f"{each.label} ({each.count})" for each in groups) if groups else ""
