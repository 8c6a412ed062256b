"""The SRD's Random Room Stocking, from *Designing a Dungeon*."""

from random import Random

from msgspec.structs import replace

from delvelog.domain.adventure.document import (
    Area,
    AreaTreasure,
    Feature,
    KeyedEncounter,
    KeyedMonster,
    Trap,
)
from delvelog.domain.content.hazards import TrapEffect, TrapSave
from delvelog.domain.content.rows.encounters import encounter_table

# The SRD's sixth is a slide, which needs a mapped level below.
_ROOM_TRAPS = (
    TrapEffect(damage_dice="1d10", save=TrapSave("paralysis"), manual="A block falls from the ceiling."),
    TrapEffect(kills=True, poison=True, save=TrapSave("death"), manual="Poisonous gas fills the room."),
    TrapEffect(manual="A mist rises. It looks like poison gas, and is harmless."),
    TrapEffect(fall_feet=10, manual="A pit opens underfoot."),
    TrapEffect(damage_dice="1d8", manual="A scything blade swings from the ceiling."),
)
# What players see, and what the referee makes of it.
_SPECIALS = (
    ("A cord runs along the wall.", "An alarm, which draws the nearest monsters."),
    ("A suit of armour stands on a plinth.", "It comes to life, and attacks whoever disturbs it."),
    ("A great block is set in the ceiling.", "It falls, and bars the way back."),
    ("An archway shimmers in the wall.", "It is an illusion."),
    ("A groove runs all round the floor.", "The doors lock, and the room turns, rises or sinks."),
    ("A fountain plays in a basin.", "Its water has a magical effect of your choosing."),
    ("A ring of runes is cut in the floor.", "It teleports to another room."),
    ("An iron ring is set in a flagstone.", "A trapdoor to a hidden place."),
    ("A stone face looks out of the wall.", "It speaks, or moans."),
)


def stocked(area: Area, level: int, dice: Random) -> Area:
    """The treasure itself is rolled in play, when the party comes to it."""
    contents, luck = dice.randint(1, 6), dice.randint(1, 6)
    unguarded = AreaTreasure(unguarded=True)
    if contents <= 2:
        return replace(area, treasure=unguarded if luck <= 1 else None)
    if contents <= 4:
        # An area can't hold a party of adventurers.
        row = dice.choice([row for row in encounter_table(level) if row.monster_ids])
        monsters = KeyedMonster(dice.choice(row.monster_ids), row.count)
        return replace(area, encounter=KeyedEncounter((monsters,), hoard=luck <= 3))
    if contents == 5:
        sight, secret = dice.choice(_SPECIALS)
        return replace(area, features=(Feature(f"{area.id}-special", "custom", sight, referee_notes=secret),))
    effect = dice.choice(_ROOM_TRAPS)
    trap = Trap("room", "enter", effect, "party" if effect.poison else "triggerer")
    return replace(area, trap=trap, treasure=unguarded if luck <= 2 else None)
