"""Who gives the orders of retainers and companions, and making player characters of them."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.creatures.figures import is_flesh, named_member
from delvelog.domain.rules.play import ANY_MODE, AT_LEISURE, IN_PLAY, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Retainers")


def is_player_character(member: Member) -> bool:
    return not (member.terms or member.companion)


def a_player_character_stands(state: State) -> bool:
    return any(is_player_character(each) and is_flesh(each) for each in state.party.values())


def controller_of(state: State, member: Member) -> str | None:
    """The player character whose player gives the member's orders. None is the referee."""
    ruleset = state.ruleset
    if is_player_character(member):
        return member.id
    if member.revoked and ruleset.referee == "present":
        return None
    if member.terms:
        return member.terms.employer_id
    controller = state.party.get(member.controller_id or "")
    if controller and is_player_character(controller):
        return controller.id
    return _first_player_character(state) if ruleset.players_run_companions else None


def _first_player_character(state: State) -> str | None:
    """The player of a dead one is still at the table."""
    return next((each.id for each in (*state.living, *state.party.values()) if is_player_character(each)), None)


def assign_companion(play: Play, companion: Member) -> None:
    """As it joins, so that a new marching order does not hand it to someone else."""
    if controller_id := controller_of(play.state, companion):
        play.emit(ev.ControlGivenEvent(companion.id, controller_id))


def _hireling(state: State, member_id: str) -> Member:
    member = named_member(state, member_id)
    require(not is_player_character(member), "party.control.player_character", character=member.id)
    return member


def _hirelings(state: State) -> list[Member]:
    return [each for each in state.party.values() if not is_player_character(each)]


def _check_controller(state: State, member: Member, character_id: str) -> None:
    is_fit = is_player_character(named_member(state, character_id))
    require(is_fit, "party.control.controller_not_player_character", character=character_id)
    employer_id = member.terms.employer_id if member.terms else character_id
    require(employer_id == character_id, "party.control.not_employer", character=employer_id)
    require(controller_of(state, member) != character_id, "party.control.unchanged", character=member.id)


@rules.on(cmd.GrantControl, ANY_MODE)
def grant_control(state: State, command: cmd.GrantControl) -> Rule:
    _check_controller(state, _hireling(state, command.member_id), command.character_id)
    play = yield
    play.emit(ev.ControlGivenEvent(command.member_id, command.character_id))


@rules.member_options(cmd.GrantControl)
def grant_control_options(state: State, member: Member) -> Options:
    for each in _hirelings(state):
        yield Option(f"be given {each.name} to run", cmd.GrantControl(each.id, member.id))


@rules.on(cmd.TakeControl, IN_PLAY)
def take_control(state: State, command: cmd.TakeControl) -> Rule:
    member = _hireling(state, command.member_id)
    require(controller_of(state, member), "party.control.referee_controls", character=member.id)
    _check_controller(state, member, command.character_id)
    play = yield
    play.emit(ev.ControlGivenEvent(member.id, command.character_id))


@rules.options(cmd.TakeControl)
def take_control_options(state: State) -> Options:
    for companion in [each for each in state.party.values() if each.companion]:
        for member in filter(is_player_character, state.party.values()):
            yield Option(f"{member.name}: take over {companion.name}", cmd.TakeControl(member.id, companion.id))


@rules.on(cmd.RevokeControl, ANY_MODE)
def revoke_control(state: State, command: cmd.RevokeControl) -> Rule:
    """With no referee, a retainer stays with its employer, and a companion goes to the first player character."""
    member, heir_id = _hireling(state, command.member_id), None
    if state.ruleset.referee == "absent":
        heir_id = member.terms.employer_id if member.terms else _first_player_character(state)
    require(controller_of(state, member) != heir_id, "party.control.unchanged", character=member.id)
    play = yield
    play.emit(ev.ControlGivenEvent(member.id, heir_id) if heir_id else ev.ControlRevokedEvent(member.id))


@rules.options(cmd.RevokeControl)
def revoke_control_options(state: State) -> Options:
    for each in _hirelings(state):
        yield Option(f"Take {each.name}'s orders from the players", cmd.RevokeControl(each.id))


@rules.on(cmd.MakePlayerCharacter, ANY_MODE)
def make_player_character(state: State, command: cmd.MakePlayerCharacter) -> Rule:
    member = _hireling(state, command.member_id)
    play = yield
    play.emit(ev.MemberPromotedEvent(member.id))


@rules.options(cmd.MakePlayerCharacter)
def make_player_character_options(state: State) -> Options:
    for each in _hirelings(state):
        yield Option(f"Make {each.name} a player character", cmd.MakePlayerCharacter(each.id))


@rules.on(cmd.PromoteRetainer, AT_LEISURE)
def promote_retainer(state: State, command: cmd.PromoteRetainer) -> Rule:
    member = _hireling(state, command.member_id)
    if a_player_character_stands(state) or not is_flesh(member):
        terms = require(member.terms, "retainer.not_a_retainer", character=member.id)
        employer = state.party.get(terms.employer_id) or state.waiting.get(terms.employer_id)
        require(not (employer and employer.current_hp), "party.promote.employer_living", character=member.id)
    play = yield
    play.emit(ev.MemberPromotedEvent(member.id))


@rules.options(cmd.PromoteRetainer)
def promote_retainer_options(state: State) -> Options:
    for each in _hirelings(state):
        yield Option(f"Promote {each.name} to a player character", cmd.PromoteRetainer(each.id))
