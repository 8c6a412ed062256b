"""Whose doing a death was. The event of a death gives only its cause, so the events before it must tell."""

from delvelog.domain import events as ev

TRAP = "a trap"

# Nobody brings these about, whoever acted last.
_BLAMELESS = ("ruling", "spent")


class Killers:
    """Give it each event in order. It needs none of the secret ones, though they trace more slow deaths."""

    def __init__(self) -> None:
        # Whoever is attacking, casting or using a power at this point of the entry, or the trap that was sprung.
        self._acting: str | None = None
        self._wounder: str | None = None
        # By victim, and then by effect or condition.
        self._afflicters: dict[str, dict[str, str]] = {}

    def begin_entry(self) -> None:
        self._acting = None

    def learn(self, event: ev.Event) -> None:
        match event:
            case ev.ClockMovedEvent() | ev.BattleRoundEvent() | ev.EncounterEndedEvent():
                self._acting = None
            case (
                ev.AttackEvent(attacker_id=actor_id)
                | ev.SpellCastEvent(caster_id=actor_id)
                | ev.TurningEvent(caster_id=actor_id)
                | ev.PowerUsedEvent(monster_id=actor_id)
                | ev.ItemUsedEvent(character_id=actor_id)
            ):
                self._acting = actor_id
            case ev.TrapSprungEvent():
                self._acting = TRAP
            case ev.DamageDealtEvent(attacker_id=attacker_id):
                self._wounder = attacker_id or self._acting
            case ev.EffectAttachedEvent(target_id, effect):
                self._afflict(target_id, effect.kind)
            case ev.ConditionGainedEvent(target_id, condition):
                self._afflict(target_id, condition)
            case ev.DeathEvent(target_id):
                self._afflicters.pop(target_id, None)

    def of(self, death: ev.DeathEvent) -> str | None:
        """A creature's id, or `TRAP`, or None. Ask before it learns of the death."""
        if death.cause in _BLAMELESS:
            return None
        if death.cause == "wounds":
            return self._wounder
        afflicters = self._afflicters.get(death.target_id, {})
        affliction = {"lost": "swallowed", "poison": "poisoned"}.get(death.cause, death.cause)
        return self._acting or afflicters.get(death.cause) or afflicters.get(affliction)

    def _afflict(self, target_id: str, affliction: str) -> None:
        if self._acting:
            self._afflicters.setdefault(target_id, {})[affliction] = self._acting
