"""The wiring of an adventure: conditions, gates, patterns, triggers and quests."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import astuple

from delvelog.domain import commands as cmd
from delvelog.domain.base.hexes import Hex
from delvelog.domain.base.values import MAX_LIST, FlagValue, Id, Name, Positive, Prose, Terse
from delvelog.domain.content.terms import Alignment, Ending, Stance, StanceCause

Consequence = (
    cmd.GrantItem
    | cmd.GrantCoins
    | cmd.AwardXP
    | cmd.SetFlag
    | cmd.SpawnMonsters
    | cmd.SpawnNpcParty
    | cmd.SetDoorState
    | cmd.PlaceParty
    | cmd.AdvanceTime
    | cmd.TakeItem
    | cmd.TakeCoins
    | cmd.EndEncounter
    | cmd.GrantValuable
    | cmd.IncrementFlag
    | cmd.RollFlag
    | cmd.DealDamage
    | cmd.Heal
    | cmd.ApplyHazard
    | cmd.LiftModifier
    | cmd.JoinParty
    | cmd.LeaveParty
    | cmd.CheckLoyalty
    | cmd.ResolveArea
    | cmd.SetHiddenState
    | cmd.SetTrapState
)
# A document names members by these words, or by the id of one of its `characters`.
SELECTORS = EVERYONE, LEADER, ACTOR, CARRIER, RETAINERS = "@party", "@first", "@actor", "@carrier", "@retainers"

MemberKind = Literal["player_character", "retainer", "companion"]
LeaveReason = Literal["removed", "deserted", "quit", "dismissed", "left", "left_behind", "retired"]


def selectors_in(command: Consequence) -> tuple[str, ...]:
    if isinstance(command, cmd.ApplyHazard | cmd.LiftModifier):
        return command.character_ids
    named = (
        command.target_id if isinstance(command, cmd.DealDamage | cmd.Heal) else getattr(command, "character_id", None)
    )
    return (named,) if named else ()


def same_value(one: object, other: object) -> bool:
    """`true` is not `1`."""
    return type(one) is type(other) and one == other


class Narrative(Terse):
    refusal: Prose = ""
    success: Prose = ""
    fired: Prose = ""
    offer: Prose = ""
    progress: Prose = ""
    completion: Prose = ""
    journal: Prose = ""
    guidance: Prose = ""
    speaker: Prose = ""
    failure: Prose = ""


SILENCE = Narrative()


class Narrated(Terse, kw_only=True):
    narrative: Narrative | None = None

    @property
    def says(self) -> Narrative:
        return self.narrative or SILENCE


class _Requirement(Terse, tag_field="condition_type", kw_only=True):
    negate: bool = False


class HasItem(_Requirement, tag="has_item"):
    item_id: Id
    consumes: bool = False


class FlagEquals(_Requirement, tag="flag_equals"):
    key: Id
    value: FlagValue


class EffectActive(_Requirement, tag="effect_active"):
    kind: Id


class FlagAtLeast(_Requirement, tag="flag_at_least"):
    key: Id
    value: Positive


class TimeOfDay(_Requirement, tag="time_of_day"):
    period: Literal["day", "night"]


class KeyedGroup(_Requirement, tag="keyed_group"):
    dungeon_id: Id
    level_number: Positive
    area_id: Id
    state: Literal["calm", "present", "gone"]


class PartyCoin(_Requirement, tag="party_coin"):
    value_cp: Positive


class HasMember(_Requirement, tag="member"):
    class_id: Id | None = None
    min_level: Positive | None = None
    alignment: Alignment | None = None
    character_ref: Id | None = None


class TrapState(_Requirement, tag="trap_state"):
    dungeon_id: Id
    level_number: Positive
    state: Literal["found", "sprung", "removed"]
    area_id: Id | None = None
    feature_id: Id | None = None


Alternative = (
    HasItem | FlagEquals | EffectActive | FlagAtLeast | TimeOfDay | KeyedGroup | PartyCoin | HasMember | TrapState
)


class AnyOf(_Requirement, tag="any_of"):
    conditions: Annotated[tuple[Alternative, ...], Meta(min_length=1, max_length=MAX_LIST)]


Requirement = Alternative | AnyOf
Requirements = Annotated[tuple[Requirement, ...], Meta(max_length=MAX_LIST)]


class Gate(Narrated):
    condition: Requirement | None = None
    conditions: Requirements = ()

    @property
    def needs(self) -> tuple[Requirement, ...]:
        """All of these must hold."""
        return (self.condition,) if self.condition else self.conditions


class _Pattern(Terse, tag_field="pattern_type"):
    """With every field filled in, it also stands for something that has happened."""

    @property
    def subject(self) -> "_Pattern":
        """Without the fields that may be left out. A pattern has the subject of all that it fits."""
        optional = len(self.__struct_defaults__)
        return type(self)(*astuple(self)[:-optional]) if optional else self

    def fits(self, happening: "_Pattern") -> bool:
        if not self.__struct_defaults__:
            return self == happening
        return self.subject == happening.subject and all(
            wanted is None or same_value(wanted, actual)
            for wanted, actual in zip(astuple(self), astuple(happening), strict=True)
        )


class AreaEntered(_Pattern, tag="area_entered"):
    dungeon_id: Id
    level_number: Positive
    area_id: Id


class LevelEntered(_Pattern, tag="level_entered"):
    dungeon_id: Id
    level_number: Positive


class DungeonEntered(_Pattern, tag="dungeon_entered"):
    dungeon_id: Id


class TownEntered(_Pattern, tag="town_entered"):
    town_id: Id | None = None


class HexEntered(_Pattern, tag="hex_entered"):
    at: Hex


class ItemAcquired(_Pattern, tag="item_acquired"):
    item_id: Id


class TreasureSold(_Pattern, tag="treasure_sold"):
    item_id: Id


class MonsterDefeated(_Pattern, tag="monster_defeated"):
    template_id: Id
    outcome: Literal["slain", "routed"] | None = None


class FlagSet(_Pattern, tag="flag_set"):
    key: Id
    value: FlagValue | None = None


class FeatureUsed(_Pattern, tag="feature_used"):
    feature_id: Id
    use_id: Name | None = None
    dungeon_id: Id | None = None
    level_number: Positive | None = None
    town_id: Id | None = None


class DawnDusk(_Pattern, tag="dawn_dusk"):
    moment: Literal["dawn", "dusk"]


class TimeElapsed(_Pattern, tag="time_elapsed"):
    turns: Positive
    since_flag: Id | None = None
    repeats: bool = False

    @property
    def subject(self) -> "TimeElapsed":
        return self


class EncounterStarted(_Pattern, tag="encounter_started"):
    template_id: Id | None = None


class EncounterEnded(_Pattern, tag="encounter_ended"):
    template_id: Id | None = None
    outcome: Ending | None = None


class ParleyAnswered(_Pattern, tag="parley_answered"):
    template_id: Id | None = None
    stance: Stance | None = None


class StanceChanged(_Pattern, tag="stance_changed"):
    template_id: Id | None = None
    stance: Stance | None = None
    cause: StanceCause | None = None


class MemberJoined(_Pattern, tag="member_joined"):
    character_ref: Id | None = None
    kind: MemberKind | None = None


class MemberLeft(_Pattern, tag="member_left"):
    character_ref: Id | None = None
    reason: LeaveReason | None = None


class MemberDied(_Pattern, tag="member_died"):
    character_ref: Id | None = None


EncounterPattern = EncounterStarted | EncounterEnded | ParleyAnswered | StanceChanged
MemberPattern = MemberJoined | MemberLeft | MemberDied
Pattern = (
    AreaEntered
    | LevelEntered
    | DungeonEntered
    | TownEntered
    | HexEntered
    | ItemAcquired
    | TreasureSold
    | MonsterDefeated
    | FlagSet
    | FeatureUsed
    | DawnDusk
    | TimeElapsed
    | EncounterPattern
    | MemberPattern
)


class Trigger(Narrated):
    id: Id
    when: Pattern
    conditions: tuple[Requirement, ...] = ()
    repeatable: bool = False
    consequences: tuple[Consequence, ...] = ()
    name: Name = ""
    chance_in_six: Annotated[int, Meta(ge=1, le=5)] | None = None

    @property
    def patterns(self) -> list[Pattern]:
        return [self.when]


class Clause(Terse):
    pattern: Pattern
    conditions: tuple[Requirement, ...] = ()


class Objective(Narrated):
    id: Id
    when: Clause
    name: Name = ""
    hidden: bool = False
    reveal_when: Clause | None = None


class Quest(Narrated):
    id: Id
    name: Id
    objectives: Annotated[tuple[Objective, ...], Meta(min_length=1)]
    activation: Clause | None = None
    rewards: tuple[Consequence, ...] = ()
    completion: Literal["all", "any"] = "all"
    concludes_adventure: bool = False
    failure: Clause | None = None
    wins_on: Literal["completion", "return"] = "completion"

    def is_fulfilled_by(self, objectives_done: int) -> bool:
        return objectives_done >= (1 if self.completion == "any" else len(self.objectives))

    @property
    def patterns(self) -> list[Pattern]:
        goals = (clause for each in self.objectives for clause in (each.when, each.reveal_when))
        return [clause.pattern for clause in (self.activation, self.failure, *goals) if clause]
