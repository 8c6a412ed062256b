"""A round of battle: initiative, then each side's movement, missiles, magic and melee, and slow weapons last."""

from collections.abc import Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.combat.declarations import Action, Phase, check_round
from delvelog.domain.rules.combat.declaring import round_options, whole_round
from delvelog.domain.rules.combat.monster_attacks import friends_act
from delvelog.domain.rules.combat.morale import monsters_act
from delvelog.domain.rules.combat.pursuit import flee
from delvelog.domain.rules.core import arithmetic
from delvelog.domain.rules.core.clock import pass_round
from delvelog.domain.rules.core.creatures import can_act, class_of, is_able, trait
from delvelog.domain.rules.core.effects import attach
from delvelog.domain.rules.core.encumbrance import party_rate
from delvelog.domain.rules.core.sides import MELEE_FEET, any_effects, declarers, groups_left, standing
from delvelog.domain.rules.play import Play, Rule, Rules
from delvelog.domain.state import Foe, Member, State

rules = Rules("Combat")


AVERTED = Effect("averted_eyes", "averted_eyes", {"attack": -4, "ac": -2})


@rules.on(cmd.ResolveBattleRound, ["battle"])
def resolve_battle_round(state: State, command: cmd.ResolveBattleRound) -> Rule:
    declarations, lost = whole_round(state, command)
    actions = check_round(state, declarations)
    play = yield
    move = next((each for each in declarations if each.action == "move"), None)
    retreating = move is not None and move.move == "retreat"
    unopposed = state.fight.surprised == "monsters"
    play.emit(ev.BattleRoundEvent(state.fight.round + 1))
    for event in lost:
        play.emit(event)
    for declaration in declarations:
        if declaration.avert_eyes:
            attach(play, state.party[declaration.character_id], AVERTED, 1)
    for action in actions:
        if action.spell:
            play.emit(ev.SpellDeclaredEvent(action.actor.id, action.spell.use.subject_id, action.spell.reversed))
    party_first = unopposed or _initiative(play) == "party"
    if not party_first:
        monsters_act(play, party_fleeing=retreating)
    if move:
        _march(play, move)
    _perform(play, [action for action in actions if action.phase < Phase.SLOW])
    friends_act(play)
    if party_first and not unopposed:
        monsters_act(play, party_fleeing=retreating)
    _perform(play, [action for action in actions if action.phase == Phase.SLOW])
    pass_round(play)
    if retreating and party_rate(state) and groups_left(state):
        play.emit(ev.BattleFledEvent())
        flee(play, Goods(), followed=True)


rules.options(cmd.ResolveBattleRound)(round_options)


def _perform(play: Play, actions: Sequence[Action]) -> None:
    for action in actions:
        if action.spell or can_act(action.actor):
            action.perform(play)


def _initiative(play: Play) -> ev.Side:
    """Ties are rolled again. Under individual initiative, a side goes with its quickest."""
    state = play.state
    ours, theirs = {"party": 0}, {"monsters": _swiftness(state)}
    if state.ruleset.individual_initiative:
        foes = [foe for group in groups_left(state) for foe in standing(state, group) if is_able(foe)]
        ours = {member.id: _quickness(state, member) for member in declarers(state)} or ours
        theirs = {foe.id: _quickness(state, foe) for foe in foes} or theirs
    while True:
        rolls = [ev.Initiative(key, play.die("initiative", 6), modifier) for key, modifier in (ours | theirs).items()]
        totals = [each.roll + each.modifier for each in rolls]
        # Crowds would tie on their best roll for ever, so the next best decides between them.
        party, monsters = sorted(totals[: len(ours)], reverse=True), sorted(totals[len(ours) :], reverse=True)
        compared = min(len(party), len(monsters))
        if party[:compared] != monsters[:compared]:
            first: ev.Side = "party" if party > monsters else "monsters"
            play.emit(ev.InitiativeRolledEvent(tuple(rolls), first))
            return first


def _swiftness(state: State) -> int:
    """Some monsters always act first, or last. A side goes with its quickest."""
    if not any_effects(state.foes):
        return 0
    return max((trait(foe, "initiative") for each in groups_left(state) for foe in standing(state, each)), default=0)


def _quickness(state: State, creature: Member | Foe) -> int:
    if isinstance(creature, Foe):
        return trait(creature, "initiative")
    return arithmetic.slight_modifier(creature.scores["dex"]) + class_of(state, creature).traits.get(
        "initiative_bonus", 0
    )


def _march(play: Play, declaration: cmd.BattleDeclaration) -> None:
    state = play.state
    stride = party_rate(state) // (6 if declaration.move == "fighting_withdrawal" else 3)
    for group in groups_left(state) if stride else ():
        if declaration.move != "close":
            play.emit(ev.GroupMovedEvent(group.id, group.distance_feet + stride))
        elif group.id == declaration.target_group_id and group.distance_feet > MELEE_FEET:
            play.emit(ev.GroupMovedEvent(group.id, max(MELEE_FEET, group.distance_feet - stride)))
