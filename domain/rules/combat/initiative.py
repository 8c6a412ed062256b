"""Who acts when, in a round of battle."""

from collections.abc import Sequence

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import can_act, class_of, has, is_able, trait
from delvelog.domain.rules.creatures.sides import allies, any_effects, group_swiftness, groups_left, standing
from delvelog.domain.rules.hooks import AboutInitiative, hooked
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Group, Member, State

# With this much added to its initiative or taken from it, a monster needs no roll.
ALWAYS = 10


class Beat(Frozen):
    """Those of one side who act at the same moment."""

    side: ev.Side
    # None for the whole side.
    actors: frozenset[str] | None = None


class Order(Frozen):
    """The groups that always win initiative, roll for it, and always lose it; and the beats of those who rolled."""

    first: Sequence[Group] = ()
    rolling: Sequence[Group] = ()
    last: Sequence[Group] = ()
    beats: Sequence[Beat] = (Beat("party"),)


def roll_order(play: Play) -> Order:
    state = play.state
    groups = groups_left(state)
    swiftness = [group_swiftness(state, group) for group in groups] if any_effects(state.foes) else [0] * len(groups)
    first, rolling, last, modifiers = [], [], [], []
    for group, modifier in zip(groups, swiftness, strict=True):
        if modifier >= ALWAYS:
            first.append(group)
        elif modifier <= -ALWAYS:
            last.append(group)
        else:
            rolling.append(group)
            modifiers.append(modifier)
    return Order(first, rolling, last, _roll_beats(play, rolling or groups, max(modifiers or swiftness, default=0)))


def _roll_beats(play: Play, groups: Sequence[Group], swiftness: int) -> list[Beat]:
    """Sides that tie roll again. Individuals who tie act in the order of their sides."""
    state = play.state
    ours, theirs = {"party": 0}, {"monsters": swiftness}
    if state.ruleset.individual_initiative:
        friends = [*(each for each in state.party.values() if can_act(each) or has(each, "confused")), *allies(state)]
        foes = [foe for group in groups for foe in standing(state, group) if is_able(foe)]
        ours = {friend.id: _quickness(state, friend) for friend in friends} or ours
        theirs = {foe.id: _quickness(state, foe) for foe in foes} or theirs
    modifiers = ours | theirs
    if play.hooks:
        modifiers = {key: hooked(play, "initiative", AboutInitiative(key), each) for key, each in modifiers.items()}
    while True:
        rolls = [ev.Initiative(key, play.die("initiative", 6), modifier) for key, modifier in modifiers.items()]
        totals = [each.roll + each.modifier for each in rolls]
        # Crowds would tie on their best roll for ever, so the next best decides between them.
        party, monsters = sorted(totals[: len(ours)], reverse=True), sorted(totals[len(ours) :], reverse=True)
        compared = min(len(party), len(monsters))
        if party[:compared] != monsters[:compared]:
            break
    sides: tuple[ev.Side, ev.Side] = ("party", "monsters") if party > monsters else ("monsters", "party")
    play.emit(ev.InitiativeRolledEvent(tuple(rolls), sides[0]))
    if not state.ruleset.individual_initiative:
        return [Beat(sides[0]), Beat(sides[1])]
    moments: dict[tuple[int, int], set[str]] = {}
    for each, total in zip(rolls, totals, strict=True):
        moments.setdefault((-total, sides.index("party" if each.key in ours else "monsters")), set()).add(each.key)
    return [Beat(sides[moment[1]], frozenset(moments[moment])) for moment in sorted(moments)]


def _quickness(state: State, creature: Member | Foe) -> int:
    if isinstance(creature, Foe):
        return trait(creature, "initiative")
    gift = class_of(state, creature).traits.get("initiative_bonus", 0)
    return arithmetic.slight_modifier(creature.scores["dex"]) + gift
