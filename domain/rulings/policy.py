"""A policy, and the decision that it gives. A key that the format lets one leave out is `UNSET`, never null."""

from typing import Annotated, Any, Literal

from jsonpointer import JsonPointer, JsonPointerException
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen, Id

MAX_POLICIES = 1_000
MAX_POINTER = 512
# Leaves room, within the limit on nesting, for the manifest and the entry around a `match`.
MAX_MATCH_NESTING = 90

ReasonText = Annotated[str, Meta(min_length=1, max_length=2_048)]
OutcomeText = Annotated[str, Meta(min_length=1, max_length=1_024)]
DecisionKind = Literal["ruling", "override"]
ScopeKind = Literal["once", "encounter", "session", "campaign"]
Visibility = Literal["dm-only", "table"]


class Author(Frozen):
    kind: Literal["dm"]
    id: Id | UnsetType = UNSET


class PolicyQuery(Frozen):
    """The queries that a policy is about: those of `type` whose params hold each value at its JSON Pointer."""

    type: Id
    match: dict[str, Any]

    def __post_init__(self) -> None:
        for pointer in self.match:
            if not 0 < len(pointer) <= MAX_POINTER:
                raise InputError(f"A key of `match` must be a JSON Pointer of 1 to {MAX_POINTER} characters")
            try:
                JsonPointer(pointer)
            except JsonPointerException as error:
                raise InputError(f"The key {pointer!r} of `match` is not a JSON Pointer ({error})") from None
        if _nests_past(self.match, MAX_MATCH_NESTING):
            raise InputError(f"`match` is nested deeper than the limit of {MAX_MATCH_NESTING}")


def _nests_past(value: object, limit: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return not limit or any(
        _nests_past(each, limit - 1) for each in (value.values() if isinstance(value, dict) else value)
    )


class Decision(Frozen):
    kind: DecisionKind
    outcome: OutcomeText


class Scope(Frozen):
    kind: ScopeKind
    id: Id


class Policy(Frozen):
    id: Id
    author: Author
    reason: ReasonText
    query: PolicyQuery
    decision: Decision
    scope: Scope
    visibility: Visibility
    reversible: bool
    enabled: bool | UnsetType = UNSET

    @property
    def in_force(self) -> bool:
        return self.enabled is not False

    @property
    def secret(self) -> bool:
        return self.visibility == "dm-only"

    def table_decision(self) -> "TableDecision":
        return TableDecision(
            kind=self.decision.kind,
            outcome=self.decision.outcome,
            origin=self.author,
            scope=DecisionScope(self.scope.kind, self.scope.id),
            reason=self.reason,
            visibility=self.visibility,
            reversible=self.reversible,
            policy_id=self.id,
        )


class PolicyContext(Frozen):
    """Where a query is asked."""

    request_id: Id | None = None
    encounter_id: Id | None = None
    session_id: Id | None = None
    campaign_id: Id | None = None

    def scopes(self) -> dict[ScopeKind, str | None]:
        """The id that each kind of scope must have to match, the most specific first."""
        return {
            "once": self.request_id,
            "encounter": self.encounter_id,
            "session": self.session_id,
            "campaign": self.campaign_id,
        }


class DecisionScope(Frozen):
    kind: ScopeKind
    id: Id | UnsetType = UNSET


class Lineage(Frozen):
    authority: Literal["table-ruling"]
    affected_query: str
    affected_rule_ids: tuple[str, ...]
    source_rule_unchanged: bool


class TableDecision(Frozen):
    """What the table has decided. It has a `lineage` once it stands beside a rule's answer."""

    kind: DecisionKind
    outcome: OutcomeText
    origin: Author
    scope: DecisionScope
    reason: ReasonText | UnsetType = UNSET
    visibility: Visibility = "table"
    reversible: bool = True
    policy_id: Id | UnsetType = UNSET
    lineage: Lineage | UnsetType = UNSET

    def beside(self, query_type: str, rule_ids: tuple[str, ...]) -> "TableDecision":
        return replace(self, lineage=Lineage("table-ruling", query_type, rule_ids, source_rule_unchanged=True))
