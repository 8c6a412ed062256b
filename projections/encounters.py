"""What the state does not keep of a fight: how an encounter has gone so far, and whose doing a wound or a death was."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import DealDamage
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.figures import has
from delvelog.domain.rules.names import in_words
from delvelog.domain.state import Member
from delvelog.projections.cursor import Cursor, Place, Reader

TRAP = "a trap"

# Nobody brings these about, whoever acted last.
_BLAMELESS = ("ruling", "spent")


class Who(Frozen):
    id: str | None
    name: str
    # A member's class, or what a monster is.
    kind: str
    side: Literal["party", "allies", "monsters"]


def who(cursor: Cursor, creature_id: str) -> Who:
    if creature_id == TRAP:
        return Who(None, TRAP, "trap", "monsters")
    state, glossary = cursor.state, cursor.glossary
    name, creature = glossary.creature(creature_id) or in_words(creature_id), state.find_creature(creature_id)
    if creature_id in glossary.names.ranks:
        kind = glossary.row("class", creature.class_id) if isinstance(creature, Member) else ""
        return Who(creature_id, name, kind, "party")
    is_ally = creature and creature.effects and has(creature, "charmed")
    return Who(creature_id, name, glossary.species(creature_id), "allies" if is_ally else "monsters")


@dataclass
class Meeting:
    """One encounter, as far as it has gone."""

    start: ev.EncounterStartedEvent
    place: Place
    # Each monster that was met as a foe, and what it is.
    monsters: dict[str, str] = field(default_factory=dict)
    fought: bool = False
    rounds: int = 0
    xp: int = 0


class Encounters(Reader):
    """It learns of an event after the other readers have been shown it beforehand."""

    handles = (
        *(ev.EncounterStartedEvent, ev.GroupAppearedEvent, ev.SummonedEvent, ev.FollowersJoinedEvent),
        *(ev.BattleStartedEvent, ev.AttackEvent, ev.BattleRoundEvent, ev.MonsterDefeatedEvent),
        *(ev.EncounterEndedEvent, ev.GameOverEvent),
    )

    def __init__(self) -> None:
        self.meeting: Meeting | None = None

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        if isinstance(event, ev.EncounterStartedEvent):
            self.meeting = Meeting(event, cursor.place)
        if not (meeting := self.meeting):
            return
        match event:
            case ev.AttackEvent() | ev.BattleStartedEvent():
                meeting.fought = True
            case ev.BattleRoundEvent():
                meeting.rounds += 1
            case ev.MonsterDefeatedEvent(xp=xp):
                meeting.xp += xp
            case ev.GroupAppearedEvent(_, label, monster_ids):
                meeting.monsters |= dict.fromkeys(monster_ids, label)
            case ev.SummonedEvent(caster_id, group_id) if who(cursor, caster_id).side != "monsters":
                self._leave_out(cursor, meeting, group_id)
            case ev.FollowersJoinedEvent(group_id):
                self._leave_out(cursor, meeting, group_id)
            case ev.EncounterEndedEvent() | ev.GameOverEvent():
                self.meeting = None

    @staticmethod
    def _leave_out(cursor: Cursor, meeting: Meeting, group_id: str) -> None:
        for ally_id in cursor.state.fight.groups[group_id].foe_ids:
            meeting.monsters.pop(ally_id, None)


class Killers(Reader):
    """A death's event gives only its cause, so those before it must tell. Secret ones trace more slow deaths."""

    handles = (
        *(ev.ClockMovedEvent, ev.BattleRoundEvent, ev.EncounterEndedEvent, ev.AttackEvent, ev.SpellCastEvent),
        *(ev.TurningEvent, ev.PowerUsedEvent, ev.ItemUsedEvent, ev.TrapSprungEvent, ev.DamageDealtEvent),
        *(ev.EffectAttachedEvent, ev.EffectExpiredEvent, ev.ConditionGainedEvent, ev.DeathEvent),
    )

    def __init__(self) -> None:
        # The entry in which someone last attacked, cast or used a power, or a trap was sprung; who; and the event.
        self._act: tuple[int, str, ev.Event] | None = None
        self._wounder: str | None = None
        # By victim, and then by effect or condition.
        self._afflicters: dict[str, dict[str, str]] = {}
        # By id, the effects that harm or kill and were laid in an encounter, and that encounter.
        self._laid_in: dict[str, str] = {}
        # The entry in which the clock last moved, and the effects that have wounded since.
        self._tick: tuple[int, set[str]] = -1, set()
        # If an effect has just wounded or run its course: the entry, its bearer, a death's cause, and the effect's id.
        self._toll: tuple[tuple[int, str, str], str] | None = None

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        match event:
            case ev.ClockMovedEvent():
                self._act, self._tick = None, (cursor.entry.seq, set())
            case ev.BattleRoundEvent() | ev.EncounterEndedEvent():
                self._act = None
            case ev.EffectAttachedEvent(target_id, effect):
                self._afflict(cursor, target_id, effect.kind)
                if (effect.fatal or effect.damage) and cursor.state.encounter:
                    self._laid_in[effect.effect_id] = cursor.state.encounter.id
            case ev.EffectExpiredEvent(target_id, effect_id, kind) if effect_id in self._laid_in:
                self._toll = (cursor.entry.seq, target_id, kind), effect_id
            case (
                ev.AttackEvent(attacker_id=actor_id)
                | ev.SpellCastEvent(caster_id=actor_id)
                | ev.TurningEvent(caster_id=actor_id)
                | ev.PowerUsedEvent(monster_id=actor_id)
                | ev.ItemUsedEvent(character_id=actor_id)
            ):
                self._act = cursor.entry.seq, actor_id, event
            case ev.TrapSprungEvent():
                self._act = cursor.entry.seq, TRAP, event
            case ev.DamageDealtEvent(target_id):
                self._wounder, lasting = self.wounder(cursor, event)
                self._toll = ((cursor.entry.seq, target_id, "wounds"), lasting.effect_id) if lasting else None
                if lasting:
                    self._tick[1].add(lasting.effect_id)
            case ev.ConditionGainedEvent(target_id, condition):
                self._afflict(cursor, target_id, condition)
            case ev.DeathEvent(target_id):
                self._afflicters.pop(target_id, None)

    def act(self, cursor: Cursor) -> tuple[str, ev.Event] | tuple[None, None]:
        """Who is acting at this point of the entry, as a creature's id or `TRAP`, and the event that says so."""
        return self._act[1:] if self._act and self._act[0] == cursor.entry.seq else (None, None)

    def wounder(self, cursor: Cursor, wound: ev.DamageDealtEvent) -> tuple[str | None, Effect | None]:
        """Whose doing a wound is, and the lasting effect that dealt it, if one did."""
        if actor_id := wound.attacker_id or self.act(cursor)[0]:
            return actor_id, None
        keys = {*wound.keys, "magic"}
        for effect in self._harming(cursor, wound.target_id):
            if effect.damage and keys == {*effect.harms_as, "magic"}:
                maker = effect.maker if cursor.glossary.creature(effect.maker or "") else None
                return maker or self._afflicters.get(wound.target_id, {}).get(effect.kind), effect
        return None, None

    def _harming(self, cursor: Cursor, target_id: str) -> Iterator[Effect]:
        """Those of a creature's effects that are due, and then those that lie where the party stands."""
        state, (seq, spent) = cursor.state, self._tick
        bearer = state.find_creature(target_id)
        for effect in bearer.effects if bearer and seq == cursor.entry.seq else ():
            age = state.clock - effect.since
            if effect.every and age > 0 and not age % effect.every and effect.effect_id not in spent:
                yield effect
        if state.cell_effects and target_id in state.party and not isinstance(cursor.entry.command, DealDamage):
            yield from state.cell_effects.get(state.place("cell"), ())

    def encounter_of(self, cursor: Cursor, death: ev.DeathEvent) -> str | None:
        """The one that brought a death about: for a slow one, that in which the harm was done."""
        toll, now = self._toll, cursor.state.encounter.id if cursor.state.encounter else None
        is_slow = toll and toll[0] == (cursor.entry.seq, death.target_id, death.cause)
        return self._laid_in.get(toll[1], now) if toll and is_slow else now

    def of(self, cursor: Cursor, death: ev.DeathEvent) -> Who | None:
        """Ask before the death is folded."""
        if death.cause in _BLAMELESS:
            return None
        afflicters = self._afflicters.get(death.target_id, {})
        affliction = {"lost": "swallowed", "poison": "poisoned"}.get(death.cause, death.cause)
        slow = self.act(cursor)[0] or afflicters.get(death.cause) or afflicters.get(affliction)
        killer_id = self._wounder if death.cause == "wounds" else slow
        return who(cursor, killer_id) if killer_id else None

    def _afflict(self, cursor: Cursor, target_id: str, affliction: str) -> None:
        if actor_id := self.act(cursor)[0]:
            self._afflicters.setdefault(target_id, {})[affliction] = actor_id
