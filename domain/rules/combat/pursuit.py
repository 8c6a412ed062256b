"""Getting away: evasion, pursuit and bait."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import CELL_FEET
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.combat.aftermath import conclude
from delvelog.domain.rules.combat.barricades import Barricade, bar_the_door, check_doorway
from delvelog.domain.rules.combat.encounter import begin_battle, close_round
from delvelog.domain.rules.combat.lairs import is_cornered
from delvelog.domain.rules.combat.open_country import is_run_down, slips_away
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.figures import able_members, has, is_flesh, is_mobile, tags
from delvelog.domain.rules.creatures.provisions import RATIONS
from delvelog.domain.rules.creatures.sides import MELEE_FEET, group_rate, groups_left, standing
from delvelog.domain.rules.monsters.nature import is_chased
from delvelog.domain.rules.party.tally import lose
from delvelog.domain.rules.places.gates import CALM
from delvelog.domain.rules.places.layout import known_doors
from delvelog.domain.rules.play import Flight, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import TOWN, Group, Member, State

rules = Rules("Evasion and Pursuit")


LONGEST_RUN = 30
EXHAUSTION = Effect("exhaustion", "exhausted", {"attack": -2, "damage": -2, "ac": -2, "rest_owed": 3})


def _bait(member: Member, kind: str) -> Goods:
    if kind == "treasure":
        return Goods(coins=member.inventory.purse)
    return Goods(tuple(Lot(ration) for ration in RATIONS if member.inventory.count(ration))[:1])


@rules.on(cmd.Evade, ["encounter"])
def evade(state: State, command: cmd.Evade) -> Rule:
    require(state.fight.chase is None, "encounter.evade.already_evading")
    able_members(state)
    if command.stay:
        require(state.fight.stance in CALM, "encounter.evade.not_at_peace")
        play = yield
        play.emit(ev.EvadedEvent())
        conclude(play, "evaded", ending="departed")
        return
    barricade = check_doorway(state, command.through, command) if command.through else None
    require(barricade or state.fight.stance in CALM or not is_cornered(state), "encounter.evade.cornered")
    can_run = party_rate(state) or (command.drop == "treasure" and all(map(is_mobile, filter(is_flesh, state.living))))
    require(can_run or (state.fight.stance in CALM and not barricade), "exploration.move.cannot_move")
    baits = {each.id: bait for each in state.living if command.drop != "none" and (bait := _bait(each, command.drop))}
    require(baits or command.drop == "none", "encounter.evade.nothing_to_drop", drop=command.drop)
    play = yield
    for member_id, bait in baits.items():
        lose(play, state.party[member_id], bait, "bait")
    if barricade:
        play.emit(ev.DoorwayTakenEvent(barricade.side))
        play.emit(ev.DoorClosedEvent(*state.cell, barricade.side))
    flee(play, sum(baits.values(), Goods()), followed=is_chased(state), barricade=barricade)


@rules.options(cmd.Evade)
def evade_options(state: State) -> Options:
    yield Option("Get away", cmd.Evade())
    if state.fight.area_id:
        yield Option("Part in peace, and stay in the room", cmd.Evade(stay=True))
    yield Option("Get away, dropping all coins", cmd.Evade("treasure"))
    yield Option("Get away, dropping food", cmd.Evade("food"))
    for side in known_doors(state) if state.level != TOWN else ():
        yield Option(f"Get away by the door to the {side}", cmd.Evade(through=side))
        yield Option(f"Get away by the door to the {side}, and spike it", cmd.Evade(through=side, spike=True))


@rules.on(cmd.Wait, ["encounter"])
def wait(state: State, command: cmd.Wait) -> Rule:
    require(not command.until_pursuit_ends or state.fight.chase is not None, "encounter.wait.no_pursuit")
    play = yield
    speeds = _speeds(state) if command.until_pursuit_ends else None
    spend_action(play)
    while speeds and state.mode == "encounter" and state.fight.chase is not None and _speeds(state) == speeds:
        if state.fight.chase >= LONGEST_RUN or not state.living:
            return
        spend_action(play)


def _speeds(state: State) -> list[int]:
    return [len(state.living), party_rate(state), *(group_rate(state, each) for each in _pursuers(state))]


def spend_action(play: Play) -> None:
    """Among monsters, a deed takes the round."""
    if not play.state.encounter:
        return
    if play.state.fight.chase is None:
        close_round(play)
    else:
        run_a_round(play, Goods())


@rules.options(cmd.Wait)
def wait_options(state: State) -> Options:
    yield Option("Wait" if state.fight.chase is None else "Keep running", cmd.Wait())


def _pursuers(state: State) -> list[Group]:
    return [group for group in groups_left(state) if not group.fleeing and group_rate(state, group)]


def _gets_clear(play: Play, pursuers: list[Group]) -> bool:
    state = play.state
    if state.outdoors:
        return slips_away(play, pursuers)
    return party_rate(state) > max(group_rate(state, group) for group in pursuers)


def flee(play: Play, bait: Goods, *, followed: bool, barricade: Barricade | None = None) -> None:
    state = play.state
    pursuers = _pursuers(state) if followed else []
    if not pursuers or _gets_clear(play, pursuers):
        play.emit(ev.EvadedEvent())
        _get_away(play, "evaded", followed=followed)
    else:
        head_start = state.fight.surprised == "monsters"
        play.emit(ev.PursuedEvent(min(group.distance_feet for group in pursuers)))
        stops = barricade is not None and barricade.takes_a_round
        run_a_round(play, bait, head_start=head_start, stands=stops)
        if barricade and stops and state.mode == "encounter" and bar_the_door(play, barricade, _pursuers(state)):
            play.emit(ev.EscapedEvent())
            _get_away(play, "escaped")


def run_a_round(play: Play, bait: Goods, *, head_start: bool = False, stands: bool = False) -> None:
    """One round, in which each side runs its whole movement rate, unless the party has a head start or `stands`."""
    state = play.state
    pass_round(play)
    pursuers, rounds = _pursuers(state), (state.fight.chase or 0) + 1
    if not state.living:
        return
    if pursuers and _tempts(state, pursuers[0], bait) and play.die("reaction", 6) <= 3:
        play.emit(ev.PursuersDistractedEvent())
        _get_away(play, "escaped")
        return
    if state.outdoors:
        _run_a_day(play, pursuers, rounds)
        return
    if pursuers:
        rate = 0 if stands else party_rate(state)
        gaps = {
            each.id: max(MELEE_FEET, each.distance_feet + rate - (0 if head_start else group_rate(state, each)))
            for each in groups_left(state)
            if not each.fleeing
        }
        gap = min(gaps[each.id] for each in pursuers)
        play.emit(ev.PursuitRoundEvent(rounds, gap))
        for group_id, feet in gaps.items():
            if feet != gap:
                play.emit(ev.GroupMovedEvent(group_id, feet))
        if gap <= MELEE_FEET:
            play.emit(ev.CaughtEvent())
            begin_battle(play)
            return
    if rounds >= LONGEST_RUN:
        for member in state.living:
            if not has(member, "exhausted"):
                attach(play, member, EXHAUSTION)
    if rounds >= LONGEST_RUN or not pursuers:
        play.emit(ev.EscapedEvent())
        _get_away(play, "escaped")


def _run_a_day(play: Play, pursuers: list[Group], days: int) -> None:
    """Each day after the first begins with another try at getting clear."""
    if not pursuers or days >= LONGEST_RUN or (days > 1 and slips_away(play, pursuers)):
        play.emit(ev.EscapedEvent())
        _get_away(play, "escaped")
    elif is_run_down(play, pursuers):
        play.emit(ev.PursuitRoundEvent(days, MELEE_FEET))
        play.emit(ev.CaughtEvent())
        begin_battle(play)
    else:
        play.emit(ev.PursuitRoundEvent(days, min(each.distance_feet for each in pursuers)))


def _get_away(play: Play, outcome: ev.EncounterOutcome, *, followed: bool = True) -> None:
    """A party that is at peace keeps its place among wanderers, and in a keyed room if it can't move."""
    fight, rate = play.state.fight, party_rate(play.state)
    if fight.doorway:
        play.flight = Flight(fight.doorway)
    elif fight.area_id is not None:
        play.flight = Flight() if rate or fight.stance not in CALM else None
    elif rate and (followed or fight.stance not in CALM):
        play.flight = Flight(feet=rate * (fight.chase or 1) if followed else CELL_FEET)
    conclude(play, outcome)


def _tempts(state: State, group: Group, bait: Goods) -> bool:
    if "intelligent" in tags(state, standing(state, group)[0]):
        return bait.value_cp > 0
    return any(lot.item_id in RATIONS for lot in bait.items)
