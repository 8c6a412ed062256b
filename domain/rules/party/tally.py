"""Telling new treasure, which earns XP, from wealth that has earned it already or never will.

Coins are all alike, so the tally is kept by value. `State.carried_in_cp` is the party's old wealth, and whatever it has
beyond that is new. Each pile on the floor remembers how much of it is old.
"""

from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP, Goods, Valuable
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Member, State


def wealth_cp(state: State) -> int:
    carried_cp = sum([member.inventory.value_cp for member in state.party.values()])
    return carried_cp + state.baggage.value_cp if state.journey else carried_cp


def new_treasure_cp(state: State) -> int:
    """What has yet to earn its XP."""
    if state.carried_in_cp is None or state.ruleset.xp_award_timing == "immediate":
        return 0
    return max(0, wealth_cp(state) - state.carried_in_cp)


def new_valuables(state: State) -> list[Valuable]:
    carried = (each for member in state.party.values() for each in member.inventory.valuables)
    return [each for each in (*carried, *state.baggage.valuables) if each.instance_id not in state.old_valuables]


def set_out(play: Play) -> None:
    state = play.state
    play.emit(ev.TallyKeptEvent(wealth_cp(state), state.monster_xp))
    wealth = {member.id: member.inventory.value_cp for member in state.party.values()}
    play.emit(ev.WealthNotedEvent(wealth, tuple(each.instance_id for each in new_valuables(state))))


def count_as_carried_in(play: Play, value_cp: int) -> None:
    """Old wealth comes to the party, or leaves it, and is no treasure won or lost."""
    state = play.state
    if state.carried_in_cp is not None and value_cp:
        play.emit(ev.TallyKeptEvent(max(0, state.carried_in_cp + value_cp), state.monster_xp))


def withdraw_goods(play: Play, member: Member, goods: Goods) -> None:
    play.emit(ev.WithdrawnEvent(member.id, goods))
    count_as_carried_in(play, goods.value_cp)


def count_in(play: Play, newcomer: Member) -> None:
    count_as_carried_in(play, newcomer.inventory.value_cp)
    if play.state.carried_in_cp is not None:
        wealth = play.state.set_out_with_cp | {newcomer.id: newcomer.inventory.value_cp}
        play.emit(ev.WealthNotedEvent(wealth, tuple(each.instance_id for each in newcomer.inventory.valuables)))


def count_out(play: Play, leaver: Member) -> None:
    """New treasure that leaves with a member is not brought home."""
    state, value_cp = play.state, leaver.inventory.value_cp
    gained = max(0, value_cp - state.set_out_with_cp.get(leaver.id, value_cp))
    count_as_carried_in(play, min(gained, new_treasure_cp(state)) - value_cp)


def set_down(play: Play, goods: Goods) -> None:
    """Before something is dropped on the party's cell. New coins go before old, and are still new when fetched."""
    state = play.state
    dropped = {each.instance_id: each.value_gp * GP for each in goods.valuables}
    kept_cp = sum(each.value_gp * GP for each in new_valuables(state) if each.instance_id not in dropped)
    may_be_new_cp = goods.coins.value_cp + sum(cp for each, cp in dropped.items() if each not in state.old_valuables)
    new_cp = min(may_be_new_cp, max(0, new_treasure_cp(state) - kept_cp))
    if old_cp := goods.value_cp - new_cp:
        play.emit(ev.PileTalliedEvent(state.here.old_wealth_cp.get(state.cell, 0) + old_cp))
        count_as_carried_in(play, -old_cp)


def pick_up(play: Play, taken_cp: int, left_cp: int) -> int:
    """After something is taken from the pile on the party's cell, new treasure first. Returns how much was new."""
    lying_cp = play.state.here.old_wealth_cp.get(play.state.cell, 0)
    if old_cp := max(0, lying_cp - left_cp):
        play.emit(ev.PileTalliedEvent(left_cp))
        count_as_carried_in(play, old_cp)
    return taken_cp - old_cp


def lose(play: Play, member: Member, goods: Goods, why: ev.Loss) -> None:
    """Things leave the party for good. An old gem takes nothing from new treasure."""
    old = [each for each in goods.valuables if each.instance_id in play.state.old_valuables]
    play.emit(ev.ItemsLostEvent(member.id, goods, why))
    count_as_carried_in(play, -GP * sum(each.value_gp for each in old))
    write_off_losses(play)


def write_off_losses(play: Play, found_cp: int = 0) -> None:
    """After a loss or a find. Old wealth that is gone is made up out of neither that find nor any new valuable."""
    state = play.state
    if state.carried_in_cp is not None:
        new_cp = max(found_cp, GP * sum(each.value_gp for each in new_valuables(state)))
        if (old_cp := wealth_cp(state) - new_cp) < state.carried_in_cp:
            play.emit(ev.TallyKeptEvent(old_cp, state.monster_xp))
