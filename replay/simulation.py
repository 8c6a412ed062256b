"""Letting the bot play an adventure many times, to tell its author how it goes."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from math import sqrt
from typing import Any, get_args

from msgspec import structs

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.dice import SEED_LIMIT, seed_text
from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import StartSession
from delvelog.domain.loader import parse_adventure, start_command
from delvelog.replay.bot import roll_party
from delvelog.replay.bot.recruits import HIGHEST_LEVEL
from delvelog.replay.bulk import Failure, run_all
from delvelog.replay.expeditions import Ending, Expedition, GameRow, Room, play_out
from delvelog.replay.replayer import Progress
from delvelog.stores.files import FilePath

MOST_GAMES = 100_000


class Odds(Frozen):
    games: int
    share: float
    # Wilson's 95% interval.
    low: float
    high: float


class Spread(Frozen):
    mean: float
    median: float
    least: int
    most: int


class RoomReport(Room):
    name: str
    # The games that reached it, and the characters who died in it in all of them.
    games: int
    deaths: int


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
    endings: dict[Ending, int]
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


def simulate(
    adventure: object,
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
) -> Simulation:
    """Play the seeds from `seed` on, for at most `commands` each. The adventure and party are loaded or parsed ones.

    Without a party, each game rolls its own: of `level`, or of the lowest that the adventure is meant for. With
    `logs`, each game's log is kept in that folder, and with `replace` even in the place of another.
    """
    if type(games) is not int or not 1 <= games <= MOST_GAMES:
        raise InputError(f"`games` is from 1 to {MOST_GAMES:,}")
    if type(commands) is not int or commands < 1:
        raise InputError("`commands` is 1 or more")
    if party is not None and level is not None:
        raise InputError("give a party or a level, not both")
    loaded = parse_adventure(adventure)
    if party is None and level is None:
        level = min(loaded.party.min_level, HIGHEST_LEVEL) if loaded.party else 1
    start = start_command("simulation", loaded, party if level is None else roll_party(0, level), seed, ruleset)
    seeds = [(int(start.seed) + number) % SEED_LIMIT for number in range(games)]
    played, failures = [], {}
    if logs is not None:
        try:
            os.makedirs(logs, exist_ok=True)
        except OSError as error:
            raise InputError(f"can't make the folder {os.fspath(logs)}: {error.strerror}") from None
    play = partial(_play, start, level, commands, logs, replace)
    for each, result in zip(seeds, run_all(play, seeds, executor, jobs), strict=True):
        if isinstance(result, Failure):
            failures[str(each)] = result
        else:
            played.append(result)
        if progress:
            progress(len(played) + len(failures))
    if not played:
        first = next(iter(failures.values()))
        raise DelvelogError(f"no game could be played: {first.error}: {first.message}")
    return _summarise(loaded, played, failures)


def _play(
    start: StartSession, level: int | None, commands: int, logs: FilePath | None, force: bool, seed: int
) -> Expedition:
    party = start.party if level is None else roll_party(seed, level)
    log = None if logs is None else os.path.join(logs, f"game-{seed}.jsonl")
    return play_out(structs.replace(start, seed=seed_text(seed), party=party), commands, log, force)


def _summarise(adventure: Adventure, played: list[Expedition], failures: dict[str, Failure]) -> Simulation:
    names = {
        Room(dungeon.id, level.number, area.id): area.name
        for dungeon in adventure.dungeons
        for level in dungeon.levels
        for area in level.areas
    }
    rows = tuple(game.row for game in played)
    endings = Counter(row.ending for row in rows)
    visits = Counter(room for game in played for room in game.rooms)
    deaths = Counter(death.room for row in rows for death in row.deaths)
    rooms = [
        RoomReport(**structs.asdict(room), name=names.get(room, ""), games=visits[room], deaths=deaths[room])
        for room in visits | deaths
    ]
    fired = {trigger_id for game in played for trigger_id in game.triggers}
    done = {objective for game in played for objective in game.objectives}
    objectives = [(quest.id, each.id) for quest in adventure.quests for each in quest.objectives]
    return Simulation(
        games=len(played),
        winnable=endings["victory"] > 0,
        victory=odds(endings["victory"], len(played)),
        wipe=odds(endings["wipe"], len(played)),
        endings={ending: endings[ending] for ending in get_args(Ending)},
        deaths=_spread(len(row.deaths) for row in rows),
        xp=_spread(row.xp for row in rows),
        treasure_gp=_spread(row.treasure_gp for row in rows),
        rooms=tuple(sorted(rooms, key=lambda room: -room.deaths)),
        unreached=Unreached(
            tuple(room for room in names if room not in visits),
            tuple(each.id for each in adventure.triggers if each.id not in fired),
            tuple(each for each in objectives if each not in done),
        ),
        failures=failures,
        has_goal=any(quest.concludes_adventure for quest in adventure.quests),
        forced_flags=dict(Counter(key for row in rows for key in row.forced_flags)),
        rows=rows,
    )


def odds(hits: int, games: int) -> Odds:
    if not games:
        return Odds(0, 0.0, 0.0, 1.0)
    z = 1.96
    middle, margin = hits + z**2 / 2, z * sqrt(hits * (games - hits) / games + z**2 / 4)
    low, high = ((middle + sign * margin) / (games + z**2) for sign in (-1, 1))
    return Odds(hits, hits / games, max(0.0, round(low, 4)), round(high, 4))


def _spread(figures: Iterable[int]) -> Spread:
    values = sorted(figures) or [0]
    half = len(values) // 2
    return Spread(round(sum(values) / len(values), 2), (values[half] + values[~half]) / 2, values[0], values[-1])
