"""docs/mechanised.md, from the catalog."""

from delvelog.domain.content.catalog import srd
from tests.docs.markdown import table


def modes(powers):
    engine = [f"`{mode}`: {power.summary}" for mode, power in powers.items() if power.does != "referee"]
    return engine, [f"`{mode}`" for mode, power in powers.items() if power.does == "referee"]


def spell_row(spell):
    (engine, referee), (back, back_referee) = modes(spell.modes), modes(spell.reversed_modes)
    engine += [f"reversed {each}" for each in back]
    referee += [f"reversed {each}" for each in back_referee]
    return f"`{spell.id}`", f"{spell.tradition} {spell.level}", "<br>".join(engine), ", ".join(referee)


def traits(figures):
    return [", ".join(f"{name} {value}".replace("_", " ") for name, value in figures.items())] * bool(figures)


def item_row(item):
    uses, referee = modes(item.uses)
    engine = [f"{item.bonus:+}"] * bool(item.bonus) + [f"{bonus:+} vs {kind}" for kind, bonus in item.versus.items()]
    engine += [f"worn: {each}" for each in traits(item.worn.traits)] if item.worn else []
    engine += [f"on a hit: {item.on_hit.summary}"] if item.on_hit else []
    engine += [f"spells held: {item.spells}"] * bool(item.spells)
    return f"`{item.id}`", "<br>".join(engine + uses), ", ".join(referee)


def monster_row(gifts):
    engine = [f"`{each.name}` ({each.when}): {each.power.summary}" for each in gifts.specials] + traits(gifts.traits)
    engine += [f"spells by level: {', '.join(map(str, gifts.spells))}"] * bool(gifts.spells)
    engine += [f"{name} to {feet} feet" for name, feet in gifts.missiles.items()]
    return f"`{gifts.id}`", "<br>".join(engine), "; ".join(gifts.unsettled)


def resolved_spells():
    return sum(any(power.does != "referee" for power in spell.modes.values()) for spell in srd().spells.values())


def working_items():
    return sum(item.is_mechanised for item in srd().magic_items.values())


def page():
    monsters = [row for row in map(monster_row, srd().monster_powers.values()) if row[1] or row[2]]
    return f"""# What the engine resolves

`make docs` writes this page from the catalog. Whatever is in a Referee column is accepted,
spends what it should, and asks for a ruling. [Magic](magic.md) gives the rulings behind the rest.

## Spells

The engine resolves at least one mode of {resolved_spells()} of the {len(srd().spells)} spells.

{table(("Spell", "List", "Engine", "Referee"), *map(spell_row, srd().spells.values()))}

## Magic items

{working_items()} of the {len(srd().magic_items)} items work without a referee, in whole or in part.

{table(("Item", "Engine", "Referee"), *map(item_row, srd().magic_items.values()))}

## Monsters

{sum(bool(row[1]) for row in monsters)} monsters use special powers in battle, besides the immunities of their figures.

{table(("Monster", "Engine", "Referee"), *monsters)}
"""
