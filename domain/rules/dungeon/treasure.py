"""Caches and piles: finding their traps, and emptying them."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Feature
from delvelog.domain.adventure.spoilers import authored_id
from delvelog.domain.content.goods import Hoard
from delvelog.domain.rules.combat.lairs import is_guarded
from delvelog.domain.rules.creatures.figures import able_member, able_members, fit_member, is_able, rank_of
from delvelog.domain.rules.creatures.sight import require_light
from delvelog.domain.rules.dungeon.arrivals import spring
from delvelog.domain.rules.dungeon.haul import share_out
from delvelog.domain.rules.dungeon.traps import detect, find_trap, sets_off, untried
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.items.hoards import bring_into_play, unpack_cache
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.party.experience import credit_treasure
from delvelog.domain.rules.party.tally import pick_up
from delvelog.domain.rules.places.discoveries import features_in_reach
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules()


PILE = "pile"


def _meant(state: State, feature_id: str) -> str:
    return authored_id(feature_id, state.floor.feature_ids)


def _cache(state: State, feature_id: str) -> Feature | Hoard:
    """An authored cache in reach, or a rolled one."""
    for feature in features_in_reach(state):
        if feature.id == feature_id and feature.kind == "treasure_cache":
            return feature
    cell, hoard = state.here.hoards.get(feature_id, (None, None))
    return require(hoard if cell == state.cell else None, "exploration.feature.unknown", feature=feature_id)


def _caches_in_reach(state: State) -> dict[str, str]:
    """What to call each, by its id. An author's description of one is the referee's to read."""
    cache_ids = [each.id for each in features_in_reach(state) if each.kind == "treasure_cache"]
    cache_ids += [cache_id for cache_id, (cell, _) in state.here.hoards.items() if cell == state.cell]
    return {each: "the emptied cache" if each in state.here.emptied else "the treasure" for each in cache_ids}


def _trappable(state: State, feature_id: str) -> Feature | Hoard:
    """A cache, or something like a lever."""
    for feature in features_in_reach(state):
        if feature.id == feature_id and feature.kind == "custom":
            return feature
    return _cache(state, feature_id)


def _trappables_in_reach(state: State) -> dict[str, str]:
    features = features_in_reach(state)
    return _caches_in_reach(state) | {each.id: in_words(each.id) for each in features if each.kind == "custom"}


def risk_treasure_trap(play: Play, feature: Feature, member: Member) -> None:
    ref = f"cache:{feature.id}"
    if feature.trap and play.state.here.traps.get(ref) != "gone":
        if sets_off(play, feature.trap, member):
            spring(play, feature.trap, ref, member)
        elif play.state.here.trap_beliefs.get(ref) == "found":
            play.emit(ev.TrapSafeEvent(ref, member.id))


def _thief(state: State, character_id: str) -> Member:
    member = fit_member(state, character_id)
    require("find_traps" in rank_of(state, member).skills, "exploration.trap.not_a_thief", character=character_id)
    return member


@rules.on(cmd.InspectTreasure, ["exploring"])
def inspect_treasure(state: State, command: cmd.InspectTreasure) -> Rule:
    thief = _thief(state, command.character_id)
    feature_id = _meant(state, command.feature_id)
    cache, ref = _trappable(state, feature_id), f"cache:{feature_id}"
    require_light(state)
    attempt = untried(state, "exploration.search.already_tried", thief, "inspect", ref)
    play = yield
    passed = detect(play, thief, "treasure_traps", rank_of(state, thief).skills["find_traps"], 100, attempt)
    if passed and isinstance(cache, Feature) and cache.trap and ref not in state.here.traps:
        find_trap(play, cache.trap, ref, thief)
    else:
        play.emit(ev.SearchFailedEvent(thief.id, "treasure_traps"))
    pass_turns(play, 1)


@rules.member_options(cmd.InspectTreasure)
def inspect_treasure_options(state: State, member: Member) -> Options:
    for cache_id, name in _trappables_in_reach(state).items() if "find_traps" in rank_of(state, member).skills else ():
        yield Option(f"inspect {name} for a trap", cmd.InspectTreasure(member.id, cache_id))


@rules.on(cmd.RemoveTreasureTrap, ["exploring"])
def remove_treasure_trap(state: State, command: cmd.RemoveTreasureTrap) -> Rule:
    thief = _thief(state, command.character_id)
    feature_id = _meant(state, command.feature_id)
    cache, ref = _trappable(state, feature_id), f"cache:{feature_id}"
    # A cache with no trap answers as one whose trap is unfound, or the answer would find it.
    known = cache.trap if isinstance(cache, Feature) and ref in state.here.trap_beliefs else None
    trap = require(known, "exploration.trap.not_found", feature=command.feature_id)
    require(state.here.trap_beliefs[ref] == "found", "exploration.trap.already_resolved", feature=command.feature_id)
    require_light(state)
    attempt = untried(state, "exploration.search.already_tried", thief, "remove", ref)
    play = yield
    passed = detect(play, thief, "remove_traps", rank_of(state, thief).skills["find_traps"], 100, attempt)
    if passed or state.here.traps.get(ref) == "gone":  # it may have been disarmed behind the party's back
        play.emit(ev.TrapRemovedEvent(ref, thief.id))
    elif state.ruleset.failed_trap_removal_springs:
        spring(play, trap, ref, thief)
    else:
        play.emit(ev.TrapHeldEvent(ref, thief.id))
    pass_turns(play, 1)


@rules.member_options(cmd.RemoveTreasureTrap)
def remove_treasure_trap_options(state: State, member: Member) -> Options:
    for cache_id, name in _trappables_in_reach(state).items() if "find_traps" in rank_of(state, member).skills else ():
        yield Option(f"remove the trap from {name}", cmd.RemoveTreasureTrap(member.id, cache_id))


@rules.on(cmd.TakeTreasure, ["exploring"])
def take_treasure(state: State, command: cmd.TakeTreasure) -> Rule:
    feature_id = _meant(state, command.feature_id)
    able = able_members(state)
    carriers = [able_member(state, command.recipient_id)] if command.recipient_id else able
    if feature_id == PILE:
        require(state.cell in state.here.piles, "exploration.feature.unknown", feature=PILE)
    cache = None if feature_id == PILE else _cache(state, feature_id)
    require(feature_id not in state.here.emptied, "exploration.feature.emptied", feature=feature_id)
    is_open_to_all = not cache or (isinstance(cache, Feature) and not cache.guarded)
    require(is_open_to_all or not is_guarded(state), "exploration.feature.guarded", feature=feature_id)
    play = yield
    stood = state.level, state.cell
    if isinstance(cache, Feature):
        risk_treasure_trap(play, cache, carriers[0])
    carriers = [each for each in carriers if is_able(each)] or [each for each in able if is_able(each)]
    if carriers and stood == (state.level, state.cell) and state.mode == "exploring":
        _empty(play, feature_id, cache, carriers)
    pass_turns(play, 1)


@rules.options(cmd.TakeTreasure)
def take_treasure_options(state: State) -> Options:
    sources = _caches_in_reach(state)
    if state.cell in state.here.piles:
        sources[PILE] = "what lies on the floor"
    for source_id, name in sources.items():
        yield Option(f"Share out {name}", cmd.TakeTreasure(source_id))
        for member in state.living:
            yield Option(f"{member.name}: take {name}", cmd.TakeTreasure(source_id, member.id))


def _empty(play: Play, feature_id: str, cache: Feature | Hoard | None, carriers: list[Member]) -> None:
    state = play.state
    if cache:
        haul = bring_into_play(play, cache) if isinstance(cache, Hoard) else unpack_cache(play, cache)
        place = state.place("cache", feature_id)
        play.emit(ev.CacheEmptiedEvent(feature_id))
    else:
        haul, place = state.here.piles[state.cell], state.place(PILE)
        play.emit(ev.PileGatheredEvent())
    taken, left = share_out(state, haul, carriers)
    for member_id, goods in taken.items():
        play.emit(ev.ItemAcquiredEvent(member_id, goods, "treasure", place))
    if left:
        play.emit(ev.ItemsLeftBehindEvent(left, place, state.place(PILE)))
    if isinstance(cache, Feature) and cache.description_emptied:
        play.emit(ev.NarratedEvent(cache.description_emptied))
    taken_cp = haul.value_cp - left.value_cp
    credit_treasure(play, taken_cp if cache else pick_up(play, taken_cp, left.value_cp))
