"""Policies and manifests for tests."""

CONTEXT = {
    "request_id": "once-1",
    "encounter_id": "encounter-1",
    "session_id": "session-1",
    "campaign_id": "campaign-1",
}


def policy(id="p", type="attempt", match=None, scope="campaign", scope_id=None, **changes):
    return {
        "id": id,
        "author": {"kind": "dm"},
        "reason": "Agreed at the table.",
        "query": {"type": type, "match": match or {}},
        "decision": {"kind": "ruling", "outcome": f"Outcome of {id}."},
        "scope": {"kind": scope, "id": scope_id or f"{scope}-1"},
        "visibility": "table",
        "reversible": True,
        **changes,
    }


def manifest(*policies, **changes):
    return {"schema": "srdcheck.table-policy/1.0", "policies": list(policies), **changes}
