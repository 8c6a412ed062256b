"""Generators of rulings."""

from typing import get_args

from msgspec import UNSET

from delvelog.domain import commands as cmd
from delvelog.domain.rules.table.rulings import context_of
from delvelog.domain.rulings import Manifest, Policy
from delvelog.domain.rulings.policy import Author, Decision, DecisionKind, PolicyQuery, Scope
from delvelog.replay.fuzz.generators.draws import SECRET, SIDES, TEXTS, Draw, generates


def _policy(draw: Draw) -> Policy:
    secret = draw.chance(0.5)
    kind, scope_id = draw.one(context_of(draw.state).scopes().items())
    queries = (
        PolicyQuery("move_party", {"/direction": draw.one(SIDES)}),
        PolicyQuery("resolve_battle_round", {"/declarations/0/action": "attack"}),
        PolicyQuery("roll_dice", {"/expression": draw.one(("2d6", 2**70, 0.5, None, [True]))}),
        PolicyQuery(draw.one(cmd.COMMANDS), {}),
    )
    return Policy(
        id=f"{SECRET if secret else 'ruling'}-{draw.randint(0, 29)}",
        author=Author("dm"),
        reason=SECRET if secret else "Agreed at the table.",
        query=draw.one(queries),
        decision=Decision(draw.one(get_args(DecisionKind)), SECRET if secret else draw.one(TEXTS)),
        scope=Scope(kind, scope_id or "encounter-0002"),
        visibility="dm-only" if secret else "table",
        reversible=draw.chance(0.8),
    )


@generates(cmd.RecordRuling)
def _rule(draw: Draw) -> cmd.RecordRuling:
    return cmd.RecordRuling(_policy(draw))


@generates(cmd.RecordManifest)
def _adopt(draw: Draw) -> cmd.RecordManifest:
    policies = {each.id: each for each in (_policy(draw) for _ in range(draw.randint(0, 3)))}
    table = "Fridays" if draw.chance(0.5) else UNSET
    return cmd.RecordManifest(Manifest("srdcheck.table-policy/1.0", tuple(policies.values()), table))
