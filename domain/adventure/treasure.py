"""What an adventure's treasure is worth: that which is placed, and on average that which is rolled."""

from collections.abc import Callable, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Feature, KeyedEncounter
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.goods import GP, WORTH_CP
from delvelog.domain.content.rows.treasure import (
    IN_LAIR,
    JEWEL_GP,
    ON_EACH,
    TreasureLine,
    treasure_tables,
    treasure_types,
    unguarded_type,
)

# What to take dice as coming to.
DiceEstimate = Callable[[str], float]


def average_of(dice: str) -> float:
    parsed = parse_dice(dice)
    return (parsed.least + parsed.most) / 2


def placed_cp(feature: Feature) -> float:
    if feature.kind != "treasure_cache":
        return 0
    return feature.coins.value_cp + GP * sum(each.value_gp for each in feature.valuables)


def worth_cp(command: story.Consequence, members: int) -> float:
    """Of the coins or the valuable that it grants to a party of that size."""
    if not isinstance(command, cmd.GrantCoins | cmd.GrantValuable):
        return 0
    shares = members if command.character_id == story.EVERYONE else 1
    if isinstance(command, cmd.GrantValuable):
        return shares * GP * (average_of(JEWEL_GP) if command.value_gp is None else command.value_gp)
    rolled = average_of(command.coins_dice) * WORTH_CP[command.denomination] if command.coins_dice else 0
    return shares * (rolled + (command.coins.value_cp if command.coins else 0))


def fine_cp(command: cmd.TakeCoins) -> int:
    return command.coins.value_cp if command.coins else command.value_cp or 0


def rolled_types(world: World, count: DiceEstimate) -> Iterator[tuple[str, float]]:
    """Each treasure type that a room or its monsters may have, with how often it is rolled."""
    for (_, depth), level in world.levels.items():
        for area in level.areas:
            if area.treasure:
                yield from ((each, 1) for each in area.treasure.letters or [unguarded_type(depth)])
            if area.encounter:
                yield from _monsters_types(world, area.encounter, count)


def _monsters_types(world: World, encounter: KeyedEncounter, count: DiceEstimate) -> Iterator[tuple[str, float]]:
    for line in encounter.monsters:
        number = line.count_fixed or count(line.count_dice or "1")
        for letter in world.catalog.monsters[line.template_id].treasure:
            if encounter.hoard if letter in IN_LAIR else encounter.carried_treasure:
                yield letter, number if letter in ON_EACH else 1


def average_rolled_cp(world: World) -> float:
    gems = treasure_tables()["gem"]
    gem_gp = sum(int(row.results[0]) * row.basic for row in gems) / sum(row.basic for row in gems)
    return sum(share.percent / 100 * worth for share, worth in _shares(world, average_of, gem_gp))


def most_rolled_cp(world: World) -> float:
    gem_gp = max(int(row.results[0]) for row in treasure_tables()["gem"])
    return sum(worth for _, worth in _shares(world, lambda dice: parse_dice(dice).most, gem_gp))


def _shares(world: World, count: DiceEstimate, gem_gp: float) -> Iterator[tuple[TreasureLine, float]]:
    each_cp = {**WORTH_CP, "gems": GP * gem_gp, "jewellery": GP * count(JEWEL_GP), "magic": 0}
    for name, times in rolled_types(world, count):
        yield from ((share, times * count(share.count) * each_cp[share.what]) for share in treasure_types()[name])
