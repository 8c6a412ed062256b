import msgspec
import pytest

import delvelog
from delvelog.domain.queries import QUESTIONS
from delvelog.domain.rulings import table_evaluation
from tests.rulings.policies import CONTEXT, manifest, policy

DECISION = {"kind": "override", "outcome": "It works.", "origin": {"kind": "dm"}, "scope": {"kind": "once"}}
MISS = {"roll": 5, "thac0": 19, "armour_class": 4}
NEARLY = {"roll": 19, "modifier": 1, "thac0": 19, "armour_class": -2}


@pytest.mark.parametrize(
    ("query_type", "params", "exit_code", "data"),
    [
        ("attack.hits", MISS, 1, {"needed": 15}),
        ("attack.hits", MISS | {"roll": 14, "modifier": 1}, 0, {"total": 15}),
        ("attack.hits", MISS | {"roll": 1, "modifier": 20}, 1, {}),
        ("attack.hits", MISS | {"roll": 20, "modifier": -20}, 0, {}),
        ("attack.hits", NEARLY, 0, {"needed": 20}),
        ("attack.hits", NEARLY | {"thac0_arithmetic": True}, 1, {"needed": 21}),
        ("save.passes", {"roll": 10, "modifier": 2, "needed": 12}, 0, {}),
        ("save.passes", {"roll": 11, "needed": 12}, 1, {}),
        ("morale.holds", {"roll": 8, "morale": 8}, 0, {}),
        ("morale.holds", {"roll": 9, "morale": 8}, 1, {}),
        ("morale.holds", {"roll": 2, "morale": 2}, 1, {}),
        ("morale.holds", {"roll": 12, "morale": 12, "modifier": -2}, 0, {}),
        ("reaction.result", {"roll": 2}, 0, {"stance": "attacks"}),
        ("reaction.result", {"roll": 10, "charisma": 18}, 0, {"stance": "friendly"}),
        ("movement.rate", {"load": 0, "armour_id": "plate_mail", "carrying_treasure": True}, 0, {"feet_per_turn": 30}),
        ("movement.rate", {"load": 401, "encumbrance": "detailed"}, 0, {"feet_per_turn": 90, "feet_per_round": 30}),
        ("movement.rate", {"load": 1_601}, 1, {"feet_per_turn": 0}),
        ("movement.rate", {"load": 1_601, "encumbrance": "none"}, 0, {"feet_per_turn": 120}),
        ("xp.split", {"xp": 900, "characters": 2, "retainers": 1}, 0, {"per_character": 300, "per_retainer": 150}),
        ("item.usable", {"class_id": "cleric", "item_id": "mace"}, 0, {}),
        ("item.usable", {"class_id": "cleric", "item_id": "sword"}, 1, {}),
        ("item.usable", {"class_id": "thief", "item_id": "shield"}, 1, {}),
        ("attempt", {"action": "swing on the chandelier"}, 2, {"reason_code": "gm-discretion"}),
    ],
)
def test_the_rules_answer_and_cite_their_page(query_type, params, exit_code, data):
    receipt = delvelog.query(query_type, params)
    assert (receipt.verdict, receipt.exit_code) == (["legal", "illegal", "cannot-adjudicate"][exit_code], exit_code)
    assert data.items() <= receipt.data.items()
    assert receipt.rule_ids
    assert receipt.citations


def test_every_page_cited_is_in_the_srd(corpus):
    titles = {page.read_text("utf-8").partition("\n")[0] for page in (corpus.parent / "srd").glob("*.md")}
    titles = {title.removeprefix("# ").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for title in titles}
    assert {each.page for each in QUESTIONS.values()} <= titles


@pytest.mark.parametrize(
    ("query_type", "params", "options", "named"),
    [
        ("attack.hits", MISS | {"roll": 21}, {}, "$.roll"),
        ("attack.hits", MISS | {"bonus": 1}, {}, "bonus"),
        ("attack.hits", {}, {}, "roll"),
        ("item.usable", {"class_id": "bard", "item_id": "mace"}, {}, "$.class_id"),
        ("movement.rate", {"load": 0, "armour_id": "sword"}, {}, "$.armour_id"),
        ("attempt", [1], {}, "params"),
        ("attempt", {"who": object()}, {}, "params"),
        (None, {}, {}, "query type"),
        ("attempt", {}, {"table_policy": manifest(policy(reason=""))}, "$.policies[0].reason"),
        ("attempt", {}, {"table_policy": manifest(), "table_decision": DECISION}, "not both"),
        ("attempt", {}, {"table_policy": manifest(policy("one"), policy("two"))}, "one, two"),
        ("attempt", {}, {"table_decision": DECISION | {"origin": {"kind": "player"}}}, "$.origin.kind"),
    ],
)
def test_bad_input_cannot_be_adjudicated_and_is_named(query_type, params, options, named):
    options = options or {"table_policy": manifest(policy(type=query_type or "attempt"))}
    receipt = delvelog.query(query_type, params, policy_context=CONTEXT, **options)
    assert (receipt.exit_code, receipt.data["reason_code"], receipt.table_decision) == (2, "invalid-input", None)
    assert named in receipt.why
    assert table_evaluation(receipt)["status"] == "invalid"


def test_a_command_needs_a_session():
    assert delvelog.query("move_party", {"direction": "east"}).data["reason_code"] == "unmodeled-rule"


def test_a_decision_stands_beside_the_rules_answer_and_leaves_it_as_it_was():
    document = manifest(policy(type="attack.hits", match={"/roll": 5.0}))
    ruled = delvelog.query("attack.hits", MISS, table_policy=document, policy_context=CONTEXT)
    assert msgspec.structs.replace(ruled, table_decision=None) == delvelog.query("attack.hits", MISS)
    assert msgspec.json.decode(msgspec.json.encode(ruled.table_decision)) == {
        "policy_id": "p",
        "kind": "ruling",
        "outcome": "Outcome of p.",
        "origin": {"kind": "dm"},
        "scope": {"kind": "campaign", "id": "campaign-1"},
        "reason": "Agreed at the table.",
        "visibility": "table",
        "reversible": True,
        "lineage": {
            "authority": "table-ruling",
            "affected_query": "attack.hits",
            "affected_rule_ids": ["combat.attack-roll"],
            "source_rule_unchanged": True,
        },
    }


def test_an_explicit_decision_is_given_its_lineage():
    receipt = delvelog.query("attempt", table_decision=DECISION)
    assert receipt.table_decision.lineage.affected_query == "attempt"
    assert (receipt.exit_code, receipt.data["suggested_next_action"]) == (2, "apply-table-decision")
