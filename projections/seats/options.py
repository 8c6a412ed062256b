"""What a seat is offered: the game's options that it may send, with no secret in them."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.game import Game
from delvelog.domain.rights import FULL_RIGHTS, Rights
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import Option
from delvelog.domain.state import Member, State
from delvelog.projections.menu import Menu
from delvelog.projections.seats.filter import SPOILERS, tries_the_unknown, unspoilt
from delvelog.projections.seats.offers import offers_to, within_the_party
from delvelog.projections.views.sheets import as_seen


class _SeatsGame(Game):
    """Its options name a feature by its public id. For a companion in disguise, they suit both of its classes."""

    def __init__(self, state: State) -> None:
        self._truth: Game | None = None
        if any(each.companion and each.companion.appears_as for each in state.party.values()):
            self._truth = Game(state)
            state = replace(state, party={key: as_seen(each) for key, each in state.party.items()})
        super().__init__(state)

    def accepts(self, command: cmd.Command) -> bool:
        return not self.check(command) and (not self._truth or self._truth.accepts(command))

    def candidates(self, kind: type[cmd.Command], member: Member | None = None) -> Iterable[Option]:
        options = super().candidates(kind, member)
        return map(_unspoilt_option, options) if "feature_id" in SPOILERS.get(kind, ()) else options


def _unspoilt_option(option: Option) -> Option:
    if (command := unspoilt(option.command)) is option.command:
        return option
    authored, public = (in_words(getattr(each, "feature_id", "")) for each in (option.command, command))
    return Option(option.label.replace(authored, public), command)


def seat_options(
    state: State, rights: Rights = FULL_RIGHTS, character_id: str | None = None, command_type: str | None = None
) -> tuple[Option, ...]:
    """The game's options that a seat may send. One that tries an unidentified item is listed unchecked."""
    game, remembered = _SeatsGame(state), offers_to(rights, state)
    may_send = partial(_may_send, game, rights)

    def may_cast(command: cmd.Command) -> bool:
        if not within_the_party(state, command):
            return may_send(command)
        if (known := remembered.casts.get(command)) is None:
            known = remembered.casts[command] = may_send(command)
        return known

    def offered(kind: type[cmd.Command]) -> list[Option]:
        if kind in remembered.lists:
            return remembered.lists[kind]
        keep = may_cast if kind is cmd.CastSpell else may_send
        found = [option for option in game.candidates(kind) if keep(option.command)]
        if game.rulebook.rules[kind].party_only:
            remembered.lists[kind] = found
        return found

    return game.options(character_id, command_type, game.rulebook.for_seats, offered)


def seat_menu(state: State, rights: Rights) -> Menu:
    """The same options as `seat_options`. Of the members whom it doesn't command, it may have some for retainers."""
    game = _SeatsGame(state)
    members = [each for each in game.state.party.values() if each.terms or rights.command(state, each.id)]
    return Menu(game, game.rulebook.for_seats, members, partial(_may_send, game, rights))


def _may_send(game: Game, rights: Rights, command: cmd.Command) -> bool:
    state = game.state
    return rights.allow(state, command) and (tries_the_unknown(state, command) or game.accepts(command))
