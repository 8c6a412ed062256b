"""Cutting a failing game down to the commands that matter."""

import os
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from hashlib import sha256
from itertools import takewhile
from random import Random

from msgspec.structs import replace

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, EngageBattle, EnterDungeon, MoveParty, SpawnMonsters, SpawnNpcParty, Undo
from delvelog.domain.rulebook import Extending, rulebook_of
from delvelog.domain.state import clone
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import Draw
from delvelog.replay.fuzz.plan import KeptGame
from delvelog.replay.fuzz.promises.broken import Broken, encode, promising
from delvelog.replay.fuzz.promises.hash_seeds import SecondInterpreter, first_difference
from delvelog.replay.fuzz.properties import Invariant, promise_of
from delvelog.replay.fuzz.retakes import Footing, Take, in_force, openings, retaken
from delvelog.replay.fuzz.rig import Rig, Rigger, Setup, could_be_a_players
from delvelog.replay.fuzz.trial import NOTHING_RAISES, VERIFIES, Branch, Trial

HASHING = "no order depends on hashing"
UNREPEATABLE = "these commands may not repeat it, since it came out otherwise a second time: does it keep state?"
PATIENCE_SECONDS = 20
DRAWN_AFRESH = 4
RETRIALS = 20
# Types of command are dropped together only while they are this share of the game.
LEAST_SHARE = 0.03
# A lasting fault may have waited this many commands for an inspection.
UNINSPECTED = 25

# Checks that are made once, after a game's last command.
Finish = Callable[[Trial], object]


class FuzzFault(Frozen):
    # None for a game of the corpus, and for a `sometimes` that no game made true.
    game: int | None
    # The promise that was broken, and how.
    promise: str
    detail: str
    # The commands that break it, from the session's start.
    commands: tuple[Command, ...]
    # The log file that they leave. A command that raised or was refused is not in it.
    log: str
    traceback: str


def fault_of(game: int | None, trial: Trial, broken: Broken) -> FuzzFault:
    trace = "".join(traceback.format_exception(broken.__cause__)) if broken.__cause__ else ""
    with suppress(Exception):  # the fault may be that its log can't be read
        trial.count()
    return FuzzFault(game, broken.promise, broken.detail, tuple(trial.commands), trial.rig.log(), trace)


def unverified(game: int, branch: Branch, detail: str, extensions: Sequence[Extending]) -> FuzzFault:
    """For a log that the second interpreter could not verify. If this one can, then hashing is to blame."""
    here = first_difference(branch.log, extensions)
    return FuzzFault(game, VERIFIES if here else HASHING, here or detail, branch.commands, branch.log, "")


def replay_closely(game: KeptGame, rigger: Rigger, invariants: Sequence[Invariant]) -> FuzzFault | None:
    """Play a fault that was once shrunk, with every check at its end."""
    other = SecondInterpreter(game.setup.extensions)
    with closing(Trial(rigger(game.setup), invariants, 10**9)) as trial, closing(other):
        try:
            for command in game.replayed(trial):
                trial.send(command, closely=command is game.commands[-1])
            trial.conclude()
            if detail := other.first_difference(trial.branches[-1].log):
                raise Broken(HASHING, detail)
        except Broken as broken:
            return fault_of(None, trial, broken)
    return None


def shrink(fault: FuzzFault, setup: Setup, rigger: Rigger, invariants: Sequence[Invariant]) -> FuzzFault:
    """Drop commands for as long as the same promise is still broken."""
    with ExitStack() as stack:
        others = [stack.enter_context(closing(SecondInterpreter(setup.extensions, seed))) for seed in (1, 2)]
        shrinker = _Shrinker(fault, stack.enter_context(closing(rigger(setup))), invariants, others)
        if shrinker.find_the_checks():
            shrinker.drop_the_end()
            shrinker.start_afresh()
            shrinker.drop_the_refused()
            shrinker.take_shortcuts()
            shrinker.drop_the_undone()
            shrinker.drop_types()
            shrinker.take_shortcuts()
            shrinker.drop_runs()
            shrinker.drop_detours()
            shrinker.simplify_undos()
            shrinker.rule_out_luck(setup.extensions)
        return shrinker.fault


class _Shrinker:
    """A replay makes only the checks that this fault needs, and makes them only at its end."""

    def __init__(
        self, fault: FuzzFault, rig: Rig, invariants: Sequence[Invariant], others: Sequence[SecondInterpreter]
    ) -> None:
        self._deadline = _seconds_worked() + PATIENCE_SECONDS
        self.fault, self._rig, self._others = fault, rig, others
        self._opening = clone(rig.state)
        self._invariants = [each for each in invariants if promise_of(each) == fault.promise]
        self._finish: Finish | None = None
        # The fault's commands, as they went in the last replay that failed.
        self._takes = list(map(Take, fault.commands))
        self._tried: set[bytes] = set()

    def find_the_checks(self) -> bool:
        """Find the cheapest that show the fault, and the first command after which they do."""
        if self._invariants:
            return self._repeats()
        if self.fault.promise != HASHING and self._try(self._takes, closely=UNINSPECTED):
            return True
        finishes: list[Finish] = [Trial.check_options, Trial.end, Trial.conclude]
        for finish in [self._verify_elsewhere] if self.fault.promise == HASHING else finishes:
            self._finish, count = finish, len(self._takes)
            self._tried.clear()
            if self._try(self._takes):
                self._finish = None if len(self._takes) > count else finish  # an option that raises was added
                return True
        return False

    def _repeats(self) -> bool:
        """A property that keeps state fails at another command, or at none, and would shrink to ones that are sound."""
        first = self.fault
        if self._try(self._takes) and len(self.fault.commands) == len(first.commands):
            return True
        self.fault = replace(first, detail=f"{first.detail} ({UNREPEATABLE})")
        return False

    def drop_the_end(self) -> None:
        """A check that is made only after the game does not tell which command was at fault."""
        sound = 0
        while self._finish and (middle := (sound + len(self._takes)) // 2) > sound:
            if not self._try(self._takes[:middle]):
                sound = middle

    def start_afresh(self) -> None:
        """Often the last command does it alone, in town or in the dungeon. If it needs a past, one like it may not."""
        if len(self.fault.commands) <= 2:
            return
        *earlier, last = self.fault.commands
        entering, meeting, engaging = (
            [each for each in earlier if isinstance(each, kinds)][-1:]
            for kinds in (EnterDungeon, (SpawnMonsters, SpawnNpcParty), EngageBattle)
        )
        for start in ([], entering, meeting, meeting + engaging):
            if any(self._try(list(map(Take, [*start, each]))) for each in self._like(last, start)):
                return

    def take_shortcuts(self) -> None:
        """Play only the end, after what it may need. Unless it is a players' game, a referee puts the party there."""
        if len(self._takes) <= 2:
            return
        steered = not all(map(could_be_a_players, self.fault.commands))
        takes = in_force(self._takes) if not isinstance(self.fault.commands[-1], Undo) else self._takes
        entering = [each for each in takes if isinstance(each.command, EnterDungeon)][-1:]
        kept = 1
        while kept <= len(takes) // 2:
            for start in openings(takes[:-kept], takes[-1]) if steered else [entering]:
                if self._try([*start, *takes[-kept:]], steered=steered):
                    return
            kept += (kept + 1) // 2

    def _like(self, command: Command, start: Sequence[Command]) -> list[Command]:
        """The command, for each member; and others of its type that are drawn for the state after `start`."""
        draw, found = Draw(Random(0)), []
        trial = self._trial((), thorough=False)
        with suppress(Broken), promising(NOTHING_RAISES):
            for each in start:
                trial.send_lightly(each)
            draw.state = state = trial.state
            if state.mode in rulebook_of(state).rules[type(command)].modes:
                found.append(command)
                if getattr(command, "character_id", None) not in (None, *state.party):
                    found += [replace(command, character_id=member_id) for member_id in state.party]
                for _ in range(DRAWN_AFRESH):
                    with suppress(NoChance):
                        found.append(draw.command(type(command)))
        return found

    def drop_the_refused(self) -> None:
        self._try([each for each in self._takes if not each.was_refused])

    def drop_the_undone(self) -> None:
        """Failing that, each undo names its entry, so that it takes back no more when a command is dropped."""
        if not self._try(in_force(self._takes)):
            named = (each if each.undid_to is None else _as_undo(each, each.undid_to) for each in self._takes)
            self._try(list(named))

    def simplify_undos(self) -> None:
        self._try([_as_undo(each, None) if isinstance(each.command, Undo) else each for each in self._takes])

    def drop_types(self) -> None:
        """Deep in a dungeon, most runs of commands hold a step that is needed, but whole types of them don't matter."""
        halves = [[kind for kind, _ in Counter(map(type, self.fault.commands)).most_common()]]
        while halves:
            dropped = halves.pop()
            kept = [each for each in self._takes if type(each.command) not in dropped]
            is_worth_it = len(kept) < len(self._takes) * (1 - LEAST_SHARE)
            if is_worth_it and not self._try(kept) and dropped[1:]:
                halves += [dropped[: len(dropped) // 2], dropped[len(dropped) // 2 :]]
        self.drop_the_refused()

    def drop_runs(self) -> None:
        """Ever shorter ones, and then single commands until none can go."""
        size = len(self._takes) // 2
        while size and self._has_time():
            start, dropped = 0, False
            while start < len(takes := self._takes) and self._has_time():
                if self._try(takes[:start] + takes[start + size :]):
                    dropped = True
                else:
                    start += size
            if dropped:
                self.drop_the_refused()
            size = min(size // 2, len(self._takes)) or int(dropped)

    def drop_detours(self) -> None:
        """Two commands that cancel out can go only together, and so can steps that lead back to where they began."""
        start = 0
        while start + 2 < len(takes := self._takes) and self._has_time():
            walk = list(takewhile(lambda each: type(each.command) is MoveParty, takes[start:-1]))
            origin = walk and walk[0].before and walk[0].before.spot
            loops = [count for count, each in enumerate(walk, 1) if each.after and each.after.spot == origin]
            if not any(self._try(takes[:start] + takes[start + count :]) for count in (*reversed(loops), 2)):
                start += 1

    def rule_out_luck(self, extensions: Sequence[Extending]) -> None:
        """A rule with dice of its own may have rolled the same by chance, when this interpreter verified the log."""
        for _ in range(RETRIALS if self.fault.promise == HASHING else 0):
            if self._has_time() and (detail := first_difference(self.fault.log, extensions)):
                self.fault = replace(self.fault, promise=VERIFIES, detail=detail)
                return

    def _has_time(self) -> bool:
        return _seconds_worked() < self._deadline

    def _trial(self, invariants: Sequence[Invariant], *, thorough: bool) -> Trial:
        """Cutting the log back to its first entry is much quicker than starting a session."""
        self._opening.world = self._opening.world.without_caches()
        self._rig.cut(self._opening)
        return Trial(self._rig, invariants, 10**9, thorough)

    def _try(self, takes: Sequence[Take], closely: int = 1, *, steered: bool = False) -> bool:
        """Keep these commands if they break the same promise. The last `closely` of them are checked."""
        key = sha256(encode([steered, *(each.command for each in takes)])).digest()
        if not self._has_time() or key in self._tried:
            return False
        self._tried.add(key)
        trial, played = self._trial(self._invariants, thorough=not self._invariants), list[Take]()
        now = Footing.of(trial.state)
        try:
            for command, left in retaken(trial, takes, steered=steered):
                played.append(Take(command, now))
                receipt = trial.send(command, closely=True) if left < closely else trial.send_lightly(command)
                undid_to = trial.state.rewinds[-1].to_seq if receipt.accepted and type(command) is Undo else None
                played[-1] = Take(command, now, now := Footing.of(trial.state), undid_to)
            if self._finish:
                self._finish(trial)
        except Broken as broken:
            if broken.promise == self.fault.promise and not (steered and len(played) >= len(self._takes)):
                self._takes = played + list(map(Take, trial.commands[len(played) :]))
                self.fault = fault_of(self.fault.game, trial, broken)
                return True
        return False

    def _verify_elsewhere(self, trial: Trial) -> None:
        log = trial.rig.log()
        for other in self._others:
            if detail := other.first_difference(log):
                raise Broken(HASHING, detail)


def _as_undo(take: Take, to_seq: int | None) -> Take:
    return take._replace(command=replace(take.command, to_seq=to_seq))


def _seconds_worked() -> float:
    """Processor time, so that a busy machine shrinks a fault as far as a quiet one. Waiting counts for a tenth."""
    times = os.times()
    return sum(times[:4]) + times.elapsed / 10
