"""A query's receipt in `table.evaluation/1.0`, the envelope that table tools share."""

from functools import cache
from typing import Any

import msgspec

from delvelog.domain.rulings.policy import TableDecision
from delvelog.domain.rulings.receipt import QueryReceipt, digest

TOOL = "delvelog"
_UNANSWERED = {"invalid-input": "invalid", "unmodeled-rule": "unsupported", "gm-discretion": "incomplete"}


def table_evaluation(receipt: QueryReceipt, session_id: str | None = None) -> dict[str, Any]:
    """The same receipt always gives the same evaluation. A table decision becomes an advisory."""
    status = _status(receipt)
    answered = receipt.verdict != "cannot-adjudicate"
    errors = [] if answered else [_error(receipt)]
    rules_digest = f"sha256:{digest([receipt.rule_result.adapter, _version()])}"
    return {
        "schema_version": "table.evaluation/1.0",
        "evaluation_id": _id([receipt, session_id, _version()]),
        "tool": {"name": TOOL, "version": _version()},
        "subject": {
            "kind": "rules_query",
            "id": f"rules-query:{receipt.query_type}:{receipt.input_digest.removeprefix('sha256:')[:40]}",
            "session_id": session_id,
            "entity_refs": [f"{TOOL}-query-scope:{receipt.query_type}"],
        },
        "status": status,
        "exit_code": receipt.exit_code,
        "authority_status": "self_attested",
        "coverage": _coverage(receipt.query_type, answered, skip_reasons=errors if status == "incomplete" else []),
        "cursor": {
            "checked_through_event_id": None,
            "gap_state": "none" if answered else "unknown",
            "input_digest": receipt.input_digest,
            "state_precondition_hash": None,
        },
        "context": {
            "roster_digest": None,
            "policy_digest": rules_digest,
            "config_digest": None,
            "source_set_digest": rules_digest,
            "session_descriptor_digest": None,
        },
        "findings": [_finding(receipt, rules_digest)] if status == "findings" else [],
        "advisories": [_advisory(receipt.table_decision)] if receipt.table_decision else [],
        "warnings": [],
        "errors": errors,
    }


def _status(receipt: QueryReceipt) -> str:
    if receipt.verdict == "legal":
        return "checked_with_advisories" if receipt.table_decision else "checked_clean"
    return "findings" if receipt.verdict == "illegal" else _UNANSWERED[receipt.data["reason_code"]]


def _coverage(query_type: str, answered: bool, skip_reasons: list[dict[str, Any]]) -> dict[str, Any]:
    evaluated, skipped = int(answered), len(skip_reasons)
    counts = {"eligible": evaluated + skipped, "evaluated": evaluated, "skipped": skipped}
    status = "evaluated" if evaluated else "skipped" if skipped else "not_applicable"
    return {
        "complete": answered,
        "evidence_required": True,
        "input": 1,
        "compatible": counts["eligible"],
        **counts,
        "evaluators": [{"id": query_type, "required": True, "status": status, **counts, "skip_reasons": skip_reasons}],
    }


def _error(receipt: QueryReceipt) -> dict[str, Any]:
    error = {"code": f"{TOOL}.{receipt.data['reason_code'].replace('-', '_')}", "message": receipt.why}
    return {**error, "evidence_refs": list(receipt.rule_ids)} if receipt.rule_ids else error


def _finding(receipt: QueryReceipt, rules_digest: str) -> dict[str, Any]:
    return {
        "finding_id": _id([receipt.input_digest, receipt.rule_result]),
        "code": f"{TOOL}.illegal",
        "severity": "finding",
        "summary": receipt.why,
        "evidence_refs": list(receipt.rule_ids),
        "effective_policy": {
            "adapter": receipt.rule_result.adapter,
            "query_type": receipt.query_type,
            "rule_ids": list(receipt.rule_ids),
            "citations": [{"section": citation.section} for citation in receipt.citations],
            "evidence": {rule_id: {"kind": "rule_id", "rule_id": rule_id} for rule_id in receipt.rule_ids},
            "scope": {"kind": "rules_query", "query_type": receipt.query_type, "input_digest": receipt.input_digest},
            "authority_boundary": "advisory rules verdict",
        },
        "policy_version": f"{receipt.rule_result.adapter}@{_version()}",
        "policy_digest": rules_digest,
    }


def _advisory(decision: TableDecision) -> dict[str, Any]:
    fields = msgspec.json.decode(msgspec.json.encode(decision))
    return {
        "code": f"{TOOL}.table_ruling",
        "message": decision.outcome,
        "authority": "table-ruling",
        **{key: fields.get(key) for key in ("policy_id", "scope", "visibility", "reversible", "lineage")},
    }


def _id(value: object) -> str:
    return f"{TOOL}-{digest(value)[:40]}"


@cache
def _version() -> str:
    from importlib.metadata import version  # slow to import, and seldom needed

    return version(TOOL)
