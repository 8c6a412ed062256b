"""Each trait on a monster's page is played by the engine, or told to the referee."""

import re

from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.monster_notes import monster_notes
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.rows.monsters import Defences


def special(name):
    return lambda kind, powers: any(name in each.name for each in powers.specials)


def marked(*names):
    return lambda kind, powers: not powers.traits.keys().isdisjoint(names)


# What must be in a monster's rows for a heading to count as played, where no power of its own bears that name.
PLAYED = {
    r"(?i).*(leader|king|chieftain|master).*": lambda kind, powers: kind.leaders,
    r"(?i).*immunity|Undead|Damage reduction": lambda kind, powers: kind.defences != Defences(),
    r"Hate .*|Hateful|Aggressive|Ravenous|Guardians|Racial animosity": lambda kind, powers: powers.hates,
    r"Hoard": lambda kind, powers: kind.treasure,
    r"Surprise": lambda kind, powers: kind.surprises > 2,
    r"Keen sight and smell": lambda kind, powers: powers.surprised_on == 1,
    r"Morale|Strength in numbers": lambda kind, powers: powers.morale_bonus,
    r"(Rock|Boulder) throwing|Tail spikes": lambda kind, powers: powers.missiles,
    r"Spells|Language and spells": lambda kind, powers: powers.spells,
    r"Pursuit": lambda kind, powers: powers.chases,
    r"Sack": lambda kind, powers: powers.carries_gp,
    r"Pack": lambda kind, powers: kind.routines[0][0].name.endswith("per pack"),
    r"Power level|Lesser|Intermediate|Greater": lambda kind, powers: kind.hit_dice in (8, 12, 16),
    r"Petrifying touch|Petrification|Averting eyes": special("petrif"),
    r"Attack pattern|Fire breath": special("breath_weapon"),
    r"Removing": special("consume_flesh"),
    r"Detach(ing)?": special("blood"),
    r"Suckers": special("grab"),
    r"Echolocation|Detect invisible creatures": marked("see_invisible"),
    r"Attack penalty|Dive attack": marked("attack", "first_attack"),
    r"Initiative": marked("initiative", "first_initiative"),
    r"Flammable": marked("resist_fire"),
    r"Magic resistance|Save bonus": marked("save", "save_spells"),
    r"(Disabling h|H)eads": marked("heads"),
    r"Die after attacking": marked("dies_on_hit"),
    r"Invisible": marked("hidden_rounds"),
    r"Displacement": marked("displaced"),
    r"Regeneration|Return from death|Fire and acid": marked("regenerates"),
}


def headings(text):
    return re.findall(r"^- +\*\*(.+?):?\*\*(?! See main)", text, flags=re.MULTILINE)


def named(name):
    def bare(each):
        return re.sub(r" \(.*", "", each)

    return [kind for kind in srd().monsters.values() if bare(kind.name) == bare(name)]


def traits_by_monster(folder):
    """What heads a page holds for all of its monsters."""
    for path in folder.glob("*.md"):
        if "| Morale |" in (page := path.read_text(encoding="utf-8")):
            head, *sections = re.split(r"^## ", page.removeprefix("# "), flags=re.MULTILINE)
            for section in (each for each in (head, *sections) if "| Morale |" in each):
                for kind in named(section.splitlines()[0]):
                    yield kind, {*headings(head), *headings(section)}


def is_accounted_for(kind, heading):
    powers = srd().monster_powers.get(kind.id, MonsterPowers())
    return (
        any(note.trait == heading for note in monster_notes().get(kind.id, ()))
        or any(each.name == heading.lower().replace(" ", "_") for each in (*powers.specials, *powers.attack_bonuses))
        or any(re.fullmatch(pattern, heading) and holds(kind, powers) for pattern, holds in PLAYED.items())
    )


def test_no_trait_is_silently_left_out(corpus):
    traits = list(traits_by_monster(corpus.parent / "srd"))
    assert {kind.id for kind, _ in traits} == set(srd().monsters)
    assert [(kind.id, each) for kind, its in traits for each in sorted(its) if not is_accounted_for(kind, each)] == []


def test_each_note_is_of_a_monster_of_the_catalog():
    assert set(monster_notes()) <= set(srd().monsters)
