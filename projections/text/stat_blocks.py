"""A monster's figures, in the order and the notation of the rule book."""

from collections.abc import Iterator, Mapping

from delvelog.domain.content.rows.monsters import Attack, Defences, Leader, Monster
from delvelog.domain.content.terms import SaveCategory

_DEFENCES = {
    "harmed_only_by": "Harmed only by",
    "immune": "Unharmed by",
    "immune_unless_magical": "Unless it is magical, unharmed by",
    "half_damage": "Half damage from",
    "never": "Can't be",
    "always_saves": "Always saves against",
}


def stat_block(monster: Monster) -> Iterator[tuple[str, str]]:
    """Each line's heading and text."""
    yield "Armour Class", "No hit roll needed" if monster.ac is None else _both_ways(monster.ac)
    yield "Hit Dice", _hit_dice(monster)
    yield "Attacks", "; or ".join(", ".join(map(_attack, routine)) for routine in monster.routines) or "None"
    yield "THAC0", f"{monster.thac0} [{19 - monster.thac0:+}]"
    yield "Movement", _rate(monster.movement) + (f" / {_rate(monster.flying)} flying" if monster.flying else "")
    yield "Saving Throws", saves_in_words(monster.saves)
    yield "Morale", _morale(monster)
    yield "Alignment", " or ".join(each.capitalize() for each in monster.alignments)
    yield "XP", f"{monster.xp:,}"
    yield (
        "Number Appearing",
        monster.number_appearing + (f" ({monster.lair_size} in its lair)" if monster.lair_size else ""),
    )
    hoard = [*monster.treasure, *[f"{monster.lair_gp:,} gp"] * bool(monster.lair_gp)]
    yield (
        "Treasure Type",
        " + ".join(hoard) + " (in the wilderness only)" * monster.hoards_outdoors if hoard else "None",
    )
    if monster.surprises != 2:
        yield "Surprise", f"It surprises on {monster.surprises} in 6"
    if monster.tags:
        yield "Kind", _words(", ".join(monster.tags)).capitalize()
    if defences := "; ".join(_defences(monster.defences)):
        yield "Defences", defences
    for leader in monster.leaders:
        yield leader.title.capitalize(), _leader(leader)


def saves_in_words(saves: Mapping[SaveCategory, int]) -> str:
    return " ".join(f"{kind[0].upper()}{score}" for kind, score in saves.items())


def _both_ways(descending: int) -> str:
    return f"{descending} [{19 - descending}]"


def _hit_dice(monster: Monster) -> str:
    stars = "*" * monster.stars
    if monster.fixed_hp is not None and not monster.hit_dice:
        return f"{monster.fixed_hp} hp{stars}"
    dice = "½" if (monster.hit_dice, monster.hit_die) == (1, 4) else str(monster.hit_dice)
    average = monster.fixed_hp or max(1, monster.hit_dice * (monster.hit_die + 1) // 2 + monster.hp_bonus)
    return f"{dice}{f'{monster.hp_bonus:+}' if monster.hp_bonus else ''}{stars} ({average} hp)"


def _attack(attack: Attack) -> str:
    harm = " + ".join(filter(None, (attack.damage, *attack.effects)))
    return _words(f"{attack.count} \N{MULTIPLICATION SIGN} {attack.name}" + (f" ({harm})" if harm else ""))


def _rate(feet: int) -> str:
    return f"{feet}' ({feet // 3}')"


def _morale(monster: Monster) -> str:
    led = monster.morale_led or max((each.traits.get("leads", 0) for each in monster.leaders), default=0)
    others = {"with a leader": led, "in its lair": monster.morale_in_lair, "facing fire": monster.morale_facing_fire}
    cases = ", ".join(f"{score} {when}" for when, score in others.items() if score)
    return f"{monster.morale} ({cases})" if cases else str(monster.morale)


def _defences(defences: Defences) -> Iterator[str]:
    for field, heading in _DEFENCES.items():
        if kinds := getattr(defences, field):
            yield f"{heading} {_words(' or '.join(kinds))}"


def _leader(leader: Leader) -> str:
    """Such as "1 in a lair of 9 or more: 4 HD, 15 hp, THAC0 16, +2 damage, 75 XP"."""
    group = "lair" if leader.lair_only else "group"
    where = (
        f"for every {leader.group_size} in a {group}"
        if leader.repeats
        else f"in a {group} of {leader.group_size} or more"
    )
    levels = " or ".join(map(str, leader.levels))
    figures = [
        f"a level {levels} {_words(leader.class_id)}" if leader.class_id else f"{levels} HD",
        leader.hit_points and f"{leader.hit_points} hp",
        *(_trait(trait, value) for trait, value in leader.traits.items() if trait != "leads"),
        f"{leader.xp:,} XP" if leader.xp else None,
        leader.unsettled,
    ]
    return f"{leader.count} {where}: {', '.join(filter(None, figures))}"


def _trait(trait: str, value: int) -> str:
    return f"{trait.upper()} {value}" if trait in ("thac0", "ac") else f"{value:+} {_words(trait)}"


def _words(text: str) -> str:
    return text.replace("_", " ")
