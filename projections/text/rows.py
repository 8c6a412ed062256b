"""A class, a spell or an item of the catalog, and a monster's powers, as lines for a referee."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import msgspec

from delvelog.domain.content.power_words import lasting_in_words, power_in_words, rounds_in_words, special_in_words
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.trait_words import traits_in_words


def _each(pattern: str, by: str = ", ") -> Callable[[Mapping[str, int]], str]:
    return lambda figures: by.join(pattern.format(*pair) for pair in figures.items())


def _scores(least: Mapping[str, int]) -> str:
    return " and ".join(f"{ability.upper()} {score}" for ability, score in least.items())


def _abilities(abilities: tuple[str, ...]) -> str:
    return ", ".join(abilities).upper() or "none"


def _xp_bonuses(bonuses: tuple[tuple[int, Mapping[str, int]], ...]) -> str:
    return "; ".join(f"{percent:+}% with at least {_scores(least)}" for percent, least in bonuses)


# A field's heading, with a pattern or a function for its value. Any other field reads well as it stands.
_FIELDS: dict[str, tuple[str, str | Callable[[Any], str]]] = {
    "hit_die": ("hit die", "d{}"),
    "hp_past_ninth": ("after level 9", "{:+} hp a level"),
    "prime_requisites": ("prime requisites", _abilities),
    "never_lowered": ("never lowered", _abilities),
    "minimums": ("requires", _scores),
    "xp_bonuses": ("XP bonus", _xp_bonuses),
    "senses": ("chances", _each("{} {} in 6")),
    "traits": ("abilities", traits_in_words),
    "reversed_name": ("reversed", "{}"),
    "cost_gp": ("cost", "{:,} gp"),
    "lot": ("sold", "{} at a time"),
    "weight": ("weight in coins", "{:,}"),
    "ranges": ("short, medium and long range", lambda feet: f"{' / '.join(map(str, feet))} feet"),
    "ac": ("armour class, or a shield's bonus", "{}"),
    "burn_turns": ("burns for", "{} turns"),
    "harms_as": ("damage counts as", ", ".join),
    "base": ("a kind of", "{}"),
    "looks": ("looks like", "{}"),
    "bonus": ("bonus", "{:+}"),
    "versus": ("bonus against", _each("{} {:+}")),
    "thrown_by": ("thrown by", _each("{}, {} feet", "; ")),
    "deceives": ("deceives", "using it does not show what it is"),
    "users": ("used by", lambda who: "any caster" if who == "caster" else f"{who} casters"),
    "worn": ("while worn or held", lasting_in_words),
    "on_hit": ("on a hit", power_in_words),
    "wait": ("between uses", rounds_in_words),
    "per_target": ("that wait", "is for each creature"),
    "spells": ("spells held", "{}"),
    "spell_ids": ("spells held", ", ".join),
    "any_user_wields": ("as a weapon", "open to whoever can use it"),
    "sounds": ("in silence", "does not work"),
    "instant": ("lasts", "no time, and mixes safely"),
    "ruling": ("to be ruled on", "{}"),
}
_MODES = ("modes", "reversed_modes", "uses")
_SKILLS = {"hear_noise": "{} {} in 6"}


def row_lines(row: object) -> Iterator[str]:
    """All but its id, its name and a class's ranks. A field at its default is left out."""
    for field in msgspec.to_builtins(row):
        value = getattr(row, field)
        if field in _MODES:
            yield f"{_words(field)}:"
            yield from (f"  {_words(mode)}: {power_in_words(power)}" for mode, power in value.items())
        elif field not in ("id", "name", "ranks"):
            heading, phrase = _FIELDS.get(field, (field, _words))
            yield _words(f"{heading}: {phrase.format(value) if isinstance(phrase, str) else phrase(value)}")


def power_lines(powers: MonsterPowers) -> Iterator[str]:
    for special in powers.specials:
        yield f"{_words(special.name)}, {special_in_words(special)}"
    if traits := traits_in_words(powers.traits):
        yield f"abilities: {traits}"
    if powers.spells:
        chance = f" ({powers.spells_percent}% of them)" * (powers.spells_percent < 100)
        yield f"arcane spells{chance}: " + ", ".join(f"{n} of level {at}" for at, n in enumerate(powers.spells, 1))


def skills_in_words(skills: Mapping[str, int]) -> str:
    return _words([_SKILLS.get(skill, "{} {}%").format(skill, chance) for skill, chance in skills.items()])


def _words(value: object) -> str:
    match value:
        case tuple() | list():
            return ", ".join(map(_words, value))
        case bool():
            return "yes" if value else "no"
    return str(value).replace("_", " ")
