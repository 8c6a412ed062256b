"""Applicants and recruits, retainers' terms, and who gives whose orders."""

from delvelog.domain.content.sheets import Applicant, Terms
from delvelog.domain.content.terms import Ability
from delvelog.domain.events.base import PublicEvent


class ApplicantsSoughtEvent(PublicEvent, tag="town.hiring.sought"):
    """Those whom the last search rolled have gone. Any that the adventure names stay."""

    line = "The party asks about town for retainers."


class ApplicantFoundEvent(PublicEvent, tag="town.hiring.applicant_found"):
    applicant: Applicant
    line = "For hire: {applicant}."


class ApplicantRefusedEvent(PublicEvent, tag="town.hiring.applicant_refused"):
    applicant_id: str
    character_id: str
    line = "That applicant will hear no more from {character_id}."


class ApplicantGoneEvent(PublicEvent, tag="town.hiring.applicant_gone"):
    applicant_id: str
    line = "That applicant is for hire no longer."


class IllWillSetEvent(PublicEvent, tag="town.hiring.ill_will_set"):
    ill_will: int
    line = "The town's ill will takes {ill_will} from hiring rolls."


class ReputationSetEvent(PublicEvent, tag="retainer.reputation.set"):
    character_id: str
    reputation: int
    line = "{character_id}'s name as an employer now adds {reputation} to hiring rolls."


class RetainerReturnedEvent(PublicEvent, tag="retainer.returned"):
    """Until the party next settles with it, a bonus can raise its loyalty."""

    character_id: str
    line = "{character_id} is willing to go out again."


class RetainerSettledEvent(PublicEvent, tag="retainer.settled"):
    character_id: str
    line = "Accounts are settled with {character_id}."


class TermsSetEvent(PublicEvent, tag="retainer.terms.set"):
    """Its bearer is a retainer from now on, and no companion."""

    character_id: str
    terms: Terms
    paid_until: int
    # Besides the wages that fall due after `paid_until`.
    owed_cp: int
    line = "{character_id} serves on new terms."


class MemberPromotedEvent(PublicEvent, tag="party.member.promoted"):
    character_id: str
    line = "{character_id} is a player character from now on."


class ControlGivenEvent(PublicEvent, tag="party.control.given"):
    character_id: str
    controller_id: str
    line = "{controller_id}'s player gives {character_id}'s orders."


class ControlRevokedEvent(PublicEvent, tag="party.control.revoked"):
    character_id: str
    line = "The referee gives {character_id}'s orders."


class RecruitRolledEvent(PublicEvent, tag="town.recruit.rolled"):
    """It takes the place of any who was waiting."""

    scores: dict[Ability, int]
    line = "A recruit comes forward, with {scores}."


class RecruitEnrolledEvent(PublicEvent, tag="town.recruit.enrolled"):
    line = "The recruit signs on."
