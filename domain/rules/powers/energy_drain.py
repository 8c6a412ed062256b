"""Levels and Hit Dice that are drained away."""

from collections import Counter

from delvelog.domain import events as ev
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import class_of, half_dice, rank_of
from delvelog.domain.rules.creatures.harm import kill, shift_most
from delvelog.domain.rules.party.experience import level_hit_points
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.state import Foe, Member


def drain(play: Play, use: PowerUse, victim: Member | Foe) -> None:
    lost = play.roll("effects", use.power.dice or "1")
    if lost >= half_dice(play.state, victim) // 2:
        kill(play, victim, "energy_drain")
        return
    if isinstance(victim, Foe):
        hp = min(play.roll("effects", f"{lost}d8"), victim.max_hp - 1)
        play.emit(ev.LevelDrainedEvent(victim.id, lost, hp, None, None))
        attach(play, victim, Effect("drained", traits={"hit_dice": -lost, "attack": -lost}))
    else:
        kind, level = class_of(play.state, victim), victim.level - lost
        gone = range(victim.level, level, -1)
        hp = sum(level_hit_points(play, "effects", kind, each, victim.scores["con"]) for each in gone)
        hp, xp = min(hp, victim.max_hp - 1), kind.ranks[level - 1].xp
        if "halfway" in use.power.names:
            xp = (xp + kind.ranks[level].xp) // 2
        play.emit(ev.LevelDrainedEvent(victim.id, lost, hp, level, xp))
        forget_the_excess(play, victim)
    shift_most(play, victim, -hp)


def forget_the_excess(play: Play, caster: Member) -> None:
    room = Counter(dict(enumerate(rank_of(play.state, caster).spells, 1)))
    for copy in caster.memorized_spells:
        level = play.state.catalog.spells[copy.spell_id].level
        room[level] -= 1
        if room[level] < 0:
            play.emit(ev.SpellForgottenEvent(caster.id, copy.spell_id, copy.reversed))
