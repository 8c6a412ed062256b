"""Looking for retainers in town, and making offers to those who are found."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Person, Price, TownRetainers
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.adventurers import adventurer_rows
from delvelog.domain.content.sheets import Applicant
from delvelog.domain.content.terms import DAY, MAX_PARTY, TURN
from delvelog.domain.rules.creatures.figures import able_member, able_members
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.party.control import is_player_character
from delvelog.domain.rules.party.members import admit
from delvelog.domain.rules.party.npcs import sheet_for
from delvelog.domain.rules.party.prices import Bill, bill_for, settle
from delvelog.domain.rules.party.retainers import HALF_SHARE, check_employer, hear_offer, take_on
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.rules.town.shop import require_service
from delvelog.domain.state import Member, State

rules = Rules("Retainers")

HIRING_HALL = "town:hiring_hall"
MOST_APPLICANTS = 20
NAMES = (
    "Alaric", "Avice", "Baldwin", "Berta", "Col", "Denise", "Drogo", "Elric", "Emmot", "Fulk", "Gytha", "Hamo", "Idony",
    "Jocelin", "Lettice", "Milo", "Nesta", "Odo", "Petronel", "Ranulf", "Sibyl", "Thurstan", "Una", "Warin",
)  # fmt: skip


def unused_names(state: State) -> list[str]:
    taken = {each.name for each in (state.party | state.waiting).values()}
    taken |= {each.name for each in state.applicants.values()}
    return [name for name in NAMES if name not in taken] or list(NAMES)


def _market(state: State) -> TownRetainers:
    return state.town.retainers or TownRetainers()


def search_bill(state: State) -> Bill | None:
    """None if the party can't pay for a search."""
    return bill_for(state, Price(value_cp=_market(state).search_fee_gp * GP))


@rules.on(cmd.SeekRetainers, ["town"])
def seek_retainers(state: State, command: cmd.SeekRetainers) -> Rule:
    require_service(state, "hiring_hall")
    able_members(state)
    market, bill = _market(state), search_bill(state)
    require(bill is not None, "items.purchase.insufficient_funds", cost_gp=market.search_fee_gp)
    play = yield
    settle(play, bill or {}, HIRING_HALL)
    play.emit(ev.ApplicantsSoughtEvent())
    pass_turns(play, DAY // TURN)
    for each in market.candidates:
        if each.id not in state.candidates_met:
            _find(play, each, each.wage_cp_per_day, each.treasure_share_pct)
    highest = max([1, *(each.level for each in state.living if is_player_character(each))])
    for _ in range(min(play.roll("hiring", market.applicants_dice), MOST_APPLICANTS)):
        row = play.pick("hiring", adventurer_rows())
        level = min(play.roll("hiring", row.basic_level), highest)
        _find(play, Person("", play.pick("hiring", unused_names(state)), row.class_id, level), None, None)


def _find(play: Play, person: Person, wage_cp: int | None, share_percent: int | None) -> None:
    """Unless its author says otherwise, it asks 1 gp a day for each level, and a half share."""
    applicant = Applicant(
        id=play.new_id("applicant"),
        name=person.name,
        class_id=person.class_id,
        level=person.level,
        wage_cp_per_day=GP * max(1, person.level) if wage_cp is None else wage_cp,
        treasure_share_pct=HALF_SHARE if share_percent is None else share_percent,
        candidate_id=person.id or None,
    )
    play.emit(ev.ApplicantFoundEvent(applicant))


@rules.options(cmd.SeekRetainers)
def seek_retainers_options(state: State) -> Options:
    fee_gp = _market(state).search_fee_gp
    yield Option("Seek retainers for a day" + (f", for {fee_gp:,} gp" if fee_gp else ""), cmd.SeekRetainers())


@rules.on(cmd.OfferRetainer, ["town"])
def offer_retainer(state: State, command: cmd.OfferRetainer) -> Rule:
    require_service(state, "hiring_hall")
    employer, wanted = able_member(state, command.character_id), command.applicant_id
    applicant = require(state.applicants.get(wanted), "town.hiring.unknown_applicant", applicant=wanted)
    person = require(_person(state, applicant), "town.hiring.unknown_applicant", applicant=wanted)
    require(employer.id not in applicant.refused, "town.hiring.offer_already_refused", character=employer.id)
    check_employer(state, employer, person.level)
    require(len(state.living) < MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)
    play = yield
    wage_cp = applicant.wage_cp_per_day if command.wage_cp_per_day is None else command.wage_cp_per_day
    share = applicant.treasure_share_pct if command.treasure_share_pct is None else command.treasure_share_pct
    generosity = _appeal(wage_cp, applicant.wage_cp_per_day, 2 * applicant.wage_cp_per_day or GP)
    generosity += _appeal(share, applicant.treasure_share_pct, 100)
    answer = hear_offer(play, employer, applicant.name, generosity)
    if answer == "refused":
        play.emit(ev.ApplicantRefusedEvent(applicant.id, employer.id))
        return
    play.emit(ev.ApplicantGoneEvent(applicant.id))
    if answer != "ill_will":
        take_on(play, admit(play, sheet_for(play, person)), employer, answer, wage_cp, share)


def _person(state: State, applicant: Applicant) -> Person | None:
    """None for one whom an amendment has written out."""
    if applicant.candidate_id:
        return next((each for each in _market(state).candidates if each.id == applicant.candidate_id), None)
    return Person(applicant.id, applicant.name, applicant.class_id, applicant.level)


def _appeal(offered: int, asked: int, generous: int) -> int:
    return -1 if offered < asked else 1 if offered > asked and offered >= generous else 0


@rules.member_options(cmd.OfferRetainer)
def offer_retainer_options(state: State, member: Member) -> Options:
    for each in state.applicants.values():
        yield Option(f"hire {each.name} on the terms asked", cmd.OfferRetainer(member.id, each.id))
        double = 2 * each.wage_cp_per_day or GP
        yield Option(f"hire {each.name} at a generous wage", cmd.OfferRetainer(member.id, each.id, min(double, 10**8)))


@rules.on(cmd.SetHiringIllWill, ANY_MODE)
def set_hiring_ill_will(state: State, command: cmd.SetHiringIllWill) -> Rule:
    require(bool(state.ill_will) != command.ill_will, "town.hiring.ill_will_unchanged")
    play = yield
    play.emit(ev.IllWillSetEvent(int(command.ill_will)))


@rules.options(cmd.SetHiringIllWill)
def set_hiring_ill_will_options(state: State) -> Options:
    yield Option("Turn the town's applicants against the party", cmd.SetHiringIllWill(True))
    yield Option("Have the town's applicants forget their ill will", cmd.SetHiringIllWill(False))
