"""What the referee gives: to a member, or onto the floor."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.faults import ISSUED
from delvelog.domain.content.goods import Coins, Goods, Lot, UnfoundValuable
from delvelog.domain.rules.creatures.figures import named_member
from delvelog.domain.rules.items.hoards import enchant, mint, roll_worth
from delvelog.domain.rules.party.tally import count_as_carried_in
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Weapons and Armour")

REFEREE = "outside:referee"


def _recipient(state: State, character_id: str | None) -> Member | None:
    require(character_id or state.level != TOWN, "session.grant.no_floor")
    return named_member(state, character_id) if character_id else None


def _grant(play: Play, member: Member | None, goods: Goods) -> None:
    """What is given after a victory is a reward, and earns no XP."""
    if not member:
        play.emit(ev.ItemsLeftBehindEvent(goods, REFEREE, play.state.place("pile")))
        return
    play.emit(ev.ItemAcquiredEvent(member.id, goods, "grant", REFEREE))
    if play.state.mode == "victory":
        count_as_carried_in(play, goods.value_cp)


@rules.on(cmd.GrantItem, ANY_MODE)
def grant_item(state: State, command: cmd.GrantItem) -> Rule:
    member, item_id, catalog = _recipient(state, command.character_id), command.item_id, state.catalog
    magic = catalog.magic_items.get(item_id)
    require(magic or item_id in catalog.equipment, "session.command.unknown_item", item=item_id)
    if command.spell_ids:
        fits = magic and magic.holds_spells and all(each in catalog.spells for each in command.spell_ids)
        require(fits, "session.command.scroll_spells", item=item_id)
    play = yield
    if magic:
        _grant(play, member, Goods(tuple(enchant(play, item_id, command.spell_ids) for _ in range(command.quantity))))
    else:
        _grant(play, member, Goods((Lot(item_id, command.quantity),)))


@rules.member_options(cmd.GrantItem)
def grant_item_options(state: State, member: Member) -> Options:
    for item in state.catalog.equipment.values():
        yield Option(f"grant {item.name}", cmd.GrantItem(member.id, item.id))


@rules.on(cmd.GrantCoins, ANY_MODE)
def grant_coins(state: State, command: cmd.GrantCoins) -> Rule:
    member = _recipient(state, command.character_id)
    play = yield
    coins = command.coins or Coins(
        **{command.denomination: max(1, play.roll("adjudication", command.coins_dice or "1"))}
    )
    _grant(play, member, Goods(coins=coins))


@rules.member_options(cmd.GrantCoins)
def grant_coins_options(state: State, member: Member) -> Options:
    for gp in (1, 10, 100):
        yield Option(f"grant {gp} gp", cmd.GrantCoins(member.id, Coins(gp=gp)))


@rules.on(cmd.GrantValuable, ANY_MODE)
def grant_valuable(state: State, command: cmd.GrantValuable) -> Rule:
    member, catalog = _recipient(state, command.character_id), state.catalog
    is_taken = command.id in catalog.equipment or command.id in catalog.magic_items or ISSUED.fullmatch(command.id)
    require(not is_taken, "session.command.valuable_id", item=command.id)
    play = yield
    worth = roll_worth(play, command.kind) if command.value_gp is None else command.value_gp
    unfound = UnfoundValuable(kind=command.kind, name=command.name, value_gp=worth, weight_coins=command.weight_coins)
    _grant(play, member, Goods(valuables=(mint(play, unfound, command.id),)))


@rules.member_options(cmd.GrantValuable)
def grant_valuable_options(state: State, member: Member) -> Options:
    yield Option("grant a gem worth 100 gp", cmd.GrantValuable(character_id=member.id, value_gp=100))


@rules.on(cmd.SetCarryingTreasure, ANY_MODE)
def set_carrying_treasure(state: State, command: cmd.SetCarryingTreasure) -> Rule:
    member = named_member(state, command.character_id)
    play = yield
    play.emit(ev.BurdenSetEvent(member.id, command.carrying))


@rules.member_options(cmd.SetCarryingTreasure)
def set_carrying_treasure_options(state: State, member: Member) -> Options:
    label = "count as unburdened" if member.carrying_treasure else "count as carrying treasure"
    yield Option(label, cmd.SetCarryingTreasure(member.id, not member.carrying_treasure))
