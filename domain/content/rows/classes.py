"""Character classes."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.values import Amount, Id, Ids, Terse, Text, about
from delvelog.domain.content.rows.figures import Percent, RollBonus, Score, Tally
from delvelog.domain.content.rows.traits import ClassTrait
from delvelog.domain.content.terms import Ability, SaveCategory

Tradition = Literal["arcane", "divine"]
NORMAL_HUMAN = "normal_human"
SKILLS = ("climb", "find_traps", "hear_noise", "hide", "move_silently", "open_locks", "pick_pockets")
SENSES = ("hide", "listen", "secret_doors", "room_traps", "construction")

_Roll = Annotated[int, Meta(ge=1, le=20)]


class Rank(Terse, frozen=True):
    """One level of a class."""

    xp: Annotated[Amount, about("The XP at which it is reached.")]
    thac0: Annotated[_Roll, about("The roll that hits armour class 0.")]
    saves: Annotated[dict[SaveCategory, _Roll], Meta(min_length=5), about("The roll needed for each of the five.")]
    spells: Annotated[
        tuple[Annotated[int, Meta(ge=0, le=20)], ...], Meta(max_length=6), about("Slots, for spell levels 1 to 6.")
    ] = ()
    skills: Annotated[
        dict[str, Tally], about(f"Percentages, but `hear_noise` is a chance in six. Any of {', '.join(SKILLS)}.")
    ] = {}


class CharacterClass(Terse, frozen=True):
    """A class, with a rank for each of its levels."""

    id: Annotated[Id, about("What a character's `class_id` names.")]
    name: Annotated[Id, about("What people call it.")]
    race: Annotated[Id, about("The race of those who are rolled in it.")]
    hit_die: Annotated[int, Meta(ge=3, le=20), about("The sides of the die that is rolled for levels 1 to 9.")]
    hp_past_ninth: Annotated[Percent, about("The hit points that each later level gives.")]
    prime_requisites: Annotated[tuple[Ability, ...], about("The abilities that speed or slow its XP.")]
    languages: Annotated[Ids, about("Those that all of its members speak.")]
    ranks: Annotated[tuple[Rank, ...], Meta(min_length=1, max_length=36), about("Its levels, from the first.")]
    minimums: Annotated[dict[Ability, Score], about("The least scores with which one is rolled.")] = {}
    never_lowered: Annotated[tuple[Ability, ...], about("Scores that can't be traded away at creation.")] = ()
    xp_bonuses: Annotated[
        tuple[tuple[RollBonus, dict[Ability, Score]], ...],
        Meta(max_length=20),
        about("Percentages and the scores that earn them, best first. Without any, a lone prime requisite decides."),
    ] = ()
    armour: Annotated[Literal["any", "light", "none"], about("The armour that it may wear.")] = "any"
    shields: Annotated[bool, about("Whether it may carry a shield.")] = True
    only_weapons: Annotated[Ids, about("If any are named, it may use no other weapon.")] = ()
    barred_weapons: Annotated[Ids, about("Weapons that it may not use.")] = ()
    magic: Annotated[Tradition | None, about("An arcane caster keeps a spell book, and a divine one prays.")] = None
    senses: Annotated[
        dict[str, Annotated[int, Meta(ge=0, le=6)]], about(f"Its own chances in six, for any of {', '.join(SENSES)}.")
    ] = {}
    traits: Annotated[dict[ClassTrait, Tally], about("Its gifts, each with its figure, or 1 if it has none.")] = {}
    spell_list: Annotated[Id | None, about("It casts the spells that name this list, in place of the usual.")] = None
    ruling: Annotated[Text | None, about("What the engine leaves out. The referee is told when one joins.")] = None
    first_level: Annotated[
        Literal[0, 1], about("With 0 it has one rank, as a normal human does, and takes up a class once it earns XP.")
    ] = 1
