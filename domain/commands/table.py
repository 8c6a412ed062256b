"""The table's own business: rulings, dice, and how the referee carries out a ruling or mends a mistake."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from delvelog.domain.base.documents import bounded_json
from delvelog.domain.base.formulas import check_stored
from delvelog.domain.base.values import HostData, Id, Ids, Positive, Quantity, SomeIds, Text, about
from delvelog.domain.commands.base import (
    Passport,
    PlayerCommand,
    RefereeCommand,
    check_coins,
    check_dice,
    check_either,
    once_typed,
)
from delvelog.domain.content.character import Stat
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.terms import Condition
from delvelog.domain.rulings import Manifest, Policy

MAX_FACT_BYTES = 64 * 1024

ByPlayer = Annotated[bool, about("With no character, it is a player's and not the referee's. A seat sets it.")]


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


class DealDamage(RefereeCommand, tag="deal_damage"):
    """Take hit points from a member or a monster, whatever its defences."""

    target_id: Id
    amount: Positive | None = None
    # Fire burns off green slime, and a troll regenerates neither fire nor acid.
    element: Literal["fire", "acid", "cold", "lightning", "gas", "poison", "steam"] | None = None
    amount_dice: Id | None = None
    destructive: Annotated[bool, about("A member whom it kills loses its gear, as to a dragon's breath.")] = False

    @once_typed
    def __post_init__(self) -> None:
        _check_amount(self)


class Heal(RefereeCommand, tag="heal"):
    """Give hit points back to a living member or monster."""

    target_id: Id
    amount: Positive | None = None
    amount_dice: Id | None = None
    healing_source: Annotated[
        Literal["magical", "natural"] | None, about("With this, whatever hinders such healing hinders it.")
    ] = None

    @once_typed
    def __post_init__(self) -> None:
        _check_amount(self)


def _check_amount(command: DealDamage | Heal) -> None:
    check_either(command, "amount", "amount_dice")
    if command.amount_dice:
        check_dice(command.amount_dice, 10**9)


class SetCondition(RefereeCommand, tag="set_condition"):
    """Put a condition on a member or a monster, for some rounds or until it is cleared."""

    target_id: Id
    condition: Condition
    rounds: Positive | None = None


class ClearCondition(RefereeCommand, tag="clear_condition"):
    """End a condition. Clearing `dead` brings its bearer back with one hit point."""

    target_id: Id
    condition: Condition


class TakeItem(RefereeCommand, tag="take_item"):
    """Take an item or a valuable out of play."""

    character_id: Id
    item_id: Id
    quantity: Quantity = 1


class TakeCoins(RefereeCommand, tag="take_coins"):
    """Take those very `coins` out of play, or coins worth `value_cp`, with change."""

    character_id: Id
    coins: Coins | None = None
    value_cp: Positive | None = None

    @once_typed
    def __post_init__(self) -> None:
        check_either(self, "coins", "value_cp")
        check_coins(self.coins or Coins())


class RemoveMember(RefereeCommand, tag="remove_member"):
    """Take a member, living or dead, out of the party with all that it carries."""

    character_id: Id
    give_to: Annotated[Id | None, about("A member who is first handed all that it carries.")] = None
    passport: Passport = None


class EndEncounter(RefereeCommand, tag="end_encounter"):
    """End an encounter. With `defeated`, the monsters still standing count as beaten."""

    defeated: bool = False
    outcome: Annotated[Literal["parley", "departed"] | None, about("How it ended in peace, for the record.")] = None
    resolve_area: Annotated[bool, about("The monsters are gone from their keyed room for good.")] = False


class RollDice(RefereeCommand, tag="roll_dice"):
    """Roll dice on the record, such as `2d6+1`, `4d6kh3` or `(1d4+1)*10`. A seat may roll for the `table` to see."""

    expression: Id
    visible_to: Literal["referee", "table"] = "referee"
    character_id: Annotated[Id | None, about("The member for whom it is rolled.")] = None
    by_player: ByPlayer = False
    open_to_seats = True

    @property
    def is_public(self) -> bool:
        return self.visible_to == "table"

    @once_typed
    def __post_init__(self) -> None:
        check_stored(self.expression)


class Say(PlayerCommand, tag="say"):
    """Speak at the table, or as a character. With `to`, a list of members or `referee`, it is a whisper."""

    text: Text
    character_id: Id | None = None
    to: Literal["referee"] | SomeIds | None = None
    speaker: Annotated[Id | None, about("The referee's alone: the name of someone who is not in the game's state.")] = (
        None
    )
    by_player: ByPlayer = False
    never_undone = True

    @property
    def is_public(self) -> bool:
        return self.to is None


class StirDice(PlayerCommand, tag="stir_dice"):
    """Mix some text into the key of all later dice, so that the seed can't have been picked to suit."""

    nonce: Id
    never_undone = True


class Undo(RefereeCommand, tag="undo"):
    """Put the game back to how it stood after entry `to_seq`, or else to before the last batch of play in force."""

    to_seq: Annotated[int, Meta(ge=0, lt=2**53)] | None = None


class RecordFact(RefereeCommand, tag="record_fact"):
    """Log something of the host's own. `visible_to` is `host`, `referee`, `table`, or a list of members' ids."""

    kind: Id
    data: HostData = {}
    visible_to: Literal["host", "referee", "table"] | Ids = "referee"
    never_undone = True

    @once_typed
    def __post_init__(self) -> None:
        bounded_json(self.data, "a fact's `data`", MAX_FACT_BYTES)


class SetRuleset(RefereeCommand, tag="set_ruleset"):
    """Change some of the ruleset's fields from now on, as in `{"death_at": -10}`. The players are told."""

    changes: Annotated[dict[str, Any], Meta(min_length=1, max_length=100)]


TreasureType = Literal[
    "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P", "Q", "R", "S", "T", "U", "V"
]  # fmt: skip


class RollTreasure(RefereeCommand, tag="roll_treasure"):
    """Roll a treasure of a type, or else an unguarded one for this level. A member gets it, or it lies on the floor."""

    treasure_type: TreasureType | None = None
    character_id: Id | None = None


class SetStat(RefereeCommand, tag="set_stat"):
    """Put a figure of the table's own, such as luck or honour, in a member's public `stats`. Null removes it."""

    character_id: Id
    name: Id
    value: Stat | None


# The lines of `session.command.not_permitted`, by its `cause`.
BARS = {
    "hidden_roll": 'A seat rolls only in the open: set `visible_to` to "table".',
    "nobody_in_party": "This seat has nobody in the party, so it may not send the command to {command}.",
    "not_commanded": "This seat may not send a command for {character}.",
    "not_leading": "This seat does not lead, so it may not send the command to {command}.",
    "referees_field": "Only the referee may give a command a `{field}`.",
    "watching": "This seat has no member, and only watches.",
}
REJECTIONS = {
    "party.stat.too_many": "A sheet holds at most {limit} stats.",
    "session.command.extension_off": "This session's ruleset does not list the extension {extension}.",
    "effects.condition.absent": "{target} is not {condition}.",
    "effects.condition.immune": "{target} can't be {condition}.",
    "party.heal.blocked": "That kind of healing does nothing for {target}.",
    "session.command.not_permitted": "This sender may not send the command to {command}.",
    "session.command.over_budget": "That would take more than the {limit:,} {what} that one command may.",
    "session.command.target_dead": "{target} is dead.",
    "session.command.unknown_target": "There is no member or monster {target}.",
    "session.command.wrong_mode": "{command} can't be done in the mode {mode}.",
    "session.ruleset.not_in_force": "That needs the house rule {rule}, which this session's ruleset lacks.",
    "session.ruling.already_reversed": "Ruling {policy_id} is already reversed.",
    "session.ruling.duplicate_id": "There is already a ruling {policy_id}.",
    "session.ruling.irreversible": "Ruling {policy_id} is irreversible, and its scope can still match.",
    "session.ruling.no_campaign": "Ruling {policy_id} is scoped to a campaign, and this session has no campaign_id.",
    "session.ruling.too_many": "A session holds at most {limit:,} rulings: remove one first.",
    "session.ruling.unknown": "There is no ruling {policy_id}.",
    "session.undo.crosses_a_start": "An undo can't go back past entry {seq}, where the game was forked or imported.",
    "session.undo.crosses_a_transfer": "An undo can't go back past entry {seq}, where a character changed sessions.",
    "session.undo.not_earlier": "Entry {to_seq} is not before the last one, {last}.",
    "session.undo.nothing_to_undo": "There is nothing to undo.",
    "session.undo.too_far": "An undo goes back at most {limit:,} entries: fork the session to go further.",
    "session.undo.within_a_batch": "Entry {to_seq} is not the last of its batch, and a batch is undone whole.",
}
