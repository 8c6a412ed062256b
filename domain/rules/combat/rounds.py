"""A round of battle: initiative, then each side's movement, missiles, magic and melee, and slow weapons last."""

from collections.abc import Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.combat.actions import Action, Phase
from delvelog.domain.rules.combat.declarations import check_round
from delvelog.domain.rules.combat.declare import round_options, whole_round
from delvelog.domain.rules.combat.lairs import is_cornered
from delvelog.domain.rules.combat.manoeuvres import march, plan_manoeuvre
from delvelog.domain.rules.combat.monster_attacks import friends_act, is_defenceless
from delvelog.domain.rules.combat.morale import monsters_act
from delvelog.domain.rules.combat.pursuit import flee
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.figures import HELPLESS, can_act, class_of, has, is_able, trait
from delvelog.domain.rules.creatures.sides import any_effects, declarers, group_swiftness, groups_left, standing
from delvelog.domain.rules.creatures.stealth import stop_hiding
from delvelog.domain.rules.hooks import AboutInitiative, hooked
from delvelog.domain.rules.play import Play, Rule, Rules
from delvelog.domain.state import Foe, Group, Member, State

rules = Rules("Combat")


# With this much added to its initiative or taken from it, a monster needs no roll.
ALWAYS = 10
AVERTED = Effect("averted_eyes", "averted_eyes", {"attack": -4, "ac": -2})
BY_MIRROR = Effect("mirror", "averted_eyes", {"attack": -1})


@rules.on(cmd.ResolveBattleRound, ["battle"])
def resolve_battle_round(state: State, command: cmd.ResolveBattleRound) -> Rule:
    declarations, lost = whole_round(state, command)
    actions = check_round(state, declarations)
    play = yield
    manoeuvre = plan_manoeuvre(state, declarations)
    retreating = manoeuvre is not None and manoeuvre.move == "retreat"
    unopposed = state.fight.surprised == "monsters"
    play.emit(ev.BattleRoundEvent(state.fight.round + 1))
    for event in lost:
        play.emit(event)
    for declaration in declarations:
        if declaration.gaze_defense == "mirror":
            attach(play, state.party[declaration.character_id], BY_MIRROR, 1)
        elif declaration.avert_eyes or declaration.gaze_defense:
            attach(play, state.party[declaration.character_id], AVERTED, 1)
    stop_hiding(play, [each.character_id for each in declarations if _is_a_stir(each)])
    for action in actions:
        if action.spell:
            play.emit(ev.SpellDeclaredEvent(action.actor.id, action.spell.use.subject_id, action.spell.reversed))
    before, after, last = ([], [], []) if unopposed else _order_of_monsters(play)
    monsters_act(play, before, party_fleeing=retreating)
    if manoeuvre:
        _perform(play, [action for action in actions if action.phase == Phase.PARTING])
        if march(play, manoeuvre):
            stop_hiding(play, [each.character_id for each in declarations if not each.back_stab])
        actions = [action for action in actions if action.phase != Phase.PARTING]
    _perform(play, [action for action in actions if action.phase < Phase.SLOW])
    friends_act(play)
    monsters_act(play, after, party_fleeing=retreating)
    _perform(play, [action for action in actions if action.phase == Phase.SLOW])
    friends_act(play, slow=True)
    monsters_act(play, last, party_fleeing=retreating)
    pass_round(play)
    if (retreating or _is_panicked(state)) and party_rate(state) and groups_left(state):
        play.emit(ev.BattleFledEvent())
        flee(play, Goods(), followed=True)
    elif not declarations and _is_deadlocked(play):
        foe = standing(state, groups_left(state)[0])[0]
        subject = foe.template_id if isinstance(foe, Foe) else f"npc:{foe.class_id}"
        play.emit(ev.RulingNeededEvent("monster", subject, foe.id, "what becomes of a helpless party"))


rules.options(cmd.ResolveBattleRound)(round_options)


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


def _order_of_monsters(play: Play) -> tuple[list[Group], list[Group], list[Group]]:
    """The groups that act before the party, after it, and last of all. Some always win initiative, or lose it."""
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
    if _initiative(play, rolling or groups, max(modifiers or swiftness, default=0)) == "party":
        return first, rolling, last
    return first + rolling, [], last


def _is_a_stir(declaration: cmd.BattleDeclaration) -> bool:
    """An attack ends hiding as it is made, and a move if the party gains ground."""
    return declaration.action not in ("hold", "hide", "attack", "move") or declaration.trades_places


def _initiative(play: Play, groups: Sequence[Group], swiftness: int) -> ev.Side:
    """Ties are rolled again. Under individual initiative, a side goes with its quickest."""
    state = play.state
    ours, theirs = {"party": 0}, {"monsters": swiftness}
    if state.ruleset.individual_initiative:
        foes = [foe for group in groups for foe in standing(state, group) if is_able(foe)]
        ours = {member.id: _quickness(state, member) for member in declarers(state)} or ours
        theirs = {foe.id: _quickness(state, foe) for foe in foes} or theirs
    if play.hooks:
        ours, theirs = (
            {key: hooked(play, "initiative", AboutInitiative(key), modifier) for key, modifier in side.items()}
            for side in (ours, theirs)
        )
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


def _quickness(state: State, creature: Member | Foe) -> int:
    if isinstance(creature, Foe):
        return trait(creature, "initiative")
    return arithmetic.slight_modifier(creature.scores["dex"]) + class_of(state, creature).traits.get(
        "initiative_bonus", 0
    )
