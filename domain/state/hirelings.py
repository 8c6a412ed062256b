"""Folding applicants and recruits, retainers' terms, and who gives whose orders."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.state.model import State
from delvelog.domain.state.registry import Folds, note_id

folds = Folds()


@folds.on(ev.ApplicantsSoughtEvent)
def sought(state: State, event: ev.ApplicantsSoughtEvent) -> None:
    state.applicants = {key: each for key, each in state.applicants.items() if each.candidate_id}


@folds.on(ev.ApplicantFoundEvent)
def found(state: State, event: ev.ApplicantFoundEvent) -> None:
    applicant = state.applicants[event.applicant.id] = event.applicant
    note_id(state, applicant.id)
    if applicant.candidate_id:
        state.candidates_met[applicant.candidate_id] = None


@folds.on(ev.ApplicantRefusedEvent)
def refused(state: State, event: ev.ApplicantRefusedEvent) -> None:
    applicant = state.applicants[event.applicant_id]
    state.applicants[applicant.id] = replace(applicant, refused=(*applicant.refused, event.character_id))


@folds.on(ev.ApplicantGoneEvent)
def gone(state: State, event: ev.ApplicantGoneEvent) -> None:
    del state.applicants[event.applicant_id]


@folds.on(ev.IllWillSetEvent)
def ill_will_set(state: State, event: ev.IllWillSetEvent) -> None:
    state.ill_will = event.ill_will


@folds.on(ev.ReputationSetEvent)
def reputation_set(state: State, event: ev.ReputationSetEvent) -> None:
    state.party[event.character_id].reputation = event.reputation


@folds.on(ev.RetainerReturnedEvent, ev.RetainerSettledEvent)
def returned_or_settled(state: State, event: ev.RetainerReturnedEvent | ev.RetainerSettledEvent) -> None:
    state.party[event.character_id].unsettled = isinstance(event, ev.RetainerReturnedEvent)


@folds.on(ev.TermsSetEvent)
def terms_set(state: State, event: ev.TermsSetEvent) -> None:
    member = state.party[event.character_id]
    member.terms, member.paid_until, member.owed_cp = event.terms, event.paid_until, event.owed_cp
    member.companion = None


@folds.on(ev.MemberPromotedEvent)
def promoted(state: State, event: ev.MemberPromotedEvent) -> None:
    member = state.party[event.character_id]
    member.terms = member.companion = member.controller_id = None
    member.owed_cp, member.unsettled, member.revoked = 0, False, False


@folds.on(ev.ControlGivenEvent)
def control_given(state: State, event: ev.ControlGivenEvent) -> None:
    member = state.party[event.character_id]
    member.controller_id, member.revoked = event.controller_id, False


@folds.on(ev.ControlRevokedEvent)
def control_revoked(state: State, event: ev.ControlRevokedEvent) -> None:
    member = state.party[event.character_id]
    member.controller_id, member.revoked = None, True


@folds.on(ev.RecruitRolledEvent)
def recruit_rolled(state: State, event: ev.RecruitRolledEvent) -> None:
    state.recruit = dict(event.scores)


@folds.on(ev.RecruitEnrolledEvent)
def recruit_enrolled(state: State, event: ev.RecruitEnrolledEvent) -> None:
    state.recruit = None
