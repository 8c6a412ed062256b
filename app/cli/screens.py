"""Views and projections laid out for a terminal."""

import sys
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from io import StringIO

import msgspec
from msgspec.structs import replace
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from delvelog.cli.hex_maps import draw_hexes, hex_key
from delvelog.cli.output import plain, say, say_all
from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.base.grid import STEPS, edge_at
from delvelog.domain.base.hexes import WIDEST
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.rules.names import in_words
from delvelog.domain.rulings import Manifest
from delvelog.projections.journal import Journal
from delvelog.projections.party import Party
from delvelog.projections.text import scenery
from delvelog.projections.text.lines import game_time, money
from delvelog.projections.treasure import BAGGAGE, JOINED, LEFT, Posting, Treasure
from delvelog.projections.triggers import Triggers
from delvelog.projections.views.game import PlayerView, RefereeView
from delvelog.projections.views.maps import LevelMap
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.history import History, PlayerHistory

MAP_KEY = "@ the party, E the entrance, > stairs, + a shut door, / an open door. North is up."
# How many cells the small map shows on each side of the party.
NEARBY, NEARBY_HEXES = 5, 2


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(
        *headers, title=Text(plain(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title)
    )
    for column in grid.columns:
        column.overflow = "fold"
    for row in rows:
        grid.add_row(*(Text("" if cell is None else plain(cell)) for cell in row))
    # Printed here, since Rich would answer a closed pipe by exiting with 1.
    on_terminal = sys.stdout.isatty()
    text, width = StringIO(), None if on_terminal else 200
    console = Console(file=text, force_terminal=on_terminal, width=width, markup=False, emoji=False, highlight=False)
    console.print(grid if grid.rows else Text(f"{plain(title)}: none\n"))
    print(text.getvalue(), end="")


def show(part: str, result: object, view: PlayerView, game: History | PlayerHistory) -> None:
    match result:
        case PlayerView():
            _view(result)
        case Party(everyone):
            members(everyone, waiting=[each.id for each in view.waiting])
        case Journal(entries):
            table(
                "Journal",
                ["Entry", "When", "Text", "Source"],
                ((e.seq, game_time(e.rounds), e.text, e.source) for e in entries),
            )
        case Triggers(_, firings):
            several = len(view.adventures) > 1
            fired = ((e.seq, f"{e.adventure_id}: " * several + e.trigger_id, e.cause) for e in firings)
            table("Triggers", ["Entry", "Trigger", "Cause"], fired)
        case Manifest(_, policies):
            table(
                "Rulings",
                ["Id", "On", "Scope", "Outcome", "Seen by", "In force"],
                (
                    (e.id, e.query.type, f"{e.scope.kind} {e.scope.id}", e.decision.outcome, e.visibility, e.in_force)
                    for e in policies
                ),
            )
        case Treasure(postings, balances):
            names = {member.id: member.name for member in game.project("party", view.seq).members}
            names |= {f"bank:{member_id}": f"{name}'s bank" for member_id, name in names.items()}
            gems = {each.instance_id: each.name or each.kind for each in result.valuables}
            rows = (
                (
                    e.seq,
                    names.get(e.from_, e.from_),
                    names.get(e.to, e.to),
                    gems.get(e.what, e.what),
                    money(e.value_cp),
                    e.why,
                )
                for e in postings
            )
            table("Treasure", ["Entry", "From", "To", "What", "Value", "Why"], rows)
            held = ((names.get(each, each), money(cp)) for each, cp in balances.items() if cp)
            table("Balances", ["Account", "Value"], held)
            _sum_up(postings, {*names, BAGGAGE})
        case _ if part == "map":
            all_maps(view)
        case _:
            for line in msgspec.json.format(msgspec.json.encode(result)).decode().split("\n"):
                say(line)


def _sum_up(postings: Iterable[Posting], own: Container[str]) -> None:
    """What came to the party's `own` accounts from outside, and what left them, for each reason."""
    gained, spent = Counter[str](), Counter[str]()
    for each in postings:
        if (each.from_ in own) != (each.to in own):
            why = {JOINED: "came with members", LEFT: "left with members"}.get(
                each.from_ if each.to in own else each.to
            )
            (gained if each.to in own else spent)[why or in_words(each.why)] += each.value_cp
    reasons = sorted({**gained, **spent}, key=lambda why: spent[why] - gained[why])
    sums = [*((why, gained[why], spent[why]) for why in reasons), ("in all", gained.total(), spent.total())]
    rows = ((why, money(into), money(out), money(into - out)) for why, into, out in sums)
    table("The party's coins and valuables, with its banks", ["Why", "In", "Out", "Net"], rows)


def members(party: Sequence[MemberView], *, ids: bool = True, waiting: Sequence[str] = ()) -> None:
    def row(each: MemberView) -> list[object]:
        gems = (*each.inventory.valuables, *each.banked.valuables)
        wealth = (each.inventory.purse + each.banked.coins).value_cp + 100 * sum(gem.value_gp for gem in gems)
        state = [
            *each.conditions,
            *(["retainer"] if each.retainer else []),
            *(["in town"] if each.id in waiting else []),
        ]
        state += ["departed"] if getattr(each, "departed_seq", None) else []
        figures = [each.xp, f"{each.current_hp}/{each.max_hp}", each.armour_class, money(wealth)]
        return [*[each.id] * ids, each.name, f"{in_words(each.class_id)} {each.level}", *figures, ", ".join(state)]

    table("Party", [*["Id"] * ids, "Name", "Class", "XP", "HP", "AC", "Wealth", ""], map(row, party))


def _view(view: PlayerView) -> None:
    at, around = view.location, view.surroundings
    place = (
        f"{at.dungeon_id}, level {at.level_number}, at {at.position}, facing {at.facing}"
        if around
        else scenery.place(view)
    )
    say(f"{view.adventure.name}, after entry {view.seq}: {view.mode}, {game_time(view.clock_rounds)}")
    if len(view.adventures) > 1:
        say("Adventures: " + ", ".join(each.id + (" (won)" if each.won else "") for each in view.adventures))
    say(f"In {place}" + (f": {around.area_name or around.area_id}" if around and around.area_id else ""))
    say_all(scenery.description(view))
    if around or view.journey:
        say(scenery.exits(view))
        say_all(scenery.sights(view))
        small_map(view)
    else:
        say_all(scenery.sights(view))
    print()
    members(view.party)
    if view.followers:
        table("Followers", ["Id", "Name"], ((each.id, each.name) for each in view.followers))
    if view.encounter:
        groups = ((each.id, each.label, each.count, each.distance_feet) for each in view.encounter.groups)
        table(f"Encounter ({view.encounter.stance})", ["Group", "Monsters", "Count", "Feet"], groups)
    for quest in view.quests:
        table(
            f"{quest.name} ({quest.status})",
            ["Objective", ""],
            ((each.name, ("done" if each.complete else "")) for each in quest.objectives),
        )
    if isinstance(view, RefereeView) and view.flags:
        table(
            "Flags", ["Key", "Value"], ((key, msgspec.json.encode(value).decode()) for key, value in view.flags.items())
        )


def sheets(party: Iterable[MemberView], spells: Mapping[str, Spell]) -> None:
    for member in party:
        say_all(scenery.sheet(member, spells))
        print()


def maps(levels: Sequence[LevelMap], view: PlayerView) -> None:
    for level in levels:
        say(f"{scenery.dungeon_name(view, level.dungeon_id)}, level {level.level_number}")
        print("\n".join(draw(level, view)) + "\n")
    if levels or not view.journey:
        say(MAP_KEY if levels else "The party has mapped nothing yet.")


def all_maps(view: PlayerView) -> None:
    maps(view.map, view)
    hex_map(view, WIDEST)


def hex_map(view: PlayerView, reach: int) -> None:
    if journey := view.journey:
        say_all([journey.setting, *draw_hexes(journey, reach), *hex_key(journey)])


def small_map(view: PlayerView) -> None:
    """What the party has mapped of its surroundings."""
    level, at = scenery.level_here(view), view.location.position
    if journey := scenery.outdoors(view):
        say_all(draw_hexes(journey, NEARBY_HEXES))
    elif level and at:
        near = tuple(each for each in level.cells if max(abs(each.x - at[0]), abs(each.y - at[1])) <= NEARBY)
        say_all(draw(replace(level, cells=near), view) if near else ())


def draw(level: LevelMap, view: PlayerView) -> list[str]:
    """`@` is the party, `>` stairs, `E` the entrance, `+` a shut door and `/` an open one."""
    at = view.location
    party = at.position if (at.dungeon_id, at.level_number) == (level.dungeon_id, level.level_number) else None
    doors = {(door.x, door.y, door.side): "/" if door.open else "+" for door in level.doors}
    marks: dict[tuple[int, int], str] = {}
    for cell in level.cells:
        if not (0 <= cell.x < 1_000 and 0 <= cell.y < 1_000):
            raise DamagedLogError("the log tells of a cell that no level can hold")
        x, y = 2 * cell.x, 2 * cell.y
        marks.update(dict.fromkeys([(x + dx, y + dy) for dx in (-1, 1) for dy in (-1, 1)], "#"))
        for side, (dx, dy) in STEPS.items():
            marks[x + dx, y + dy] = doors.get(edge_at((cell.x, cell.y), side), " " if side in cell.open_sides else "#")
        marks[x, y] = "@" if (cell.x, cell.y) == party else ">" if cell.stairs else "E" if cell.entrance else "."
    return lay_out(marks)


def lay_out(marks: dict[tuple[int, int], str]) -> list[str]:
    """Each mark has two columns, which makes a cell square."""
    columns, rows = (range(min(axis), max(axis) + 1) for axis in zip(*marks, strict=True))
    return ["".join(marks.get((x, y), "").ljust(2) for x in columns).rstrip() for y in rows]
