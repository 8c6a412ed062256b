"""Small deeds that take a round among monsters: taking from the helpless, waking a sleeper, and changing arms."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import slot_for
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.combat.errands import sleeper_named
from delvelog.domain.rules.combat.pursuit import spend_action
from delvelog.domain.rules.creatures.effects import attach, is_magical_sleep, release
from delvelog.domain.rules.creatures.figures import able_member, gear, has, is_able, named_member
from delvelog.domain.rules.items.magic_items import require_unstuck
from delvelog.domain.rules.names import belongings, item_name
from delvelog.domain.rules.party.gear import carried, check_readying, equip
from delvelog.domain.rules.play import OUT_OF_BATTLE, Option, Options, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules()


@rules.on(cmd.TakeItems, OUT_OF_BATTLE)
def take_items(state: State, command: cmd.TakeItems) -> Rule:
    """A light that is burning is taken before an unlit one, and goes on burning."""
    taker, owner = able_member(state, command.character_id), named_member(state, command.from_id)
    require(not has(owner, "petrified"), "exploration.take.source_petrified", character=owner.id)
    require(not is_able(owner), "exploration.take.source_able", character=owner.id)
    item_ids, lights = list(command.item_ids), list[Effect]()
    for light in (each for each in owner.effects if "flame" in each.traits):
        if "torch" in light.traits and "torch" in item_ids:
            item_ids.remove("torch")  # lighting it took it out of the pack
            lights.append(light)
        elif "torch" not in light.traits and "lantern" in item_ids:
            lights.append(light)
    require_unstuck(state, owner, item_ids)
    goods = carried(state, owner, item_ids, command.coins)
    require(goods or lights, "town.bank.nothing_named")
    play = yield
    if goods:
        play.emit(ev.ItemsTakenEvent(owner.id, taker.id, goods, "pack" if owner.current_hp else "body"))
    for light in lights:
        play.emit(ev.EffectReleasedEvent(owner.id, light.effect_id, light.kind))
        attach(play, taker, light, light.ends_at and light.ends_at - state.clock)
        play.emit(ev.LightTakenEvent(taker.id, owner.id))
    spend_action(play)


@rules.options(cmd.TakeItems)
def take_items_options(state: State) -> Options:
    """For the living alone, since `take_from_body` offers all that the dead carried."""
    for owner in [each for each in state.living if each.effects and not is_able(each)]:
        things, purse = belongings(state, owner), owner.inventory.purse
        for taker in filter(is_able, state.living):
            for item_id, name in things.items():
                words = f"{taker.name}: take {name} from {owner.name}"
                yield Option(words, cmd.TakeItems(taker.id, owner.id, (item_id,)))
            words = f"{taker.name}: take all coins from {owner.name}"
            yield Option(words, cmd.TakeItems(taker.id, owner.id, coins=purse))


@rules.on(cmd.ReadyItem, ["encounter", "battle"])
def ready_item(state: State, command: cmd.ReadyItem) -> Rule:
    member = able_member(state, command.character_id)
    fitting = check_readying(state, member, command.item_id)
    require(state.mode != "battle" or not state.ruleset.readying_takes_action, "items.ready.takes_action")
    play = yield
    equip(play, member, fitting)
    if state.ruleset.readying_takes_action:
        spend_action(play)


@rules.member_options(cmd.ReadyItem)
def ready_item_options(state: State, member: Member) -> Options:
    """Only where `equip_item` would not do."""
    hands_matter = state.ruleset.readying_takes_action
    for item_id in member.inventory.pack:
        item = gear(state, item_id)
        if (
            item
            and slot_for(item) in ("wielded", "shield")
            and (hands_matter or slot_for(item) == "shield" or "two_handed" in item.qualities)
        ):
            yield Option(f"ready {item_name(state, item_id)}", cmd.ReadyItem(member.id, item_id))


@rules.on(cmd.WakeMember, OUT_OF_BATTLE)
def wake_member(state: State, command: cmd.WakeMember) -> Rule:
    able_member(state, command.character_id)
    sleeper = sleeper_named(state, command.target_id)
    play = yield
    release(play, sleeper, is_magical_sleep)
    spend_action(play)


@rules.options(cmd.WakeMember)
def wake_member_options(state: State) -> Options:
    for sleeper in [each for each in state.party.values() if each.effects and has(each, "asleep")]:
        for member in state.living:
            yield Option(f"{member.name}: wake {sleeper.name}", cmd.WakeMember(member.id, sleeper.id))
