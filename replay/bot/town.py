"""The bot in town: sell, recover, shop, and choose a dungeon."""

from delvelog.domain import commands as cmd
from delvelog.domain.rules.core.arithmetic import MAXIMUM_LOAD
from delvelog.projections.views import PlayerView
from delvelog.replay.bot import kit, magic, roster
from delvelog.replay.bot.memory import Ideas, Memory
from delvelog.replay.bot.upkeep import form_up


def in_town(mind: Memory, view: PlayerView) -> Ideas:
    living, able = roster.living(view), roster.able(view)
    if not living:
        return
    for member in able:
        # A great jewel is easier to carry than its price.
        room = MAXIMUM_LOAD - member.load
        if gem := next((each for each in member.inventory.valuables if each.value_gp <= room), None):
            yield cmd.SellTreasure((gem.instance_id,))
    hp = sum(member.current_hp for member in living)
    if roster.health(living) < 0.9 and hp != mind.hp_before_rest:
        mind.hp_before_rest = hp
        yield cmd.Rest("day")
    if any(member.fatigued for member in living):
        yield cmd.Rest("night")
    yield from magic.study(view)
    for member in able:
        yield from kit.shop(member)
    yield from form_up(view)
    dungeons = [dungeon.id for dungeon in view.adventure.dungeons]
    if mind.dungeons_swept.issuperset(dungeons):
        mind.begin_sweep()
    start = dungeons.index(mind.dungeon_id) if mind.dungeon_id in dungeons else 0
    for dungeon_id in sorted(dungeons[start:] + dungeons[:start], key=mind.dungeons_swept.__contains__):
        mind.dungeon_id = dungeon_id
        yield cmd.EnterDungeon(dungeon_id)
        mind.dungeons_swept.add(dungeon_id)
