"""The policies that a session holds, as they come and go."""

from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.rulings.matcher import Matcher
from delvelog.domain.rulings.policy import Policy


class Casebook(Struct, dict=True):
    # As JSON, because a `match` may hold an integer too large for a snapshot's MessagePack.
    written: dict[str, bytes] = {}

    @cached_property
    def policies(self) -> dict[str, Policy]:
        """By id, in the order of their recording."""
        return {policy_id: msgspec.json.decode(text, type=Policy) for policy_id, text in self.written.items()}

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.policies.values())

    def record(self, policy: Policy) -> None:
        text = self.written[policy.id] = msgspec.json.encode(policy)
        self.policies[policy.id] = msgspec.json.decode(text, type=Policy)  # a copy, as the caller keeps the event
        vars(self).pop("matcher", None)

    def reverse(self, policy_id: str) -> None:
        self.record(replace(self.policies[policy_id], enabled=False))

    def remove(self, policy_id: str) -> None:
        del self.policies[policy_id], self.written[policy_id]
        vars(self).pop("matcher", None)
