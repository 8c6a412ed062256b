"""The optional rules that a session plays under."""

from typing import Annotated, Literal

from delvelog.domain.base.values import Frozen, about

Encumbrance = Literal["none", "basic", "detailed"]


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
