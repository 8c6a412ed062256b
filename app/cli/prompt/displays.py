"""The prompt's own words, which show something and send no command."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import asdict

from delvelog.cli import screens
from delvelog.cli.output import say, say_all
from delvelog.cli.prompt import help_pages, replies
from delvelog.cli.prompt.parser import split_doer
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import Mistake
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.transport import TRANSPORT
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry
from delvelog.domain.events import MonsterIntroducedEvent, RulingNeededEvent
from delvelog.domain.rules.town.shop import cost_to
from delvelog.domain.rules.town.stables import transport_cost_gp
from delvelog.domain.state import State
from delvelog.projections.seats.filter import Told
from delvelog.projections.text import scenery
from delvelog.replay.history import reading_of

USUAL_LOG_ENTRIES = 10
# In hexes to each side of the party, which fills 80 columns.
MAP_REACH = 7


def _look(rest: Sequence[str], now: Situation) -> None:
    say_all(replies.scene(now))
    screens.small_map(now.view)


def _map(rest: Sequence[str], now: Situation) -> None:
    level = scenery.level_here(now.view)
    if level and not rest:
        screens.maps([level], now.view)
    elif now.view.journey and not rest:
        screens.hex_map(now.view, MAP_REACH)
    else:
        screens.all_maps(now.view)


def _sheets(rest: Sequence[str], now: Situation) -> None:
    member, _ = split_doer(rest, now)
    if rest and not member:
        raise Mistake(f"The members are {', '.join(each.name for each in now.view.party)}.")
    screens.sheets([member] if member else now.commanded, now.spells)


def _quests(rest: Sequence[str], now: Situation) -> None:
    for quest in now.view.quests:
        say(f"{quest.name} ({quest.status}). {quest.offer}".strip())
        say_all(f"  [{'x' if each.complete else ' '}] {each.name}" for each in quest.objectives)
    if not now.view.quests:
        say("The party has no quest yet.")


def _shop(rest: Sequence[str], now: Situation) -> None:
    shelves: dict[str, list[str]] = {}
    for shelf, name, cost_gp in reading_of(now.game).read(None, lambda state: _prices(state, now)):
        shelves.setdefault(shelf, []).append(f"{name} {cost_gp:,}")
    say("Prices in town, in gp:")
    say_all(f"  {kind.capitalize()}: {'; '.join(items)}" for kind, items in shelves.items())
    say("Purses: " + ", ".join(f"{each.name} {each.inventory.purse.value_cp // 100:,} gp" for each in now.commanded))


def _prices(state: State, now: Situation) -> list[tuple[str, str, int]]:
    """Those that the prompt's first member would pay."""
    buyer = state.party.get(now.commanded[0].id) if now.commanded else None
    gear = srd().equipment.values()
    prices: list[tuple[str, str, int]] = [
        (it.kind, it.name, cost_to(state, buyer, it) if buyer else it.cost_gp) for it in gear
    ]
    for kind, row in TRANSPORT.items() if state.world.country else ():
        prices.append(
            ("transport", row.name.capitalize(), transport_cost_gp(state, buyer, kind) if buyer else row.cost_gp)
        )
    return prices


def _rules(rest: Sequence[str], now: Situation) -> None:
    usual = asdict(Ruleset())
    changed = {name: each for name, each in asdict(now.view.ruleset).items() if each != usual[name]}
    listed = ", ".join(
        f"{name}={','.join(each) if isinstance(each, tuple) else each}" for name, each in changed.items()
    )
    say(f"The table plays with: {listed.lower()}." if changed else "The table plays with no house rule.")


def _log(rest: Sequence[str], now: Situation) -> None:
    count = int(rest[0]) if rest and rest[0].isdecimal() and len(rest[0]) < 9 else USUAL_LOG_ENTRIES
    after = now.view.seq - count
    items: Iterable[Entry | Told] = now.game.log(after if after >= 0 else None)
    for item in items:
        say_all(f"{item.seq:6}  {line}" for line in now.game.describe(item).split("\n") if line)


def _notes(rest: Sequence[str], now: Situation) -> None:
    """The latest calls for a ruling, and monsters' backgrounds. They are secret, so a seat's log has none."""
    items: Iterable[Entry | Told] = now.game.log(in_force=True, code="adjudication")
    notes = deque(
        (
            each
            for item in items
            for each in item.events
            if isinstance(each, RulingNeededEvent | MonsterIntroducedEvent)
        ),
        USUAL_LOG_ENTRIES,
    )
    say_all(map(now.game.describe, notes) if notes else ["There are no notes for you."])


def _projection(name: str) -> Callable[[Sequence[str], Situation], None]:
    return lambda rest, now: screens.show(name, now.game.project(name), now.view, now.game)


LOOKS: dict[str, Callable[[Sequence[str], Situation], None]] = {
    "help": lambda rest, now: say_all(help_pages.help_on(rest, now)),
    "options": lambda rest, now: say_all(help_pages.list_options(rest, now)),
    "look": _look,
    "map": _map,
    "party": lambda rest, now: screens.members(now.view.party, ids=False),
    "sheet": _sheets,
    "quests": _quests,
    "journal": _projection("journal"),
    "ledger": _projection("treasure"),
    "rulings": _projection("rulings"),
    "rules": _rules,
    "shop": _shop,
    "log": _log,
    "notes": _notes,
    "forage": lambda rest, now: say_all(help_pages.help_on(["forage"], now)),
    "save": lambda rest, now: say("Every line is saved as it is played."),
}
OTHER_WORDS = {
    **dict.fromkeys(("i", "inventory", "pack", "sheets", "spells"), "sheet"),
    "?": "help",
    "l": "look",
    "x": "look",
    "examine": "look",
    "m": "map",
    "quest": "quests",
    "status": "party",
}
