"""The story of a game in Markdown, by adventure and by sitting."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from delvelog.domain import events as ev
from delvelog.domain.content.terms import DAY
from delvelog.domain.entry import Entry
from delvelog.projections.seats.filter import Told, retell
from delvelog.projections.text.chapters import Chapter, Finds, Scene
from delvelog.projections.text.narration import Narrator
from delvelog.projections.text.phrases import counted, escaped, listed, plural, quoted, sentence
from delvelog.projections.witness import Meeting, Place, Witness

# A longer pause between two entries ends a sitting.
GAP_HOURS = 4

# By outcome: without a battle, and after one.
_ENDINGS = {
    "victory": ("Overcame {}", "Beat {}"),
    "evaded": ("Got away from {}", "Fought {}, and fled"),
    "escaped": ("Outran {}", "Fought {}, and fled"),
    "ended": ("Met {}", "Fought {}, and neither side won"),
    "defeat": ("Fell to {}", "Lost to {}"),
    "unfinished": ("Was facing {} when play stopped", "Was fighting {} when play stopped"),
}
_PARTINGS = {"dismissed": "was dismissed", "unpaid": "left, unpaid", "quit": "quit", "fled": "ran off"}
_CAUSES = {"wounds": "", "trap": "", "ruling": "", "lost": "swallowed whole"}


def sitting_starts(log: Iterable[Entry], gap_hours: float = GAP_HOURS) -> list[int]:
    """The first entry of each sitting after the first. Undone and secret entries also show that the table sat."""
    times = ((entry.seq, datetime.fromisoformat(entry.at)) for entry in log)
    return [seq for (_, before), (seq, now) in pairwise(times) if now - before > timedelta(hours=gap_hours)]


def recap(
    entries: Iterable[Entry], starts: Sequence[int], *, for_players: bool = False, after: int | None = None
) -> Iterator[str]:
    """The page's lines. `entries` are those in force, from entry 0, whatever `after` is."""
    narrator = Narrator(for_players)

    def read() -> Iterator[Entry]:
        for entry in entries:
            narrator.read(entry)
            yield entry

    teller = _Teller(Witness(narrator), after, starts)
    records: Iterable[Entry | Told] = retell(read()) if for_players else read()
    heading = None
    for chapter in teller.chapters(records):
        if heading is not None:
            yield ""
        if chapter.adventure_id != heading:
            yield from (f"# {escaped(chapter.adventure)}", "")
        heading = chapter.adventure_id
        yield from chapter.lines()
    if heading is None:
        yield f"Nothing has happened since entry {after}."


class _Teller:
    def __init__(self, witness: Witness, after: int | None, starts: Sequence[int]) -> None:
        self._witness, self._after, self._starts = witness, after, starts
        self._finds = Finds()
        self._rooms: set[Place] = set()
        # Whether the events now coming pay out a share that has been told already.
        self._sharing = False
        # Whether the command being told brought the party to a level.
        self._arriving = False
        self._chapter: Chapter | None = None
        self._last_sitting_told = 0
        # The scene of the encounter that is going on, and the place of its sentence there.
        self._meeting: tuple[Scene, int] | None = None

    def chapters(self, records: Iterable[Entry | Told]) -> Iterator[Chapter]:
        witness, sitting = self._witness, 1
        for record in records:
            now = datetime.fromisoformat(record.at)
            before, sitting = sitting, 1 + bisect_right(self._starts, record.seq)
            if sitting != before:
                yield from self._close()
            witness.killers.begin_entry()
            self._arriving = self._arriving and isinstance(record, Entry) and record.cause is not None
            for event in record.events:
                if isinstance(event, ev.AdventureBegunEvent | ev.AdventureResumedEvent):
                    yield from self._close()
                if isinstance(event, ev.SessionStartedEvent | ev.AdventureEvent):
                    witness.learn(event)  # first, since the chapter takes the adventure's name
                    self._open(record, sitting, now)
                else:
                    self._open(record, sitting, now)
                    self._tell(event, record)
                    witness.learn(event)
        yield from self._close()

    def _open(self, record: Entry | Told, sitting: int, now: datetime) -> None:
        witness = self._witness
        if not self._chapter and (self._after is None or record.seq > self._after):
            place, xp = witness.place, {member_id: each.xp for member_id, each in witness.party.items()}
            continued, self._last_sitting_told = sitting == self._last_sitting_told, sitting
            self._chapter = Chapter(
                place.adventure_id, place.adventure, sitting, now, record.seq, self._day, xp, continued
            )
        if self._chapter:
            self._chapter.last_seq = record.seq + (record.follow_ups if isinstance(record, Entry) else 0)

    @property
    def _day(self) -> int:
        return self._witness.clock // DAY + 1

    def _close(self) -> Iterator[Chapter]:
        if not (chapter := self._chapter):
            return
        if self._witness.meeting:
            self._tell_meeting(chapter, self._witness.meeting, "unfinished")
        chapter.close(self._day, self._witness.party)
        self._chapter = None
        yield chapter

    def _scene(self, chapter: Chapter) -> Scene:
        """All of an encounter is told where it began."""
        witness = self._witness
        if not witness.meeting:
            return chapter.scene(witness.place, self._town, arriving=self._arriving)
        if not self._meeting:
            scene = chapter.scene(witness.meeting.place, self._town)
            self._meeting = scene, len(scene.beats)
        return self._meeting[0]

    @property
    def _town(self) -> str:
        world = self._witness.glossary.world
        return world.adventure.town.name if world else "Town"

    def _tell(self, event: ev.Event, record: Entry | Told) -> None:
        witness, chapter = self._witness, self._chapter
        found = self._finds.new_in(event)
        is_new_room = self._enters_new_room(event)
        if not chapter:
            return
        match event:
            case ev.LocationEnteredEvent("area"):
                if is_new_room:
                    chapter.explore(witness.place)
            case ev.LocationEnteredEvent(_, _, str(dungeon_id), int(number)):
                self._arriving = True
                chapter.go_to(f"{witness.glossary.dungeon(dungeon_id)}, level {number}")
            case ev.EncounterEndedEvent(outcome) if witness.meeting:
                self._tell_meeting(chapter, witness.meeting, outcome)
            case ev.GameOverEvent():
                if witness.meeting:
                    self._tell_meeting(chapter, witness.meeting, "defeat")
                chapter.scene(witness.place, self._town).say("The whole party had fallen.")
            case ev.ItemAcquiredEvent(origin=origin) if found:
                chapter.found_cp += found.value_cp if origin == "treasure" else 0
                self._scene(chapter).gain("Found" if origin == "treasure" else "Received", found, witness.item)
            case ev.DeathEvent(target_id) if target_id in witness.party:
                chapter.deaths += 1
                name, (alone, together) = witness.party[target_id].name, self._death(event)
                self._scene(chapter).say_of(target_id, name, alone, together=together, in_bold=True)
            case ev.MemberAddedEvent(member_id, sheet):
                chapter.xp_before[member_id] = sheet.xp
                self._scene(chapter).say_of(member_id, sheet.name, "joined the party" if record.seq else "set out")
            case _:
                if news := _news(event):
                    self._scene(chapter).say(news)
                elif deed := self._deed(event):
                    self._scene(chapter).say_of(deed[0], witness.creature(deed[0]).name, deed[1])
        self._sharing = isinstance(event, ev.AdventureAwardEvent) or (self._sharing and isinstance(event, _SHARES))

    def _enters_new_room(self, event: ev.Event) -> bool:
        if not (isinstance(event, ev.LocationEnteredEvent) and event.location_kind == "area"):
            return False
        if (place := self._witness.place) in self._rooms:
            return False
        self._rooms.add(place)
        return True

    def _deed(self, event: ev.Event) -> tuple[str, str] | None:
        """Whom the event is about, and what to say of them."""
        witness = self._witness
        match event:
            case ev.RevivedEvent(target_id) if target_id in witness.party:
                return target_id, "was brought back to life"
            case ev.ConditionGainedEvent(target_id, "petrified") if target_id in witness.party:
                return target_id, "was turned to stone"
            case ev.MemberRemovedEvent(member_id, why) if not witness.creature(member_id).dead:
                return member_id, _PARTINGS.get(why, "left the party")
            case ev.TrapSprungEvent(_, member_id):
                return member_id, "sprang a trap"
            case ev.XpAwardedEvent(member_id, award) if award and not self._sharing:
                return member_id, f"was awarded {award:,} XP"
            case ev.XpAdjustedEvent(member_id, amount):
                return member_id, f"had {abs(amount):,} XP {'added' if amount > 0 else 'taken away'}"
            case ev.LevelGainedEvent(member_id, level):
                return member_id, f"reached level {level}"
            case ev.LevelLostEvent(member_id, level):
                return member_id, f"went back to level {level}"
            case ev.LevelDrainedEvent(member_id, level_after=int(level)) if member_id in witness.party:
                return member_id, f"was drained to level {level}"
            case ev.FollowerGainedEvent(monster_id) if witness.creature(monster_id).side != "allies":
                return monster_id, "began to follow the party"
        return None

    def _death(self, death: ev.DeathEvent) -> tuple[str, str]:
        """What to say of one who died so, and of several."""
        witness = self._witness
        _, killer = witness.killer(death)
        cause = _CAUSES.get(death.cause, death.cause.replace("_", " "))
        how = f" ({cause})" if cause else ""
        if not killer:
            return f"died{how}", f"died{how}"
        one = killer.name if killer.side == "party" else counted(1, killer.kind)
        foes = witness.meeting.monster_ids if witness.meeting else ()
        is_band = sum(witness.creature(each).kind == killer.kind for each in foes) > 1
        return f"was killed by {one}{how}", f"were killed by {plural(killer.kind) if is_band else one}{how}"

    def _tell_meeting(self, chapter: Chapter, meeting: Meeting, outcome: str) -> None:
        scene = self._scene(chapter)
        position, self._meeting = self._meeting[1] if self._meeting else 0, None
        kinds = Counter(self._witness.creature(each).kind for each in dict.fromkeys(meeting.monster_ids))
        if kinds:
            chapter.fights += meeting.fought
            foes = listed(counted(count, kind) for kind, count in kinds.items())
            scene.beats.insert(position, _ENDINGS[outcome][meeting.fought].format(foes) + ".")


# The events with which a share of XP is paid out.
_SHARES = (ev.XpAwardedEvent, ev.LevelNotedEvent, ev.LevelGainedEvent, ev.HitPointsEvent, ev.ClassDueEvent)


def _news(event: ev.Event) -> str | None:
    match event:
        case ev.AdventureAwardEvent(monster_xp, treasure_xp, share) if monster_xp or treasure_xp:
            parts = {"monsters": monster_xp, "treasure": treasure_xp}
            earned = listed(f"{xp:,} XP for {what}" for what, xp in parts.items() if xp)
            return f"The party earned {earned}, which is {share:,} a share."
        case ev.QuestActivatedEvent(name=name, narrative=narrative):
            return f"New quest: {sentence(name)} {quoted(narrative)}"
        case ev.ObjectiveRevealedEvent(name=name):
            return f"New objective: {sentence(name)}"
        case ev.ObjectiveCompletedEvent(name=name):
            return f"Objective done: {sentence(name)}"
        case ev.QuestCompletedEvent(name=name, narrative=narrative):
            return f"Quest complete: {sentence(name)} {quoted(narrative)}"
        case ev.AdventureCompletedEvent():
            return "The adventure was won."
        case ev.JournalEntryAddedEvent(text):
            return quoted(text)
        case ev.DoorFoundEvent():
            return "Found a secret door."
    return None
