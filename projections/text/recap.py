"""The story of a game in Markdown, by adventure and by sitting."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial

from delvelog.domain import events as ev
from delvelog.domain.content.rows.transport import TRANSPORT
from delvelog.domain.state.undos import first_outside
from delvelog.projections.cursor import Cursor, Place, Reader
from delvelog.projections.encounters import Encounters, Killers, Meeting, who
from delvelog.projections.sittings import GAP_HOURS, Sittings
from delvelog.projections.text.chapters import Chapter, Finds, RecapScene, RecapTrip, day_of
from delvelog.projections.text.lines import Lines
from delvelog.projections.text.phrases import counted, escaped, listed, plural, quoted, sentence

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


def recap(
    walk: Callable[[Sequence[Reader]], Iterable[Cursor]],
    gap_hours: float = GAP_HOURS,
    after: int | None = None,
    spans: Callable[[int | None], Sequence[range]] = lambda at: (),
    until: int | None = None,
) -> Iterator[str]:
    """The page's lines. `walk` takes its readers from the log's start, whatever `after` is.

    `spans` gives the entries in force after one, or now. What a redo has restored since `after` is told too.
    """
    if after is not None:
        then, now = spans(after), spans(None)
        if undone := first_outside(then, now):
            yield from (f"*An undo has since taken back what happened from entry {undone} on.*", "")
        if restored := first_outside(now, then):
            after = min(after, restored - 1)
    teller, heading = _Teller(Sittings(gap_hours), after), None
    for chapter in teller.chapters(walk([teller, teller.encounters, teller.killers]), until):
        if heading is not None:
            yield ""
        if chapter.adventure_id != heading:
            yield from (f"# {escaped(chapter.adventure)}", "")
        heading = chapter.adventure_id
        yield from chapter.lines()
    if heading is None:
        yield f"Nothing has happened since entry {after}."


_IN_THEIR_OWN_WORDS = (ev.SaidEvent, ev.WhisperedEvent, ev.NarratedEvent, ev.RulesetChangedEvent)


class _Teller(Reader):
    handles = (
        *(ev.SessionStartedEvent, ev.AdventureEvent, ev.LocationEnteredEvent, ev.EncounterEndedEvent, ev.GameOverEvent),
        *(ev.ItemAcquiredEvent, ev.ItemsDroppedEvent, ev.DeathEvent, ev.RevivedEvent, ev.ConditionGainedEvent),
        *(ev.MemberAddedEvent, ev.MemberRemovedEvent, ev.FollowerGainedEvent, ev.FollowerLostEvent),
        *(ev.AdventureAwardEvent, ev.XpAwardedEvent, ev.XpAdjustedEvent, ev.LevelGainedEvent, ev.LevelLostEvent),
        *(ev.LevelDrainedEvent, ev.QuestBeat, ev.AdventureCompletedEvent, ev.JournalEntryAddedEvent),
        *(ev.TrapSprungEvent, ev.DoorFoundEvent, ev.MemberLeftInTownEvent, ev.MemberRejoinedEvent),
        *(ev.HexEnteredEvent, ev.BearingsFoundEvent, ev.TransportBoughtEvent, ev.TransportLostEvent, ev.EmbarkedEvent),
        *(ev.DisembarkedEvent, ev.BoatsLostEvent, ev.BaggageLostEvent, ev.GameDressedEvent),
        *_IN_THEIR_OWN_WORDS,
    )

    def __init__(self, sittings: Sittings, after: int | None) -> None:
        self.encounters, self.killers = Encounters(), Killers()
        self._sittings, self._after = sittings, after
        self._finds = Finds()
        self._rooms: set[Place] = set()
        self._followers: set[str] = set()
        # Whether the entry pays out a share that has been told already.
        self._sharing = False
        # Whether the command being told brought the party to a level.
        self._arriving = False
        self._chapter: Chapter | None = None
        self._closed: list[Chapter] = []
        self._last_sitting_told = 0
        # How many trips there have been, and the one that is going on.
        self._trips = 0
        self._trip: RecapTrip | None = None
        # The scene of the encounter that is going on, and the place of its sentence there.
        self._meeting: tuple[RecapScene, int] | None = None

    def chapters(self, walk: Iterable[Cursor], until: int | None) -> Iterator[Chapter]:
        """Through the batch that holds `until`."""
        for cursor in walk:
            if cursor.entry.seq == cursor.sent.seq + cursor.sent.follow_ups:
                self._count_trips(cursor)
                while self._closed:
                    yield self._closed.pop(0)
                if until is not None and cursor.entry.seq >= until:
                    break
        self._close(cursor)
        yield from self._closed

    def _count_trips(self, cursor: Cursor) -> None:
        """At the end of a batch."""
        if cursor.state.in_town and self._trip:
            self._trip.last_seq, self._trip = (cursor.sent if cursor.for_players else cursor.entry).seq, None
        elif not cursor.state.in_town and not self._trip:
            self._trips += 1
            self._trip = RecapTrip(self._trips, cursor.sent.seq)
            if self._chapter:
                self._chapter.set_out(self._trip)

    def begin(self, cursor: Cursor) -> None:
        entry = cursor.entry
        if self._sittings.begins_at(entry):
            self._close(cursor)
        self._sharing, self._arriving = False, self._arriving and entry.cause is not None
        for event in entry.events if cursor.in_force else ():
            if not cursor.for_players or isinstance(event, ev.PublicEvent):
                # A chapter takes the name of the adventure that begins it.
                if not isinstance(event, ev.SessionStartedEvent | ev.AdventureEvent):
                    self._open(cursor)
                break
        if self._chapter and cursor.state.in_town:
            self._chapter.stay_in(cursor.place.town or "")
        for event in entry.events if entry.forms and cursor.in_force and self._chapter else ():
            if event.code in (entry.forms or ()) and (not cursor.for_players or isinstance(event, ev.PublicEvent)):
                self._tell_line(cursor, event)

    def _tell_line(self, cursor: Cursor, event: ev.Event) -> None:
        """For what a person wrote, and for an extension's events."""
        assert self._chapter
        line = Lines(cursor.glossary).say(event)
        self._scene(cursor, self._chapter).say(quoted(line) if isinstance(event, ev.NarratedEvent) else sentence(line))

    def before(self, cursor: Cursor, event: ev.Event) -> None:
        if isinstance(event, ev.AdventureBegunEvent | ev.AdventureResumedEvent):
            self._close(cursor)
        else:
            self._tell(cursor, event)

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        match event:
            case ev.SessionStartedEvent() | ev.AdventureEvent():
                self._open(cursor)
            case ev.FollowerGainedEvent(monster_id):
                self._followers.add(monster_id)
            case ev.FollowerLostEvent(monster_id):
                self._followers.discard(monster_id)

    def _open(self, cursor: Cursor) -> None:
        entry, sitting = cursor.sent if cursor.for_players else cursor.entry, self._sittings.count
        if not self._chapter and (self._after is None or cursor.sent.seq > self._after):
            members = (*cursor.state.party.values(), *cursor.state.waiting.values())
            place, xp = cursor.place, {each.id: each.xp for each in members}
            continued, self._last_sitting_told = sitting == self._last_sitting_told, sitting
            began = datetime.fromisoformat(entry.at)
            self._chapter = Chapter(
                place.adventure_id, place.adventure, sitting, began, entry.seq, day_of(cursor), xp, continued
            )
        if self._chapter:
            self._chapter.last_seq = entry.seq + (0 if cursor.for_players else entry.follow_ups)

    def _close(self, cursor: Cursor) -> None:
        if chapter := self._chapter:
            if meeting := self.encounters.meeting:
                self._tell_meeting(cursor, chapter, meeting, "unfinished")
            chapter.close(cursor)
            self._chapter = None
            self._closed.append(chapter)

    def _scene(self, cursor: Cursor, chapter: Chapter) -> RecapScene:
        """All of an encounter is told where it began."""
        if not (meeting := self.encounters.meeting):
            return chapter.scene(cursor.place, arriving=self._arriving)
        if not self._meeting:
            scene = chapter.scene(meeting.place)
            self._meeting = scene, len(scene.beats)
        return self._meeting[0]

    def _tell(self, cursor: Cursor, event: ev.Event) -> None:
        state, meeting, chapter = cursor.state, self.encounters.meeting, self._chapter
        found = self._finds.new_in(event)
        is_new_room = self._enters_new_room(cursor, event)
        if not chapter:
            return
        scene = partial(self._scene, cursor, chapter)
        match event:
            case ev.LocationEnteredEvent("area"):
                if is_new_room:
                    chapter.explore(cursor.place)
            case ev.LocationEnteredEvent(_, _, str(dungeon_id), int(number)):
                self._arriving = True
                chapter.go_to(f"{cursor.glossary.dungeon(dungeon_id)}, level {number}")
            case ev.HexEnteredEvent() if state.outdoors:
                chapter.cross(event)
            case ev.EncounterEndedEvent(outcome) if meeting:
                self._tell_meeting(cursor, chapter, meeting, outcome)
            case ev.GameOverEvent():
                if meeting:
                    self._tell_meeting(cursor, chapter, meeting, "defeat")
                chapter.scene(cursor.place).say("The whole party had fallen.")
            case ev.ItemAcquiredEvent(origin=origin) if found:
                chapter.found_cp += found.value_cp if origin == "treasure" else 0
                scene().gain("Found" if origin == "treasure" else "Received", found, cursor.item)
            case ev.DeathEvent(target_id) if target_id in state.party:
                chapter.deaths += 1
                alone, together = self._death(cursor, event)
                scene().say_of(target_id, state.party[target_id].name, alone, together=together, in_bold=True)
            case _ if isinstance(event, _IN_THEIR_OWN_WORDS):
                self._tell_line(cursor, event)
            case ev.MemberAddedEvent(member_id, sheet):
                chapter.xp_before[member_id] = sheet.xp
                scene().say_of(member_id, sheet.name, "joined the party" if cursor.sent.seq else "set out")
            case _:
                if news := _news(event) or _news_of_the_road(event):
                    scene().say(news)
                elif deed := self._deed(cursor, event):
                    scene().say_of(deed[0], who(cursor, deed[0]).name, deed[1])
        self._sharing |= isinstance(event, ev.AdventureAwardEvent)

    def _enters_new_room(self, cursor: Cursor, event: ev.Event) -> bool:
        if not (isinstance(event, ev.LocationEnteredEvent) and event.location_kind == "area"):
            return False
        if (place := cursor.place) in self._rooms:
            return False
        self._rooms.add(place)
        return True

    def _deed(self, cursor: Cursor, event: ev.Event) -> tuple[str, str] | None:
        """Whom the event is about, and what to say of them."""
        party = cursor.state.party
        match event:
            case ev.RevivedEvent(target_id) if target_id in party:
                return target_id, "was brought back to life"
            case ev.ConditionGainedEvent(target_id, "petrified") if target_id in party:
                return target_id, "was turned to stone"
            case ev.MemberRemovedEvent(member_id, why) if party[member_id].current_hp:
                return member_id, _PARTINGS.get(why, "left the party")
            case ev.ConditionGainedEvent(target_id, "unconscious") if target_id in party:
                return target_id, "was struck senseless"
            case ev.MemberLeftInTownEvent(member_id):
                return member_id, "stayed behind"
            case ev.MemberRejoinedEvent(member_id, to_leave=False):
                return member_id, "rejoined the party"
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
            case ev.LevelDrainedEvent(member_id, level_after=int(level)) if member_id in party:
                return member_id, f"was drained to level {level}"
            case ev.FollowerGainedEvent(monster_id) if monster_id not in self._followers:
                return monster_id, "began to follow the party"
        return None

    def _death(self, cursor: Cursor, death: ev.DeathEvent) -> tuple[str, str]:
        """What to say of one who died so, and of several."""
        killer, meeting = self.killers.of(cursor, death), self.encounters.meeting
        cause = _CAUSES.get(death.cause, death.cause.replace("_", " "))
        how = f" ({cause})" if cause else ""
        if not killer:
            return f"died{how}", f"died{how}"
        one = killer.name if killer.side == "party" else counted(1, killer.kind)
        is_band = meeting and list(meeting.monsters.values()).count(killer.kind) > 1
        return f"was killed by {one}{how}", f"were killed by {plural(killer.kind) if is_band else one}{how}"

    def _tell_meeting(self, cursor: Cursor, chapter: Chapter, meeting: Meeting, outcome: str) -> None:
        scene = self._scene(cursor, chapter)
        position, self._meeting = self._meeting[1] if self._meeting else 0, None
        if kinds := Counter(meeting.monsters.values()):
            chapter.fights += meeting.fought
            foes = listed(counted(count, kind) for kind, count in kinds.items())
            scene.beats.insert(position, _ENDINGS[outcome][meeting.fought].format(foes) + ".")


def _news_of_the_road(event: ev.Event) -> str | None:
    match event:
        case ev.BearingsFoundEvent(at):
            return f"Found that it had lost its way, and was at {at}."
        case ev.TransportBoughtEvent(kind, count):
            return f"Bought {counted(count, TRANSPORT[kind].name)}."
        case ev.TransportLostEvent(kind, count) | ev.BoatsLostEvent(kind, count):
            return f"Left {counted(count, TRANSPORT[kind].name)} behind."
        case ev.EmbarkedEvent(kind, count):
            return f"Went aboard {counted(count, TRANSPORT[kind].name)}."
        case ev.DisembarkedEvent():
            return "Went ashore."
        case ev.BaggageLostEvent():
            return "Lost the baggage."
        case ev.GameDressedEvent(meals) if meals:
            return f"The kill gave food for {meals:,}."
    return None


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
