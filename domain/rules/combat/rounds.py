"""A round of battle: initiative, then each side's movement, missiles, magic and melee, and slow weapons last."""

from collections.abc import Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.combat.actions import Action, Phase
from delvelog.domain.rules.combat.declarations import check_round
from delvelog.domain.rules.combat.declare import require_round, round_options, whole_round
from delvelog.domain.rules.combat.initiative import Order, roll_order
from delvelog.domain.rules.combat.lairs import is_cornered
from delvelog.domain.rules.combat.manoeuvres import Manoeuvre, backing_rate, march, plan_manoeuvre
from delvelog.domain.rules.combat.monster_attacks import friends_act, is_defenceless
from delvelog.domain.rules.combat.morale import monsters_act
from delvelog.domain.rules.combat.pursuit import flee
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import HELPLESS, can_act, has, is_able
from delvelog.domain.rules.creatures.grips import loosen_grips
from delvelog.domain.rules.creatures.sides import any_effects, groups_left, standing
from delvelog.domain.rules.creatures.stealth import stop_hiding
from delvelog.domain.rules.play import Play, Rule, Rules
from delvelog.domain.state import Foe, State

rules = Rules("Combat")


AVERTED = Effect("averted_eyes", "averted_eyes", {"attack": -4, "ac": -2})
BY_MIRROR = Effect("mirror", "averted_eyes", {"attack": -1})


@rules.on(cmd.ResolveBattleRound, ["battle"])
def resolve_battle_round(state: State, command: cmd.ResolveBattleRound) -> Rule:
    require_round(state, command.round)
    declarations, lost = whole_round(state, command)
    actions = check_round(state, declarations)
    play = yield
    if state.ruleset.own_dice or state.ruleset.shield_splinter:
        play.declared = {each.character_id: each for each in declarations}
    manoeuvre = plan_manoeuvre(state, declarations)
    retreating = manoeuvre is not None and manoeuvre.move == "retreat"
    unopposed = state.fight.surprised == "monsters"
    play.emit(ev.BattleRoundEvent(state.fight.round + 1))
    for event in lost:
        play.emit(event)
    for declaration in declarations:
        if declaration.gaze_defense == "mirror":
            attach(play, state.party[declaration.character_id], BY_MIRROR, 1)
        elif declaration.averts_eyes:
            attach(play, state.party[declaration.character_id], AVERTED, 1)
    stop_hiding(play, [each.character_id for each in declarations if _is_a_stir(each)])
    for action in actions:
        if action.spell:
            play.emit(ev.SpellDeclaredEvent(action.actor.id, action.spell.use.subject_id, action.spell.reversed))
    order = Order() if unopposed else roll_order(play)
    monsters_act(play, order.first, party_fleeing=retreating)
    _take_beats(play, order, [action for action in actions if action.phase < Phase.SLOW], manoeuvre, declarations)
    _perform(play, [action for action in actions if action.phase == Phase.SLOW])
    friends_act(play, slow=True)
    monsters_act(play, order.last, party_fleeing=retreating)
    play.declared = {}
    loosen_grips(play)
    pass_round(play)
    if (retreating or _is_panicked(state)) and backing_rate(state) and groups_left(state):
        play.emit(ev.BattleFledEvent())
        flee(play, Goods(), followed=True)
    elif not declarations and _is_deadlocked(play):
        foe = standing(state, groups_left(state)[0])[0]
        subject = foe.template_id if isinstance(foe, Foe) else f"npc:{foe.class_id}"
        play.emit(ev.RulingNeededEvent("monster", subject, foe.id, "what becomes of a helpless party"))


rules.options(cmd.ResolveBattleRound)(round_options)


def _take_beats(
    play: Play,
    order: Order,
    actions: Sequence[Action],
    manoeuvre: Manoeuvre | None,
    declarations: Sequence[cmd.BattleDeclaration],
) -> None:
    """The party moves as one: it closes with its quickest member, and falls back with its slowest."""
    retreating = manoeuvre is not None and manoeuvre.move == "retreat"
    ours = [beat for beat in order.beats if beat.side == "party"]
    due: list[Action] = []
    acted: frozenset[str] = frozenset()
    for beat in order.beats:
        if beat.side == "monsters":
            monsters_act(play, order.rolling, party_fleeing=retreating, among=beat.actors, acted=acted)
            acted |= beat.actors or frozenset()
            continue
        due += [action for action in actions if beat.actors is None or action.actor.id in beat.actors]
        if manoeuvre:
            _perform(play, [action for action in due if action.phase == Phase.PARTING])
            due = [action for action in due if action.phase != Phase.PARTING]
            if manoeuvre.move == "close" or beat is ours[-1]:
                if march(play, manoeuvre):
                    stop_hiding(play, [each.character_id for each in declarations if not each.back_stab])
                manoeuvre = None
        if not manoeuvre:
            _perform(play, due)
            due = []
        friends_act(play, among=beat.actors)


def _is_deadlocked(play: Play) -> bool:
    """The party is helpless with no end in sight, and in this round nobody was hurt and nobody moved."""
    state = play.state
    if not is_defenceless(state) or not groups_left(state):
        return False
    if any(isinstance(each, ev.HitPointsEvent | ev.GroupMovedEvent) for each in play.events):
        return False
    return all(
        any(each.condition in HELPLESS and each.ends_at is None for each in member.effects) for member in state.living
    )


def _is_panicked(state: State) -> bool:
    """When all who are on their feet are afraid, the party runs if it can."""
    able = [member for member in state.party.values() if is_able(member)] if any_effects(state.party) else []
    return bool(able) and all(has(member, "afraid") for member in able) and not is_cornered(state)


def _perform(play: Play, actions: Sequence[Action]) -> None:
    for action in actions:
        if action.spell or can_act(action.actor):
            action.perform(play)


def _is_a_stir(declaration: cmd.BattleDeclaration) -> bool:
    """An attack ends hiding as it is made, and a move if the party gains ground."""
    return declaration.action not in ("hold", "hide", "attack", "move") or declaration.trades_places
