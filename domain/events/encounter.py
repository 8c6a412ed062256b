"""Meeting monsters, fleeing them, and the course of a battle."""

from typing import Literal

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.sheets import Sheet
from delvelog.domain.values import Alignment, Frozen, Stance

Outcome = Literal["victory", "evaded", "escaped", "ended"]
Side = Literal["party", "monsters"]


class SurpriseRolledEvent(SecretEvent, tag="encounter.surprise.rolled"):
    side: Side
    threshold: int
    roll: int
    surprised: bool


class EncounterStartedEvent(PublicEvent, tag="encounter.started"):
    encounter_id: str
    area_id: str | None
    party_surprised: bool
    monsters_surprised: bool


class GroupAppearedEvent(PublicEvent, tag="encounter.group.appeared"):
    group_id: str
    label: str
    monster_ids: tuple[str, ...]
    distance_feet: int


class MonstersSpawnedEvent(SecretEvent, tag="session.monsters.spawned"):
    group_id: str
    template_id: str
    name: str
    alignment: Alignment
    # By monster id.
    hit_points: dict[str, int]
    carry_treasure: bool


class NpcPartySpawnedEvent(SecretEvent, tag="encounter.npc_party.spawned"):
    group_id: str
    party_kind: Literal["basic", "expert"]
    # By NPC id.
    sheets: dict[str, Sheet]


class ReactionRolledEvent(SecretEvent, tag="encounter.reaction.rolled"):
    roll: int
    modifier: int
    result: Stance


class StanceChangedEvent(PublicEvent, tag="encounter.stance.changed"):
    stance: Stance


class EncounterRoundEvent(PublicEvent, tag="encounter.round.passed"):
    pass


class EvadedEvent(PublicEvent, tag="encounter.evasion.succeeded"):
    pass


class PursuedEvent(PublicEvent, tag="encounter.evasion.pursuit"):
    gap_feet: int


class PursuitRoundEvent(PublicEvent, tag="encounter.pursuit.round"):
    round: int
    gap_feet: int


class PursuersDistractedEvent(PublicEvent, tag="encounter.pursuit.distracted"):
    pass


class CaughtEvent(PublicEvent, tag="encounter.pursuit.caught"):
    pass


class EscapedEvent(PublicEvent, tag="encounter.pursuit.escaped"):
    pass


class EncounterEndedEvent(PublicEvent, tag="encounter.ended"):
    outcome: Outcome


class BattleStartedEvent(PublicEvent, tag="battle.started"):
    pass


class BattleRoundEvent(PublicEvent, tag="battle.round.started"):
    round: int


class Initiative(Frozen):
    # "party", "monsters", or a creature's id.
    key: str
    roll: int
    modifier: int


class InitiativeRolledEvent(PublicEvent, tag="combat.initiative.rolled"):
    entries: tuple[Initiative, ...]
    first: Side


class GroupMovedEvent(PublicEvent, tag="battle.group.moved"):
    group_id: str
    distance_feet: int


class WeaponSpentEvent(PublicEvent, tag="battle.weapon.spent"):
    character_id: str
    # The first round in which it can fire again.
    ready_round: int


class MoraleCheckedEvent(SecretEvent, tag="combat.morale.checked"):
    group_id: str
    occasion: Literal["first_death", "half_down"]
    score: int
    roll: int
    held: bool


class GroupFledEvent(PublicEvent, tag="battle.side.fled"):
    group_id: str


class MonstersLeftBehindEvent(PublicEvent, tag="battle.group.left_behind"):
    group_id: str
    source_group_id: str
    monster_ids: tuple[str, ...]


class GroupRoutedEvent(PublicEvent, tag="battle.group.routed"):
    group_id: str


class MonsterDefeatedEvent(PublicEvent, tag="battle.monster.defeated"):
    monster_id: str
    template_id: str
    outcome: Literal["slain", "routed"]
    xp: int


class BattleWonEvent(PublicEvent, tag="battle.ended.victory"):
    pass


class BattleFledEvent(PublicEvent, tag="battle.ended.fled"):
    pass


class BattleLostEvent(PublicEvent, tag="battle.ended.defeat"):
    pass
