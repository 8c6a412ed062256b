"""Letting the bot play an adventure many times, to tell its author how it goes."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from copy import deepcopy
from functools import partial
from typing import Any, Literal, get_args

from msgspec import structs

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.routes import MapLink
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dice import SEED_LIMIT, seed_text
from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import StirDice
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import StartSession
from delvelog.domain.loader import parse_adventure, start_command
from delvelog.domain.rulebook import STANDARD, Extending
from delvelog.domain.state import load
from delvelog.replay.bot import Bot, roll_party
from delvelog.replay.bot.player import AnyBot
from delvelog.replay.bot.recruits import HIGHEST_LEVEL
from delvelog.replay.bulk import Failure, run_all
from delvelog.replay.expeditions import (
    Expedition,
    ExpeditionEnding,
    GameRow,
    Room,
    Scorekeeper,
    expedition_of,
    play_a_scene,
    play_to_the_end,
)
from delvelog.replay.intervals import Gap, Odds, Spread, gap_of_means, gap_of_odds, odds, spread
from delvelog.replay.replayer import LogSource, Progress, rulebook_for
from delvelog.replay.scenarios import Resumption, resumption, room_called, rooms_of, walk_in, ways_into
from delvelog.stores.documents import document_at
from delvelog.stores.files import FilePath, make_folder
from delvelog.stores.log.chain import checked
from delvelog.stores.log.files import write_log

MOST_GAMES = 100_000

# A policy's name; a bot, of which each game gets a copy; or a function of the seed that makes one.
Player = str | AnyBot | Callable[[int], AnyBot] | None
SimulationScope = Literal["adventure", "room", "encounter"]


class RoomReport(Room):
    name: str
    # The games that reached it, and the characters who died in it in all of them.
    games: int
    deaths: int
    # Of the games that reached it, those that lost someone there.
    lethal: Odds


class Unreached(Frozen):
    rooms: tuple[Room, ...]
    triggers: tuple[str, ...]
    # As (quest id, objective id).
    objectives: tuple[tuple[str, str], ...]


class Simulation(Frozen):
    games: int
    # Whether any game was won, with no flag forced.
    winnable: bool
    victory: Odds
    wipe: Odds
    endings: dict[ExpeditionEnding, int]
    # For each game: characters lost, XP for each character, and the treasure that was taken.
    deaths: Spread
    xp: Spread
    treasure_gp: Spread
    # Every place that a game reached or lost someone in, the deadliest first.
    rooms: tuple[RoomReport, ...]
    unreached: Unreached
    # The games that raised, by seed. No figure counts them.
    failures: dict[str, Failure]
    # Whether any quest concludes the adventure. If none does, no game can end in victory.
    has_goal: bool = False
    # Flags that the adventure waits on and never sets, with the number of games in which the referee set each.
    forced_flags: dict[str, int] = {}
    rows: tuple[GameRow, ...] = ()
    # The games that lost anyone, and those with each ending.
    death: Odds = Odds(0, 0.0, 0.0, 1.0)
    odds: dict[ExpeditionEnding, Odds] = {}
    # What one game is of.
    scope: SimulationScope = "adventure"
    # That of the parties, if they were rolled.
    level: int | None = None


class Comparison(Frozen):
    victory: Gap
    wipe: Gap
    death: Gap
    # Of the means.
    deaths: Gap
    xp: Gap
    treasure_gp: Gap


class _Order(Frozen):
    """With a seed, all that decides a game."""

    start: StartSession | Resumption
    # That of a party that is rolled for each game.
    level: int | None
    room: Room | None
    ways_in: tuple[MapLink, ...]
    scope: SimulationScope
    player: Player
    extensions: tuple[Extending, ...]
    commands: int
    logs: FilePath | None
    replace: bool


def simulate(
    adventure: object = None,
    party: object = None,
    *,
    games: int = 100,
    seed: int = 0,
    level: int | None = None,
    ruleset: Ruleset | Mapping[str, Any] | None = None,
    commands: int = 3_000,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    logs: FilePath | None = None,
    replace: bool = False,
    room: str | None = None,
    policy: Player = None,
    start: LogSource | None = None,
    at: int | None = None,
    to_the_end: bool = False,
    extensions: Iterable[Extending] = (),
) -> Simulation:
    """Play the seeds from `seed` on, for at most `commands` each.

    Without a party, each game rolls its own: of `level`, or of the lowest that the adventure is meant for. With
    `logs`, each game's log is kept in that folder, and with `replace` even in the place of another.

    With `room`, a game is that one room. With `start`, it goes on from that log's entry `at` with new dice. If that
    is within an encounter, the game ends with the encounter, unless it is played `to_the_end`.
    """
    if type(games) is not int or not 1 <= games <= MOST_GAMES:
        raise InputError(f"`games` is from 1 to {MOST_GAMES:,}")
    if type(commands) is not int or commands < 1:
        raise InputError("`commands` is 1 or more")
    if party is not None and level is not None:
        raise InputError("give a party or a level, not both")
    _bot_for(policy, 0)
    begun: StartSession | Resumption
    if start is not None:
        if any(each is not None for each in (adventure, party, level, ruleset, room)):
            raise InputError("`start` brings its own adventure, party, ruleset and place, so give none of those")
        rulebook = rulebook_for(start, extensions)
        begun, state = resumption(start, at, keeps_log=logs is not None)
        scope: SimulationScope = "encounter" if state.encounter and not to_the_end else "adventure"
    elif adventure is None or at is not None:
        raise InputError("give an adventure; or a log as `start`, with its entry `at`")
    else:
        rulebook, loaded = STANDARD.extended(extensions), parse_adventure(document_at(adventure))
        if party is None and level is None:
            level = min(loaded.party.min_level, HIGHEST_LEVEL) if loaded.party else 1
        members = document_at(party) if level is None else roll_party(0, level)
        begun = start_command("simulation", loaded, members, seed, ruleset)
        begun = structs.replace(begun, ruleset=rulebook.turned_on(begun.ruleset))
        scope = "adventure" if room is None or to_the_end else "room"
    chosen = None if room is None else room_called(begun.adventure, room)
    ways_in = tuple(ways_into(World(begun.adventure), chosen)) if chosen else ()
    given = tuple(rulebook.extensions.values())
    order = _Order(begun, level, chosen, ways_in, scope, policy, given, commands, _folder(logs), replace)
    seeds = [(int(seed_text(seed)) + number) % SEED_LIMIT for number in range(games)]
    jobs = jobs if all(getattr(each, "path", None) for each in given) else 1  # no other process can import them
    played, failures = [], {}
    for each, result in zip(seeds, run_all(partial(_play, order), seeds, executor, jobs), strict=True):
        if isinstance(result, Failure):
            failures[str(each)] = result
        else:
            played.append(result)
        if progress:
            progress(len(played) + len(failures))
    if not played:
        first = next(iter(failures.values()))
        raise DelvelogError(f"no game could be played: {first.error}: {first.message}")
    return structs.replace(_summarise(begun.adventure, scope, played, failures), level=level)


def compare(a: Simulation, b: Simulation) -> Comparison:
    """How `b` differs from `a`, with the interval of each difference."""
    if not isinstance(a, Simulation) or not isinstance(b, Simulation):
        raise InputError("`compare` takes two results of `simulate`")

    def of_means(figure: Callable[[GameRow], int]) -> Gap:
        return gap_of_means(list(map(figure, a.rows)), list(map(figure, b.rows)))

    return Comparison(
        victory=gap_of_odds(a.victory, b.victory),
        wipe=gap_of_odds(a.wipe, b.wipe),
        death=gap_of_odds(a.death, b.death),
        deaths=of_means(lambda row: len(row.deaths)),
        xp=of_means(lambda row: row.xp),
        treasure_gp=of_means(lambda row: row.treasure_gp),
    )


def _folder(logs: FilePath | None) -> FilePath | None:
    if logs is not None:
        make_folder(logs)
    return logs


def _bot_for(player: Player, seed: int) -> AnyBot:
    if player is None or isinstance(player, str):
        return Bot(seed, player)
    bot = player(seed) if callable(player) else deepcopy(player)
    if not hasattr(bot, "choose") or not hasattr(bot, "observe"):
        raise InputError("a policy is fight, talk or flee, or a bot that has `choose` and `observe`")
    return bot


def _play(order: _Order, seed: int) -> Expedition:
    start, rulebook, keeps_log = order.start, STANDARD.extended(order.extensions), order.logs is not None
    if isinstance(start, Resumption):
        state = rulebook.handed_to(load(start.state, World(start.adventure)))
        chronicle = Scorekeeper(state, list(checked([list(start.lines)])) if keeps_log else None)
        chronicle.execute(StirDice(str(seed)), stamped=True)
    else:
        party = start.party if order.level is None else roll_party(seed, order.level)
        start = structs.replace(start, seed=seed_text(seed), party=party)
        chronicle = Scorekeeper.of_a_new_game(start, rulebook, keeps_log=keeps_log)
    members, bot = len(chronicle.state.living), _bot_for(order.player, seed)
    due_before = chronicle.xp_due() if order.scope == "encounter" else 0
    if order.room:
        walk_in(chronicle, order.ways_in, goes_on=order.scope == "adventure")
    if order.scope == "adventure":
        ending = play_to_the_end(chronicle, bot, order.commands)
    else:
        ending = play_a_scene(chronicle, bot, order.commands, order.room)
        chronicle.xp += max(0, chronicle.xp_due() - due_before)
    log = None if order.logs is None else os.path.join(order.logs, f"game-{seed}.jsonl")
    if log and chronicle.pages:
        write_log(log, chronicle.pages, replace=order.replace)
    return expedition_of(chronicle, ending, seed_text(seed), members, log)


def _summarise(
    adventure: Adventure, scope: SimulationScope, played: list[Expedition], failures: dict[str, Failure]
) -> Simulation:
    names = rooms_of(adventure)
    rows = tuple(game.row for game in played)
    endings = Counter(row.ending for row in rows)
    visits = Counter(room for game in played for room in game.rooms)
    deaths = Counter(death.room for row in rows for death in row.deaths)
    losses = Counter(room for row in rows for room in {death.room for death in row.deaths})
    rooms = [
        RoomReport(
            **structs.asdict(room),
            name=names.get(room, ""),
            games=games,
            deaths=deaths[room],
            lethal=odds(losses[room], games),
        )
        for room, games in (visits | losses).items()
    ]
    possible = [each for each in get_args(ExpeditionEnding) if scope != "adventure" or each not in ("parted", "fled")]
    fired = {trigger_id for game in played for trigger_id in game.triggers}
    done = {objective for game in played for objective in game.objectives}
    objectives = [(quest.id, each.id) for quest in adventure.quests for each in quest.objectives]
    return Simulation(
        games=len(played),
        winnable=endings["victory"] > 0,
        victory=odds(endings["victory"], len(played)),
        wipe=odds(endings["wipe"], len(played)),
        endings={ending: endings[ending] for ending in possible},
        deaths=spread(len(row.deaths) for row in rows),
        xp=spread(row.xp for row in rows),
        treasure_gp=spread(row.treasure_gp for row in rows),
        rooms=tuple(sorted(rooms, key=lambda room: -room.deaths)),
        unreached=Unreached(
            tuple(room for room in names if room not in visits),
            tuple(each.id for each in adventure.triggers if each.id not in fired),
            tuple(each for each in objectives if each not in done),
        )
        if scope == "adventure"
        else Unreached((), (), ()),
        failures=failures,
        has_goal=scope != "adventure" or any(quest.concludes_adventure for quest in adventure.quests),
        forced_flags=dict(Counter(key for row in rows for key in row.forced_flags)),
        rows=rows,
        death=odds(sum(bool(row.deaths) for row in rows), len(rows)),
        odds={ending: odds(endings[ending], len(rows)) for ending in possible},
        scope=scope,
    )
