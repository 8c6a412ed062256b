"""Who is in the party, and how they grow."""

from typing import Literal

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.goods import Goods
from delvelog.domain.sheets import Sheet, Terms

Parting = Literal["removed", "dismissed", "unpaid", "quit", "fled"]
Answer = Literal["ill_will", "refused", "accepted", "eager"]


class MemberAddedEvent(PublicEvent, tag="session.member.added"):
    character_id: str
    sheet: Sheet


class MemberRemovedEvent(PublicEvent, tag="session.member.removed"):
    character_id: str
    why: Parting
    goods: Goods


class PartyReorderedEvent(PublicEvent, tag="exploration.party.reordered"):
    order: tuple[str, ...]


class XpAwardedEvent(PublicEvent, tag="session.xp.awarded"):
    character_id: str
    award: int
    modified_award: int
    xp_after: int


class LevelGainedEvent(PublicEvent, tag="session.level.gained"):
    character_id: str
    level_after: int
    hp_gained: int


class AdventureAwardEvent(PublicEvent, tag="session.xp.adventure_award"):
    monster_xp: int
    treasure_xp: int
    share: int
    survivors: tuple[str, ...]


class TallyKeptEvent(SecretEvent, tag="session.xp.tally"):
    """What the next award is counted from: the wealth carried in, and the XP of monsters beaten since."""

    carried_in_cp: int | None
    monster_xp: int


class OfferAnsweredEvent(PublicEvent, tag="retainer.offer.answered"):
    employer_id: str
    name: str
    answer: Answer
    # The penalty on offers from now on.
    ill_will: int


class RetainerHiredEvent(PublicEvent, tag="retainer.hired"):
    character_id: str
    terms: Terms
    paid_until: int


class WagesPaidEvent(PublicEvent, tag="retainer.wages.paid"):
    character_id: str
    days: int
    paid_until: int


class LoyaltyCheckedEvent(SecretEvent, tag="retainer.loyalty.checked"):
    character_id: str
    roll: int
    loyalty: int
    held: bool
