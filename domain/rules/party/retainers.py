"""Hiring retainers, paying them, and finding out how loyal they are."""

from collections import Counter
from collections.abc import Container

from msgspec import UNSET
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.content.sheets import Terms
from delvelog.domain.content.terms import DAY
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import able_member, able_members, is_able, named_member
from delvelog.domain.rules.party.control import a_player_character_stands, is_player_character
from delvelog.domain.rules.party.members import check_newcomer, depart, welcome
from delvelog.domain.rules.party.payment import pay
from delvelog.domain.rules.play import ANY_MODE, AT_LEISURE, IN_PLAY, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Retainers")

HALF_SHARE = 50
BEST_LOYALTY = 12
WORST_REPUTATION = -2
_ANSWERS: dict[str, ev.OfferAnswer] = {
    "attacks": "ill_will",
    "hostile": "refused",
    "indifferent": "accepted",
    "friendly": "eager",
}


def _retainers(state: State) -> list[tuple[Member, Terms]]:
    return [(member, member.terms) for member in state.living if member.terms]


def check_employer(state: State, employer: Member, level: int) -> None:
    """Whether it may take on one more retainer, of that level."""
    require(is_player_character(employer), "retainer.hire.employer_is_retainer", character=employer.id)
    require(level <= employer.level, "retainer.hire.level_too_high", limit=employer.level)
    most = arithmetic.most_retainers(employer.scores["cha"])
    employed = sum(terms.employer_id == employer.id for _, terms in _retainers(state))
    require(employed < most, "retainer.hire.too_many", limit=most)


def hear_offer(play: Play, employer: Member, name: str, generosity: int) -> ev.OfferAnswer:
    ill_will = play.state.ill_will
    modifier = arithmetic.slight_modifier(employer.scores["cha"]) + generosity + employer.reputation - ill_will
    # The table has the bands of monster reactions, and its middle one is rolled again.
    while not (answer := _ANSWERS.get(arithmetic.reaction(play.roll("hiring", "2d6") + modifier))):
        pass
    play.emit(ev.OfferAnsweredEvent(employer.id, name, answer, ill_will + (answer == "ill_will")))
    return answer


def take_on(
    play: Play, member: Member, employer: Member, answer: ev.OfferAnswer, wage_cp: int, share_percent: int
) -> None:
    loyalty = arithmetic.loyalty(employer.scores["cha"]) + (answer == "eager")
    terms = terms_of(employer.id, loyalty, wage_cp, share_percent, play.state.ruleset.retainer_xp_pct)
    play.emit(ev.RetainerHiredEvent(member.id, terms, play.state.clock))


def terms_of(employer_id: str, loyalty: int, wage_cp: int, share_percent: int, xp_percent: int) -> Terms:
    wage_gp, odd_cp = divmod(wage_cp, GP)
    return Terms(
        employer_id, loyalty, wage_gp, share_percent, odd_cp or UNSET, UNSET if xp_percent == 50 else xp_percent
    )


@rules.on(cmd.HireRetainer, AT_LEISURE)
def hire_retainer(state: State, command: cmd.HireRetainer) -> Rule:
    employer, applicant = able_member(state, command.employer_id), command.character
    check_newcomer(state, applicant)
    check_employer(state, employer, applicant.level)
    play = yield
    answer = hear_offer(play, employer, applicant.name, command.offer_modifier)
    if answer in ("accepted", "eager"):
        take_on(play, welcome(play, applicant), employer, answer, command.wage_gp * GP, command.share_percent)


@rules.on(cmd.SetRetainer, ANY_MODE)
def set_retainer(state: State, command: cmd.SetRetainer) -> Rule:
    """A ruling, so neither the employer's charisma nor its level sets a limit."""
    member = named_member(state, command.member_id)
    old = member.terms
    employer_id = require(
        command.employer_id or (old.employer_id if old else None), "party.retainer.no_employer", character=member.id
    )
    require(employer_id != member.id, "party.retainer.own_employer", character=member.id)
    if command.employer_id:
        is_fit = is_player_character(named_member(state, employer_id))
        require(is_fit, "retainer.hire.employer_is_retainer", character=employer_id)
    employs = any(each.terms and each.terms.employer_id == member.id for each in state.party.values())
    require(not employs, "party.retainer.employs_retainers", character=member.id)
    if not old:
        loyalty = arithmetic.loyalty(state.party[employer_id].scores["cha"])
        old = terms_of(employer_id, loyalty, GP, HALF_SHARE, state.ruleset.retainer_xp_pct)
    given = command.loyalty, command.wage_cp_per_day, command.treasure_share_pct, command.xp_share_pct
    usual = old.loyalty, old.daily_cp, old.share_percent, old.xp_share_pct
    terms = terms_of(employer_id, *(kept if new is None else new for new, kept in zip(given, usual, strict=True)))
    is_new = terms != member.terms or command.owed_cp not in (None, owed_cp(state, member))
    require(is_new or command.deserting, "party.retainer.unchanged", character=member.id)
    if command.deserting:
        able_member(state, member.id)
    play = yield
    if is_new:  # days that have begun are owed at the old wage
        paid_until = member.paid_until + _days_owed(state, member) * DAY if member.terms else state.clock
        debt = owed_cp(state, member) if command.owed_cp is None else command.owed_cp
        play.emit(ev.TermsSetEvent(member.id, terms, paid_until, debt))
    if command.deserting:
        depart(play, member, "fled")


@rules.options(cmd.SetRetainer)
def set_retainer_options(state: State) -> Options:
    employers = sorted(filter(is_player_character, state.party.values()), key=lambda each: not each.current_hp)
    for member in state.party.values():
        if member.terms:
            yield Option(f"Have {member.name} desert", cmd.SetRetainer(member.id, deserting=True))
        taken = member.id, member.terms and member.terms.employer_id
        if employer := next((each for each in employers if each.id not in taken), None):
            yield Option(f"Make {member.name} a retainer of {employer.name}", cmd.SetRetainer(member.id, employer.id))


@rules.on(cmd.SetReputation, ANY_MODE)
def set_reputation(state: State, command: cmd.SetReputation) -> Rule:
    member = named_member(state, command.character_id)
    require(member.reputation != command.reputation, "party.reputation.unchanged", character=member.id)
    play = yield
    play.emit(ev.ReputationSetEvent(member.id, command.reputation))


@rules.member_options(cmd.SetReputation)
def set_reputation_options(state: State, member: Member) -> Options:
    yield Option("be known as a bad employer", cmd.SetReputation(member.id, -1))
    yield Option("have a bad name as an employer forgotten", cmd.SetReputation(member.id, 0))


def _named_retainer(state: State, character_id: str) -> tuple[Member, Terms]:
    member = named_member(state, character_id)
    require(member.current_hp, "session.command.member_incapacitated", character=character_id)
    return member, require(member.terms, "retainer.not_a_retainer", character=character_id)


@rules.on(cmd.DismissRetainer, AT_LEISURE)
def dismiss_retainer(state: State, command: cmd.DismissRetainer) -> Rule:
    retainer, terms = _named_retainer(state, command.character_id)
    able_members(state)
    play = yield
    if _pay_wages(play, retainer, terms) or not _has_master(state, terms):
        depart(play, retainer, "dismissed")
    else:
        _leave_unpaid(play, retainer, state.party[terms.employer_id], "dismissed")


@rules.options(cmd.DismissRetainer)
def dismiss_retainer_options(state: State) -> Options:
    for retainer, _ in _retainers(state):
        yield Option(f"Dismiss {retainer.name}", cmd.DismissRetainer(retainer.id))


@rules.on(cmd.CheckLoyalty, IN_PLAY)
def check_loyalty(state: State, command: cmd.CheckLoyalty) -> Rule:
    retainer, terms = _named_retainer(state, command.character_id)
    able_member(state, retainer.id)
    play = yield
    if not _stays(play, retainer, terms.loyalty + command.modifier):
        depart(play, retainer, "fled")


@rules.options(cmd.CheckLoyalty)
def check_loyalty_options(state: State) -> Options:
    for retainer, _ in _retainers(state):
        yield Option(f"Check {retainer.name}'s loyalty", cmd.CheckLoyalty(retainer.id))


def _stays(play: Play, retainer: Member, loyalty: int) -> bool:
    roll = play.roll("loyalty", "2d6")
    play.emit(ev.LoyaltyCheckedEvent(retainer.id, roll, loyalty, roll <= loyalty))
    return roll <= loyalty


def _days_owed(state: State, retainer: Member) -> int:
    """Every day begun is owed."""
    return max(0, -(-(state.clock - retainer.paid_until) // DAY))


def owed_cp(state: State, member: Member) -> int:
    return member.owed_cp + _days_owed(state, member) * member.terms.daily_cp if member.terms else 0


def _purse_cp(state: State, member_id: str) -> int:
    return state.party[member_id].inventory.purse.value_cp if member_id in state.party else 0


def _pay_wages(play: Play, retainer: Member, terms: Terms) -> bool:
    """Says whether the employer could pay it all."""
    state = play.state
    days, due_cp = _days_owed(state, retainer), owed_cp(state, retainer)
    paid_cp, paid_until = min(due_cp, _purse_cp(state, terms.employer_id)), retainer.paid_until + days * DAY
    if paid_cp:
        pay(play, state.party[terms.employer_id], paid_cp, retainer.id, "wages")
    if due_cp - paid_cp != retainer.owed_cp or (days and paid_cp < due_cp):
        play.emit(ev.TermsSetEvent(retainer.id, terms, paid_until, due_cp - paid_cp))
    if days and paid_cp == due_cp:
        play.emit(ev.WagesPaidEvent(retainer.id, days, paid_until))
    return paid_cp == due_cp


def _has_master(state: State, terms: Terms) -> bool:
    employer = state.party.get(terms.employer_id)
    return bool(employer and employer.current_hp)


def settle_up(play: Play) -> None:
    """Back in town, each retainer is paid, and thinks over another adventure."""
    state = play.state
    for retainer, terms in _retainers(state):
        is_paid = _pay_wages(play, retainer, terms)
        if not _has_master(state, terms):
            continue  # it waits to see whether its employer is raised, or it is promoted
        if not is_paid:
            _leave_unpaid(play, retainer, state.party[terms.employer_id], "unpaid")
        elif state.ruleset.retainer_adventure_checks and not _stays(play, retainer, terms.loyalty):
            depart(play, retainer, "quit")
        else:
            play.emit(ev.RetainerReturnedEvent(retainer.id))


def _leave_unpaid(play: Play, retainer: Member, employer: Member, why: ev.Parting) -> None:
    depart(play, retainer, why)
    if employer.reputation > WORST_REPUTATION:
        play.emit(ev.ReputationSetEvent(employer.id, employer.reputation - 1))


def lose_the_masterless(play: Play) -> None:
    """As the party sets out, unless they are all that is left of it."""
    state = play.state
    for retainer, terms in _retainers(state):
        if not _has_master(state, terms) and a_player_character_stands(state):
            depart(play, retainer, "quit")


@rules.on(cmd.SettleRetainers, ["town"])
def settle_retainers(state: State, command: cmd.SettleRetainers) -> Rule:
    bonuses, costs = dict[str, int](), Counter[str]()
    for each in command.bonuses:
        _named_retainer(state, each.member_id)
        require(each.member_id not in bonuses, "town.retainers.duplicate_bonus", character=each.member_id)
        bonuses[each.member_id] = each.bonus_cp
    accounts = open_accounts(state, bonuses)
    require(accounts, "town.retainers.nothing_to_settle")
    for retainer, terms in accounts:
        costs[terms.employer_id] += owed_cp(state, retainer) + bonuses.get(retainer.id, 0)
    for retainer, terms in accounts:
        can_pay = costs[terms.employer_id] <= _purse_cp(state, terms.employer_id)
        require(can_pay or retainer.id not in bonuses, "town.retainers.bonus_unaffordable", character=retainer.id)
    able_members(state)
    play = yield
    for retainer, terms in accounts:
        _pay_wages(play, retainer, terms)
        if bonus_cp := bonuses.get(retainer.id, 0):
            pay(play, state.party[terms.employer_id], bonus_cp, retainer.id, "a bonus")
        if retainer.unsettled and bonus_cp >= max(1, terms.daily_cp) and terms.loyalty < BEST_LOYALTY:
            pleased = replace(terms, loyalty=terms.loyalty + 1)
            play.emit(ev.TermsSetEvent(retainer.id, pleased, retainer.paid_until, retainer.owed_cp))
        play.emit(ev.RetainerSettledEvent(retainer.id))


def open_accounts(state: State, given_bonuses: Container[str]) -> list[tuple[Member, Terms]]:
    return [
        (retainer, terms)
        for retainer, terms in _retainers(state)
        if retainer.unsettled
        or retainer.id in given_bonuses
        or (owed_cp(state, retainer) and _purse_cp(state, terms.employer_id))
    ]


@rules.options(cmd.SettleRetainers)
def settle_retainers_options(state: State) -> Options:
    yield Option("Pay the retainers what they are owed", cmd.SettleRetainers())
    for retainer, terms in _retainers(state):
        bonus = cmd.Bonus(retainer.id, min(max(1, terms.daily_cp), 10**8))
        yield Option(
            f"Pay the retainers, with a day's wage as a bonus to {retainer.name}", cmd.SettleRetainers((bonus,))
        )


def face_peril(play: Play, since: int) -> None:
    """An encounter was unexpectedly dangerous if it killed the employer, or half of the party."""
    state = play.state
    fallen = [member.id for member in state.party.values() if member.died_at is not None and member.died_at >= since]
    for retainer, terms in _retainers(state) if fallen and state.ruleset.retainer_peril_checks else ():
        perilous = terms.employer_id in fallen or len(fallen) >= len(state.living)
        if perilous and is_able(retainer) and not _stays(play, retainer, terms.loyalty):
            depart(play, retainer, "fled")
