"""What a word may stand for, in each field of a command.

Names come from the view, the options and the SRD alone, so a player's can give away nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import DIRECTIONS, FILLERS, fits, is_whole, words
from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import STEPS
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.rows.transport import TRANSPORT
from delvelog.domain.rules.play import Option
from delvelog.projections.text.scenery import in_use, positions, spell_name
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.sheets import MemberView, name_of_one

MEMBER_FIELDS = (
    "character_id",
    "character_ids",
    "recipient_id",
    "employer_id",
    "replacement_id",
    "give_to",
    "order",
    "member_id",
    "from_id",
    "caster_id",
)
LONGEST_NAME = 10
_SAVES = {
    "poison": "death",
    "petrify": "paralysis",
    "petrification": "paralysis",
    "stone": "paralysis",
    "magic": "spells",
}


class Referent(NamedTuple):
    text: str
    value: object
    # What is at hand wins over what is only in the catalog: with a short sword in the pack, "sword" means that.
    at_hand: bool = True
    # Whether it must be typed in full.
    in_full: bool = False


class Found(NamedTuple):
    """How many tokens name something, how well, and all that they name equally well."""

    length: int
    at_hand: bool
    exact: bool
    values: tuple[object, ...]


def find(tokens: Sequence[str], names: Sequence[Referent]) -> Found | None:
    """The longest run at the start of `tokens` that names something."""
    best = None
    for length in range(1, min(len(tokens), LONGEST_NAME) + 1):
        typed = words(" ".join(tokens[:length]))
        names = [each for each in names if fits(typed, words(each.text))]
        whole = typed and typed[0] not in FILLERS and typed[-1] not in FILLERS and not typed[0].isdecimal()
        ranks = {each: (each.at_hand, is_whole(typed, words(each.text))) for each in names}
        ranks = {each: rank for each, rank in ranks.items() if typed and (rank[1] or (whole and not each.in_full))}
        if ranks:
            top = max(ranks.values())
            best = Found(length, *top, tuple(dict.fromkeys(each.value for each in ranks if ranks[each] == top)))
    return best


def members(view: PlayerView) -> list[Referent]:
    by_class = [Referent(each.class_id, each.id, at_hand=False, in_full=True) for each in view.party]
    return [Referent(text, each.id) for each in view.party for text in (each.name, each.id)] + by_class


def choices(values: Iterable[object]) -> list[Referent]:
    """The names of a field that takes one of a few words."""
    named = [Referent(str(each), each) for each in values]
    other_words = DIRECTIONS | _SAVES if Referent("wands", "wands") in named else DIRECTIONS
    return named + [Referent(word, value) for word, value in other_words.items() if Referent(value, value) in named]


def for_field(field: str, kind: type[cmd.Command], now: Situation, owner: MemberView | None) -> list[Referent]:
    """`owner` is the member who acts, if one was named."""
    view, options = now.view, now.options_of(kind)
    owners = [owner] if owner else view.party
    if field == "character_id" and kind is cmd.SavingThrow:
        return _targets(now, wide=False)
    if kind in (cmd.Rejoin, cmd.CarryOn) and field in MEMBER_FIELDS:
        return _rows(((each.id, each.name) for each in view.waiting), at_hand=True)
    if kind is cmd.TakeItems and field == "item_ids":
        return _carried([each for each in view.party if each is not owner], kind)
    if kind is cmd.UnloadBaggage and field == "item_ids":
        return _baggage(view)
    if field == "transport_id":
        owned = {each.kind for each in view.journey.transport} if view.journey and kind is not cmd.BuyTransport else ()
        return [Referent(text, key, key in owned) for key, row in TRANSPORT.items() for text in (row.name, key)]
    if field == "applicant_id":
        return _rows(((each.id, each.name) for each in view.applicants), at_hand=True)
    if field in ("door_spell", "starting_spell_ids", "spell_ids"):
        return _rows((each.id, each.name) for each in now.spells.values() if each.tradition == "arcane")
    if field == "class_id" and kind is cmd.EnrolRecruit:
        return _rows((each.id, each.name) for each in now.catalog.classes.values())
    if field in MEMBER_FIELDS:
        return members(view)
    if field in ("item_id", "item_ids", "weapon_id"):
        carried = [] if kind in (cmd.PurchaseEquipment, cmd.GrantItem) else _carried(owners, kind)
        return carried + _stock(kind, now.catalog) + _offered(field, options, at_hand=False)
    if field in ("spell_id", "selections"):
        return _spells(owners, options, now.spells)
    if field in ("target_id", "targets"):
        return _targets(now, field == "targets")
    if field in ("group_id", "target_group_id"):
        return _groups(view)
    if field == "template_id":
        # A wolf is a Normal Wolf.
        return _rows((each.id, each.name.removeprefix("Normal ")) for each in now.catalog.monsters.values())
    named: list[tuple[str, str]] = []
    if field == "dungeon_id":
        named = [(each.id, each.name) for each in view.adventure.dungeons]
    elif field == "feature_id" and view.surroundings:
        named = [(each, each) for each in positions(view.surroundings)]
        named += [("pile", "floor")] if view.surroundings.pile else []
    elif field == "feature_id":
        named = [(each.feature_id, each.feature_id) for each in view.town_features]
    elif field == "quest_id":
        named = [(each.id, each.name) for each in view.quests]
    elif field == "objective_id":
        named = [(each.id, each.name) for quest in view.quests for each in quest.objectives]
    return _rows(named, at_hand=True) + _offered(field, options, at_hand=True)


def _rows(rows: Iterable[tuple[str, str]], *, at_hand: bool = False) -> list[Referent]:
    return [Referent(text, row_id, at_hand) for row_id, name in rows for text in (name, row_id)]


def _offered(field: str, options: Sequence[Option], *, at_hand: bool) -> list[Referent]:
    held = (getattr(each.command, field) for each in options)
    values = (
        value for each in held for value in (each if isinstance(each, tuple) else [each]) if isinstance(value, str)
    )
    return [Referent(str(each), each, at_hand) for each in dict.fromkeys(values)]


def _carried(owners: Sequence[MemberView], kind: type[cmd.Command]) -> list[Referent]:
    rows = []
    for member in owners:
        holding = member.banked if kind is cmd.Withdraw else member.inventory
        used = [] if kind in (cmd.Withdraw, cmd.EquipItem) else in_use(member)
        for item in used if kind is cmd.UnequipItem else (*used, *holding.items):
            rows += [(item.item_id, name_of_one(item)), (item.item_id, item.name)]
        if used and (suit := member.inventory.worn_armour):
            rows += [(suit.item_id, "armour"), (suit.item_id, "armor")]
        rows += [(each.instance_id, each.name or each.kind) for each in holding.valuables]
    return _rows(rows, at_hand=True)


def _baggage(view: PlayerView) -> list[Referent]:
    if not view.journey or not (baggage := view.journey.baggage):
        return []
    rows = [(item.item_id, name) for item in baggage.items for name in (name_of_one(item), item.name)]
    return _rows(rows + [(each.instance_id, each.name or each.kind) for each in baggage.valuables], at_hand=True)


def _stock(kind: type[cmd.Command], catalog: Catalog) -> list[Referent]:
    if kind is cmd.GrantItem:
        return _rows(
            (each.id, each.name) for rows in (catalog.equipment, catalog.magic_items) for each in rows.values()
        )
    return _rows((each.id, each.name) for each in srd().equipment.values())


def _spells(owners: Sequence[MemberView], options: Sequence[Option], spells: Mapping[str, Spell]) -> list[Referent]:
    """Each stands for a spell in one of its two forms."""
    known = [each for member in owners for each in member.spell_book]
    known += [each.spell_id for member in owners for each in member.memorized_spells]
    for option in options:
        known += [each.spell_id for each in getattr(option.command, "selections", ())]
        known += filter(None, [getattr(option.command, "spell_id", None)])
    named = []
    for spell_id in dict.fromkeys([*known, *srd().spells]):
        forms = [(spell_name(spells, spell_id), False), (spell_id, False)]
        if spell_id in spells and spells[spell_id].reversed_name:
            forms.append((spell_name(spells, spell_id, reverse=True), True))
        named += [Referent(text, cmd.MemorizedSpell(spell_id, reverse), spell_id in known) for text, reverse in forms]
    return named


def _groups(view: PlayerView) -> list[Referent]:
    groups = view.encounter.groups if view.encounter else ()
    return _rows(((each.id, each.label) for each in groups), at_hand=True)


def _targets(now: Situation, wide: bool) -> list[Referent]:
    """A spell may also be aimed at a whole group, or in a direction."""
    view = now.view
    groups = view.encounter.groups if view.encounter else ()
    foes = [foe for group in groups for foe in group.monsters]
    others = [each.id for each in foes] + [each.id for each in view.followers]
    others += view.encounter.allies if view.encounter else ()
    named = members(view) + [Referent("leader", each.id) for each in foes if each.leader]
    named += _rows((each, now.names.get(each, each)) for each in others)
    return named + (_groups(view) + choices(STEPS) if wide else [])
