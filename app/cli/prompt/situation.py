"""The game at the moment when a line is read."""

from collections.abc import Collection, Mapping
from functools import cached_property

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.rulebook import Rulebook, rulebook_of
from delvelog.domain.rules.play import Option
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.history import catalog_of, reading_of
from delvelog.sessions.seat import Seat
from delvelog.sessions.session import Session


class Situation:
    def __init__(self, game: Session | Seat, names: Mapping[str, str], member_ids: Collection[str] = ()) -> None:
        """`names` are those by which the log has told of creatures. `member_ids` are a seat's own, if it has some."""
        self.game, self.names, self._member_ids = game, names, member_ids
        self.view = game.view(journal=0)

    @property
    def is_referee(self) -> bool:
        return isinstance(self.game, Session)

    @cached_property
    def options(self) -> tuple[Option, ...]:
        return self.game.options()

    @cached_property
    def rulebook(self) -> Rulebook:
        rulebook: Rulebook = reading_of(self.game).read(None, rulebook_of)
        return rulebook

    @cached_property
    def commands(self) -> Mapping[str, type[cmd.Command]]:
        return self.rulebook.sendable(self.view.ruleset)

    @cached_property
    def spells(self) -> Mapping[str, Spell]:
        return catalog_of(self.game).spells

    @cached_property
    def catalog(self) -> Catalog:
        """What may be named without being at hand. An adventure's own rows are the referee's secret."""
        return catalog_of(self.game) if self.is_referee else srd()

    @cached_property
    def adventure(self) -> Adventure | None:
        """The one in play, for the referee alone."""
        return (
            reading_of(self.game).read(None, lambda state: state.world.adventure)
            if isinstance(self.game, Session)
            else None
        )

    def options_of(self, kind: type[cmd.Command]) -> list[Option]:
        return [each for each in self.options if type(each.command) is kind]

    @cached_property
    def members(self) -> dict[str, MemberView]:
        return {each.id: each for each in self.view.party}

    @cached_property
    def commanded(self) -> list[MemberView]:
        """The living members for whom this prompt speaks, with the retainers and companions whom they run."""
        mine = self._member_ids or self.members
        living = (each for each in self.view.party if "dead" not in each.conditions)
        return [each for each in living if each.id in mine or self.view.controllers.get(each.id) in mine]

    @property
    def own_members(self) -> list[MemberView]:
        """Those that a seat was given by name."""
        return [each for each in self.view.party if each.id in self._member_ids]

    @property
    def undeclared(self) -> list[str]:
        encounter = self.view.encounter
        if not encounter or self.view.mode != "battle":
            return []
        declared = {each.character_id for each in encounter.declared}
        return [each for each in encounter.declarers if each not in declared]
