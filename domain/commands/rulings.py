"""Rulings, made part of a session's history."""

from delvelog.domain.commands.base import RefereeCommand
from delvelog.domain.rulings import Manifest, Policy
from delvelog.domain.values import Id


class RecordRuling(RefereeCommand, tag="record_ruling"):
    """Keep a ruling as a table policy, to be shown beside every query or command that it matches."""

    policy: Policy


class RecordManifest(RefereeCommand, tag="record_manifest"):
    """Record all the policies of a manifest, or none."""

    manifest: Manifest


class ReverseRuling(RefereeCommand, tag="reverse_ruling"):
    """Stop a policy from matching, and keep it as `enabled: false`."""

    policy_id: Id


class RemoveRuling(RefereeCommand, tag="remove_ruling"):
    """Take a policy out of the session's manifest. The log still tells of it."""

    policy_id: Id
