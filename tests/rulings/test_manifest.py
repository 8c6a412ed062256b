import json
import re

import msgspec
import pytest

from delvelog.domain.base.errors import InputError
from delvelog.domain.rulings import AmbiguousPolicyError, Manifest, export_manifest, import_manifest, resolve_policy
from tests.rulings.policies import CONTEXT, manifest, policy


def winner(params, *policies, context=CONTEXT):
    decision = resolve_policy("attempt", params, manifest(*policies), context)
    return decision and decision.policy_id


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_manifest_reads_the_same_however_it_was_saved(encoding, ending):
    text = export_manifest(manifest(policy(), table="Børk ⚔"))
    saved = text.replace("\n", ending).encode(encoding)
    assert export_manifest(saved) == export_manifest(saved.decode()) == text


def test_a_round_trip_keeps_what_was_said_and_adds_nothing():
    document = manifest(policy("a", enabled=True), policy("b", match={"/n": [1, 1.0, 10**30, None]}))
    assert export_manifest(import_manifest(document)) == json.dumps(document, indent=2, sort_keys=True) + "\n"


@pytest.mark.parametrize(
    ("document", "place"),
    [
        (manifest(policy(), policy()), "$.policies[1].id"),
        (manifest(policy(), policy("b", reason="")), "$.policies[1].reason"),
        (manifest(policy(reason="x" * 2049)), "$.policies[0].reason"),
        (manifest(policy(enabled=None)), "$.policies[0].enabled"),
        (manifest(policy(reversible=1)), "$.policies[0].reversible"),
        (manifest(policy(author={"kind": "player"})), "$.policies[0].author.kind"),
        (manifest(policy(colour="red")), "`colour` - at `$.policies[0]"),
        (manifest(policy(match={"n": 1})), "$.policies[0].query"),
        (manifest(policy(match={"": 1})), "$.policies[0].query"),
        (manifest(policy(match={"/~2": 1})), "$.policies[0].query"),
        (manifest(policy(match={"/" * 513: 1})), "$.policies[0].query"),
        (manifest(policy(match={"/n": [float("nan")]})), "$.policies[0].query.match"),
        (manifest(*(policy(str(n)) for n in range(1001))), "$.policies"),
        (manifest(table=None), "$.table"),
        (manifest(schema="srdcheck.table-policy/2.0"), "$.schema"),
    ],
)
def test_a_bad_manifest_is_refused_with_the_path_of_the_fault(document, place):
    with pytest.raises(InputError, match=re.escape(place)):
        import_manifest(document)


def test_a_nan_in_the_params_does_not_pass_for_null():
    with pytest.raises(InputError, match=re.escape("finite number - at `$.n`")):
        resolve_policy("attempt", {"n": float("nan")}, manifest(policy(match={"/n": None})), CONTEXT)


def test_a_manifest_built_in_python_is_checked_like_a_parsed_one():
    with pytest.raises(InputError, match="schema"):
        resolve_policy("attempt", {}, Manifest("mine", ()), CONTEXT)


@pytest.mark.parametrize(
    ("wanted", "given", "matches"),
    [
        (1, 1.0, True),
        (1, True, False),
        (False, 0, False),
        ([True], [1], False),
        ({"a": 0}, {"a": False}, False),
        ({"a": 1, "b": [2]}, {"b": (2.0,), "a": 1}, True),
        ([], {}, False),
        ("1", 1, False),
        (None, None, True),
        (2**53 + 1, float(2**53), False),
    ],
)
def test_values_compare_as_json(wanted, given, matches):
    assert (winner({"n": given}, policy(match={"/n": wanted})) == "p") is matches


@pytest.mark.parametrize(("pointer", "value"), [("/absent", None), ("/word/0", "w"), ("/list/-", 2), ("/list/01", 2)])
def test_a_pointer_to_nothing_matches_nothing(pointer, value):
    assert winner({"word": "web", "list": [1, 2]}, policy(match={pointer: value})) is None


def test_the_most_specific_scope_wins():
    scopes = ["once", "encounter", "session", "campaign"]
    for start, scope in enumerate(scopes):
        assert winner({}, *(policy(each, scope=each) for each in reversed(scopes[start:]))) == scope


def test_a_disabled_policy_and_a_missing_or_different_id_do_not_match():
    assert winner({}, policy(enabled=False)) is None
    assert winner({}, policy(), context=None) is None
    assert winner({}, policy(scope_id="another")) is None


def test_a_tie_is_ambiguous_only_at_the_winning_level():
    assert winner({}, policy("b"), policy("a"), policy("c", scope="session")) == "c"
    with pytest.raises(AmbiguousPolicyError, match="a, b"):
        winner({}, policy("b"), policy("a"))


def test_a_misspelt_context_is_refused():
    with pytest.raises(InputError, match="campain_id"):
        winner({}, policy(), context={"campain_id": "campaign-1"})


def test_an_imported_manifest_is_not_changed_by_editing_its_source():
    document = manifest(policy(match={"/n": [1]}))
    imported = import_manifest(document)
    document["policies"][0]["query"]["match"]["/n"].append(2)
    assert msgspec.to_builtins(resolve_policy("attempt", {"n": [1]}, imported, CONTEXT))["policy_id"] == "p"
