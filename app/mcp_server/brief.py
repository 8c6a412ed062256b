"""The brief form of each reply: short lines of English, which cost a model a quarter of the tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import asdict

from delvelog.cli.scenery import read_aloud, uses
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import STEPS
from delvelog.domain.content.goods import Coins, Valuable
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import Option
from delvelog.projections.text.narration import Narrator, game_time, money
from delvelog.projections.views.game import (
    CacheView,
    EncounterView,
    Exit,
    FeatureView,
    PlayerView,
    QuestView,
    RefereeView,
    Surroundings,
)
from delvelog.projections.views.sheets import ItemView, MemberView

Json = dict[str, Any]

JOURNAL_LINES = 3
# In the overview, a command type with more different options than this is only counted.
MOST_LISTED = 6
# These come of what other lines have already said.
_IMPLIED = (ev.ClockMovedEvent, ev.HitPointsEvent, ev.RoundReadyEvent)


def brief_view(view: PlayerView) -> Json:
    found: Json = {
        "seq": view.seq,
        "mode": view.mode,
        "time": game_time(view.clock_rounds),
        "place": _place(view),
        "here": _here(view, view.surroundings)
        if view.surroundings
        else [each.feature_id + uses(each) for each in view.town_features],
        "read_aloud": read_aloud(view),
        "party": [_member(each) for each in view.party],
        "waiting": [f"{each.name} ({each.id})" for each in view.waiting],
        "encounter": view.encounter and _encounter(view, view.encounter),
        "quests": [_quest(each) for each in view.quests],
        "journal": [line.text for line in view.journal[-JOURNAL_LINES:]],
    }
    if isinstance(view, RefereeView):
        found["monster_hp"] = ", ".join(f"{each.name} {each.current_hp}/{each.max_hp}" for each in view.monsters)
        found["guidance"] = view.guidance
    return {key: value for key, value in found.items() if value or key == "seq"}


def brief_options(offered: Iterable[Option | str], names: Sequence[str], *, whole: bool) -> Json:
    """Labels alone. Those that several members share are given once, without the name that goes before them.

    Text among them is the type of a family that a menu left shut.
    """
    owners: dict[tuple[str, str], list[str]] = {}
    more: dict[str, None] = {}
    for option in offered:
        if isinstance(option, str) or not (whole or isinstance(option.command, cmd.PlayerCommand)):
            more[option if isinstance(option, str) else option.command.command_type] = None
            continue
        owned = [name for name in names if option.label.startswith(f"{name}: ")][:1]
        words = option.label.removeprefix(f"{owned[0]}: ") if owned else option.label
        owners.setdefault((option.command.command_type, words), []).extend(owned)
    counts = Counter(command_type for command_type, _ in owners)
    more |= {name: None for name, count in counts.items() if not whole and name != "declare" and count > MOST_LISTED}
    party: list[str] = []
    members: dict[str, list[str]] = {}
    for (command_type, words), who in owners.items():
        if command_type not in more:
            (members.setdefault(", ".join(who), []) if who else party).append(words)
    found = {"party": party, "members": members, "more": " ".join(more)}
    return {key: value for key, value in found.items() if value}


def brief_events(events: Iterable[ev.Event], narrator: Narrator) -> list[str]:
    told = [event for event in events if not isinstance(event, _IMPLIED)]
    return ["(secret) " * isinstance(event, ev.SecretEvent) + narrator.say(event) for event in told]


def _place(view: PlayerView) -> str:
    at, around = view.location, view.surroundings
    if not around:
        return view.adventure.town
    dungeon = next((each.name for each in view.adventure.dungeons if each.id == at.dungeon_id), "") or at.dungeon_id
    area = f", {around.area_name}" if around.area_name else ""
    return f"{dungeon}, level {at.level_number}{area}, at {at.position}, {'lit' if around.lit else 'dark'}"


def _here(view: PlayerView, around: Surroundings) -> list[str]:
    things = [_exit(view, each) for each in around.exits]
    things += [in_words(around.stairs)] if around.stairs else []
    things += ["the way out"] if around.at_entrance else []
    fixtures: list[CacheView | FeatureView] = [*around.caches, *around.features]
    for each in fixtures:
        things.append(f"{each.feature_id} at {each.position}" + (", trapped" if each.trap_found else ""))
        things[-1] += uses(each) if isinstance(each, FeatureView) else ""
    if pile := around.pile:
        things.append(f"on the floor: {_goods(pile.items, pile.coins, pile.valuables)}")
    return things


def _exit(view: PlayerView, way: Exit) -> str:
    """It says where the party has not been, so that a model can explore without the map."""
    at, (east, south) = view.location, STEPS[way.direction]
    x, y = at.position or (0, 0)
    levels = [each for each in view.map if (each.dungeon_id, each.level_number) == (at.dungeon_id, at.level_number)]
    walked = any((cell.x, cell.y) == (x + east, y + south) for level in levels for cell in level.cells)
    kind = "open" if way.kind == "opening" else "open door" if way.open else "shut door"
    return f"{way.direction}: {kind}" + ("" if walked else ", unexplored")


def _member(member: MemberView) -> str:
    pack = member.inventory
    figures = [f"{member.name} ({member.id})", f"{in_words(member.class_id)} {member.level}"]
    figures += [f"hp {member.current_hp}/{member.max_hp}", f"AC {member.armour_class}", *member.conditions]
    figures += ["fatigued"] * member.fatigued + ["retainer"] * bool(member.retainer)
    figures += ["companion"] * member.companion + list(member.modifiers)
    figures += [f"{name} {value}" for name, value in member.stats.items()]
    in_use = [each for each in (*pack.wielded, pack.worn_armour, pack.shield, *pack.rings) if each]
    lists = {
        "uses": _goods(in_use),
        "carries": _goods(pack.items, pack.purse, pack.valuables),
        "spells": ", ".join(each.spell_id for each in member.memorized_spells),
    }
    return "; ".join([", ".join(figures), *(f"{name} {words}" for name, words in lists.items() if words)])


def _goods(items: Iterable[ItemView], coins: Coins | None = None, valuables: Sequence[Valuable] = ()) -> str:
    """An ordinary item goes by its id, which is shorter than its name and is what a command takes."""
    words = [
        (each.name if each.magical else each.item_id) + (f" x{each.quantity}" if each.quantity > 1 else "")
        for each in items
    ]
    words += [f"{count} {coin}" for coin, count in asdict(coins).items() if count] if coins else []
    words += [f"valuables worth {money(100 * sum(each.value_gp for each in valuables))}"] if valuables else []
    return ", ".join(words)


def _encounter(view: PlayerView, encounter: EncounterView) -> Json:
    names, declared = {each.id: each.name for each in view.party}, {each.character_id for each in encounter.declared}
    found = {
        "foes": [
            f"{each.count} {each.label} at {each.distance_feet} feet" + (", fleeing" if each.fleeing else "")
            for each in encounter.groups
        ],
        "stance": encounter.stance,
        "round": encounter.round,
        "pursued": encounter.pursued,
        "yet_to_declare": view.mode == "battle"
        and [names[each] for each in encounter.declarers if each not in declared],
    }
    return {key: value for key, value in found.items() if value}


def _quest(quest: QuestView) -> str:
    left = ", ".join(each.name for each in quest.objectives if not each.complete)
    return f"{quest.name} ({quest.status})" + (f": {left}" if left else "")
