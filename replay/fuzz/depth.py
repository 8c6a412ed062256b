"""Getting deep: a game keeps the states that reached something new, and goes back to them when it is stuck."""

from collections.abc import Hashable
from random import Random
from typing import NamedTuple

from delvelog.domain import commands as cmd
from delvelog.domain.state import State
from delvelog.replay.fuzz.guide import Guide
from delvelog.replay.fuzz.trial import Trial, Waypoint

# The guide's share of the commands. Once the game has been won, there is time to linger.
GUIDED, LINGERING = 0.6, 0.15
# How many commands may get nowhere before the game goes back, and how much one counts where it differs.
PATIENCE = 100
WAITING = {"game_over": 25, "left": 25, "victory": 2}
# Only other dice can help once all that is left lies past a door at which the party has run out of tries.
BAFFLED = 5


class _Foothold(NamedTuple):
    waypoint: Waypoint
    guide: Guide
    reached: frozenset[Hashable]


class Descent:
    """The kept states all lie on the way to the present one, so a fault's commands still lead to it from the start."""

    def __init__(self, random: Random, trial: Trial) -> None:
        self._random, self._trial = random, trial
        self._guide = Guide(random, trial.state)
        # On the way to the present state, and in the whole game.
        self._reached: frozenset[Hashable] = frozenset()
        self._ever: set[Hashable] = set()
        self._kept = [_Foothold(trial.waypoint, self._guide.copy(), self._reached)]
        self._headway, self._waited, self._setbacks = 0, 0.0, 0
        self._share = GUIDED
        # How things stood at the last notice. Most commands change none of it.
        self._last: object = None

    def command(self, state: State) -> cmd.Command | None:
        """None where a random command should be sent."""
        if state.mode == "victory":
            self._share = LINGERING
        # Going back reads the whole log again, so a long game waits longer.
        if self._waited > max(PATIENCE, len(self._trial.commands) / 5):
            self._go_back()
            return cmd.StirDice(str(self._random.getrandbits(32)))  # or the same dice would come again
        return self._guide.command(state) if self._random.random() < self._share else None

    def notice(self, state: State) -> bool:
        """Says whether the last command reached something that this game never had."""
        self._waited += WAITING.get(state.mode, BAFFLED if self._guide.is_baffled and not state.encounter else 1)
        self._guide.notice(state)
        tally = len(self._guide.tries), len(state.fired), [len(each.done) for each in state.quests.values()]
        if (tally, self._guide.headway, state.mode) == self._last:
            return False
        self._last = tally, self._guide.headway, state.mode
        reached = self._reached.union(
            [errand for errand in self._guide.tries if errand.kind != "pile"],
            state.fired,
            [(quest_id, done) for quest_id, quest in state.quests.items() for done in quest.done],
        )
        if len(reached) > len(self._reached) or self._guide.headway > self._headway:
            self._waited = 0
        self._reached, self._headway = reached, self._guide.headway
        if state.mode == "exploring" and len(reached) > len(self._kept[-1].reached):
            self._kept.append(_Foothold(self._trial.waypoint, self._guide.copy(), reached))
        if reached <= self._ever:
            return False
        self._ever |= reached
        self._setbacks = 0
        return True

    def _go_back(self) -> None:
        """Further with each setback in a row, since the latest states may already be dead ends."""
        least = int(self._trial.state.mode != "game_over")  # a death may be only bad luck
        dropped = self._random.randint(least, 2 ** min(self._setbacks, 8))
        del self._kept[max(1, len(self._kept) - dropped) :]
        waypoint, guide, self._reached = self._kept[-1]
        self._trial.go_back(waypoint)
        self._guide, self._headway = guide.copy(), guide.headway
        self._waited, self._setbacks, self._last = 0, self._setbacks + 1, None
