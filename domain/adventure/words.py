"""Places and things in an author's terms, for warnings and findings."""

import msgspec

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area
from delvelog.domain.adventure.outline import Offer, Watch
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Spot
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.content.goods import GP


def named(name: str, thing_id: str) -> str:
    return f'"{name}" ({thing_id})' if name and name != thing_id else f'"{thing_id}"'


def level(key: LevelKey) -> str:
    return f'level {key[1]} of "{key[0]}"'


def area(key: LevelKey, room: Area) -> str:
    return f"the area {named(room.name, room.id)} on {level(key)}"


def spot(place: Spot) -> str:
    return "town" if place == IN_TOWN else f"({place[1][0]}, {place[1][1]}) on {level(place[0])}"


def way(kind: str, start: Spot, side: str | None) -> str:
    return f"the {kind.replace('_', ' ')} {f'to the {side} of' if side else 'at'} {spot(start)}"


def link(path: MapLink) -> str:
    """A door or a transition."""
    return way(path.transition.kind if path.transition else "door", path.start, path.side)


def item(world: World, item_id: str) -> str:
    row = world.catalog.equipment.get(item_id) or world.catalog.magic_items.get(item_id)
    return f"the item {named(row.name if row else '', item_id)}"


def gold(value_cp: float) -> str:
    return f"{value_cp / GP:,.2f}".removesuffix(".00") + " gp"


def need(world: World, needed: story.Requirement | story.Pattern) -> str:
    """To follow the words "it needs"."""
    if isinstance(needed, story.Requirement) and needed.negate:
        return f"not to have {need(world, msgspec.structs.replace(needed, negate=False))}"
    match needed:
        case story.AnyOf():
            return " or ".join(need(world, each) for each in needed.conditions)
        case story.HasItem() | story.ItemAcquired():
            return item(world, needed.item_id)
        case story.FlagEquals() | story.FlagSet():
            return f'the flag "{needed.key}" to be {"set" if needed.value is None else literal(needed.value)}'
        case story.FlagAtLeast():
            return f'the flag "{needed.key}" to be at least {needed.value}'
        case story.EffectActive():
            return f'the effect "{needed.kind}"'
        case story.PartyCoin():
            return f"{gold(needed.value_cp)} in coin"
        case story.MonsterDefeated():
            return f'the defeat of a "{needed.template_id}"'
        case story.FeatureUsed():
            use = f' "{needed.use_id}"' if needed.use_id else ""
            return f'the use{use} of "{needed.feature_id}"'
        case story.AreaEntered():
            return f'a visit to the area "{needed.area_id}" on {level((needed.dungeon_id, needed.level_number))}'
        case story.DawnDusk():
            return needed.moment
        case story.TimeElapsed():
            since = f' since the flag "{needed.since_flag}" was set' if needed.since_flag else ""
            return f"{needed.turns:,} turns to pass{since}"
    return f"the {'condition' if isinstance(needed, story.Requirement) else 'event'} {literal(needed)}"


def literal(value: object) -> str:
    return msgspec.json.encode(value).decode()


def offer(use: Offer) -> str:
    feature = f'"{use.fixture.feature.id}"'
    return f'the use "{use.use.label}" of {feature}' if use.use else f"the use of {feature}"


def quest(errand: story.Quest) -> str:
    return f"the quest {named(errand.name, errand.id)}"


def watch(waiting: Watch) -> str:
    owner, goal = waiting.owner, waiting.objective
    if isinstance(owner, story.Trigger):
        return f'the trigger "{owner.id}"'
    return f"the {waiting.role}{' ' + named(goal.name, goal.id) if goal else ''} of {quest(owner)}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]
