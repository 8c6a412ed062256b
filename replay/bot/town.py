"""The bot in town: sell, bank, recover, shop, and choose a dungeon."""

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import TOWN
from delvelog.domain.base.values import MAX_LIST
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.bot import kit, magic, roster
from delvelog.replay.bot.features import try_features
from delvelog.replay.bot.memory import BotMemory, Ideas
from delvelog.replay.bot.newcomers import make_up_numbers
from delvelog.replay.bot.upkeep import all_but, form_up
from delvelog.replay.bot.wilderness import set_out

PURSE = 200


def in_town(mind: BotMemory, view: PlayerView) -> Ideas:
    living, able = roster.living(view), roster.able(view)
    if not living:
        return
    if view.journey and mind.road.is_pooling:
        yield from set_out(mind, view, view.journey)
    yield from make_up_numbers(mind, view)
    yield from try_features(mind, TOWN, view.town_features, able)
    for member in able:
        if valuables := member.inventory.valuables:
            yield cmd.SellTreasure(tuple(each.instance_id for each in valuables[:MAX_LIST]))
        yield from _bank(member)
        if member.xp and not member.level:
            yield cmd.ChooseClass(member.id, "fighter")
    hp = sum(member.current_hp for member in living)
    if roster.health(living) < 0.9 and hp != mind.hp_before_rest:
        mind.hp_before_rest = hp
        yield cmd.Rest("day")
    if any(member.fatigued for member in living):
        yield cmd.Rest("night")
    yield from magic.sip_potions(view)
    yield from magic.study(view)
    for member in able:
        yield from kit.shop(member)
    yield from form_up(view)
    yield from set_out(mind, view, view.journey) if view.journey else _choose_a_dungeon(mind, view)


def _choose_a_dungeon(mind: BotMemory, view: PlayerView) -> Ideas:
    dungeons = [dungeon.id for dungeon in view.adventure.dungeons]
    if mind.dungeons_swept.issuperset(dungeons):
        mind.begin_sweep()
    start = dungeons.index(mind.dungeon_id) if mind.dungeon_id in dungeons else 0
    for dungeon_id in sorted(dungeons[start:] + dungeons[:start], key=mind.dungeons_swept.__contains__):
        mind.dungeon_id = dungeon_id
        yield cmd.EnterDungeon(dungeon_id)
        mind.dungeons_swept.add(dungeon_id)


def _bank(member: MemberView) -> Ideas:
    """It sets out with a purse that leaves room for a find."""
    purse, savings = member.inventory.purse, member.banked.coins
    if purse.count > PURSE:
        yield cmd.Deposit(member.id, all_but(purse, PURSE))
    elif purse.count < PURSE // 2 and savings.count:
        yield cmd.Withdraw(member.id, savings - all_but(savings, PURSE - purse.count))
