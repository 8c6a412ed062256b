"""The portable file of a table's policies, in srdcheck's `srdcheck.table-policy/1.0` format."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Final, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from delvelog.domain.base.documents import as_json, convert, parse_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Id
from delvelog.domain.rulings.matcher import Matcher
from delvelog.domain.rulings.policy import MAX_POLICIES, Policy, PolicyContext, TableDecision

SCHEMA: Final = "srdcheck.table-policy/1.0"
_WHAT = "the table-policy manifest"


class Manifest(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    schema: Literal["srdcheck.table-policy/1.0"]
    policies: Annotated[tuple[Policy, ...], Meta(max_length=MAX_POLICIES)]
    table: Id | UnsetType = UNSET

    @cached_property
    def matcher(self) -> Matcher:
        """Made once for each manifest, and from a checked copy, since one built in Python may hold anything."""
        return Matcher(import_manifest(self).policies)


ManifestSource = Manifest | Mapping[str, Any] | str | bytes
ContextSource = PolicyContext | Mapping[str, str | None] | None


def import_manifest(source: ManifestSource) -> Manifest:
    """Check a manifest, given as JSON text or parsed. An error gives the path of the fault."""
    parsed = parse_json(source, _WHAT) if isinstance(source, str | bytes) else source
    manifest = convert(parsed, Manifest, _WHAT)
    seen = set()
    for index, policy in enumerate(manifest.policies):
        if policy.id in seen:
            raise InputError(f"{_WHAT}: Duplicate policy id {policy.id!r} - at `$.policies[{index}].id`")
        seen.add(policy.id)
    return manifest


def export_manifest(source: ManifestSource) -> str:
    """The canonical text of a manifest, to be saved as UTF-8."""
    document = msgspec.to_builtins(import_manifest(source))
    # The standard encoder, since the format's floats are written as Python writes them.
    return json.dumps(document, ensure_ascii=False, indent=2, sort_keys=True) + "\n"


def resolve_policy(
    query_type: str, params: object, manifest: ManifestSource, context: ContextSource = None
) -> TableDecision | None:
    """The decision that applies to a query of any type. Raises `AmbiguousPolicyError` if policies tie.

    A manifest that `import_manifest` returned is checked once; any other form, on every call.
    """
    query_type = convert(query_type, str, "the query type")
    return matcher_of(manifest).decide(query_type, [as_json(params, "params")], read_context(context))


def matcher_of(manifest: ManifestSource) -> Matcher:
    return manifest.matcher if isinstance(manifest, Manifest) else Matcher(import_manifest(manifest).policies)


def read_context(context: ContextSource) -> PolicyContext:
    return PolicyContext() if context is None else convert(context, PolicyContext, "the policy context")
