"""The game at one moment. A player's view is built from what players may know, and the referee's adds to it."""

from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from delvelog.domain.adventure.document import Area, Dungeon, Feature, KeyedEncounter, Level, ServiceKind, Town
from delvelog.domain.adventure.spoilers import public_id
from delvelog.domain.base.grid import Cell, LevelKey
from delvelog.domain.base.values import FlagValue, Frozen
from delvelog.domain.commands import BattleDeclaration, Location
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.sheets import Applicant, Enchantment
from delvelog.domain.content.terms import Ability, Condition, Mode, Stance
from delvelog.domain.rules.combat.declare import pending
from delvelog.domain.rules.creatures.figures import conditions, hit_points, is_mobile
from delvelog.domain.rules.creatures.sides import (
    allies,
    declarers,
    front_rank,
    groups_left,
    is_reloading,
    out_of_hand,
    standing,
)
from delvelog.domain.rules.monsters.leaders import is_leader
from delvelog.domain.rules.party.control import controller_of
from delvelog.domain.rules.party.retainers import owed_cp
from delvelog.domain.rules.places.bearings import known_sites
from delvelog.domain.rules.places.daylight import hour_of, is_daytime
from delvelog.domain.rules.places.discoveries import features_in_sight
from delvelog.domain.rules.places.gates import read_aloud
from delvelog.domain.rules.story.quests import is_revealed, quest_status
from delvelog.domain.state import TOWN, State
from delvelog.domain.state.model import AdventureSummary, JournalLine
from delvelog.projections.views.journeys import JourneyView, journey_view, with_the_truth
from delvelog.projections.views.maps import LevelMap, explored_maps
from delvelog.projections.views.sheets import MemberView, as_seen, member_view, own_copy, partys_magic, shared_sheets
from delvelog.projections.views.spoilers import PublicIds
from delvelog.projections.views.surroundings import (
    CacheView,
    FeatureView,
    Surroundings,
    feature_view,
    surroundings_view,
)


class DungeonView(Frozen):
    id: str
    name: str


class ServiceView(Frozen):
    kind: ServiceKind
    name: str
    description: str


class AdventureView(Frozen):
    name: str
    town: str
    dungeons: tuple[DungeonView, ...]
    id: str = ""
    # The town's. With none, it has every kind.
    services: tuple[ServiceView, ...] = ()


F = TypeVar("F", CacheView, FeatureView)


class FoeView(Frozen):
    id: str
    conditions: tuple[Condition, ...]
    # A leader, a chief or a bodyguard, who stands out from the rest.
    leader: bool = False


class GroupView(Frozen):
    id: str
    label: str
    count: int
    distance_feet: int
    fleeing: bool
    monsters: tuple[FoeView, ...]


class EncounterView(Frozen):
    id: str
    groups: tuple[GroupView, ...]
    stance: Stance | None
    round: int
    pursued: bool
    declarers: tuple[str, ...]
    front_rank: tuple[str, ...]
    immobile: tuple[str, ...]
    reloading: tuple[str, ...]
    # Monsters that fight for the party, charmed or summoned.
    allies: tuple[str, ...]
    # The pending declarations, in marching order.
    declared: tuple[BattleDeclaration, ...] = ()
    # By member, the weapons that it has thrown and has no more of.
    thrown: dict[str, tuple[str, ...]] = {}


class ObjectiveView(Frozen):
    id: str
    name: str
    complete: bool


class QuestView(Frozen):
    id: str
    name: str
    status: str
    offer: str
    objectives: tuple[ObjectiveView, ...]


class FollowerView(Frozen):
    id: str
    name: str
    conditions: tuple[Condition, ...]


class _ViewKeywords(Frozen, kw_only=True):
    """A view's newer fields. As keywords with defaults, they leave the released fields in their places."""

    # Every adventure of the campaign, in the order in which they began.
    adventures: tuple[AdventureSummary, ...] = ()
    # The charmed who go about with the party. In an encounter they are among its `allies` instead.
    followers: tuple[FollowerView, ...] = ()
    # The members who were left behind in town.
    waiting: tuple[MemberView, ...] = ()
    # What the author wrote for the players, of the town that they are in.
    town_read_aloud: str = ""
    # Its house rules and options are no secret.
    ruleset: Ruleset = Ruleset()
    # From 0 to 23.
    hour: int = 0
    daytime: bool = True
    # What there is to `interact` with, while the party is in town.
    town_features: tuple[FeatureView, ...] = ()
    # Those who are for hire in town, and the scores of a recruit who waits there to be enrolled.
    applicants: tuple[Applicant, ...] = ()
    recruit: dict[Ability, int] | None = None
    # The most members who stand abreast, if the party has chosen a number.
    columns: int | None = None
    # By retainer or companion, the player character whose player gives its orders. None is the referee.
    controllers: dict[str, str | None] = {}
    # By retainer, what it would be paid now.
    owed_cp: dict[str, int] = {}
    # None unless the adventure is placed in a setting.
    journey: JourneyView | None = None


class PlayerView(_ViewKeywords):
    seq: int
    mode: Mode
    clock_rounds: int
    adventure: AdventureView
    location: Location
    # None in town, and in the wilderness.
    surroundings: Surroundings | None
    party: tuple[MemberView, ...]
    encounter: EncounterView | None
    journal: tuple[JournalLine, ...]
    quests: tuple[QuestView, ...]
    map: tuple[LevelMap, ...]


class FoeStatus(Frozen):
    id: str
    name: str
    current_hp: int
    max_hp: int


class RefereeView(PlayerView):
    flags: dict[str, FlagValue]
    fired_triggers: tuple[str, ...]
    monsters: tuple[FoeStatus, ...]
    # What the party's magic items really are, by their ids.
    magic_items: dict[str, Enchantment]
    # What the author wrote for the referee: of this level, this area and the quests in play.
    guidance: tuple[str, ...]


class Glance(Frozen):
    """The heart of a view, for a reader that looks after every entry. It shares its sheets with later glances."""

    seq: int
    mode: Mode
    clock_rounds: int
    adventure: AdventureView
    location: Location
    surroundings: Surroundings | None
    party: tuple[MemberView, ...]
    encounter: EncounterView | None
    quests: tuple[QuestView, ...]
    map: tuple[LevelMap, ...]
    followers: tuple[FollowerView, ...]
    journey: JourneyView | None


class RefereeGlance(Glance):
    monsters: tuple[FoeStatus, ...]
    guidance: tuple[str, ...]


G = TypeVar("G", bound=Glance)


def player_view(state: State, journal: int | None = None) -> PlayerView:
    """`journal` is how many of the journal's latest lines to give; None for all."""
    view = PlayerView(**_view_fields(state, player_glance(state), journal))
    return replace(view, town_features=_with_public_ids(view.town_features)) if view.town_features else view


def referee_view(state: State, journal: int | None = None) -> RefereeView:
    return RefereeView(
        **_view_fields(state, referee_glance(state), journal),
        flags=dict(state.flags),
        fired_triggers=tuple(state.fired),
        magic_items=partys_magic(state) if state.enchantments else {},
    )


def player_glance(state: State) -> Glance:
    view, ids = _glance(Glance, state), state.world.cache(PublicIds)
    if not ids.differ(state.world):
        return view
    around = view.surroundings and replace(
        view.surroundings,
        area_id=view.surroundings.area_id and public_id(view.surroundings.area_id),
        caches=_with_public_ids(view.surroundings.caches),
        features=_with_public_ids(view.surroundings.features),
    )
    return replace(view, surroundings=around, map=ids.maps(view.map))


def referee_glance(state: State) -> RefereeGlance:
    foes = (state.foes | state.followers).values()
    monsters = [FoeStatus(foe.id, foe.name, hit_points(foe), foe.max_hp) for foe in foes]
    return _glance(RefereeGlance, state, tuple(monsters), tuple(filter(None, _guidance(state))))


def _with_public_ids(things: tuple[F, ...]) -> tuple[F, ...]:
    def public(thing: F) -> F:
        if isinstance(thing, FeatureView):
            uses = [replace(use, use_id=use.use_id and public_id(use.use_id)) for use in thing.uses]
            thing = replace(thing, uses=tuple(uses))
        return replace(thing, feature_id=public_id(thing.feature_id))

    return tuple(map(public, things))


def _glance(kind: type[G], state: State, *more: Any) -> G:
    secrets, journey, around = kind is RefereeGlance, None, None
    if state.level == TOWN:
        location = Location("wilderness" if state.outdoors else "town")
    else:
        location = Location("dungeon", *state.level, state.cell, state.facing)
        around = surroundings_view(state, secrets=secrets)
    if state.world.country:
        journey = with_the_truth(state, journey_view(state)) if secrets else journey_view(state)
    members = state.party.values()
    return kind(
        state.seq,
        state.mode,
        state.clock,
        _placed_adventure(state, all_sites=secrets) if journey else _adventure(state),
        location,
        around,
        shared_sheets(state, members if secrets else map(as_seen, members)),
        _encounter(state) if state.encounter else None,
        _quests(state, secrets=secrets) if state.quests or secrets else (),
        explored_maps(state),
        tuple([FollowerView(each.id, each.name, conditions(each)) for each in state.followers.values()]),
        journey,
        *more,
    )


def _view_fields(state: State, glance: Glance, journal: int | None) -> dict[str, Any]:
    """The glance's, and the others that players and the referee both have."""
    in_town, hirelings = state.in_town, [each for each in state.party.values() if each.terms or each.companion]
    return dict(
        asdict(glance),
        party=tuple(map(own_copy, glance.party)),
        journal=tuple(state.journal if journal is None else state.journal[max(0, len(state.journal) - journal) :]),
        adventures=state.adventures,
        town_read_aloud=read_aloud(state, state.town) if in_town else "",
        ruleset=state.ruleset,
        applicants=tuple(state.applicants.values()) if in_town else (),
        recruit=state.recruit and dict(state.recruit),
        columns=state.columns,
        controllers={each.id: controller_of(state, each) for each in hirelings},
        owed_cp={each.id: owed_cp(state, each) for each in hirelings if each.terms},
        hour=hour_of(state),
        daytime=is_daytime(state),
        town_features=tuple([feature_view(state, each, False) for each in features_in_sight(state)]) if in_town else (),
        waiting=tuple([member_view(state, as_seen(each)) for each in state.waiting.values()]) if state.waiting else (),
    )


class _Heading:
    """The cache of the adventure's view, which play never changes."""

    view: AdventureView | None = None


def _adventure(state: State) -> AdventureView:
    heading, adventure = state.world.cache(_Heading), state.world.adventure
    if not heading.view:
        dungeons = tuple(DungeonView(dungeon.id, dungeon.name) for dungeon in adventure.dungeons)
        heading.view = AdventureView(
            adventure.name, adventure.town.name, dungeons, state.adventure_id, _services(adventure.town)
        )
    return heading.view


def _placed_adventure(state: State, *, all_sites: bool = False) -> AdventureView:
    """Its town is the one that the party was last in. Players have only the dungeons that they know of."""
    known = {*known_sites(state), *(key[0] for key, level in state.levels.items() if level.explored)}
    dungeons = tuple([each for each in _adventure(state).dungeons if all_sites or each.id in known])
    return replace(_adventure(state), town=state.town.name, dungeons=dungeons, services=_services(state.town))


def _services(town: Town) -> tuple[ServiceView, ...]:
    return tuple([ServiceView(each.kind, each.name, each.description) for each in town.offered_services])


def _encounter(state: State) -> EncounterView:
    encounter, able = state.fight, declarers(state)
    groups = []
    for group in groups_left(state):
        foes = tuple([FoeView(foe.id, conditions(foe), is_leader(foe)) for foe in standing(state, group)])
        groups.append(GroupView(group.id, group.label, len(foes), group.distance_feet, group.fleeing, foes))
    return EncounterView(
        encounter.id,
        tuple(groups),
        encounter.stance,
        encounter.round,
        encounter.chase is not None,
        tuple([member.id for member in able]),
        tuple([member.id for member in front_rank(state)]),
        tuple([member.id for member in able if not is_mobile(member)]),
        tuple([member.id for member in able if is_reloading(state, member)]),
        tuple([foe.id for foe in allies(state)]),
        tuple(pending(state)),
        {member.id: gone for member in able if (gone := out_of_hand(state, member))},
    )


def _quests(state: State, *, secrets: bool) -> tuple[QuestView, ...]:
    views = []
    for quest in state.world.adventure.quests:
        progress = state.quests.get(quest.id)
        if progress or secrets:
            objectives = tuple(
                ObjectiveView(each.id, each.name or each.id, bool(progress and each.id in progress.done))
                for each in quest.objectives
                if secrets or is_revealed(state, quest, each)
            )
            views.append(QuestView(quest.id, quest.name, quest_status(state, quest.id), quest.says.offer, objectives))
    return tuple(views)


def _guidance(state: State) -> list[str]:
    adventure, lines = state.world.adventure, []
    if state.quests:
        quests = [quest for quest in adventure.quests if quest_status(state, quest.id) == "active"]
        lines = [each.says.guidance for each in (*quests, *(goal for quest in quests for goal in quest.objectives))]
    if state.outdoors:
        place = state.country.places.get(state.trek.hex)
        return [place.referee_notes if place else "", *lines]
    if state.in_town:
        return [*_notes(state.town, *state.town.features), *lines]
    known = state.world.cache(_CellNotes)
    if (spot := (state.level, state.cell)) not in known:
        dungeon = next(each for each in adventure.dungeons if each.id == state.level[0])
        level, area = state.floor.level, state.floor.areas.get(state.cell)
        room = (area, area.encounter) if area else ()
        known[spot] = [level.guidance, *_notes(dungeon, level, *room, *state.floor.features_near(state.cell))]
    return known[spot] + lines


class _CellNotes(dict[tuple[LevelKey, Cell], list[str]]):
    """The cache of what the author wrote for the referee of each cell that the party has stood on."""


def _notes(*parts: Town | Dungeon | Level | Area | KeyedEncounter | Feature | None) -> list[str]:
    return [line for part in parts if part for line in (part.description, part.referee_notes)]
