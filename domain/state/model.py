"""The state of a session. Only `evolve` writes it, and it is never a stored format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from delvelog.domain.adventure.country import Country
from delvelog.domain.adventure.document import Town
from delvelog.domain.adventure.world import Floor, World
from delvelog.domain.base.grid import TOWN, Cell, Direction, Edge, LevelKey
from delvelog.domain.base.values import FlagValue, Frozen
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.declaration import BattleDeclaration
from delvelog.domain.content.goods import Goods, Hoard, Inventory
from delvelog.domain.content.homebrew import NO_HOMEBREW, Homebrew, Origin, RowKind
from delvelog.domain.content.occupants import Occupants
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.sheets import Applicant, Company, Effect, Enchantment, Terms
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.content.terms import Ability, Alignment, Mode, Stance
from delvelog.domain.entry import Entry
from delvelog.domain.rulings.casebook import Casebook
from delvelog.domain.state.journey import Journey
from delvelog.domain.state.undos import Rewind


class Creature(Struct, kw_only=True):
    """Every field holds an immutable value, so a shallow copy is a full one."""

    id: str
    name: str
    alignment: Alignment
    max_hp: int
    current_hp: int
    effects: tuple[Effect, ...] = ()
    memorized_spells: tuple[MemorizedSpell, ...] = ()
    died_at: int | None = None
    died_of: str | None = None


class Member(Creature, kw_only=True, tag=True):
    """A character: one of the party, or an NPC adventurer."""

    class_id: str
    race: str
    level: int
    xp: int
    scores: dict[Ability, int]
    extra_languages: tuple[str, ...]
    inventory: Inventory
    carrying_treasure: bool
    spell_book: tuple[str, ...]
    # Since it last prepared spells.
    slept: bool = False
    days_short: int = 0
    terms: Terms | None = None
    paid_until: int = 0
    banked: Inventory = Inventory()
    # When it last began to memorize spells, and to learn one from a mentor.
    memorized_at: int | None = None
    mentored_at: int | None = None
    # The hit points of each level that it has gained or given back in play.
    level_hp: dict[int, int] = {}
    # A table's own figures. It is replaced and never changed.
    stats: dict[str, bool | int | str] = {}
    companion: Company | None = None
    # As a retainer: what it is owed besides wages, and whether it is back from a trip and not yet settled with.
    owed_cp: int = 0
    unsettled: bool = False
    # What its name as an employer adds to hiring rolls.
    reputation: int = 0
    # The player character who was given a companion to run; and whether the referee has taken it, or a retainer, over.
    controller_id: str | None = None
    revoked: bool = False
    # When it was last left in town.
    waits_since: int = 0


class Foe(Creature, kw_only=True, tag=True):
    template_id: str


class Group(Struct):
    id: str
    label: str
    distance_feet: int
    foe_ids: tuple[str, ...]
    carries_treasure: bool = False
    morale_checks: tuple[str, ...] = ()
    fleeing: bool = False
    routed: bool = False
    # Called up by the party, so that it earns no XP for them.
    summoned: bool = False
    # In place of its own.
    morale: int | None = None


class Encounter(Struct):
    id: str
    area_id: str | None
    started_at: int
    # The side that loses the first round.
    surprised: Literal["party", "monsters"] | None
    groups: dict[str, Group] = {}
    stance: Stance | None = None
    # Whether talk leaves the stance as it is.
    stance_fixed: bool = False
    round: int = 0
    # The rounds of a pursuit so far, while one runs.
    chase: int | None = None
    # The side of its cell by whose door the party is running.
    doorway: Direction | None = None
    ready_rounds: dict[str, int] = {}
    fire_seen: bool = False
    # By "monster id:power".
    powers_used: dict[str, int] = {}
    # The declarations for the coming round, by member.
    declared: dict[str, BattleDeclaration] = {}
    # The feet that the party has withdrawn.
    ground_given: int = 0
    # The weapons that each member has thrown.
    thrown: dict[str, tuple[str, ...]] = {}


class DoorState(Frozen):
    # None until it is first moved: then it is as the author left it.
    open: bool | None = None
    wedged: bool = False
    discovered: bool = False
    unlocked: bool = False
    # Once the party has opened it, it swings shut behind them, whoever opens it next.
    swings: bool = False
    unstuck: bool = False
    # None until it is first set: then it is as the author left it. 0 is no lock.
    wizard_lock_level: int | None = None


class LevelState(Struct):
    # Dicts stand for sets throughout, since a set has no dependable order.
    explored: dict[Cell, None] = {}
    doors: dict[Edge, DoorState] = {}
    # The doors that swing, and stand open now.
    ajar: tuple[Edge, ...] = ()
    attempts: dict[str, None] = {}
    traps: dict[str, Literal["found", "gone"]] = {}
    area_notes: dict[str, tuple[str, ...]] = {}
    hoards: dict[str, tuple[Cell, Hoard]] = {}
    emptied: dict[str, None] = {}
    piles: dict[Cell, Goods] = {}
    # How much of each pile the party brought there, and so earns no XP.
    old_wealth_cp: dict[Cell, int] = {}
    # By area: the monsters that the party last left in it.
    occupants: dict[str, Occupants] = {}
    # What the party last learned of each trap. `traps` has the truth.
    trap_beliefs: dict[str, Literal["found", "sprung", "removed"]] = {}
    # The hidden caches and ways that the party has found.
    uncovered: dict[str, None] = {}


class JournalLine(Frozen):
    text: str
    rounds: int
    adventure_id: str = ""
    speaker: str | None = None


class QuestState(Struct):
    completed: bool = False
    revealed: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    failed: bool = False


class AdventureSummary(Frozen):
    id: str
    name: str
    town: str
    won: bool = False


class Shelved(Frozen):
    """An adventure that is not in play."""

    sources: tuple[int, ...]
    # Its own fields of the state, packed.
    progress: bytes


class Past(ABC):
    """Where an undo finds earlier entries and states."""

    @abstractmethod
    def entries(self, start: int, stop: int) -> Iterable[Entry]: ...

    @abstractmethod
    def recall(self, now: "State", seq: int) -> "State":
        """A copy of the state after an entry, but for what is never undone."""


class State(Struct, kw_only=True):
    """`belonging.py` says of each field whether it is an adventure's or the campaign's."""

    # Neither of these two is saved with the rest.
    world: World
    past: Past | None = None

    session_id: str
    campaign_id: str | None
    ruleset: Ruleset
    seed: str
    # The last entry folded in.
    seq: int = -1
    # The log format and rules version last stamped on an entry.
    stamps: tuple[int, int] = (0, 0)
    erasable: bool = False
    # How many have been logged. Whoever remembers personal values must forget them when this moves.
    erasures: int = 0
    draws: dict[str, int] = {}
    # The highest number given so far to each kind of id.
    issued: dict[str, int] = {}
    rewinds: tuple[Rewind, ...] = ()

    adventure_id: str
    # The entries that brought and amended the adventure in play.
    sources: tuple[int, ...] = (0,)
    # Those that brought and amended the campaign's setting.
    setting_sources: tuple[int, ...] = ()
    adventures: tuple[AdventureSummary, ...]
    shelf: dict[str, Shelved] = {}
    # Rows that the party brought to this adventure, and where those of other adventures were defined.
    guests: Homebrew = NO_HOMEBREW
    origins: dict[tuple[RowKind, str], Origin] = {}

    mode: Mode = "town"
    clock: int = 0
    # The hour of the day when the clock began.
    start_hour: int = 8
    pace: int = 0
    turns_unchecked: int = 0
    turns_unrested: int = 0
    noisy: bool = False

    # None until the campaign first comes onto a map.
    journey: Journey | None = None
    # Whether the party is in the wilderness. Its `level` is then `TOWN`, which stands for any place with no floor plan.
    outdoors: bool = False
    # What its animals, vehicles and boats carry.
    baggage: Inventory = Inventory()

    level: LevelKey = TOWN
    cell: Cell = (0, 0)
    facing: Direction = "north"
    levels: dict[LevelKey, LevelState] = {}
    cell_effects: dict[str, tuple[Effect, ...]] = {}
    # Those that anything has ever borne, so that a command need not search the party for a rare one.
    effect_kinds: dict[str, None] = {}

    # In marching order, the dead included.
    party: dict[str, Member] = {}
    # Those who wait in town. Time does not pass for them.
    waiting: dict[str, Member] = {}
    departed: dict[str, None] = {}
    # For each id that a member has ever had, the `likeness` of the one who had it. It is empty if that one left dead.
    bearers: dict[str, str] = {}
    # By id, those of the members who have come or gone by a transfer.
    passports: dict[str, str] = {}
    # Every `character-NNNN` below this is taken.
    first_free: int = 1
    carried_in_cp: int | None = None
    set_out_with_cp: dict[str, int] = {}
    # Those that the party has ever brought from town.
    old_valuables: dict[str, None] = {}
    monster_xp: int = 0
    ill_will: int = 0
    applicants: dict[str, Applicant] = {}
    # The adventure's ids of those of its candidates who have answered a search.
    candidates_met: dict[str, None] = {}
    # The scores of one who waits to be enrolled.
    recruit: dict[Ability, int] | None = None
    # The most members who stand abreast, if the party has chosen to be narrower than the room.
    columns: int | None = None
    enchantments: dict[str, Enchantment] = {}
    templates: dict[str, ItemTemplate] = {}

    encounter: Encounter | None = None
    foes: dict[str, Foe | Member] = {}
    # The charmed who go about with the party. In an encounter they are among the `foes`, as its allies.
    followers: dict[str, Foe | Member] = {}
    # The kinds of monster whose background the referee has been told.
    introduced: dict[str, None] = {}

    flags: dict[str, FlagValue] = {}
    # The round at which each flag was last set, at which the adventure began, and at which the party last left it.
    flag_rounds: dict[str, int] = {}
    begun_at: int = 0
    left_at: int = 0
    fired: dict[str, None] = {}
    # What adventures call valuables, by instance id.
    valuable_names: dict[str, str] = {}
    # By the adventure's id for each of its characters who has joined: the member that it became.
    companions: dict[str, str] = {}
    # What waits for the end of the encounter, each with the character that it is about.
    held: tuple[tuple[str, str], ...] = ()
    journal: list[JournalLine] = []
    # Those that have been activated.
    quests: dict[str, QuestState] = {}
    # None until a first ruling is recorded.
    rulings: Casebook | None = None

    @property
    def catalog(self) -> Catalog:
        return self.world.catalog if self.guests == NO_HOMEBREW else self.world.catalog_with(self.guests)

    @property
    def floor(self) -> Floor:
        return self.world.floors[self.level]

    @property
    def here(self) -> LevelState:
        return self.levels[self.level]

    @property
    def in_town(self) -> bool:
        return self.level == TOWN and not self.outdoors

    @property
    def town(self) -> Town:
        """The one that the party is in, or was last in."""
        country = self.world.country
        return country.towns[self.trek.town_id] if country else self.world.adventure.town

    @property
    def is_home(self) -> bool:
        """Whether that is the adventure's own."""
        country = self.world.country
        return not country or self.trek.town_id == country.placement.town

    @property
    def country(self) -> Country:
        """The map, where the adventure is known to be on one."""
        assert self.world.country
        return self.world.country

    @property
    def trek(self) -> Journey:
        """The journey, where the adventure is known to be on a map."""
        assert self.journey
        return self.journey

    @property
    def scale(self) -> int:
        """Outdoors, ranges and movement are in yards."""
        return 3 if self.outdoors else 1

    @property
    def fight(self) -> Encounter:
        """The encounter, where the mode says that there is one."""
        assert self.encounter
        return self.encounter

    @property
    def living(self) -> list[Member]:
        return [member for member in self.party.values() if member.current_hp]

    def has_known(self, member_id: str) -> bool:
        """Whether it is the id of a member, present or past."""
        return member_id in self.party or member_id in self.waiting or member_id in self.departed

    def creature(self, creature_id: str) -> Member | Foe:
        return self.party.get(creature_id) or self.foes.get(creature_id) or self.followers[creature_id]

    def find_creature(self, creature_id: str) -> Member | Foe | None:
        return self.party.get(creature_id) or self.foes.get(creature_id) or self.followers.get(creature_id)

    def place(self, kind: str, name: str | None = None) -> str:
        """Names something on the party's level, or its cell, across the whole adventure."""
        return f"{kind}:{self.level[0]}:{self.level[1]}:{name or f'{self.cell[0]},{self.cell[1]}'}"
