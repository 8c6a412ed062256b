"""Who is in the party's service and who gives their orders, and finding new members in town."""

from typing import Annotated

from msgspec import Meta

from delvelog.domain.base.values import Frozen, Id, Ids, SomeIds, about
from delvelog.domain.commands.base import PlayerCommand, RefereeCommand
from delvelog.domain.content.terms import Ability, Alignment

Copper = Annotated[int, Meta(ge=0, le=10**8)]
Percentage = Annotated[int, Meta(ge=0, le=100)]


class SeekRetainers(PlayerCommand, tag="seek_retainers"):
    """Spend a day in town, and its fee, on finding `applicants`."""


class OfferRetainer(PlayerCommand, tag="offer_retainer"):
    """Roll for whether an applicant takes a member's offer. Terms that are left out are those that it asks."""

    character_id: Id
    applicant_id: Id
    wage_cp_per_day: Copper | None = None
    treasure_share_pct: Percentage | None = None


class Bonus(Frozen):
    member_id: Id
    bonus_cp: Annotated[int, Meta(ge=1, le=10**8)]


class SettleRetainers(PlayerCommand, tag="settle_retainers"):
    """Pay what is owed, and any bonuses. A day's wage or more as a bonus raises loyalty, once after each trip."""

    bonuses: Annotated[tuple[Bonus, ...], Meta(max_length=100)] = ()


class PromoteRetainer(PlayerCommand, tag="promote_retainer"):
    """Make a player character of a dead employer's retainer, or of anyone once no player character stands."""

    member_id: Id


class TakeControl(PlayerCommand, tag="take_control"):
    """Have `character_id`'s player give the orders of a companion whom another player runs."""

    character_id: Id
    member_id: Id


class RollRecruit(PlayerCommand, tag="roll_recruit"):
    """Spend a day in town on finding a new player character, whose scores are rolled."""


class EnrolRecruit(PlayerCommand, tag="enrol_recruit"):
    """Give the waiting recruit a name and a class, and a place at the back of the party."""

    name: Annotated[str, Meta(min_length=1, max_length=256, pattern=r"\S")]
    class_id: Id
    alignment: Alignment = "lawful"
    adjustment: Annotated[
        dict[Ability, Annotated[int, Meta(ge=-18, le=18)]],
        about('Two points of other scores for each one of a prime requisite, as in `{"int": -2, "str": 1}`.'),
    ] = {}
    starting_spell_ids: Ids = ()
    extra_languages: Ids = ()

    def __hash__(self) -> int:
        """Leaves out `adjustment`, which has no hash, so that this can be a key as other players' commands can."""
        return hash((self.name, self.class_id))


class CarryOn(PlayerCommand, tag="carry_on"):
    """After the party is lost, go on in town with characters who waited there. The fallen leave for good."""

    character_ids: SomeIds


class SetRetainer(RefereeCommand, tag="set_retainer"):
    """Change a retainer's terms, or take a member into `employer_id`'s service. What is left out stays as it is."""

    member_id: Id
    employer_id: Id | None = None
    loyalty: Annotated[int, Meta(ge=2, le=12)] | None = None
    wage_cp_per_day: Copper | None = None
    treasure_share_pct: Percentage | None = None
    xp_share_pct: Percentage | None = None
    owed_cp: Annotated[Copper | None, about("All that it is owed so far, wages included.")] = None
    deserting: Annotated[bool | None, about("If true, it flees the party at once.")] = None


class MakePlayerCharacter(RefereeCommand, tag="make_player_character"):
    """Make a player character of a retainer or a companion."""

    member_id: Id


class SetReputation(RefereeCommand, tag="set_reputation"):
    """Set what a member's name as an employer adds to its hiring rolls."""

    character_id: Id
    reputation: Annotated[int, Meta(ge=-2, le=0)]


class SetHiringIllWill(RefereeCommand, tag="set_hiring_ill_will"):
    """Set or clear the town's grudge, which takes 1 from hiring rolls."""

    ill_will: bool


class GrantControl(RefereeCommand, tag="grant_control"):
    """Have `character_id`'s player give the orders of a companion, or again those of its own retainer."""

    member_id: Id
    character_id: Id


class RevokeControl(RefereeCommand, tag="revoke_control"):
    """Take the orders of a retainer or a companion away from every seat."""

    member_id: Id


REJECTIONS = {
    "party.carry_on.nobody_stands": "Name a player character who is alive and not of stone.",
    "party.carry_on.not_fallen": "Someone in the party still stands: `place_party` takes play up again.",
    "party.control.controller_not_player_character": "{character} is no player character, and runs nobody.",
    "party.control.not_employer": "A retainer takes orders only from its employer, {character}.",
    "party.control.player_character": "{character} is a player character.",
    "party.control.referee_controls": "The referee gives {character}'s orders.",
    "party.control.unchanged": "{character}'s orders are given so already.",
    "party.promote.employer_living": "{character}'s employer is alive.",
    "party.reputation.unchanged": "{character} has that reputation already.",
    "party.retainer.employs_retainers": "{character} has retainers, and so can't be one.",
    "party.retainer.no_employer": "{character} is no retainer yet, so name an `employer_id`.",
    "party.retainer.own_employer": "{character} can't be their own employer.",
    "party.retainer.unchanged": "Those are {character}'s terms already.",
    "town.hiring.ill_will_unchanged": "The town's mood is that already.",
    "town.hiring.offer_already_refused": "The applicant has refused {character} already.",
    "town.hiring.unknown_applicant": "There is no applicant {applicant}.",
    "town.recruit.none_held": "No recruit is waiting: roll one first.",
    "town.recruit.not_allowed": "The recruit can't be enrolled so: {reason}.",
    "town.recruit.party_full": "This adventure is for at most {limit} player characters.",
    "town.retainers.bonus_unaffordable": "{character}'s employer can't pay that bonus on top of the wages.",
    "town.retainers.duplicate_bonus": "{character} is named for two bonuses.",
    "town.retainers.nothing_to_settle": "There is nothing to settle with any retainer.",
}
