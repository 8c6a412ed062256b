"""A view in sentences: where the party is, whom it faces, and a member's sheet. For `show`, `play` and MCP alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import asdict

from delvelog.domain.base.grid import Cell, step
from delvelog.domain.content.goods import GP, Coins, Valuable
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.rules.names import in_words
from delvelog.projections.text import countryside
from delvelog.projections.text.lines import applicant_in_words, money, scores_in_words
from delvelog.projections.views.game import PlayerView, RefereeView
from delvelog.projections.views.journeys import JourneyView
from delvelog.projections.views.maps import LevelMap
from delvelog.projections.views.sheets import ItemView, MemberView, name_of_one
from delvelog.projections.views.surroundings import FeatureView, Surroundings

MOST_PLACES = 8


def level_here(view: PlayerView) -> LevelMap | None:
    here = view.location.dungeon_id, view.location.level_number
    return next((each for each in view.map if (each.dungeon_id, each.level_number) == here), None)


def outdoors(view: PlayerView) -> JourneyView | None:
    """The journey, if the party is in the wilderness."""
    return view.journey if view.location.kind == "wilderness" else None


def place(view: PlayerView) -> str:
    at, around = view.location, view.surroundings
    if journey := outdoors(view):
        return countryside.hex_in_words(journey)
    if not around:
        return view.adventure.town
    area = around.area_name or in_words(around.area_id or "a passage")
    level = around.level_name or f"level {at.level_number}"
    return f"{dungeon_name(view, at.dungeon_id)}, {level}: {area}"


def dungeon_name(view: PlayerView, dungeon_id: str | None) -> str:
    return next((each.name for each in view.adventure.dungeons if each.id == dungeon_id), "") or str(dungeon_id)


def read_aloud(view: PlayerView) -> list[str]:
    """What the author wrote for the players, of this place and what is in it."""
    around, journey = view.surroundings, outdoors(view)
    texts = [around.read_aloud if around else journey.here.description if journey else view.town_read_aloud]
    texts += [each.read_aloud for each in (around.caches if around else ())]
    texts += [each.read_aloud for each in features(view)]
    return [text for text in texts if text]


def description(view: PlayerView) -> list[str]:
    """The referee's view also has what may give secrets away."""
    texts = read_aloud(view)
    if isinstance(view, RefereeView):
        texts = [*(f"Read aloud: {text}" for text in texts), *view.guidance]
    return [line for text in texts for line in text.splitlines()]


def exits(view: PlayerView) -> str:
    listed = [f"{way} ({notes})" if notes else way for way, notes in ways(view)]
    if outdoors(view):
        return f"Ways on: {', '.join(listed) or 'none'}."
    if not (around := view.surroundings):
        if view.journey:
            return f"On the map: {', '.join(known_places(view)) or 'nothing else yet'}."
        return "Dungeons: " + ", ".join(each.name or each.id for each in view.adventure.dungeons) + "."
    return f"Exits: {', '.join(listed) or 'none'}." + ("" if around.lit else " It is dark.")


def known_places(view: PlayerView) -> list[str]:
    """The nearest that a party above ground could make for."""
    if view.surroundings or not (journey := view.journey):
        return []
    known = [(name, at) for name, at in countryside.destinations(journey) if name != journey.here.name]
    return [f"{name} ({countryside.bearing(journey, at)})" for name, at in known[:MOST_PLACES]]


def ways(view: PlayerView) -> Iterator[tuple[str, str]]:
    """Each way on, with whether it is a door, and whether it leads where the party has not been."""
    if journey := outdoors(view):
        yield from countryside.headings(journey)
    around, level, cell = view.surroundings, level_here(view), view.location.position
    if not around or not cell:
        return
    walked = {(each.x, each.y) for each in level.cells} if level else set()
    for way in around.exits:
        notes = [f"{'open' if way.open else 'shut'} door"] if way.kind == "door" else []
        yield way.direction, ", ".join(notes if step(cell, way.direction) in walked else [*notes, "unexplored"])
    if around.stairs:
        yield in_words(around.stairs), ""
    if around.at_entrance:
        yield "the way out" if view.journey else "the way home", ""


def sights(view: PlayerView, name: Callable[[str], str] = in_words) -> Iterator[str]:
    """`name` says what to call a thing, from its id."""
    around, cell = view.surroundings, view.location.position
    for feature in view.town_features:
        yield f"In town: {name(feature.feature_id)}.{uses(feature)}"
    if view.journey and not around:
        yield from _travels(view, view.journey)
    if view.location.kind == "town" and view.waiting:
        yield f"Waiting in town: {', '.join(each.name for each in view.waiting)}."
    yield from (f"For hire: {applicant_in_words(each)}." for each in view.applicants)
    if view.recruit and view.mode == "town":
        yield f"A recruit waits to be enrolled: {scores_in_words(view.recruit)}."
    if not around or not cell:
        return
    if around.calm_monsters:
        yield "The monsters here leave you in peace, unless you `approach` them."
    for what, things in (("Treasure", around.caches), ("Something to use", around.features)):
        for each in things:
            trap = ", with a trap" if each.trap_found else ""
            choices = uses(each) if isinstance(each, FeatureView) else ""
            yield f"{what}: {name(each.feature_id)} ({_bearing(cell, each.position)}){trap}.{choices}"
    if around.pile:
        yield f"On the floor: {goods(around.pile.items, around.pile.coins, around.pile.valuables)}."


def _travels(view: PlayerView, journey: JourneyView) -> Iterator[str]:
    if outdoors(view):
        yield from countryside.outlook(journey)
    if journey.transport:
        yield f"Transport: {countryside.train(journey)}."
    if (baggage := journey.baggage) and (load := goods(baggage.items, baggage.coins, baggage.valuables)):
        yield f"Baggage: {load} (weight {baggage.weight:,} of {baggage.limit:,})."


def features(view: PlayerView) -> tuple[FeatureView, ...]:
    return view.surroundings.features if view.surroundings else view.town_features


def uses(feature: FeatureView) -> str:
    """To follow its name. Each label is also what a player types."""
    offers = [f"`{each.label}`" + (f" for {each.price}" if each.price else "") for each in feature.uses]
    return f" You may: {'; '.join(offers)}." if offers else ""


def positions(around: Surroundings) -> dict[str, Cell]:
    """Where to stand for each thing in sight, by its id."""
    return {each.feature_id: each.position for things in (around.caches, around.features) for each in things}


def _bearing(start: Cell, end: Cell) -> str:
    east, south = end[0] - start[0], end[1] - start[1]
    legs = {"east": east, "west": -east, "south": south, "north": -south}
    return ", ".join(f"{cells} {way}" for way, cells in legs.items() if cells > 0) or "here"


def foes(view: PlayerView) -> str:
    return "; ".join(groups(view))


def groups(view: PlayerView) -> Iterator[str]:
    for group in view.encounter.groups if view.encounter else ():
        states = Counter(in_words(each) for foe in group.monsters for each in foe.conditions)
        notes = [f"{count} {state}" for state, count in states.items()] + ["fleeing"] * group.fleeing
        yield ", ".join([f"{group.label} ({group.count}) at {group.distance_feet} feet", *notes])


def health(member: MemberView) -> str:
    states = ", ".join(map(in_words, member.conditions))
    return f"{member.name} {member.current_hp}/{member.max_hp}" + (f" ({states})" if states else "")


def sheet(member: MemberView, spells: Mapping[str, Spell]) -> Iterator[str]:
    pack, bank = member.inventory, member.banked
    rank = f"{member.alignment} {in_words(member.class_id)}, level {member.level}"
    role = ", a retainer" if member.retainer else ", a companion" * member.companion
    yield f"{member.name}: {rank}{role}, {member.xp:,} XP"
    figures = f"hp {member.current_hp}/{member.max_hp}, AC {member.armour_class}, THAC0 {member.thac0}"
    slots = (f"{count} of level {level}" for level, count in enumerate(member.spell_slots, 1) if count)
    memorized = (spell_name(spells, each.spell_id, each.reversed) for each in member.memorized_spells)
    rows = {
        "Figures": f"{figures}, moves {member.movement_rate} feet, load {member.load:,}",
        "Scores": ", ".join(f"{ability.upper()} {score}" for ability, score in member.scores.items()),
        "State": ", ".join(map(in_words, (*member.conditions, *member.spell_effects, *["tired"] * member.fatigued))),
        "Under": ", ".join(member.modifiers),
        "Stats": ", ".join(f"{name} {value}" for name, value in member.stats.items()),
        "In use": goods(in_use(member)),
        "Pack": goods(pack.items) or "empty",
        "Wealth": goods((), pack.purse, pack.valuables),
        "Bank": goods(bank.items, bank.coins, bank.valuables),
        "Spell book": ", ".join(spell_name(spells, each) for each in member.spell_book),
        "Spell slots": ", ".join(slots),
        "Memorized": ", ".join(memorized) or ("nothing" if any(member.spell_slots) else ""),
    }
    yield from (f"  {title + ':':13}{words}" for title, words in rows.items() if words)
    yield from (f"  {each.name}: {each.description}" for each in (*in_use(member), *pack.items) if each.description)


def in_use(member: MemberView) -> list[ItemView]:
    pack = member.inventory
    return [each for each in (*pack.wielded, pack.worn_armour, pack.shield, *pack.rings) if each]


def spell_name(spells: Mapping[str, Spell], spell_id: str, reverse: bool = False) -> str:
    spell = spells.get(spell_id)
    name = spell.name if spell else in_words(spell_id)
    return ((spell and spell.reversed_name) or f"{name} (reversed)") if reverse else name


def summary(member: MemberView) -> str:
    """A sheet in one line. What a command must name goes by its id."""
    pack = member.inventory
    figures = [f"{member.name} ({member.id})", f"{in_words(member.class_id)} {member.level}"]
    figures += [f"hp {member.current_hp}/{member.max_hp}", f"AC {member.armour_class}", *member.conditions]
    figures += ["fatigued"] * member.fatigued + ["retainer"] * bool(member.retainer) + ["companion"] * member.companion
    figures += [*member.modifiers, *(f"{name} {value}" for name, value in member.stats.items())]
    worth_cp = GP * sum(each.value_gp for each in pack.valuables)
    carried = goods(pack.items, pack.purse, name=_id_or_name), f"valuables worth {money(worth_cp)}" * bool(worth_cp)
    lists = {
        "uses": goods(in_use(member), name=_id_or_name),
        "carries": ", ".join(filter(None, carried)),
        "spells": ", ".join(each.spell_id for each in member.memorized_spells),
    }
    return "; ".join([", ".join(figures), *(f"{name} {words}" for name, words in lists.items() if words)])


def _id_or_name(item: ItemView) -> str:
    return item.name if item.magical else item.item_id


def goods(
    items: Iterable[ItemView],
    coins: Coins | None = None,
    valuables: Sequence[Valuable] = (),
    name: Callable[[ItemView], str] = name_of_one,
) -> str:
    listed = [name(each) + (f" x{each.quantity:,}" if each.quantity > 1 else "") for each in items]
    listed += [f"{count:,} {coin}" for coin, count in asdict(coins or Coins()).items() if count]
    listed += [f"{each.name or each.kind} ({each.value_gp:,} gp)" for each in valuables]
    return ", ".join(listed)
