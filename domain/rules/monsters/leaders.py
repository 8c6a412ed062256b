"""The leaders of large groups of monsters, and the chiefs and bodyguards of their lairs."""

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.monsters import Leader, Monster
from delvelog.domain.content.rows.traits import SAVE_TRAITS, Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import kind_of
from delvelog.domain.rules.monsters.magic import memorize
from delvelog.domain.rules.party.experience import level_hit_points
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member

AVERAGE_CON = 10


class Chosen(Frozen):
    """One leader who is about to be met."""

    leader: Leader
    # Its level, or its Hit Dice.
    level: int
    hit_points: int


def choose_leaders(play: Play, kind: Monster, count: int, *, in_lair: bool) -> list[Chosen]:
    """The greatest first. They are among the `count`, and never more than half of it."""
    leaders: list[Leader] = []
    for leader in kind.leaders:
        if count >= leader.group_size and (in_lair or not leader.lair_only):
            leaders += [leader] * (count // leader.group_size if leader.repeats else play.roll("spawn", leader.count))
    return [_roll(play, leader) for leader in leaders[: count // 2]]


def _roll(play: Play, leader: Leader) -> Chosen:
    level = play.pick("spawn", leader.levels)
    if leader.class_id:
        kind = play.state.catalog.classes[leader.class_id]
        rolls = [level_hit_points(play, "hit_points", kind, each, AVERAGE_CON) for each in range(1, level + 1)]
        return Chosen(leader, level, sum(rolls))
    return Chosen(leader, level, play.roll("hit_points", leader.hit_points or f"{level}d8"))


def promote(play: Play, foe: Foe, chosen: Chosen) -> None:
    """Give a monster what sets a leader apart from the rest of its kind."""
    leader, kind = chosen.leader, kind_of(play.state, foe)
    traits: dict[Trait, int] = {
        "innate": 1,
        "hit_dice": chosen.level - kind.hit_dice,
        "worth": leader.xp or arithmetic.xp_for_level(chosen.level),
    }
    if leader.class_id:
        profession = play.state.catalog.classes[leader.class_id]
        rank = profession.ranks[chosen.level - 1]
        traits["thac0"] = rank.thac0
        traits |= {name: kind.saves[category] - rank.saves[category] for category, name in SAVE_TRAITS.items()}
        if profession.magic:
            memorize(play, foe, profession.magic, rank.spells)
    attach(play, foe, Effect("leader", traits=traits | leader.traits))
    play.emit(ev.LeaderSeenEvent(foe.id, leader.title))
    if leader.unsettled:
        play.emit(ev.RulingNeededEvent("monster", kind.id, foe.id, leader.unsettled))


def is_leader(foe: Foe | Member) -> bool:
    return any(effect.kind == "leader" for effect in foe.effects)
