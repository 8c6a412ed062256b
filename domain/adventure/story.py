"""The wiring of an adventure: gates, triggers and quests."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain import commands as cmd
from delvelog.domain.base.values import FlagValue, Id, Name, Positive, Terse

Prose = Annotated[str, Meta(max_length=20_000)]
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
)
# Those that name a member, which a document does by one of these words.
Personal = cmd.GrantItem | cmd.GrantCoins | cmd.AwardXP | cmd.TakeItem | cmd.TakeCoins
EVERYONE, LEADER, CARRIER = "@party", "@first", "@carrier"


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


SILENCE = Narrative()


class Narrated(Terse, kw_only=True):
    narrative: Narrative | None = None

    @property
    def says(self) -> Narrative:
        return self.narrative or SILENCE


class HasItem(Terse, tag_field="condition_type", tag="has_item"):
    item_id: Id
    consumes: bool = False


class FlagEquals(Terse, tag_field="condition_type", tag="flag_equals"):
    key: Id
    value: FlagValue


class EffectActive(Terse, tag_field="condition_type", tag="effect_active"):
    kind: Id


Requirement = HasItem | FlagEquals | EffectActive


class Gate(Narrated):
    condition: Requirement


class _Pattern(Terse, tag_field="pattern_type"):
    pass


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
    pass


class ItemAcquired(_Pattern, tag="item_acquired"):
    item_id: Id


class MonsterDefeated(_Pattern, tag="monster_defeated"):
    template_id: Id


class FlagSet(_Pattern, tag="flag_set"):
    key: Id
    value: FlagValue | None = None


class FeatureUsed(_Pattern, tag="feature_used"):
    feature_id: Id


Pattern = (
    AreaEntered | LevelEntered | DungeonEntered | TownEntered | ItemAcquired | MonsterDefeated | FlagSet | FeatureUsed
)


class Trigger(Narrated):
    id: Id
    when: Pattern
    conditions: tuple[Requirement, ...] = ()
    repeatable: bool = False
    consequences: tuple[Consequence, ...] = ()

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

    def is_fulfilled_by(self, objectives_done: int) -> bool:
        return objectives_done >= (1 if self.completion == "any" else len(self.objectives))

    @property
    def patterns(self) -> list[Pattern]:
        clauses = [self.activation, *(clause for each in self.objectives for clause in (each.when, each.reveal_when))]
        return [clause.pattern for clause in clauses if clause]
