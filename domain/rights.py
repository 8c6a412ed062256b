"""Whom a seat commands, and so which commands it may send."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.base.values import Frozen, tag_of
from delvelog.domain.rules.combat.declare import silent
from delvelog.domain.rules.dungeon.features import who_pays
from delvelog.domain.rules.party.control import controller_of, is_player_character
from delvelog.domain.rules.party.retainers import open_accounts
from delvelog.domain.rules.town.applicants import search_bill
from delvelog.domain.rules.town.temple import temple_bill
from delvelog.domain.state import State

C = TypeVar("C", bound=cmd.Command)

_TABLE_MANNERS = (cmd.Say, cmd.RollDice, cmd.StirDice)


class Rights(Frozen):
    # None for the whole party.
    members: frozenset[str] | None = None
    # Whether it may send what names no member, such as a move. With None it may while it has someone in the party.
    leads: bool | None = None
    # Whether it also commands its members' retainers.
    retainers: bool = False

    def check(self, state: State, command: cmd.Command) -> tuple[Rejection, ...]:
        """Why the seat may not send this, though the referee might."""
        if (bar := self._bar(state, command)) is None:
            return ()
        return (Rejection("session.command.not_permitted", {"command": command.command_type, **bar}),)

    def first_barred(self, state: State, commands: Iterable[cmd.Command]) -> int | None:
        """The index of the first that the seat may not send, whatever comes of those before it."""
        may_be_back = False
        for index, command in enumerate(commands):
            bar = self._bar(state, command)
            if bar is not None and not (may_be_back and bar.get("cause") == "nobody_in_party"):
                return index
            may_be_back |= isinstance(command, cmd.Rejoin | cmd.CarryOn)
        return None

    def allow(self, state: State, command: cmd.Command) -> bool:
        return self._bar(state, command) is None

    def _bar(self, state: State, command: cmd.Command) -> dict[str, str] | None:
        """The further params of its refusal, if it is refused. A `cause` is one of `BARS`."""
        if not command.open_to_seats:
            return {}
        if command.source is not None:
            return {"cause": "referees_field", "field": "source"}
        if type(command) in _TABLE_MANNERS:
            return self._bar_to_taking_part(state, command)
        if self.members is None and self.leads is not False and not any(each.revoked for each in state.party.values()):
            return None
        commanded = _commanded(state, command)
        if (not commanded or _speaks_for_all(command)) and not self._leads(state, command):
            return {"cause": "not_leading" if self.leads is False else "nobody_in_party"}
        for member_id in commanded:
            if not self.command(state, member_id):
                return {"cause": "not_commanded", "character": member_id}
        return None

    def _leads(self, state: State, command: cmd.Command) -> bool:
        """Once the party has fallen, those who wait in town may carry on."""
        if self.leads is not None:
            return self.leads
        among = (*state.party, *state.waiting) if type(command) is cmd.CarryOn else state.party
        return self.members is None or any(self.command(state, each) for each in among)

    def _bar_to_taking_part(self, state: State, command: cmd.Command) -> dict[str, str] | None:
        """Any seat but a watcher's may talk, stir the dice and roll them in the open."""
        if type(command) is cmd.RollDice and not command.is_public:
            return {"cause": "hidden_roll", "field": "visible_to"}
        if getattr(command, "speaker", None):
            return {"cause": "referees_field", "field": "speaker"}
        if member_id := getattr(command, "character_id", None):
            is_own = self.command(state, member_id) and member_id not in state.foes and member_id not in state.followers
            return None if is_own else {"cause": "not_commanded", "character": member_id}
        if self._leads(state, command) or any(self.command(state, each) for each in (*state.party, *state.waiting)):
            return None
        return {"cause": "watching"}

    def command(self, state: State, member_id: str) -> bool:
        """A seat that is opened for a retainer or a companion by name runs it, unless the referee has taken it over."""
        member = state.party.get(member_id) or state.waiting.get(member_id)
        if member is None or is_player_character(member):
            return self.members is None or member_id in self.members
        controller_id = controller_of(state, member)
        if member.revoked and controller_id is None:
            return False
        if self.members is None or member_id in self.members:
            return True
        follows = self.retainers or not member.terms or state.ruleset.referee == "absent"
        return follows and controller_id in self.members


FULL_RIGHTS = Rights()


def as_a_players(command: C) -> C:
    """A seat's talk or roll that names no character is marked, so that it can't pass for the referee's."""
    if isinstance(command, cmd.Say | cmd.RollDice) and not command.character_id:
        return replace(command, by_player=True)
    return command


class Warrant(Frozen):
    """What a limited referee may send: players' commands, and the referee's of these types."""

    command_types: frozenset[str]

    def check(self, command: cmd.Command) -> tuple[Rejection, ...]:
        is_covered = self.kinds([type(command)]) and command.source is None and not is_the_hosts(command)
        return () if is_covered else (Rejection("session.command.not_permitted", {"command": command.command_type}),)

    def kinds(self, among: Iterable[type[cmd.Command]]) -> list[type[cmd.Command]]:
        return [kind for kind in among if issubclass(kind, cmd.PlayerCommand) or tag_of(kind) in self.command_types]


def warrant_for(allow: Iterable[str], known: Collection[str]) -> Warrant:
    listed = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else allow
    command_types = convert(listed, frozenset[str], "`allow`")
    if unknown := min(command_types.difference(known), default=None):
        raise InputError(f"there is no command {unknown[:60]!r} to allow{did_you_mean(unknown, known)}")
    return Warrant(command_types)


def is_the_hosts(command: cmd.Command) -> bool:
    """Whether it is a fact that no limited referee may read or write."""
    return type(command) is cmd.RecordFact and command.visible_to == "host"


def _speaks_for_all(command: cmd.Command) -> bool:
    """These name no member, though they may need some to be commanded."""
    if isinstance(command, cmd.Interact):
        return not command.character_id
    if isinstance(command, cmd.TakeFromBody):
        return not command.recipient_id
    return isinstance(command, cmd.Evade | cmd.SeekRetainers | cmd.CarryOn) or (
        isinstance(command, cmd.ResolveBattleRound) and not command.declarations
    )


def _commanded(state: State, command: cmd.Command) -> list[str]:
    match command:
        case cmd.ResolveBattleRound(declarations, hold_rest):
            named = [name for each in declarations for name in (each.character_id, each.replacement_id) if name]
            return [*named, *(silent(state, command) if hold_rest or command.absent else ())]
        case cmd.Declare(character_id, replacement_id=str(replacement_id)):
            return [character_id, replacement_id]
        case cmd.TakeTreasure(recipient_id=recipient_id):
            return [recipient_id] if recipient_id else []
        case cmd.TakeFromBody(recipient_id=recipient_id):
            return [recipient_id] if recipient_id else [member.id for member in state.living]
        case cmd.UseSkill(character_id, "pick_pockets", str(target_id)) if target_id in state.party:
            return [character_id, target_id]
        case cmd.SellTreasure(item_ids):
            party = state.party.values()
            return [each.id for each in party if any(gem.instance_id in item_ids for gem in each.inventory.valuables)]
        case cmd.PurchaseHealing(character_id, service) if character_id in state.party:
            return [character_id, *temple_bill(state, state.party[character_id], service)]
        case cmd.Interact(character_id):
            return [*([character_id] if character_id else []), *who_pays(state, command)]
        case cmd.Evade(drop, caster_id=caster_id):
            return [member.id for member in state.living if drop != "none" or member.id == caster_id]
        case cmd.CarryOn(character_ids):
            return list(character_ids)
        case cmd.SeekRetainers():
            return list(search_bill(state) or ())
        case cmd.SettleRetainers(bonuses):
            return [terms.employer_id for _, terms in open_accounts(state, [each.member_id for each in bonuses])]
        case cmd.TakeItems(character_id, from_id) if from_id in state.party and state.party[from_id].current_hp:
            return [character_id, from_id]
        case cmd.DismissRetainer(character_id) | cmd.PromoteRetainer(character_id):
            retainer = state.party.get(character_id)
            return [retainer.terms.employer_id if retainer and retainer.terms else character_id]
    member_id = getattr(command, "character_id", None)
    return [member_id] if member_id else []
