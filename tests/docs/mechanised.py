"""docs/mechanised.md, from the catalog."""

from msgspec.structs import replace

from delvelog.domain.content.catalog import srd
from delvelog.domain.content.power_words import power_in_words, special_in_words
from delvelog.domain.content.rows.monster_notes import monster_notes
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.trait_words import traits_in_words
from tests.docs.markdown import table


def modes(powers):
    engine = [
        f"`{mode}`: {power_in_words(replace(power, ruling=None))}"
        for mode, power in powers.items()
        if power.does != "referee"
    ]
    referee = [
        f"`{mode}`: {power.ruling or 'all of it'}"
        for mode, power in powers.items()
        if power.does == "referee" or power.ruling
    ]
    return engine, referee


def spell_row(spell):
    (engine, referee), (back, back_referee) = modes(spell.modes), modes(spell.reversed_modes)
    engine += [f"reversed {each}" for each in back]
    referee += [f"reversed {each}" for each in back_referee]
    return f"`{spell.id}`", f"{spell.tradition} {spell.level}", "<br>".join(engine), "<br>".join(referee)


def traits(figures):
    return [traits_in_words(figures)] * bool(figures)


def item_row(item):
    uses, referee = modes(item.uses)
    engine = [f"{item.bonus:+}"] * bool(item.bonus) + [f"{bonus:+} vs {kind}" for kind, bonus in item.versus.items()]
    engine += [f"worn: {each}" for each in traits(item.worn.traits)] if item.worn else []
    engine += [f"on a hit: {power_in_words(item.on_hit)}"] if item.on_hit else []
    engine += [f"spells held: {item.spells}"] * bool(item.spells)
    referee += [f"when equipped: {item.ruling}"] * bool(item.ruling)
    return f"`{item.id}`", "<br>".join(engine + uses), "<br>".join(referee)


def nature(gifts):
    engine = [f"`{each.name}`, {special_in_words(each)}" for each in gifts.specials] + traits(gifts.traits)
    engine += [f"spells by level: {', '.join(map(str, gifts.spells))}"] * bool(gifts.spells)
    engine += [f"{name} to {feet} feet" for name, feet in gifts.missiles.items()]
    engine += [f"attacks {' or '.join(gifts.hates)} on sight".replace("_", " ")] * bool(gifts.hates)
    engine += [f"`{each.name}`: {each.bonus:+} to hit" for each in gifts.attack_bonuses]
    engine += [f"{name} in {percent}% of rounds" for name, percent in gifts.favours.items()]
    engine += [f"when {condition}: {traits(figures)[0]}" for condition, figures in gifts.suffers.items()]
    engine += [f"`{bonus.name}`: morale {bonus.score}"] if (bonus := gifts.morale_bonus) else []
    engine += [f"surprised on {gifts.surprised_on} in 6"] * (gifts.surprised_on != 2)
    engine += ["chases whoever runs"] * gifts.chases
    return engine + [f"carries {gifts.carries_gp} gp"] * bool(gifts.carries_gp)


def monster_row(monster):
    engine = nature(srd().monster_powers.get(monster.id, MonsterPowers()))
    notes = monster_notes().get(monster.id, ())
    referee = [f"{note.trait} ({note.when.replace('_', ' ')})" for note in notes]
    return f"`{monster.id}`", "<br>".join(engine), "<br>".join(referee)


def resolved_spells():
    return sum(any(power.does != "referee" for power in spell.modes.values()) for spell in srd().spells.values())


def working_items():
    return sum(item.is_mechanised for item in srd().magic_items.values())


def page():
    monsters = [row for row in map(monster_row, srd().monsters.values()) if row[1] or row[2]]
    return f"""# What the engine resolves

`make docs` writes this page from the catalog. For whatever is in a Referee column, the referee gets an
`adjudication.ruling_needed` event at the moment when it matters.
[Magic](play/magic.md) gives the rulings behind the rest.

## Spells

The engine resolves at least one mode of {resolved_spells()} of the {len(srd().spells)} spells.

{table(("Spell", "List", "Engine", "Referee"), *map(spell_row, srd().spells.values()))}

## Magic items

{working_items()} of the {len(srd().magic_items)} items work without a referee, in whole or in part.

{table(("Item", "Engine", "Referee"), *map(item_row, srd().magic_items.values()))}

## Monsters

{sum(bool(row[1]) for row in monsters)} monsters have traits that the engine plays, besides the immunities, surprise and
leaders of their figures. The Referee column names each other trait on a monster's page, and when it is told.
What is told at the first meeting is background: it comes in `adjudication.monster_introduced`, and asks for no ruling.

{table(("Monster", "Engine", "Referee"), *monsters)}
"""
