"""Meeting monsters, and fighting them."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import Direction
from delvelog.domain.base.values import MAX_LIST, Amount, Id, Ids, Positive, about
from delvelog.domain.commands.base import PlayerCommand, RefereeCommand, once_typed
from delvelog.domain.content.declaration import BattleAction, BattleDeclaration, BattleMove, GazeDefense, OwnRolls
from delvelog.domain.content.terms import MAX_MONSTERS, Stance

RoundNumber = Annotated[Amount, about("It is refused unless this round is the next: `encounter.round` + 1.")]
MonsterCount = Annotated[int, Meta(ge=1, le=MAX_MONSTERS)]


class Parley(PlayerCommand, tag="parley"):
    """Talk, for a new reaction roll with the speaker's Charisma."""

    character_id: Id


class Evade(PlayerCommand, tag="evade"):
    """Leave or flee before a battle begins, perhaps dropping bait. A party that flees ends up elsewhere."""

    drop: Literal["none", "treasure", "food"] = "none"
    # Part from peaceful monsters and stay in their room, so as to go on through it. Nothing is dropped.
    stay: bool = False
    through: Annotated[Direction | None, about("An open door to run through and shut.")] = None
    spike: Annotated[bool, about("Stop for a round to wedge that door shut.")] = False
    door_spell: Annotated[Id | None, about("Stop for a round for `caster_id` to cast this on that door.")] = None
    caster_id: Id | None = None

    def __post_init__(self) -> None:
        if (self.spike or self.door_spell) and not self.through:
            raise InputError("`spike` and `door_spell` need the door to run `through`")
        if (self.door_spell is None) != (self.caster_id is None):
            raise InputError("`door_spell` and `caster_id` go together")


class Approach(PlayerCommand, tag="approach"):
    """Meet again the monsters of this room, whom the party left indifferent or friendly."""


class Wait(PlayerCommand, tag="wait"):
    """Let a round pass, or keep running in a pursuit."""

    until_pursuit_ends: Annotated[bool, about("Run on until the chase ends, or anyone's speed changes.")] = False


class EngageBattle(PlayerCommand, tag="engage_battle"):
    """Begin the fight."""


class Declare(PlayerCommand, tag="declare"):
    """Say what one member does this round, with a declaration's fields. The last to declare sets off the round."""

    character_id: Id
    action: BattleAction
    target_group_id: Id | None = None
    weapon_id: Id | None = None
    spell_id: Id | None = None
    spell_mode: Id | None = None
    reversed: bool = False
    targets: Ids = ()
    move: BattleMove | None = None
    item_id: Id | None = None
    avert_eyes: bool = False
    # Without it, an attack that names no weapon uses a wielded one.
    unarmed: bool = False
    back_stab: bool = False
    brace: bool = False
    gaze_defense: Annotated[
        GazeDefense | None, about("`avert_eyes` is as that field. A mirror keeps off a gaze too, at -1 to hit.")
    ] = None
    replacement_id: Annotated[
        Id | None, about("With a move back: the member trades places with this one, and the party stays.")
    ] = None
    splinter: Annotated[bool, about("Under `shield_splinter`: give up the shield to stop the first blow.")] = False
    rolls: Annotated[OwnRolls | None, about("Under `own_dice`, for an attack.")] = None
    round: RoundNumber | None = None


class RetractDeclaration(PlayerCommand, tag="retract_declaration"):
    """Take back a member's pending declaration."""

    character_id: Id
    round: RoundNumber | None = None


class ResolveBattleRound(PlayerCommand, tag="resolve_battle_round"):
    """Fight a round. Each of the view's `encounter.declarers` needs a declaration, here or pending."""

    declarations: Annotated[tuple[BattleDeclaration, ...], Meta(max_length=MAX_LIST)] = ()
    # Whoever has no declaration holds.
    hold_rest: bool = False
    round: RoundNumber | None = None
    absent: Annotated[
        Literal["hold", "attack", "follow"] | None,
        about("What those do who have not declared. `follow` goes back with the rest, and else holds."),
    ] = None


class TurnUndead(PlayerCommand, tag="turn_undead"):
    """Turn the undead before a battle begins. Any monsters left standing attack."""

    character_id: Id


class SpawnMonsters(RefereeCommand, tag="spawn_monsters", kw_only=True):
    """Open an encounter, with either `count_dice` or `count_fixed` monsters."""

    template_id: Id
    count_dice: Id | None = None
    count_fixed: MonsterCount | None = None
    distance_feet: Amount
    name: Annotated[Id | None, about("What the players know them as, in place of their kind's name.")] = None
    stance: Annotated[Stance | None, about("In place of the reaction roll.")] = None
    stance_fixed: Annotated[bool, about("No talk changes their `stance`.")] = False
    aware: Annotated[bool, about("They can't be surprised.")] = False
    party_aware: Annotated[bool, about("The party can't be surprised.")] = False
    hit_points: Annotated[tuple[Positive, ...] | None, about("Those of each monster, in place of rolls.")] = None

    @once_typed
    def __post_init__(self) -> None:
        if (self.count_dice is None) == (self.count_fixed is None):
            raise InputError("give either `count_dice` or `count_fixed`")
        _check_count(self.count_dice)
        if self.hit_points is not None and len(self.hit_points) != self.count_fixed:
            raise InputError("`hit_points` has one figure for each of `count_fixed` monsters")
        if self.stance_fixed and not self.stance:
            raise InputError("`stance_fixed` needs a `stance`")


class SpawnNpcParty(RefereeCommand, tag="spawn_npc_party", kw_only=True):
    """Open an encounter with a party of adventurers."""

    party_kind: Literal["basic", "expert"]
    count_dice: Id | None = None
    distance_feet: Amount

    @once_typed
    def __post_init__(self) -> None:
        _check_count(self.count_dice)


class SetStance(RefereeCommand, tag="set_stance", kw_only=True):
    """Change the stance that an encounter's monsters share. `attacks` begins a battle, and a calm one ends it."""

    group_id: Id | None = None
    stance: Stance


class SetGroupMorale(RefereeCommand, tag="set_group_morale"):
    """Give a group a morale score for the rest of the encounter, or with null its own again. At 2 it won't fight."""

    group_id: Id
    score: Annotated[int, Meta(ge=2, le=12)] | None


class CheckMorale(RefereeCommand, tag="check_morale"):
    """Roll a group's morale, or else the first group's. One that fails flees. `modifier` counts for at most 2."""

    group_id: Id | None = None
    modifier: Annotated[int, Meta(ge=-20, le=20)] = 0


def _check_count(dice: str | None) -> None:
    if dice and parse_dice(dice).most > MAX_MONSTERS:
        raise InputError("could be more than the limit of 1,000 monsters")


REJECTIONS = {
    "battle.declaration.cannot_move": "{character} can't move.",
    "battle.declaration.formation_split": "The party can only make a {move} together.",
    "battle.declaration.hide_in_front_rank": "{character} can't hide in the front rank.",
    "battle.declaration.hide_not_a_thief": "{character} has no skill at hiding.",
    "battle.declaration.impossible_roll": "{character}'s damage dice, {dice}, can't come to {roll}.",
    "battle.declaration.no_shield": "{character} bears no shield to give up.",
    "battle.declaration.rolls_unused": "{character} makes no attack, and so has no use for those rolls.",
    "battle.round.wrong_round": "That was meant for round {given}, and the next is round {next}.",
    "battle.declaration.invisible_target": "{target} can't be seen.",
    "battle.declaration.item_unusable": "{character} can't use {item} in battle.",
    "battle.declaration.missing_move": "{character}'s move needs a `move`.",
    "battle.declaration.missing_spell": "{character}'s cast needs a `spell_id` and a `spell_mode`.",
    "battle.declaration.no_ammunition": "{character} has no {item} left.",
    "battle.declaration.no_mirror": "{character} carries no mirror.",
    "battle.declaration.no_target": "{character} can see nobody in that group.",
    "battle.declaration.none_pending": "{character} has declared nothing.",
    "battle.declaration.not_in_front_rank": "{character} is not in the front rank.",
    "battle.declaration.replacement_unavailable": "{character} names nobody who can step up.",
    "battle.declaration.roster_mismatch": "A round needs one declaration for each of: {expected}.",
    "battle.declaration.target_count": "{character} must name one member in `targets`.",
    "battle.declaration.unknown_group": "{character} names no group that is in the fight.",
    "battle.declaration.weapon_not_wielded": "{character} is not wielding {item}.",
    "battle.declaration.weapon_thrown": "{character} has thrown {item}, and can't fetch it until the fight is over.",
    "combat.attack.attacker_blind": "{character} is blind.",
    "combat.attack.attacker_incapacitated": "{character} is in no state to attack.",
    "combat.attack.missile_in_melee": "{character} is in melee, too close for a missile.",
    "combat.attack.out_of_range": "{character}'s target, at {distance_feet} feet, is out of range.",
    "combat.attack.out_of_reach": "{character}'s target, at {distance_feet} feet, is out of reach.",
    "combat.attack.reload": "{character} is still reloading.",
    "encounter.approach.no_calm_group": "There are no calm monsters here to go up to.",
    "encounter.evade.door_shut": "The party can flee only through a door that stands open.",
    "encounter.evade.not_a_door_spell": "{spell} holds no door.",
    "encounter.wait.no_pursuit": "Nobody is chasing the party.",
    "items.ready.not_weapon_or_shield": "{item} is neither a weapon nor a shield.",
    "items.ready.takes_action": "At this table that takes a round: use `ready_item`, which in battle is declared.",
    "encounter.evade.already_evading": "The party is already running.",
    "encounter.evade.cornered": "The party has no way out of here.",
    "encounter.evade.not_at_peace": "Only indifferent or friendly monsters let the party stay.",
    "encounter.evade.nothing_to_drop": "The party has no {drop} to drop.",
    "encounter.group.unknown": "There is no group {group} in the encounter.",
    "encounter.morale.cannot_flee": "Those monsters are fleeing already, or can't move.",
    "encounter.parley.mid_pursuit": "There is no talking in a pursuit.",
    "encounter.parley.silenced": "Nothing can be said in magical silence.",
    "encounter.turning.mid_pursuit": "Nobody can turn the undead while running from them.",
    "exploration.feature.guarded": "The monsters of this room are not beaten, and guard {feature}.",
    "items.equip.not_in_a_fight": "Only weapons, shields and wands can be changed among monsters.",
    "magic.turning.caster_incapacitated": "{character} is in no state to turn the undead.",
    "magic.turning.not_a_turner": "{character} can't turn the undead.",
    "session.command.encounter_in_progress": "An encounter is in progress.",
    "session.command.not_in_dungeon": "The party is not in a dungeon.",
    "session.command.unknown_monster": "There is no monster {template}.",
}
