"""Recording, reversing and removing rulings."""

import re
from collections.abc import Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules, require
from delvelog.domain.rulings.policy import MAX_POLICIES, Policy, PolicyContext, Scope
from delvelog.domain.state import State

rules = Rules()


def context_of(state: State, request_id: str | None = None) -> PolicyContext:
    """The session's ids are entry 0's, so that its rulings hold in a fork or a copy."""
    encounter_id = state.encounter.id if state.encounter else None
    return PolicyContext(request_id, encounter_id, state.session_id, state.campaign_id)


@rules.on(cmd.RecordRuling, ANY_MODE)
def record_ruling(state: State, command: cmd.RecordRuling) -> Rule:
    _require_room(state, [command.policy])
    play = yield
    play.emit(_recorded(command.policy))


@rules.on(cmd.RecordManifest, ANY_MODE)
def record_manifest(state: State, command: cmd.RecordManifest) -> Rule:
    _require_room(state, command.manifest.policies)
    play = yield
    if isinstance(command.manifest.table, str):
        play.emit(ev.TableNamedEvent(command.manifest.table))
    for policy in command.manifest.policies:
        play.emit(_recorded(policy))


@rules.on(cmd.ReverseRuling, ANY_MODE)
def reverse_ruling(state: State, command: cmd.ReverseRuling) -> Rule:
    policy = _revocable(state, command.policy_id)
    require(policy.in_force, "session.ruling.already_reversed", policy_id=policy.id)
    play = yield
    play.emit((ev.SecretRulingReversedEvent if policy.secret else ev.RulingReversedEvent)(policy.id))


@rules.options(cmd.ReverseRuling)
def reverse_ruling_options(state: State) -> Options:
    for policy_id in _held(state):
        yield Option(f"Reverse the ruling {policy_id}", cmd.ReverseRuling(policy_id))


@rules.on(cmd.RemoveRuling, ANY_MODE)
def remove_ruling(state: State, command: cmd.RemoveRuling) -> Rule:
    policy = _revocable(state, command.policy_id)
    play = yield
    play.emit((ev.SecretRulingRemovedEvent if policy.secret else ev.RulingRemovedEvent)(policy.id))


@rules.options(cmd.RemoveRuling)
def remove_ruling_options(state: State) -> Options:
    for policy_id in _held(state):
        yield Option(f"Remove the ruling {policy_id}", cmd.RemoveRuling(policy_id))


def _held(state: State) -> dict[str, Policy]:
    return state.rulings.policies if state.rulings else {}


def _recorded(policy: Policy) -> ev.Event:
    return (ev.SecretRulingRecordedEvent if policy.secret else ev.RulingRecordedEvent)(policy)


def _require_room(state: State, policies: Sequence[Policy]) -> None:
    taken = set(_held(state))
    for policy in policies:
        require(policy.id not in taken, "session.ruling.duplicate_id", policy_id=policy.id)
        require(policy.scope.kind != "campaign" or state.campaign_id, "session.ruling.no_campaign", policy_id=policy.id)
        taken.add(policy.id)
    require(len(taken) <= MAX_POLICIES, "session.ruling.too_many", limit=MAX_POLICIES)


def _revocable(state: State, policy_id: str) -> Policy:
    policy = require(_held(state).get(policy_id), "session.ruling.unknown", policy_id=policy_id)
    binding = not policy.reversible and policy.in_force and _can_still_match(state, policy.scope)
    require(not binding, "session.ruling.irreversible", policy_id=policy_id)
    return policy


def _can_still_match(state: State, scope: Scope) -> bool:
    if scope.kind == "once":  # any request can be asked again
        return True
    if scope.kind == "encounter" and (numbered := re.fullmatch(r"encounter-(0[0-9]{3}|[1-9][0-9]{3,})", scope.id)):
        is_to_come = int(numbered[1]) > state.issued.get("encounter", 0)
        return is_to_come or scope.id == context_of(state).encounter_id
    return scope.id == context_of(state).scopes()[scope.kind]
