"""Traits: the named figures and marks that rules read off an effect or a class.

A trait is a number. Where it is only a mark, that is 1. The traits of a creature's effects add up, except those that
set a figure, of which the highest counts. Logs hold these names, so none is ever given another meaning.
"""

from typing import Literal

from delvelog.domain.content.terms import SaveCategory

Trait = Literal[
    # Attacking
    "attack",  # added to its attack rolls
    "damage",  # added to its damage
    "double_armed",  # doubles its damage with a weapon
    "double_damage",  # doubles all of its damage
    "double_melee",  # doubles its damage in melee
    "first_attack",  # added to a monster's first attack roll
    "first_initiative",  # added to a monster's initiative until it has attacked
    "haste",  # doubles its attacks and its movement
    "initiative",  # added to a monster's initiative
    "second_initiative",  # added to a monster's initiative in the round after its first attack
    "striking",  # adds 1d6 to the damage of the effect's weapon, which counts as magic
    "thac0",  # sets its THAC0, if that is better
    "unerring",  # it hits without a roll
    "until_attack",  # the effect ends when its bearer attacks or casts
    # Being attacked
    "ac",  # improves its armour class
    "bars_elemental",  # elementals can't attack it in melee
    "bars_enchanted",  # nor can enchanted creatures
    "bars_lycanthrope",  # nor can lycanthropes
    "bars_undead",  # nor can the undead
    "displaced",  # taken from melee attack rolls against it
    "hidden",  # monsters have not noticed it, which players are not told
    "image",  # a false image, which takes one attack and is gone
    "missile_proof",  # ordinary missiles don't harm it
    "shield",  # its armour class is at worst 4, or 2 against missiles
    "unarmoured",  # its armour and shield count for nothing
    "unseen",  # taken from the attack rolls of those who can't see the invisible
    "ward",  # against another alignment, +1 on its saves and -1 to be hit
    # Saves and resistance
    "antimagic",  # no magic touches it, and it casts none
    "morale",  # added to its morale
    "resist_cold",  # +2 on saves against cold, and 1 less from each die; the opposite if it is negative
    "resist_fire",  # the same for fire, and ordinary fire does no harm
    "save",  # added to all of its saves
    "save_breath",  # added to its saves against breath
    "save_death",  # added to its saves against death and poison
    "save_paralysis",  # added to its saves against paralysis and petrification
    "save_petrification",  # added to its saves against petrification alone
    "save_spells",  # added to its saves against spells
    "save_wands",  # added to its saves against wands
    "scarab",  # absorbs curses and death rays
    "spell_turning",  # turns a spell back on its caster
    # Body and health
    "bed_rest_owed",  # the turns in town that will end the effect
    "curse",  # remove curse ends the effect
    "extra_hp",  # hit points that come and go with the effect
    "half_cures",  # magic heals it by half
    "heroism",  # it fights as one of a higher level
    "hit_dice",  # added to a monster's Hit Dice
    "no_cures",  # magic doesn't heal it
    "no_healing",  # rest and regeneration don't heal it
    "no_spells",  # it can't cast
    "rest_owed",  # the turns of rest that will end the effect
    "sick",  # it can't attack, cast, turn the undead or use a thief's skills
    "slow_healing",  # rest heals it once in this many days
    "strength",  # sets its Strength
    "strength_lost",  # taken from its Strength
    "watered",  # it needs no waterskin
    # Moving
    "aloft",  # it flies, and takes no harm from a fall
    "barred",  # a wall shuts it out of the fight
    "carry",  # coins of weight that don't count towards its load
    "gaseous",  # it can't attack, and only magic harms it
    "mired",  # it moves at a tenth of its rate
    "slowed",  # it moves at half its rate
    "speed",  # sets its movement rate, if that is faster
    # Light and sight
    "blackness",  # darkness in which infravision fails too
    "continual",  # its light is a continual light, which dazzles some monsters
    "darkness",  # no light shines around it
    "daylight",  # its light draws wandering monsters
    "flame",  # it bears a fire, from which others can be lit
    "infravision",  # it sees in the dark
    "light",  # it sheds light, this many feet
    "see_invisible",  # it sees the invisible
    "torch",  # its flame is a torch's, with which it can strike
    # Doors and walls
    "held",  # the door is held shut
    "passage",  # there is a way through the wall
    "passes_maker",  # the held door opens for whoever held it
    # Items
    "once_a_week",  # a second dose within a week has the opposite effect
    "potion",  # the effect is a potion's, and mixes badly with another
    "shared",  # in battle it also covers the wearer's neighbours
    # Monsters
    "awed",  # the effect ends when an `awesome` monster attacks
    "awesome",  # its attack ends every `awed` effect
    "below",  # how far below 1 hit point an unconscious creature is
    "burns",  # hit points lost to fire or acid, which don't regenerate
    "clings",  # the hit points of a maker that clings on; fire is shared between the two, and burns it off
    "commands",  # sets the morale of the kind of monster that the effect names, while its bearer stands
    "dies_on_hit",  # it dies once it has hit
    "heads",  # it loses an attack for each loss of this many hit points
    "hidden_rounds",  # the first rounds of a battle, in which it stays invisible even if it attacks
    "innate",  # the effect is the monster's own nature
    "latched",  # its maker clings on, and does nothing else
    "leads",  # sets its group's morale while it stands
    "loyal",  # charmed or summoned, it follows the party when the encounter is over
    "mauled",  # the hit points that a mauling monster has taken from it
    "regenerates",  # the hit points that it regains each round
    "regeneration_delay",  # the rounds after a first wound before it regenerates
    "returning",  # it rises again when the effect runs out
    "revives",  # it rises after it is slain, unless it was burnt
    "scars",  # fire and acid leave it `burns`
    "shocked",  # it does not regenerate yet
    "true_form",  # the effect names the kind of monster that it was, and is again when it dies
    "worth",  # sets the XP for beating it
]

ClassTrait = Literal[
    "ac_versus_large",  # improves its armour class against large monsters
    "ghoul_immunity",  # ghouls don't paralyse it
    "infravision",  # it sees in the dark, this many feet
    "initiative_bonus",  # added to its individual initiative
    "missile_bonus",  # added to its attack rolls with missiles
    "scroll_use",  # the level from which it reads arcane scrolls
    "turn_undead",  # it turns the undead
]

SAVE_TRAITS: dict[SaveCategory, Trait] = {
    "death": "save_death",
    "wands": "save_wands",
    "paralysis": "save_paralysis",
    "breath": "save_breath",
    "spells": "save_spells",
}
# By element.
RESISTANCES: dict[str | None, Trait] = {"cold": "resist_cold", "fire": "resist_fire"}
