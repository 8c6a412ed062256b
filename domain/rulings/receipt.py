"""The answer to a query: what the rules say, and beside it what the table has decided."""

import hashlib
from typing import Any, Literal

import msgspec

from delvelog.domain.base.values import Frozen
from delvelog.domain.rulings.policy import TableDecision

ADAPTER = "ose-srd"

Legality = Literal["legal", "illegal", "cannot-adjudicate"]
ReasonCode = Literal["invalid-input", "unmodeled-rule", "gm-discretion"]

_EXIT_CODES: dict[Legality, int] = {"legal": 0, "illegal": 1, "cannot-adjudicate": 2}
_RECOVERY: dict[ReasonCode, dict[str, str]] = {
    "invalid-input": {"recoverability": "retry", "suggested_next_action": "repair-request"},
    "unmodeled-rule": {"recoverability": "alternate-path", "suggested_next_action": "use-other-capability"},
    "gm-discretion": {
        "recoverability": "authority",
        "suggested_next_action": "resolve-table-ruling",
        "required_authority": "dm",
    },
}


class Answer(Frozen):
    """What the rules say to a question. `pages` are titles of SRD pages, and `data` the figures worked out."""

    verdict: Legality
    why: str
    rule_ids: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    data: dict[str, Any] = {}


def yes_or_no(yes: bool, why: str, **data: object) -> Answer:
    return Answer("legal" if yes else "illegal", why, data=data)


def cannot_adjudicate(reason_code: ReasonCode, why: str, **data: object) -> Answer:
    return Answer("cannot-adjudicate", why, data={"reason_code": reason_code, **_RECOVERY[reason_code], **data})


class Citation(Frozen):
    section: str


class RuleResult(Frozen):
    authority: Literal["rules-advisory"]
    verdict: Legality
    exit_code: int
    why: str
    adapter: str
    rule_ids: tuple[str, ...]
    citations: tuple[Citation, ...]


class QueryReceipt(Frozen):
    """The verdict and exit code are always those of `rule_result`, whatever the table has decided."""

    query_type: str
    input_digest: str
    verdict: Legality
    exit_code: int
    why: str
    rule_ids: tuple[str, ...]
    citations: tuple[Citation, ...]
    data: dict[str, Any]
    rule_result: RuleResult
    table_decision: TableDecision | None


def receipt_for(query_type: str, params: object, answer: Answer, decision: TableDecision | None = None) -> QueryReceipt:
    citations = tuple(map(Citation, answer.pages))
    exit_code = _EXIT_CODES[answer.verdict]
    data = dict(answer.data)
    if decision and data.get("reason_code") == "gm-discretion":
        data["suggested_next_action"] = "apply-table-decision"
    return QueryReceipt(
        query_type=query_type,
        input_digest=f"sha256:{digest({'type': query_type, 'params': params})}",
        verdict=answer.verdict,
        exit_code=exit_code,
        why=answer.why,
        rule_ids=answer.rule_ids,
        citations=citations,
        data=data,
        rule_result=RuleResult(
            "rules-advisory", answer.verdict, exit_code, answer.why, ADAPTER, answer.rule_ids, citations
        ),
        table_decision=decision.beside(query_type, answer.rule_ids) if decision else None,
    )


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
