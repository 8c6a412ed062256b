"""Who is in the party, how they grow, and what they carry.

A `place` is an account of the treasure ledger, such as `cache:caves:1:chest`.
"""

from typing import Literal

from delvelog.domain.content.goods import Goods, Slot
from delvelog.domain.content.sheets import Sheet, Terms
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.content.terms import Ability
from delvelog.domain.events.base import PublicEvent, SecretEvent

Parting = Literal["removed", "dismissed", "unpaid", "quit", "fled", "left", "lost"]
OfferAnswer = Literal["ill_will", "refused", "accepted", "eager"]

ItemSource = Literal["grant", "purchase", "treasure"]
Loss = Literal["taken", "bait", "destroyed", "paid", "abandoned"]


class MemberAddedEvent(PublicEvent, tag="session.member.added"):
    character_id: str
    sheet: Sheet
    line = "{character_id} joins the party."


class MemberRemovedEvent(PublicEvent, tag="session.member.removed"):
    character_id: str
    why: Parting
    goods: Goods
    line = "{character_id} leaves the party ({why})."


class PassportShownEvent(SecretEvent, tag="session.member.passport_shown"):
    """From now on, the id is kept for the bearer of this passport."""

    character_id: str
    passport: str
    line = "{character_id} moves between sessions."


class MemberLeftInTownEvent(PublicEvent, tag="session.member.left_behind"):
    character_id: str
    line = "{character_id} stays behind in town."


class MemberRejoinedEvent(PublicEvent, tag="session.member.rejoined"):
    character_id: str
    # Whether it is fetched only to be removed.
    to_leave: bool = False
    line = "{character_id} rejoins the party."


class PartyReorderedEvent(PublicEvent, tag="exploration.party.reordered"):
    order: tuple[str, ...]
    line = "The marching order is {order}."


class ColumnsSetEvent(PublicEvent, tag="exploration.party.columns_set"):
    # None for as many as there is room for.
    columns: int | None

    line = "The party's limit on members abreast is now {columns}."


class XpAwardedEvent(PublicEvent, tag="session.xp.awarded"):
    character_id: str
    award: int
    modified_award: int
    xp_after: int
    line = "{character_id} earns {modified_award} XP, and has {xp_after}."


class LevelGainedEvent(PublicEvent, tag="session.level.gained"):
    character_id: str
    level_after: int
    hp_gained: int
    line = "{character_id} reaches level {level_after}, and gains {hp_gained} hp."


class LevelNotedEvent(SecretEvent, tag="session.level.noted"):
    """What a level is worth to the member, so that `adjust_xp` takes and gives back just that."""

    character_id: str
    level: int
    hp: int
    line = "Level {level} is worth {hp} hp to {character_id}."


class XpAdjustedEvent(PublicEvent, tag="session.xp.adjusted"):
    character_id: str
    amount: int
    xp_after: int
    reason: str
    line = "{character_id}'s XP is put right by {amount}, to {xp_after}: {reason}"


class LevelLostEvent(PublicEvent, tag="session.level.lost"):
    character_id: str
    level_after: int
    hp_lost: int
    line = "{character_id} goes back to level {level_after}, and loses {hp_lost} hp."


class ClassDueEvent(PublicEvent, tag="party.class.due"):
    character_id: str
    line = "{character_id} has earned XP, and must choose a class."


class ClassChosenEvent(PublicEvent, tag="party.class.chosen"):
    character_id: str
    class_id: str
    level_after: int
    xp_after: int
    line = "{character_id} takes up the class {class_id}."


class AbilityCheckedEvent(PublicEvent, tag="adjudication.ability_checked"):
    character_id: str
    ability: Ability
    score: int
    modifier: int
    roll: int
    success: bool
    line = "{character_id} {success} a check of {ability} ({roll}{modifier:+} vs {score})."


class AdventureAwardEvent(PublicEvent, tag="session.xp.adventure_award"):
    monster_xp: int
    treasure_xp: int
    share: int
    survivors: tuple[str, ...]
    line = "The party earns {monster_xp} XP for monsters and {treasure_xp} for treasure."


class TallyKeptEvent(SecretEvent, tag="session.xp.tally"):
    """What the next award is counted from: the wealth carried in, and the XP of monsters beaten since."""

    carried_in_cp: int | None
    monster_xp: int
    line = "Monsters beaten since the last award are worth {monster_xp} XP."


class WealthNotedEvent(SecretEvent, tag="session.xp.wealth_noted"):
    """What each member set out with, in copper pieces, and the valuables that are now known to be the party's own."""

    wealth_cp: dict[str, int]
    valuable_ids: tuple[str, ...] = ()
    line = "Each member's wealth is noted."


class PileTalliedEvent(SecretEvent, tag="session.xp.pile_tallied"):
    """How much of the pile on the party's cell was the party's own, and so earns no XP."""

    amount_cp: int
    line = "Of what lies here, {amount_cp} will earn no XP."


class OfferAnsweredEvent(PublicEvent, tag="retainer.offer.answered"):
    employer_id: str
    name: str
    answer: OfferAnswer
    # The penalty on offers from now on.
    ill_will: int
    line = "{name} answers {employer_id}'s offer: {answer}."


class RetainerHiredEvent(PublicEvent, tag="retainer.hired"):
    character_id: str
    terms: Terms
    paid_until: int
    line = "{character_id} is hired."


class WagesPaidEvent(PublicEvent, tag="retainer.wages.paid"):
    character_id: str
    days: int
    paid_until: int
    line = "{character_id} is paid for {days} day(s)."


class LoyaltyCheckedEvent(SecretEvent, tag="retainer.loyalty.checked"):
    character_id: str
    roll: int
    loyalty: int
    held: bool
    line = "{character_id} rolls {roll} against a loyalty of {loyalty}."


class ItemAcquiredEvent(PublicEvent, tag="exploration.item.acquired"):
    character_id: str
    goods: Goods
    origin: ItemSource
    place: str
    line = "{character_id} gets {goods} ({origin})."


class ItemsGivenEvent(PublicEvent, tag="exploration.item.given"):
    character_id: str
    recipient_id: str
    goods: Goods
    line = "{character_id} gives {goods} to {recipient_id}."


class ItemsTakenEvent(PublicEvent, tag="exploration.item.taken"):
    """One member takes from another."""

    character_id: str
    recipient_id: str
    goods: Goods
    why: Literal["body", "pocket", "pack"]
    line = "{recipient_id} takes {goods} from {character_id}'s {why}."


class ItemsDroppedEvent(PublicEvent, tag="exploration.item.dropped"):
    character_id: str
    goods: Goods
    place: str
    line = "{character_id} drops {goods}."


class ItemsLostEvent(PublicEvent, tag="exploration.item.lost"):
    character_id: str
    goods: Goods
    why: Loss
    line = "{character_id} loses {goods} ({why})."


class ItemConsumedEvent(PublicEvent, tag="exploration.item.consumed"):
    character_id: str
    item_id: str
    quantity: int = 1
    line = "{character_id} uses up {quantity} {item_id}."


class ItemsLeftBehindEvent(PublicEvent, tag="exploration.item.left_behind"):
    """Goods from `source` now lie in the pile on the party's cell."""

    goods: Goods
    source: str
    place: str
    line = "On the floor: {goods}."


class ItemEquippedEvent(PublicEvent, tag="items.item.equipped"):
    character_id: str
    item_id: str
    slot: Slot
    line = "{character_id} equips the {item_id}."


class ItemUnequippedEvent(PublicEvent, tag="items.item.unequipped"):
    character_id: str
    item_id: str
    line = "{character_id} puts away the {item_id}."


class BurdenSetEvent(PublicEvent, tag="items.burden.set"):
    character_id: str
    carrying: bool
    line = "Whether {character_id} counts as carrying treasure is now {carrying}."


class ItemDefinedEvent(SecretEvent, tag="items.item.defined"):
    """A character brought an item that neither the catalog nor the adventure has."""

    template: ItemTemplate
    line = "A new kind of item comes into play."
