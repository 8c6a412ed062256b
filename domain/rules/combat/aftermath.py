"""The end of an encounter, and of the party."""

from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.rows.treasure import ON_EACH, ON_GROUP
from delvelog.domain.content.terms import TURN, Ending
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.clock import pass_until
from delvelog.domain.rules.combat.lairs import leave_lair
from delvelog.domain.rules.combat.meetings import note_meeting
from delvelog.domain.rules.creatures.effects import unbind, wake_sleepers
from delvelog.domain.rules.creatures.figures import best, has, is_flesh, kind_of, powers_of, trait, true_form
from delvelog.domain.rules.creatures.followers import keep_followers
from delvelog.domain.rules.creatures.harm import kill
from delvelog.domain.rules.creatures.sides import groups_left
from delvelog.domain.rules.items.hoards import bring_into_play, roll_hoard
from delvelog.domain.rules.monsters.notes import tell_referee
from delvelog.domain.rules.party.experience import credit_monsters, credit_treasure
from delvelog.domain.rules.party.retainers import face_peril
from delvelog.domain.rules.play import IN_PLAY, Play
from delvelog.domain.state import TOWN, Foe, Group, Member

# The ledger's account for what monsters carried.
FALLEN = "outside:monsters"
# The SRD does not say how far a kill goes.
MEALS_A_HIT_DIE = 4


def conclude(play: Play, outcome: ev.EncounterOutcome, *, vacated: bool = False, ending: Ending | None = None) -> None:
    """On a victory all the monsters count as beaten, and the field is the party's to loot. In a keyed room, what
    the fallen carried lies there until it comes back.

    A `vacated` room loses its monsters without one. `ending` is what triggers are told, if not the outcome.
    """
    state = play.state
    encounter, won = state.fight, outcome == "victory"
    xp = _count_the_beaten(play, won=won)
    is_turning = won and state.mode == "encounter" and any(has(foe, "turned") for foe in state.foes.values())
    note_meeting(
        play, "ended", ending=ending or ("departed" if outcome == "ended" else "turned" if is_turning else outcome)
    )
    for group in encounter.groups.values() if won or encounter.area_id else ():
        if not (loot := _loot(play, group, won=won)):
            continue
        if state.level == TOWN:  # it has no floor to leave it on
            play.emit(ev.ItemAcquiredEvent((state.living or [*state.party.values()])[0].id, loot, "treasure", FALLEN))
            if state.outdoors:
                credit_treasure(play, loot.value_cp)
        else:
            play.emit(ev.ItemsLeftBehindEvent(loot, FALLEN, state.place("pile")))
    if encounter.area_id:
        leave_lair(play, won=won or vacated)
    for member in state.living if outcome in ("evaded", "escaped") else ():
        if has(member, "swallowed"):
            kill(play, member, "lost")
    if won:
        tell_referee(play, [foe for foe in state.foes.values() if not foe.current_hp], "defeat")
    if state.outdoors and state.trek.hunted_at == encounter.started_at:
        _dress_the_game(play)
    unbind(play)
    wake_sleepers(play)
    keep_followers(play)
    play.emit(ev.EncounterEndedEvent(outcome))
    credit_monsters(play, xp)
    face_peril(play, encounter.started_at)
    pass_until(play, encounter.started_at + TURN)


def _dress_the_game(play: Play) -> None:
    slain = (foe for foe in play.state.foes.values() if isinstance(foe, Foe) and not foe.current_hp)
    if meals := sum(MEALS_A_HIT_DIE * max(1, kind_of(play.state, foe).hit_dice) for foe in slain):
        play.emit(ev.GameDressedEvent(meals))


def _count_the_beaten(play: Play, *, won: bool) -> int:
    """Returns the XP that they are worth."""
    state, xp = play.state, 0
    for group in state.fight.groups.values():
        for foe in (state.foes[foe_id] for foe_id in group.foe_ids):
            returning = trait(foe, "returning") > 0
            if won and returning:
                play.emit(
                    ev.RulingNeededEvent("monster", _worth(play, foe)[0], foe.id, "it will rise unless it is burnt")
                )
            if not group.summoned and (won or group.routed or trait(foe, "loyal") or not (is_flesh(foe) or returning)):
                template_id, worth = _worth(play, foe)
                play.emit(ev.MonsterDefeatedEvent(foe.id, template_id, "routed" if is_flesh(foe) else "slain", worth))
                xp += worth
    return xp


def _worth(play: Play, foe: Foe | Member) -> tuple[str, int]:
    if isinstance(foe, Member):
        return f"npc:{foe.class_id}", arithmetic.xp_for_level(foe.level)
    kind = true_form(play.state, foe)
    return kind.id, best(foe, "worth") or kind.xp


def _loot(play: Play, group: Group, *, won: bool) -> Goods:
    """The fallen leave what each carried. The group's own treasure goes with any who got away."""
    foes = [play.state.foes[foe_id] for foe_id in group.foe_ids]
    fallen = [foe for foe in foes if not foe.current_hp and (won or not trait(foe, "returning"))]
    if not group.carries_treasure or not fallen:
        return Goods()
    letters = [kind_of(play.state, foe).treasure if isinstance(foe, Foe) else ON_GROUP for foe in fallen]
    types = [letter for each in letters for letter in each if letter in ON_EACH]
    if len(fallen) == len(foes):
        types += [letter for letter in letters[0] if letter in ON_GROUP]
    kits = (foe.inventory.everything() for foe in fallen if isinstance(foe, Member))
    return sum(kits, bring_into_play(play, roll_hoard(play, types, _gp_in_sacks(play, fallen))))


def _gp_in_sacks(play: Play, fallen: list[Foe | Member]) -> int:
    """Monsters that have a hoard in this room carry nothing about."""
    state = play.state
    area = state.floor.areas.get(state.cell) if state.fight.area_id else None
    if area and area.encounter and area.encounter.hoard:
        return 0
    sacks = [powers_of(state, foe).carries_gp for foe in fallen if isinstance(foe, Foe)]
    return sum(play.roll("treasure", dice) for dice in sacks if dice)


def check_for_endings(play: Play) -> None:
    """After any command: end the encounter if no monster is left in it, and the game if no member is."""
    state = play.state
    if state.encounter and any(map(is_flesh, state.party.values())) and not groups_left(state):
        if state.mode == "battle":
            play.emit(ev.BattleWonEvent())
        conclude(play, "victory")
    if play.losses and state.mode in IN_PLAY and not any(map(is_flesh, state.party.values())):
        if state.mode == "battle":
            play.emit(ev.BattleLostEvent())
        if state.encounter and state.fight.area_id:
            _count_the_beaten(play, won=False)
            leave_lair(play, won=False)
        play.emit(ev.TallyKeptEvent(None, 0))
        play.emit(ev.GameOverEvent())
