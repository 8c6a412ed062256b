"""Hiring retainers, paying them, and finding out how loyal they are."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.content.sheets import Terms
from delvelog.domain.content.terms import DAY
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import able_member, able_members, is_able, named_member
from delvelog.domain.rules.party.members import check_newcomer, depart, welcome
from delvelog.domain.rules.party.payment import pay
from delvelog.domain.rules.play import AT_LEISURE, IN_PLAY, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Retainers")


_ANSWERS: dict[str, ev.Answer] = {
    "attacks": "ill_will",
    "hostile": "refused",
    "indifferent": "accepted",
    "friendly": "eager",
}


def _retainers(state: State) -> list[tuple[Member, Terms]]:
    return [(member, member.terms) for member in state.living if member.terms]


@rules.on(cmd.HireRetainer, AT_LEISURE)
def hire_retainer(state: State, command: cmd.HireRetainer) -> Rule:
    employer, applicant = able_member(state, command.employer_id), command.character
    charisma, most = employer.scores["cha"], arithmetic.most_retainers(employer.scores["cha"])
    require(not employer.terms, "retainer.hire.employer_is_retainer", character=employer.id)
    check_newcomer(state, applicant)
    require(applicant.level <= employer.level, "retainer.hire.level_too_high", limit=employer.level)
    require(
        sum(terms.employer_id == employer.id for _, terms in _retainers(state)) < most,
        "retainer.hire.too_many",
        limit=most,
    )
    play = yield
    modifier = arithmetic.slight_modifier(charisma) + command.offer_modifier - state.ill_will
    # The table has the bands of monster reactions, and its middle one is rolled again.
    while not (answer := _ANSWERS.get(arithmetic.reaction(play.roll("hiring", "2d6") + modifier))):
        pass
    play.emit(ev.OfferAnsweredEvent(employer.id, applicant.name, answer, state.ill_will + (answer == "ill_will")))
    if answer in ("accepted", "eager"):
        terms = Terms(
            employer.id, arithmetic.loyalty(charisma) + (answer == "eager"), command.wage_gp, command.share_percent
        )
        play.emit(ev.RetainerHiredEvent(welcome(play, applicant).id, terms, state.clock))


def _named_retainer(state: State, character_id: str) -> tuple[Member, Terms]:
    member = named_member(state, character_id)
    require(member.current_hp, "session.command.member_incapacitated", character=character_id)
    return member, require(member.terms, "retainer.not_a_retainer", character=character_id)


@rules.on(cmd.DismissRetainer, AT_LEISURE)
def dismiss_retainer(state: State, command: cmd.DismissRetainer) -> Rule:
    retainer, terms = _named_retainer(state, command.character_id)
    able_members(state)
    play = yield
    _pay_wages(play, retainer, terms)
    depart(play, retainer, "dismissed")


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


def _pay_wages(play: Play, retainer: Member, terms: Terms) -> bool:
    """Every day begun is owed. Says whether the employer could pay it all."""
    state = play.state
    days = max(0, -(-(state.clock - retainer.paid_until) // DAY))
    owed_cp, employer = days * terms.wage_gp * GP, state.party.get(terms.employer_id)
    paid_cp = min(owed_cp, employer.inventory.purse.value_cp) if employer else 0
    if employer:
        pay(play, employer, paid_cp, retainer.id, "wages")
    if days and paid_cp == owed_cp:
        play.emit(ev.WagesPaidEvent(retainer.id, days, retainer.paid_until + days * DAY))
    return paid_cp == owed_cp


def settle_up(play: Play) -> None:
    """Back in town, each retainer is paid, and thinks over another adventure."""
    state = play.state
    for retainer, terms in _retainers(state):
        employer = state.party.get(terms.employer_id)
        if not _pay_wages(play, retainer, terms):
            depart(play, retainer, "unpaid")
        elif not (employer and employer.current_hp and _stays(play, retainer, terms.loyalty)):
            depart(play, retainer, "quit")


def face_peril(play: Play, since: int) -> None:
    """An encounter was unexpectedly dangerous if it killed the employer, or half of the party."""
    state = play.state
    fallen = [member.id for member in state.party.values() if member.died_at is not None and member.died_at >= since]
    for retainer, terms in _retainers(state) if fallen else ():
        perilous = terms.employer_id in fallen or len(fallen) >= len(state.living)
        if perilous and is_able(retainer) and not _stays(play, retainer, terms.loyalty):
            depart(play, retainer, "fled")
