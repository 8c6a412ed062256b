"""The session itself, dice on the record, and rulings, each of which has a public form and a secret one."""

from delvelog.domain.base.values import HostData
from delvelog.domain.content.goods import Goods
from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.rulings import Policy


class SessionStartedEvent(PublicEvent, tag="session.started"):
    adventure_name: str
    line = "{adventure_name} begins."


class SessionForkedEvent(SecretEvent, tag="session.forked"):
    seed: str | None
    line = "The session is forked here."


class DiceRolledEvent(SecretEvent, tag="adjudication.dice_rolled"):
    expression: str
    rolls: tuple[int, ...]
    total: int
    # Those of the rolls that don't count.
    dropped: tuple[int, ...] = ()
    line = "The referee rolls {expression}: {total}."


class DiceShownEvent(PublicEvent, tag="session.dice.rolled"):
    """A roll for all the table to see."""

    expression: str
    rolls: tuple[int, ...]
    total: int
    dropped: tuple[int, ...]
    character_id: str | None
    by_player: bool = False
    line = "{character_id} rolls {expression}: {total}."


class DiceGivenEvent(PublicEvent, tag="session.dice.given"):
    """The sender's own die stands for the engine's."""

    character_id: str
    purpose: str
    roll: int
    line = "{character_id}'s own dice show {roll} ({purpose})."


class SaidEvent(PublicEvent, tag="session.talk.said"):
    """With `to`, it is a whisper as its hearers are told it."""

    text: str
    character_id: str | None
    speaker: str | None
    to: str | tuple[str, ...] | None
    by_player: bool = False
    line = "{character_id} says: {text}"


class WhisperedEvent(SecretEvent, tag="session.talk.whispered"):
    """A seat that commands the speaker, or a member in `to`, is told the public form of it."""

    text: str
    character_id: str | None
    speaker: str | None
    to: str | tuple[str, ...] | None
    by_player: bool = False
    line = "{character_id} whispers to {to}: {text}"


class NoGridEvent(PublicEvent, tag="session.ruleset.no_grid"):
    line = "The ruleset asks for a tactical grid, and there is none: battles are fought in ranks."


class RulesetChangedEvent(PublicEvent, tag="session.ruleset.changed"):
    # The fields that have new values.
    changes: dict[str, bool | int | str | tuple[str, ...]]
    line = "The rules change: {changes}."


class TreasureRolledEvent(SecretEvent, tag="adjudication.treasure_rolled"):
    treasure_type: str
    goods: Goods
    line = "Treasure of type {treasure_type} is rolled: {goods}."


class StatSetEvent(PublicEvent, tag="session.stat.set"):
    character_id: str
    name: str
    value: bool | int | str | None
    line = "{character_id}'s {name} is now {value}."


class DiceStirredEvent(PublicEvent, tag="session.dice.stirred"):
    nonce: str
    line = "The dice are stirred with {nonce}."


class ValuesErasedEvent(SecretEvent, tag="session.erased"):
    """The personal values beside these entries were destroyed."""

    seqs: tuple[int, ...]
    line = "The personal values of entries {seqs} are erased."


class RulingRecordedEvent(PublicEvent, tag="session.ruling.recorded"):
    policy: Policy
    line = "Ruling {policy}"


class RulingReversedEvent(PublicEvent, tag="session.ruling.reversed"):
    policy_id: str
    line = "Ruling {policy_id} is reversed."


class RulingRemovedEvent(PublicEvent, tag="session.ruling.removed"):
    policy_id: str
    line = "Ruling {policy_id} is removed."


class SecretRulingRecordedEvent(SecretEvent, tag="session.secret_ruling.recorded"):
    policy: Policy
    line = "Secret ruling {policy}"


class SecretRulingReversedEvent(SecretEvent, tag="session.secret_ruling.reversed"):
    policy_id: str
    line = "Secret ruling {policy_id} is reversed."


class SecretRulingRemovedEvent(SecretEvent, tag="session.secret_ruling.removed"):
    policy_id: str
    line = "Secret ruling {policy_id} is removed."


class TableNamedEvent(SecretEvent, tag="session.table.named"):
    table: str
    line = "The table is called {table}."


class RulingNeededEvent(SecretEvent, tag="adjudication.ruling_needed"):
    """Something happened that only the referee can resolve."""

    kind: str
    subject_id: str
    character_id: str
    detail: str
    line = "The referee must rule on {subject_id} ({kind}), for {character_id}: {detail}"


class UndoneEvent(PublicEvent, tag="session.undone"):
    to_seq: int
    line = "The game goes back to how it stood after entry {to_seq}."


class FactRecordedEvent(PublicEvent, tag="session.fact.recorded"):
    kind: str
    data: HostData
    line = "A fact is recorded ({kind}): {data}"


class SecretFactRecordedEvent(SecretEvent, tag="session.secret_fact.recorded"):
    """A seat that commands one of these members is told the public form of it."""

    kind: str
    data: HostData
    member_ids: tuple[str, ...]
    line = "A private fact is recorded ({kind}): {data}"
