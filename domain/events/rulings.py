"""Rulings. Each fact has a public form, and a secret one for dm-only policies."""

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.rulings import Policy


class RulingRecordedEvent(PublicEvent, tag="session.ruling.recorded"):
    policy: Policy


class RulingReversedEvent(PublicEvent, tag="session.ruling.reversed"):
    policy_id: str


class RulingRemovedEvent(PublicEvent, tag="session.ruling.removed"):
    policy_id: str


class SecretRulingRecordedEvent(SecretEvent, tag="session.secret_ruling.recorded"):
    policy: Policy


class SecretRulingReversedEvent(SecretEvent, tag="session.secret_ruling.reversed"):
    policy_id: str


class SecretRulingRemovedEvent(SecretEvent, tag="session.secret_ruling.removed"):
    policy_id: str


class TableNamedEvent(SecretEvent, tag="session.table.named"):
    table: str
