"""The optional rules that a session plays under."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen, about

Encumbrance = Literal["none", "basic", "detailed", "slots"]


MOST_EXTENSIONS = 100
EXTENSION_NAME = r"^[a-z][a-z0-9_]{0,39}$"
ExtensionNames = Annotated[tuple[Annotated[str, Meta(pattern=EXTENSION_NAME)], ...], Meta(max_length=MOST_EXTENSIONS)]


class Ruleset(Frozen, kw_only=True):
    hp_reroll_at_first_level: bool = False
    encumbrance: Encumbrance = "basic"
    variable_weapon_damage: bool = True
    individual_initiative: bool = False
    thac0_arithmetic: bool = False
    weapon_reload: bool = False
    hd5_counts_as_magical: bool = False
    magic_item_death_save: bool = True
    xp_award_timing: Literal["on_return", "immediate"] = "on_return"
    deprivation_penalties: bool = False
    aoe_friendly_fire: bool = True
    formation_width_limit: bool = True
    count_ammunition: bool = False
    failed_trap_removal_springs: bool = True
    roll_4d6_drop_lowest: bool = False
    back_stab_needs_both_skills: bool = False
    max_hp_at_first_level: Annotated[bool, about("A rolled character starts with the most that its die gives.")] = False
    death_at: Annotated[
        int,
        Meta(ge=-100, le=0),
        about("A member dies at this many hit points. From 0 down to there, it is unconscious."),
    ] = 0
    death_save: Annotated[
        bool, about("A member who would die saves against death, and is unconscious if it passes.")
    ] = False
    critical_hits: Annotated[Literal["none", "max", "double"], about("The damage that a natural 20 deals.")] = "none"
    shield_splinter: Annotated[bool, about("A declaration may give up the shield to stop one blow.")] = False
    own_dice: Annotated[bool, about("A declaration may bring its `rolls`, and a check or a save its `roll`.")] = False
    referee: Annotated[
        Literal["present", "absent"], about("With none, players run every retainer and companion, and see its sheet.")
    ] = "present"
    companion_control: Annotated[Literal["referee", "player"], about("Who gives a new companion's orders.")] = "referee"
    retainer_xp_pct: Annotated[int, Meta(ge=0, le=100), about("How much of an award a new retainer keeps.")] = 50
    retainer_peril_checks: Annotated[bool, about("Loyalty is checked after a deadly encounter.")] = True
    retainer_adventure_checks: Annotated[bool, about("Loyalty is checked on the return to town.")] = True
    readying_takes_action: Annotated[bool, about("Taking up a weapon or shield among monsters takes a round.")] = False
    forced_doors_stay_unstuck: Annotated[bool, about("A stuck door that has been opened never sticks again.")] = False
    winning_town: Annotated[Literal["home", "any"], about("On a map, the towns in which a return wins.")] = "home"
    combat_mode: Annotated[
        Literal["abstract", "tactical"],
        about("There is no grid: `tactical` is played in ranks, and the table is told."),
    ] = "abstract"
    tactical_side_turns: Annotated[Literal["phases", "combatants"], about("Only for a grid.")] = "phases"
    back_stab_engaged_foe: Annotated[bool, about("Only for a grid.")] = True
    extensions: Annotated[ExtensionNames, about("A host's own rules, by name. Their hooks run in this order.")] = ()

    @property
    def players_run_companions(self) -> bool:
        return self.companion_control == "player" or self.referee == "absent"

    def __post_init__(self) -> None:
        if len(set(self.extensions)) < len(self.extensions):
            raise InputError("`extensions` names one twice")
