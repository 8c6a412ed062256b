"""The referee carrying out a ruling, or mending a mistake."""

from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import MAX_PARTY, Condition
from delvelog.domain.rules.combat.aftermath import conclude
from delvelog.domain.rules.creatures import harm
from delvelog.domain.rules.creatures.effects import attach, release
from delvelog.domain.rules.creatures.figures import conditions, defences, is_flesh, named_member, trait
from delvelog.domain.rules.names import belongings, creature_name, in_words
from delvelog.domain.rules.party.gear import carried
from delvelog.domain.rules.party.grants import REFEREE
from delvelog.domain.rules.party.members import depart
from delvelog.domain.rules.party.payment import pay
from delvelog.domain.rules.party.tally import count_in, lose
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.rules.powers.destruction import destroy_gear
from delvelog.domain.state import Foe, Member, State

rules = Rules()


def _target(state: State, target_id: str) -> Member | Foe:
    return require(state.find_creature(target_id), "session.command.unknown_target", target=target_id)


def _living_target(state: State, target_id: str) -> Member | Foe:
    target = _target(state, target_id)
    require(target.current_hp, "session.command.target_dead", target=target_id)
    return target


def _named_targets(state: State) -> list[tuple[str, Member | Foe]]:
    creatures = (*state.party.values(), *state.foes.values(), *state.followers.values())
    return [(creature_name(state, each), each) for each in creatures]


@rules.on(cmd.DealDamage, ANY_MODE)
def deal_damage(state: State, command: cmd.DealDamage) -> Rule:
    target = _living_target(state, command.target_id)
    play = yield
    harm.wound(play, target, _amount(play, command), (command.element,) if command.element else ())
    if command.destructive and not target.current_hp and isinstance(target, Member):
        destroy_gear(play, "death", target)


def _amount(play: Play, command: cmd.DealDamage | cmd.Heal) -> int:
    return command.amount or max(1, play.roll("adjudication", command.amount_dice or "1"))


@rules.options(cmd.DealDamage)
def deal_damage_options(state: State) -> Options:
    for name, target in _named_targets(state):
        yield Option(f"Deal 1 damage to {name}", cmd.DealDamage(target.id, 1))
        if clinging := trait(target, "clings"):
            yield Option(f"Burn the slime off {name}", cmd.DealDamage(target.id, 2 * clinging, "fire"))


@rules.on(cmd.Heal, ANY_MODE)
def heal(state: State, command: cmd.Heal) -> Rule:
    target = _living_target(state, command.target_id)
    hindrance = {"magical": trait(target, "no_cures"), "natural": trait(target, "no_healing"), None: 0}
    require(not hindrance[command.healing_source], "party.heal.blocked", target=target.id)
    play = yield
    is_halved = command.healing_source == "magical" and trait(target, "half_cures")
    harm.heal(play, target, _amount(play, command) // (2 if is_halved else 1))


@rules.options(cmd.Heal)
def heal_options(state: State) -> Options:
    for name, target in _named_targets(state):
        yield Option(f"Heal {name} by 1", cmd.Heal(target.id, 1))
        if target.max_hp > 1:
            yield Option(f"Heal {name} fully", cmd.Heal(target.id, target.max_hp))


@rules.on(cmd.SetCondition, ANY_MODE)
def set_condition(state: State, command: cmd.SetCondition) -> Rule:
    target, condition = _living_target(state, command.target_id), command.condition
    require(
        condition not in defences(state, target).never,
        "effects.condition.immune",
        target=target.id,
        condition=condition,
    )
    play = yield
    if condition == "dead":
        harm.kill(play, target, "ruling")
    else:
        attach(play, target, Effect(condition, condition), command.rounds)


@rules.options(cmd.SetCondition)
def set_condition_options(state: State) -> Options:
    for name, target in _named_targets(state):
        for condition in get_args(Condition):
            yield Option(f"Mark {name} as {in_words(condition)}", cmd.SetCondition(target.id, condition))


@rules.on(cmd.ClearCondition, ANY_MODE)
def clear_condition(state: State, command: cmd.ClearCondition) -> Rule:
    target, condition = _target(state, command.target_id), command.condition
    require(condition in conditions(target), "effects.condition.absent", target=target.id, condition=condition)
    rejoins = condition == "dead" and target.id in state.party
    require(not rejoins or len(state.living) < MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)
    play = yield
    if condition == "dead":
        harm.revive(play, target)
    else:
        release(play, target, lambda effect: effect.condition == condition)


@rules.options(cmd.ClearCondition)
def clear_condition_options(state: State) -> Options:
    for name, target in _named_targets(state):
        for condition in conditions(target):
            yield Option(f"Mark {name} as no longer {in_words(condition)}", cmd.ClearCondition(target.id, condition))


@rules.on(cmd.TakeItem, ANY_MODE)
def take_item(state: State, command: cmd.TakeItem) -> Rule:
    member = named_member(state, command.character_id)
    named = (
        each.instance_id
        for each in member.inventory.valuables
        if catalog_id(state, each.instance_id) == command.item_id
    )
    goods = carried(state, member, [next(named, command.item_id)] * command.quantity, Coins())
    play = yield
    lose(play, member, goods, "taken")


@rules.member_options(cmd.TakeItem)
def take_item_options(state: State, member: Member) -> Options:
    for item_id, name in belongings(state, member).items():
        yield Option(f"take away {name}", cmd.TakeItem(member.id, item_id))


@rules.on(cmd.TakeCoins, ANY_MODE)
def take_coins(state: State, command: cmd.TakeCoins) -> Rule:
    member = named_member(state, command.character_id)
    if command.value_cp:
        require(member.inventory.purse.value_cp >= command.value_cp, "exploration.item.not_carried", item="coin")
        play = yield
        pay(play, member, command.value_cp, REFEREE, "taken")
        return
    goods = carried(state, member, [], command.coins or Coins())
    play = yield
    lose(play, member, goods, "taken")


@rules.member_options(cmd.TakeCoins)
def take_coins_options(state: State, member: Member) -> Options:
    yield Option("take away all coins", cmd.TakeCoins(member.id, member.inventory.purse))


@rules.on(cmd.RemoveMember, ANY_MODE)
def remove_member(state: State, command: cmd.RemoveMember) -> Rule:
    member = state.waiting.get(command.character_id) or named_member(state, command.character_id)
    heir = named_member(state, command.give_to) if command.give_to else None
    require(heir is not member, "exploration.give.same_member")
    require(
        not heir or member.id in state.party or state.mode == "town",
        "session.command.unknown_member",
        character=member.id,
    )
    passport = command.passport and state.passports.get(member.id, command.passport)
    if passport and not state.in_town:  # or the game would be over, and no undo goes back past a transfer
        is_last = member.id in state.party and not any(is_flesh(each) for each in state.living if each is not member)
        require(not is_last, "party.roster.last_member", character=member.id)
    play = yield
    if member.id in state.waiting:
        play.emit(ev.MemberRejoinedEvent(member.id, to_leave=True))
        count_in(play, member)
    if heir and (goods := member.inventory.everything()):
        play.emit(ev.ItemsGivenEvent(member.id, heir.id, goods))
    depart(play, member, "removed")
    if passport:
        play.emit(ev.PassportShownEvent(member.id, passport))


@rules.member_options(cmd.RemoveMember)
def remove_member_options(state: State, member: Member) -> Options:
    yield Option("remove from the party", cmd.RemoveMember(member.id))


@rules.on(cmd.EndEncounter, ["encounter", "battle"])
def end_encounter(state: State, command: cmd.EndEncounter) -> Rule:
    play = yield
    conclude(
        play,
        "victory" if command.defeated else "ended",
        vacated=command.resolve_area,
        ending=command.outcome or "departed",
    )


@rules.options(cmd.EndEncounter)
def end_encounter_options(state: State) -> Options:
    yield Option("End the encounter", cmd.EndEncounter())
    yield Option("End the encounter as a victory", cmd.EndEncounter(defeated=True))
