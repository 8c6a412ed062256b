"""Using a magic item: drinking, reading, or calling on its power."""

from msgspec import UNSET
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.combat.encounter import close_round, provoke
from delvelog.domain.rules.creatures.figures import able_member, is_able, named_member
from delvelog.domain.rules.dungeon.turns import spend_round
from delvelog.domain.rules.items.magic_items import identify, magic_carried, template
from delvelog.domain.rules.names import belongings, item_name
from delvelog.domain.rules.party.gear import not_carried
from delvelog.domain.rules.play import ANY_MODE, OUT_OF_BATTLE, Option, Options, Rule, Rules, require
from delvelog.domain.rules.powers.choices import item_choices
from delvelog.domain.rules.powers.item_use import SIP, check_use
from delvelog.domain.rules.powers.targets import read_targets
from delvelog.domain.state import Member, State

rules = Rules("Magic Items (General)")


@rules.on(cmd.IdentifyItem, ANY_MODE)
def identify_item(state: State, command: cmd.IdentifyItem) -> Rule:
    member = named_member(state, command.character_id)
    require(command.item_id in magic_carried(state, member), "session.command.unknown_item", item=command.item_id)
    play = yield
    if (enchantment := state.enchantments[command.item_id]).seems:
        play.emit(ev.ItemEnchantedEvent(command.item_id, replace(enchantment, identified=False, seems=UNSET)))
    identify(play, member, command.item_id)


@rules.member_options(cmd.IdentifyItem)
def identify_item_options(state: State, member: Member) -> Options:
    for item_id in magic_carried(state, member):
        yield Option(f"identify {item_name(state, item_id)}", cmd.IdentifyItem(member.id, item_id))


@rules.on(cmd.UseItem, OUT_OF_BATTLE)
def use_item(state: State, command: cmd.UseItem) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    if item_id not in magic_carried(state, member):
        raise not_carried(item_id, "not_magic" if item_id in belongings(state, member) else None)
    require(not state.encounter or state.fight.chase is None, "items.use.mid_pursuit")
    if target := command.target_id:
        known = state.find_creature(target) or (state.encounter and target in state.fight.groups)
        require(known, "items.use.unknown_target", target=target)
    targets = command.targets or ((target,) if target else ())
    if (
        target in state.party | state.followers
        and target not in targets
        and template(state, item_id).category == "potion"
    ):
        targets = (str(target), *targets)
    aim = read_targets(state, targets)
    use, perform = check_use(state, member, item_id, aim, command.spell_id, command.mode, command.reversed)
    play = yield
    perform(play)
    if not state.encounter:
        spend_round(play)
    elif use.power.hostile:
        pass_round(play)
        provoke(play)
    else:
        close_round(play)


@rules.member_options(cmd.UseItem)
def use_item_options(state: State, member: Member) -> Options:
    running = state.encounter and state.fight.chase is not None
    if running or not is_able(member):
        return
    for item_id in magic_carried(state, member) if state.enchantments else ():
        # By its looks, or the option would tell a true potion from what only looks like one.
        if template(state, item_id).looks == "potion" and not state.enchantments[item_id].identified:
            yield Option(f"sip {item_name(state, item_id)}", cmd.UseItem(member.id, item_id, mode=SIP))
    for way in item_choices(state, member):
        yield Option(way.words, cmd.UseItem(member.id, str(way.item_id), None, way.spell_id, way.mode, way.targets))
