"""Caches, traps, monsters and prices that are empty, out of reach, or far out of proportion."""

from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.document import Area, Feature, KeyedMonster, Trap
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.treasure import average_of, average_rolled_cp, fine_cp, placed_cp, worth_cp
from delvelog.domain.base.grid import TOWN, LevelKey, edges_of
from delvelog.domain.content.goods import GP
from delvelog.domain.content.hazards import TrapEffect

# The most that a new character has.
STARTING_CP = 180 * GP
USUAL_SIZE = 6
# A fight is out of proportion past so many Hit Dice for each level in the party, or so many over its level in one foe.
MOST_DICE_A_LEVEL, MOST_DICE_OVER = 4, 7


def content_flaws(draft: Draft) -> Iterator[Flaw]:
    party = draft.adventure.party
    if party and (party.min_level > party.max_level or (party.min_size or 0) > (party.max_size or party.min_size or 0)):
        yield Flaw("/party", "its least is more than its most")
    used = {each.feature_id for _, each in draft.each(story.FeatureUsed)}
    for (key, _), fixture in draft.outline.fixtures.items():
        if problem := _feature_problem(fixture.feature, key, fixture.feature.id in used):
            yield Flaw(fixture.where, f"{fixture.feature.id!r} {problem}")
    for where, trap in draft.each(Trap):
        if problem := _trap_problem(trap):
            yield Flaw(f"{where}/effect", problem)
    for key, level in draft.world.levels.items():
        wandering, where = level.wandering, draft.outline.levels[key]
        if wandering.chance_in_six > 3 * wandering.interval_turns or wandering.chance_in_six == 6:
            yield Flaw(f"{where}/wandering", f"monsters wander by on {wandering.chance_in_six} in 6 of all checks")
        for area in level.areas:
            yield from _room_flaws(draft, key, area)
    yield from _nothing_to_read(draft)
    yield from _foes_beyond_harm(draft)
    yield from _great_gifts(draft)


def _nothing_to_read(draft: Draft) -> Iterator[Flaw]:
    """Once for the adventure, whose author may well have meant its descriptions for the players."""
    areas = list(draft.each(Area))
    described = [where for where, area in areas if area.description]
    if described and not any(area.read_aloud or area.description_when for _, area in areas):
        advice = "a `description` is the referee's, and no area has a `read_aloud`"
        yield Flaw(f"{described[0]}/description", f"players are given nothing to read: {advice}")


def _feature_problem(feature: Feature, level: LevelKey, is_used: bool) -> str | None:
    holds_something = feature.holds_ids or feature.coins.count or feature.valuables
    if feature.kind != "treasure_cache":
        must_be_custom = level == TOWN or feature.all_uses or feature.shown_when
        advice = "have a trigger grant it instead" if must_be_custom else "make it a `treasure_cache`"
        return f"holds treasure that nobody can take: {advice}" if holds_something else None
    return None if holds_something or feature.trap or is_used else "is a cache with nothing in it"


def _trap_problem(trap: Trap) -> str | None:
    effect = trap.effect
    if not trap.sprung_text and effect == TrapEffect(
        save=effect.save, condition_duration_unit=effect.condition_duration_unit
    ):
        return "this trap has no effect"
    is_fatal = effect.kills or effect.condition == "dead"
    return (
        "this trap kills the whole party, with no save"
        if is_fatal and trap.affects == "party" and not effect.save
        else None
    )


def _top_level(draft: Draft, depth: int) -> int:
    """That of the strongest party which is meant. Without one, it goes by the depth of the dungeon's level."""
    return draft.adventure.party.max_level if draft.adventure.party else depth + 2


def _size(draft: Draft) -> int:
    return (draft.adventure.party and draft.adventure.party.max_size) or USUAL_SIZE


def _room_flaws(draft: Draft, key: LevelKey, area: Area) -> Iterator[Flaw]:
    where, doors = draft.outline.areas[key, area.id], draft.world.floors[key].doors
    if (
        area.trap
        and area.trap.trigger == "open"
        and all(edge not in doors for cell in area.cells for _, edge in edges_of(cell))
    ):
        yield Flaw(f"{where}/trap/trigger", f"this trap springs when a door is opened, and {area.id!r} has no door")
    if area.encounter and area.encounter.stance not in ("friendly", "indifferent"):
        dice = [
            (draft.world.catalog.monsters[line.template_id].hit_dice, _number(line)) for line in area.encounter.monsters
        ]
        total, top = sum(each * number for each, number in dice), _top_level(draft, key[1])
        if total > MOST_DICE_A_LEVEL * top * _size(draft) or max(dice)[0] >= top + MOST_DICE_OVER:
            strength = f"{total:,.0f} Hit Dice in all, and {max(dice)[0]} in one"
            yield Flaw(
                f"{where}/encounter", f"these monsters are far too strong for a party of level {top}: {strength}"
            )


def _number(line: KeyedMonster) -> float:
    return line.count_fixed or average_of(line.count_dice or "1")


def _foes_beyond_harm(draft: Draft) -> Iterator[Flaw]:
    """A party that starts at the first or second level has no magic weapon of its own."""
    catalog, party = draft.world.catalog, draft.adventure.party
    arms = (catalog.magic_items.get(each) for each in draft.supplied)
    if (party and party.min_level > 2) or any(
        each and each.category in ("sword", "weapon", "rod_staff_wand") for each in arms
    ):
        return
    for watch in draft.outline.watches:
        if isinstance(watch.pattern, story.MonsterDefeated) and watch.objective:
            monster = catalog.monsters.get(watch.pattern.template_id)
            if monster and monster.defences.harmed_only_by == ("magic",):
                message = f"only magic harms a {monster.id!r}, and the adventure places no magic weapon"
                yield Flaw(watch.where, f"{words.watch(watch)} may be out of reach: {message}")


def _great_gifts(draft: Draft) -> Iterator[Flaw]:
    """More XP for each member, at one stroke, than a fighter needs to outgrow the adventure."""
    top = _top_level(draft, max(number for _, number in draft.world.levels))
    ranks, size = draft.world.base_catalog.classes["fighter"].ranks, _size(draft)
    most = ranks[min(top, len(ranks) - 1)].xp
    gifts = {each.where: placed_cp(each.feature) / GP / size for each in draft.outline.fixtures.values()}
    for where, command in draft.outline.consequences.items():
        gifts[where] = command.amount if isinstance(command, cmd.AwardXP) else worth_cp(command, size) / GP / size
    for where, xp in gifts.items():
        if xp > most:
            yield Flaw(
                where, f"this is worth {xp:,.0f} XP to each of {size} members, which takes them past level {top}"
            )


def high_prices(draft: Draft) -> Iterator[Flaw]:
    outline = draft.outline
    prices = [(where, fine_cp(each)) for where, each in outline.consequences.items() if isinstance(each, cmd.TakeCoins)]
    prices += [(f"{each.where}/price", each.price.value_cp) for offers in outline.offers.values() for each in offers]
    prices += [
        (where, each.value_cp)
        for where, each in outline.leaves()
        if isinstance(each, story.PartyCoin) and not each.negate
    ]
    if not (prices := [(where, price) for where, price in prices if price > STARTING_CP]):
        return
    if any(worth_cp(each, 1) for watch in draft.outline.watches if watch.repeats for each in watch.consequences):
        return
    treasure = sum(placed_cp(each.feature) for each in draft.outline.fixtures.values())
    treasure += sum(worth_cp(each, _size(draft)) for each in draft.outline.consequences.values())
    treasure += average_rolled_cp(draft.world)
    for where, price in prices:
        if price > treasure + STARTING_CP:
            worth = f"which is worth about {words.gold(round(treasure, -2))}"
            yield Flaw(where, f"the price of {words.gold(price)} is beyond all the adventure's treasure, {worth}")
