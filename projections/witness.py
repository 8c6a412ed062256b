"""Who is who, where the party is and whom it is facing, for a reader that has only a log's events."""

from dataclasses import dataclass, field
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.base.values import Frozen
from delvelog.domain.rules.names import in_words
from delvelog.projections.killers import TRAP, Killers
from delvelog.projections.story import adventure_after
from delvelog.projections.text.narration import Narrator

Side = Literal["party", "allies", "monsters"]


class Place(Frozen):
    """With no area it is a corridor, and with no dungeon it is the town."""

    adventure_id: str
    adventure: str
    dungeon_id: str | None = None
    dungeon: str | None = None
    level: int | None = None
    area_id: str | None = None
    area: str | None = None


@dataclass(slots=True)
class Creature:
    name: str
    # A member's class, or what a monster is.
    kind: str
    side: Side
    level: int = 0
    xp: int = 0
    dead: bool = False


@dataclass
class Meeting:
    """One encounter, as far as it has gone."""

    encounter_id: str
    place: Place
    keyed: bool
    party_surprised: bool
    monsters_surprised: bool
    monster_ids: list[str] = field(default_factory=list)
    fought: bool = False
    rounds: int = 0
    deaths: list[str] = field(default_factory=list)
    xp: int = 0


class Witness:
    """It knows no more than the events that it is given, and the names that its narrator has for them."""

    def __init__(self, narrator: Narrator) -> None:
        self._narrator, self.glossary = narrator, narrator.glossary
        self.killers = Killers()
        self.clock = 0
        self.party: dict[str, Creature] = {}
        self.meeting: Meeting | None = None
        self._creatures: dict[str, Creature] = {}
        self._groups: dict[str, tuple[str, ...]] = {}
        # What each magic item is. Only a secret event says so.
        self.enchantments: dict[str, str] = {}
        self._adventure_id, self._adventure = "", ""
        self._level: LevelKey | None = None
        self._cell = 0, 0

    def creature(self, creature_id: str) -> Creature:
        return self._creatures.get(creature_id) or Creature(in_words(creature_id), "", "monsters")

    def name(self, some_id: str) -> str:
        """Of a creature or a group. A side is its own name."""
        return self._narrator.names.get(some_id, some_id)

    def killer(self, death: ev.DeathEvent) -> tuple[str | None, Creature | None]:
        killer_id = self.killers.of(death)
        if killer_id == TRAP:
            return None, Creature(TRAP, "trap", "monsters")
        return killer_id, self.creature(killer_id) if killer_id else None

    def item(self, item_id: str) -> str:
        """By its true name, if the events have told that."""
        template_id = self.enchantments.get(item_id)
        return self.glossary.kind(template_id) if template_id else self.glossary.item(item_id)

    @property
    def place(self) -> Place:
        if not self._level:
            return Place(self._adventure_id, self._adventure)
        (dungeon_id, number), world = self._level, self.glossary.world
        area = world.floors[self._level].areas.get(self._cell) if world and self._level in world.levels else None
        room = (area.id, self.glossary.area(dungeon_id, number, area.id)) if area else (None, None)
        return Place(self._adventure_id, self._adventure, dungeon_id, self.glossary.dungeon(dungeon_id), number, *room)

    def learn(self, event: ev.Event) -> None:
        match event:
            case ev.PartyMovedEvent(x, y):
                self._cell = x, y
                return
            case ev.ClockMovedEvent(rounds):
                self.clock = rounds
            case ev.LocationEnteredEvent(_, _, dungeon_id, number):
                self._level = None if dungeon_id is None or number is None else (dungeon_id, number)
            case ev.SessionStartedEvent(name) | ev.AdventureEvent(name=name):
                self._adventure_id, self._adventure = adventure_after(event, self._adventure_id), name
            case ev.ItemEnchantedEvent(instance_id, enchantment):
                self.enchantments[instance_id] = enchantment.template_id
            case _:
                self._learn_of_creatures(event)
                self._learn_of_meeting(event)
        self.killers.learn(event)

    def _learn_of_creatures(self, event: ev.Event) -> None:
        match event:
            case ev.MemberAddedEvent(member_id, sheet):
                member = Creature(sheet.name, self._class(sheet.class_id), "party", sheet.level, sheet.xp)
                member.dead = not sheet.current_hp
                self.party[member_id] = self._creatures[member_id] = member
            case ev.MemberRemovedEvent(member_id):
                self.party.pop(member_id, None)
            case ev.GroupAppearedEvent(group_id, label, monster_ids):
                self._groups[group_id] = monster_ids
                for each in monster_ids:
                    self._creatures.setdefault(each, Creature(self._narrator.names.get(each, label), label, "monsters"))
            case ev.SummonedEvent(caster_id, group_id) if self.creature(caster_id).side != "monsters":
                for each in self._groups.get(group_id, ()):
                    self.creature(each).side = "allies"
            case ev.FollowerGainedEvent(monster_id):
                self.creature(monster_id).side = "allies"
            case ev.FollowerLostEvent(monster_id):
                self.creature(monster_id).side = "monsters"
            case ev.DeathEvent(target_id) | ev.RevivedEvent(target_id):
                self.creature(target_id).dead = isinstance(event, ev.DeathEvent)
            case ev.XpAwardedEvent(member_id, xp_after=xp) | ev.XpAdjustedEvent(member_id, xp_after=xp):
                self.creature(member_id).xp = xp
            case ev.LevelGainedEvent(member_id, level) | ev.LevelLostEvent(member_id, level):
                self.creature(member_id).level = level
            case ev.LevelDrainedEvent(member_id, level_after=int(level), xp_after=int(xp)):
                member = self.creature(member_id)
                member.level, member.xp = level, xp
            case ev.ClassChosenEvent(member_id, class_id, level, xp):
                member = self.creature(member_id)
                member.kind, member.level, member.xp = self._class(class_id), level, xp

    def _learn_of_meeting(self, event: ev.Event) -> None:
        if isinstance(event, ev.EncounterStartedEvent):
            surprise = event.party_surprised, event.monsters_surprised
            self.meeting = Meeting(event.encounter_id, self.place, event.area_id is not None, *surprise)
        if not (meeting := self.meeting):
            return
        match event:
            case ev.GroupAppearedEvent(monster_ids=monster_ids):
                meeting.monster_ids += [each for each in monster_ids if self.creature(each).side == "monsters"]
            case ev.SummonedEvent():
                meeting.monster_ids = [each for each in meeting.monster_ids if self.creature(each).side == "monsters"]
            case ev.BattleStartedEvent() | ev.AttackEvent():
                meeting.fought = True
            case ev.BattleRoundEvent():
                meeting.rounds += 1
            case ev.DeathEvent(target_id):
                meeting.deaths.append(target_id)
            case ev.MonsterDefeatedEvent(xp=xp):
                meeting.xp += xp
            case ev.EncounterEndedEvent() | ev.GameOverEvent():
                self.meeting, self._groups = None, {}

    def _class(self, class_id: str) -> str:
        row = self.glossary.catalog.classes.get(class_id)
        return row.name if row else in_words(class_id)
