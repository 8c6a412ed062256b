"""Seeing a meeting with monsters through by a tactic, with the referee to strike the party's blows."""

from collections.abc import Sequence
from typing import Protocol

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.declaration import BattleDeclaration
from delvelog.domain.game import Game
from delvelog.domain.rules.places.gates import CALM
from delvelog.domain.state import Foe, Member, State
from delvelog.replay.explore.moves import Tactic

# The mark of a referee's command that stands for luck.
SOURCE = "explore"
MOST_PARLEYS, MOST_RETREATS = 4, 5


class Impossible(Exception):
    """The game refuses the move."""


class Unlucky(Impossible):
    """The move did not fall out as it should, though with other dice it might."""


class Perished(Unlucky):
    """The whole party died in one of the tries, which had these events."""

    def __init__(self, events: list[ev.Event]) -> None:
        self.events = events


class Rebuffed(Unlucky):
    """The monsters won't let the party stay."""


class _Players(Protocol):
    game: Game
    is_talking: bool

    @property
    def state(self) -> State: ...

    def able(self) -> list[Member]: ...

    def execute(self, command: cmd.Command) -> None: ...


class Tactician:
    def __init__(self, players: _Players, tactic: Tactic) -> None:
        self._players, self._tactic = players, tactic

    def see_through(self, foes: list[Foe]) -> None:
        state, tactic = self._players.state, self._tactic
        fight = state.fight
        victim = state.party.get(tactic.loses or "")
        if victim and victim.current_hp and any(_can_kill(state, each) for each in foes):
            self._players.execute(cmd.DealDamage(victim.id, victim.current_hp, source=SOURCE))
        if tactic.talks:
            self._talk([tactic.stance] if tactic.stance else None)
        for kind, count in sorted(tactic.kills):
            for foe in [each for each in foes if each.template_id == kind][:count]:
                if state.encounter is fight:
                    self._players.execute(cmd.DealDamage(foe.id, foe.current_hp, "fire", source=SOURCE))
        if state.encounter is fight:
            self._end()

    def _talk(self, wanted: Sequence[str] | None) -> None:
        """At least once, and until the monsters take one of those stances."""
        fight, self._players.is_talking = self._players.state.fight, True
        speaker = max(self._players.able(), key=lambda each: each.scores["cha"])
        for _ in range(MOST_PARLEYS):
            if self._players.state.encounter is not fight or self._players.state.mode != "encounter":
                break
            self._players.execute(cmd.Parley(speaker.id))
            if not wanted or fight.stance in wanted:
                break
        self._players.is_talking = False

    def _end(self) -> None:
        state, tactic = self._players.state, self._tactic
        fight = state.fight
        if tactic.ending == "win":
            self._players.execute(cmd.EndEncounter(defeated=True, source=SOURCE))
            return
        if tactic.ending == "stay" and fight.stance not in CALM:
            self._talk(CALM)
        for _ in range(MOST_RETREATS):
            if state.encounter is not fight:
                return
            leave = (
                cmd.Evade(stay=tactic.ending == "stay")
                if state.mode == "encounter" or tactic.ending == "stay"
                else self._retreat()
            )
            if not self._players.game.accepts(leave):
                break
            self._players.execute(leave)
            while state.encounter is fight and state.mode == "encounter" and fight.chase is not None:
                self._players.execute(cmd.Wait())
        if state.encounter is fight:
            raise Rebuffed if tactic.ending == "stay" else Unlucky

    def _retreat(self) -> cmd.Command:
        orders = (BattleDeclaration(each.id, "move", move="retreat") for each in self._players.able())
        return cmd.ResolveBattleRound(tuple(orders))


def _can_kill(state: State, foe: Foe) -> bool:
    return any(attack.damage for routine in state.catalog.monsters[foe.template_id].routines for attack in routine)
