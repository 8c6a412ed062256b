"""Items and monsters as authors write them, in osrlib's shapes, and their reading as catalog rows.

A field that was once required takes None as its default, for the reason given in `adventure/document.py`.
"""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Amount, Frozen, Id, Integer, Name, Prose, Quantity, Terse, about
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.equipment import Equipment, Quality
from delvelog.domain.content.rows.monsters import Attack, Defences, Monster
from delvelog.domain.content.terms import Alignment, Condition, SaveCategory

Small = Annotated[int, Meta(ge=0, le=1_000)]
Modifier = Annotated[int, Meta(ge=-1_000, le=1_000)]
Params = dict[str, bool | Integer | str | tuple[Integer | str, ...]]

_AT_A_DISTANCE = ("breath_weapon", "petrification", "charm", "charming_gaze")


class RangeBand(Frozen, kw_only=True):
    min_feet: Amount = 0
    max_feet: Amount


class MissileRanges(Frozen):
    short: RangeBand
    medium: RangeBand
    long: RangeBand


class CombatFacet(Frozen):
    damage: str
    qualities: tuple[Quality, ...]
    missile_ranges: MissileRanges | None = None


class ItemTemplate(Frozen):
    item_type: Literal["weapon", "armour", "gear", "ammunition"]
    id: Id
    name: Name
    cost_gp: Amount = 0
    lot_size: Quantity = 1
    weight_coins: Amount = 0
    damage: str | None = None
    qualities: tuple[Quality, ...] = ()
    missile_ranges: MissileRanges | None = None
    material: Literal["standard", "silver"] = "standard"
    ac: Modifier | None = None
    ac_ascending: Modifier | None = None
    ac_bonus: Modifier | None = None
    category: Literal["light", "heavy"] | None = None
    capacity_coins: Amount | None = None
    combat: CombatFacet | None = None
    params: Params = {}
    overrides_applied: tuple[str, ...] = ()
    description: Annotated[Prose, about("What its bearer can read in it, such as the words of a letter.")] = ""
    fired_by: Annotated[tuple[Id, ...], about("For ammunition, the weapons that shoot it.")] = ()
    base: Annotated[Id | None, about("The built-in item that it is a kind of, which `like` sets.")] = None

    def as_row(self) -> Equipment:
        row = self._own_row()
        if not (base := srd().equipment.get(self.base or "")):
            return row
        harms_as = (*row.harms_as, *(each for each in base.harms_as if each != "silver"))
        return replace(row, base=base.id, harms_as=harms_as, burn_turns=base.burn_turns, fuel=base.fuel)

    def _own_row(self) -> Equipment:
        arms = self.combat or self
        bands = arms.missile_ranges
        return Equipment(
            id=self.id,
            name=self.name,
            kind="shield" if self.item_type == "armour" and self.ac is None else self.item_type,
            cost_gp=self.cost_gp,
            lot=self.lot_size,
            weight=self.weight_coins,
            damage=arms.damage,
            qualities=arms.qualities,
            ranges=(bands.short.max_feet, bands.medium.max_feet, bands.long.max_feet) if bands else (),
            harms_as=("silver",) if self.material == "silver" else (),
            ac=(self.ac_bonus or 0) if self.ac is None else self.ac,
            heavy=self.category == "heavy",
            shot_from=self.fired_by,
            description=self.description,
        )


class AcAlternate(Terse):
    ac: Modifier
    ac_ascending: Modifier | None = None
    condition: str = ""


class HitDice(Terse):
    count: Small = 0
    die: Annotated[int, Meta(ge=1, le=100)] = 8
    modifier: Modifier = 0
    asterisks: Small = 0
    average_hp: Amount | None = None
    fixed_hp: Amount | None = None


class MissileSupply(Terse):
    total: Small
    regrows_per_day: Small = 0


class MonsterAttack(Terse):
    name: Id
    count: Annotated[int, Meta(ge=1, le=100)] = 1
    damage: str | None = None
    fixed_damage: Small | None = None
    fixed_damage_options: tuple[Small, ...] = ()
    by_weapon: bool = False
    by_weapon_modifier: Modifier = 0
    effects: tuple[str, ...] = ()
    range_feet: Small | None = None
    small_missile: bool = False
    target_ac: Modifier | None = None
    supply: MissileSupply | None = None

    def as_row(self) -> Attack:
        fixed = self.fixed_damage or next(iter(self.fixed_damage_options), None)
        by_weapon = f"1d6{self.by_weapon_modifier:+}" if self.by_weapon else None
        return Attack(self.name, self.damage or (str(fixed) if fixed else by_weapon), self.count, self.effects)


class AttackRoutine(Terse):
    attacks: Annotated[tuple[MonsterAttack, ...], Meta(min_length=1, max_length=100)]
    use: Annotated[
        Literal["primary", "alternative", "situational", "special"],
        about("A situational routine is left to the referee, and a special one stands for a breath, gaze or spell."),
    ] = "primary"


class Movement(Terse):
    rate_feet: Amount
    encounter_rate_feet: Amount | None = None
    descriptor: str | None = None


class SavingThrows(Terse):
    death: Small
    wands: Small
    paralysis: Small
    breath: Small
    spells: Small


class Saves(Terse):
    values: SavingThrows
    save_as: str | None = None


class MoraleAlternate(Terse):
    score: Small
    condition: str


class Alignments(Terse):
    options: Annotated[tuple[Alignment, ...], Meta(min_length=1)]
    usual: Alignment | None = None


class XpNote(Terse):
    role: str
    xp: Amount


class Number(Terse):
    dice: str | None = None
    fixed: Amount | None = None
    see_below: bool = False

    def as_dice(self) -> str | None:
        """None where it is not given, or is in words. Documents were never refused for that."""
        try:
            text = self.dice or str(self.fixed or "")
            parse_dice(text)
        except InputError:
            return None
        return text


class NumberAppearing(Terse):
    dungeon: Number | None = None
    lair: Number | None = None

    def as_dice(self) -> str | None:
        return next((dice for each in (self.lair, self.dungeon) if each and (dice := each.as_dice())), None)


class TreasureRef(Terse):
    letters: tuple[str, ...] = ()
    parenthetical: tuple[str, ...] = ()
    extra_gp: Amount = 0
    multiplier: Annotated[int, Meta(ge=1, le=100)] = 1
    special: tuple[str, ...] = ()
    see_below: bool = False


class MonsterAbility(Terse):
    tag: Id
    name: Id | None = None
    prose: str | None = None
    manual: bool = False
    params: Params = {}

    @property
    def in_words(self) -> str:
        return f"{self.name or self.tag}: {self.prose or 'the author says no more'}"


class DamageReduction(Terse):
    keys: tuple[str, ...] = ()
    divisor: Small = 2


class EnergyDefence(Terse):
    immunity: Literal["all", "nonmagical"]
    auto_save_magical: bool = False


class MonsterDefences(Terse):
    harmed_only_by: tuple[Literal["silver", "magic", "fire", "cold", "holy"], ...] = ()
    reductions: tuple[DamageReduction, ...] = ()
    energy: dict[str, EnergyDefence] = {}
    condition_immunities: tuple[Condition, ...] = ()

    def as_row(self) -> Defences:
        return Defences(
            harmed_only_by=self.harmed_only_by,
            immune=tuple(element for element, each in self.energy.items() if each.immunity == "all"),
            immune_unless_magical=tuple(element for element, each in self.energy.items() if each.immunity != "all"),
            half_damage=tuple(key for each in self.reductions for key in each.keys or ("all",)),
            never=self.condition_immunities,
            always_saves=tuple(element for element, each in self.energy.items() if each.auto_save_magical),
        )


class MonsterTemplate(Terse, kw_only=True):
    id: Id
    name: Name
    page: str | None = None
    intro: str = ""
    ac: Modifier | None = None
    ac_ascending: Modifier | None = None
    ac_alternates: tuple[AcAlternate, ...] = ()
    attack_roll_required: bool = True
    hit_dice: HitDice
    attacks: tuple[AttackRoutine, ...] = ()
    thac0: Annotated[int, Meta(ge=2, le=20)]
    attack_bonus: Modifier | None = None
    movement: Annotated[tuple[Movement, ...], Meta(min_length=1)]
    saves: Saves
    morale: Annotated[int, Meta(ge=2, le=12)] | None = None
    morale_alternates: tuple[MoraleAlternate, ...] = ()
    alignment: Alignments
    xp: Amount
    xp_notes: tuple[XpNote, ...] = ()
    number_appearing: NumberAppearing | None = None
    treasure: TreasureRef = TreasureRef()
    abilities: tuple[MonsterAbility, ...] = ()
    defenses: MonsterDefences = MonsterDefences()
    categories: tuple[str, ...] = ()
    overrides_applied: tuple[str, ...] = ()
    display_name: Annotated[Name, about("What players are told that it is, if not its `name`.")] = ""
    display_name_plural: Annotated[Name, about("The plural of that, for a host to show.")] = ""
    family_id: Annotated[Name, about("A kind that it shares with its other forms, which magic may name.")] = ""
    intelligent: Annotated[bool | None, about("Left out, it is intelligent if it has a treasure type.")] = None

    player_intro: Annotated[Prose, about("What players are told that they see when they meet it.")] = ""
    appears_as: Annotated[Id | None, about("The monster that players take it for.")] = None
    always_attacks: Annotated[bool, about("It attacks on sight, with no reaction roll.")] = False
    large: Annotated[bool, about("It is bigger than a human, and so a halfling is harder for it to hit.")] = False
    base: Annotated[Id | None, about("The built-in monster whose powers it has too, which `like` sets.")] = None

    def as_row(self) -> Monster:
        row = self._own_row()
        if not (base := srd().monsters.get(self.base or "")):
            return row
        return replace(
            row,
            base=base.id,
            tags=(*row.tags, base.id),
            number_appearing=base.number_appearing,
            lair_size=row.lair_size or base.lair_size,
            surprises=base.surprises,
            hoards_outdoors=base.hoards_outdoors,
            leaders=base.leaders,
            morale_in_lair=row.morale_in_lair or base.morale_in_lair,
        )

    def _morale_when(self, *words: str) -> int | None:
        return next((each.score for each in self.morale_alternates if any(w in each.condition for w in words)), None)

    def _own_row(self) -> Monster:
        dice, treasure = self.hit_dice, self.treasure
        categories: tuple[SaveCategory, ...] = ("death", "wands", "paralysis", "breath", "spells")
        tags = (*self.categories, *(ability.tag for ability in self.abilities if not ability.manual))
        # A breath or a gaze that an ability describes is no blow.
        powers = {"breath", "gaze", "song"} if any(each.tag in _AT_A_DISTANCE for each in self.abilities) else set()
        usual = (routine for routine in self.attacks if routine.use in ("primary", "alternative"))
        clever = bool(treasure.letters or "intelligent" in tags) if self.intelligent is None else self.intelligent
        tags = tuple(
            filter(None, (*(each for each in tags if each != "intelligent"), self.family_id, "large" * self.large))
        )
        routines = (tuple(each.as_row() for each in one.attacks if each.name not in powers) for one in usual)
        return Monster(
            id=self.id,
            name=self.display_name[:1].upper() + self.display_name[1:] or self.name or self.id.replace("_", " "),
            ac=self.ac if self.attack_roll_required else None,
            hit_dice=dice.count,
            hit_die=dice.die,
            hp_bonus=dice.modifier,
            fixed_hp=dice.fixed_hp,
            stars=dice.asterisks,
            thac0=self.thac0,
            routines=tuple(filter(None, routines)),
            movement=next((each for each in self.movement if not each.descriptor), self.movement[0]).rate_feet,
            saves={category: getattr(self.saves.values, category) for category in categories},
            morale=self.morale or 12,
            morale_facing_fire=self._morale_when("fire"),
            alignments=(self.alignment.usual,) if self.alignment.usual else self.alignment.options,
            xp=self.xp,
            treasure="".join(treasure.letters + treasure.parenthetical) * treasure.multiplier,
            lair_gp=treasure.extra_gp,
            tags=tags + (("intelligent",) if clever else ()),
            defences=self.defenses.as_row(),
            flying=max((each.rate_feet for each in self.movement if "fly" in (each.descriptor or "")), default=0),
            lair_size=self.number_appearing.as_dice() if self.number_appearing else None,
            morale_led=self._morale_when("leader", "king", "chieftain"),
            morale_in_lair=self._morale_when("lair"),
            looks=self.player_intro,
        )
