"""What the fuzzer plays. A plan and a game's number decide that game."""

from collections.abc import Iterator
from random import Random

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command
from delvelog.domain.content.character import Character
from delvelog.domain.rulebook import STANDARD, Extending
from delvelog.replay.fuzz.depth import Descent
from delvelog.replay.fuzz.generators import Temper, random_adventure, random_party, random_ruleset
from delvelog.replay.fuzz.generators.draws import is_malformed
from delvelog.replay.fuzz.generators.settings import placed_at_random
from delvelog.replay.fuzz.promises.broken import promising
from delvelog.replay.fuzz.properties import Invariant
from delvelog.replay.fuzz.rig import Setup
from delvelog.replay.fuzz.trial import NOTHING_RAISES, Trial

GAME_LENGTH = 1_000
# Those of generated games in turn, as shares of that. Most faults need only a short game, where they also shrink
# fastest, and some need a long history.
LENGTHS = (0.3, 0.3, 0.4, 1, 2, 2)
# A game that keeps reaching new things goes on, as far as this.
LONGEST_GAME = 10_000
AFTER_VICTORY = 50
# Where there are invariants, one game in this many is held to all of the engine's promises.
THOROUGH = 15

# One generated game in so many is played in a setting.
ON_A_MAP = 5


class KeptGame(Frozen):
    setup: Setup
    commands: tuple[Command, ...]

    def replayed(self, trial: Trial) -> Iterator[Command]:
        """The adventure may have been edited since, and a sheet that a command brings may no longer be sound."""
        return (each for each in self.commands if not is_malformed(trial.state, each))


class Plan(Frozen):
    seed: int
    adventures: tuple[Adventure, ...] = ()
    party: tuple[Character, ...] | None = None
    invariants: tuple[Invariant, ...] = ()
    player: bool = False
    extensions: tuple[Extending, ...] = ()
    # A corpus's games. One game in three plays on from one of them.
    kept: tuple[KeptGame, ...] = ()

    def setup(self, game: int) -> Setup:
        if opening := self._opening(game):
            return opening.setup
        random = Random(f"table:{self.seed}:{game}")
        ruleset, seed = STANDARD.extended(self.extensions).turned_on(random_ruleset(random)), random.getrandbits(64)
        adventure = self.adventures[game % len(self.adventures)] if self.adventures else random_adventure(random)
        if not self.adventures and game % ON_A_MAP == ON_A_MAP - 1:
            adventure = placed_at_random(random, adventure)
        party = self.party or random_party(random, World(adventure).catalog)
        return Setup(adventure, party, ruleset, seed, self.extensions)

    def commands(self, game: int, trial: Trial) -> Iterator[Command]:
        """Each is drawn for the state that the last one left."""
        random, opening = Random(f"commands:{self.seed}:{game}"), self._opening(game)
        descent = Descent(random, trial) if self._is_guided(game) else None
        share = 1 if self.adventures or descent else LENGTHS[game % len(LENGTHS)]
        temper = Temper(random, even=share < 1, campaigns=not self.adventures, player=self.player)
        for command in opening.replayed(trial) if opening else ():
            yield command
            if descent:
                descent.notice(trial.state)
        left = round(GAME_LENGTH * share)
        while left:
            state = trial.state
            with promising(NOTHING_RAISES):  # a generator may try a command's check
                command = (descent and descent.command(state)) or temper.command(state)
            yield command
            if descent and descent.notice(trial.state):
                left = max(left, min(GAME_LENGTH // 2, LONGEST_GAME - trial.reach.sent + 1))
            elif not descent and state.mode == "victory":
                left = min(left, AFTER_VICTORY)
            left -= 1

    def is_thorough(self, game: int) -> bool:
        """An extension can break the engine's promises, as an adventure and its properties can't."""
        return not self.invariants or bool(self.extensions) or game % THOROUGH == THOROUGH - 1

    def prefix(self, adventure: Adventure) -> str:
        """What tells the parts of one adventure from those of the others."""
        return f"{adventure.name}: " if len(self.adventures) > 1 else ""

    def _opening(self, game: int) -> KeptGame | None:
        return Random(f"kept:{self.seed}:{game}").choice(self.kept) if self.kept and game % 3 == 0 else None

    def _is_guided(self, game: int) -> bool:
        """A referee gets about a small generated map unaided, and unguided games pile up more history."""
        return self.player or (bool(self.adventures) and game // len(self.adventures) % 2 == 0)
