"""Joining, leaving and ordering the party."""

from collections.abc import Callable, Iterable
from itertools import chain, count

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.character import Belongings, CarriedItem, CarriedValuable, Character
from delvelog.domain.content.character_faults import character_faults, instance_ids
from delvelog.domain.content.goods import Equipped, Goods, Inventory, Lot, Valuable
from delvelog.domain.content.homebrew import Homebrew, HomebrewRow, Origin, Rename, by_id, homebrew_of, rows_in
from delvelog.domain.content.sheets import Effect, Enchantment, Sheet
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.content.terms import MAX_PARTY
from delvelog.domain.rules.creatures.effects import attach, effect_from
from delvelog.domain.rules.creatures.figures import able_members, gear
from delvelog.domain.rules.items.guests import possible_ids
from delvelog.domain.rules.items.magic_items import disguises
from delvelog.domain.rules.party.tally import count_in, count_out
from delvelog.domain.rules.play import AT_LEISURE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State
from delvelog.domain.state.references import homebrew_here, renamed, renaming

rules = Rules()

# Stands for the adventure, in the id of a row that came with a character.
BROUGHT = "brought"


@rules.on(cmd.AddMember, AT_LEISURE)
def add_member(state: State, command: cmd.AddMember) -> Rule:
    check_newcomer(state, command.character)
    play = yield
    welcome(play, command.character)


@rules.on(cmd.ReorderParty, AT_LEISURE)
def reorder_party(state: State, command: cmd.ReorderParty) -> Rule:
    require(sorted(command.order) == sorted(state.party), "exploration.party.bad_order")
    able_members(state)
    play = yield
    play.emit(ev.PartyReorderedEvent(command.order))


@rules.options(cmd.ReorderParty, party_only=True)
def reorder_party_options(state: State) -> Options:
    for member in state.party.values():
        others = tuple(each for each in state.party if each != member.id)
        yield Option(f"Put {member.name} at the front", cmd.ReorderParty((member.id, *others)))
        if len(others) > 1:
            yield Option(f"Put {member.name} at the back", cmd.ReorderParty((*others, member.id)))


@rules.on(cmd.SetPartyColumns, AT_LEISURE)
def set_party_columns(state: State, command: cmd.SetPartyColumns) -> Rule:
    columns, most = command.columns, len(state.party)
    is_fit = columns is None or columns == state.columns or 1 <= columns <= most
    require(is_fit, "exploration.party.bad_columns", max_columns=most)
    able_members(state)
    play = yield
    play.emit(ev.ColumnsSetEvent(columns))


@rules.options(cmd.SetPartyColumns)
def set_party_columns_options(state: State) -> Options:
    for columns, words in ((1, "in single file"), (2, "two abreast"), (None, "as many abreast as fit")):
        if columns != state.columns:
            yield Option(f"Stand {words}", cmd.SetPartyColumns(columns))


def check_newcomer(state: State, character: Character) -> None:
    require(character.id is None, "party.add.id_assigned")
    require(not (character.conditions or character.stat_modifiers or character.effects), "party.add.under_effects")
    require(not any(instance_ids(character)), "party.add.carries_instances")
    require(len(state.living) < MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)
    character_faults(character, "$.character", state.catalog).raise_any("the character")


def welcome(play: Play, character: Character) -> Member:
    member = join(play, character, next_member_id(play.state, set()))
    count_in(play, member)
    return member


def admit(play: Play, sheet: Sheet) -> Member:
    """As `welcome`, for one whose sheet was rolled in play."""
    play.emit(ev.MemberAddedEvent(member_id := next_member_id(play.state, set()), sheet))
    count_in(play, play.state.party[member_id])
    return play.state.party[member_id]


def depart(play: Play, member: Member, why: ev.Parting) -> None:
    count_out(play, member)
    if savings := member.banked.everything():
        play.emit(ev.WithdrawnEvent(member.id, savings))
    play.emit(ev.MemberRemovedEvent(member.id, why, member.inventory.everything()))
    play.losses |= bool(member.current_hp) and not play.state.in_town


def next_member_id(state: State, reserved: set[str]) -> str:
    names = (f"character-{number:04}" for number in count(state.first_free))
    return next(name for name in names if not (state.has_known(name) or name in state.bearers or name in reserved))


def _add(play: Play, member_id: str, sheet: Sheet) -> None:
    play.emit(ev.MemberAddedEvent(member_id, sheet))


def join(play: Play, character: Character, character_id: str, add: Callable[[Play, str, Sheet], None] = _add) -> Member:
    if character.homebrew:
        character = renamed(character, renaming(_bring(play, character.homebrew)))
    add(play, character_id, sheet_from(play, character))
    if character.nonregen_damage and play.state.party[character_id].current_hp:
        attach(play, play.state.party[character_id], Effect("burn", traits={"burns": character.nonregen_damage}))
    for lasting in character.effects if play.state.party[character_id].current_hp else ():
        attach(play, play.state.party[character_id], effect_from(lasting))
    for name, value in character.stats.items():
        play.emit(ev.StatSetEvent(character_id, name, value))
    for each in character.conditions:
        if each.condition != "dead":
            attach(play, play.state.party[character_id], Effect(each.condition, each.condition))
    kind = play.state.catalog.classes[character.class_id]
    if kind.ruling:
        play.emit(ev.RulingNeededEvent("class", kind.id, character_id, kind.ruling))
    return play.state.party[character_id]


def _bring(play: Play, homebrew: Homebrew) -> list[Rename]:
    """A row that the adventure has with the same figures is the adventure's. With others, it takes another id."""
    here, renames, new = homebrew_here(play.state), list[Rename](), list[HomebrewRow]()
    for (kind, old_id), row in by_id(rows_in(homebrew)).items():
        # One that was a guest, as `keep/key`, may have come home.
        bare = _unqualified(kind, old_id)
        ids = chain([bare] if (kind, bare) in here else [], possible_ids(Origin(BROUGHT, old_id)))
        new_id = next(each for each in ids if _is_alike(here.get((kind, each), row), row))
        if (kind, new_id) not in here:
            here[kind, new_id] = row
            new.append(row)
        renames.append(Rename(kind, old_id, new_id))
    if new:
        play.emit(ev.HomebrewBroughtEvent(renamed(homebrew_of(new), renaming(renames))))
    return renames


def _is_alike(one: HomebrewRow, other: HomebrewRow) -> bool:
    return renamed(replace(one, id=other.id), _unqualified) == renamed(other, _unqualified)


def _unqualified(kind: str, row_id: str) -> str:
    return row_id.rpartition("/")[2]


def sheet_from(play: Play, character: Character) -> Sheet:
    dead = any(each.condition == "dead" for each in character.conditions)
    return Sheet(
        name=character.name,
        class_id=character.class_id,
        race=character.race,
        level=character.level,
        xp=character.xp,
        scores=character.scores,
        alignment=character.alignment,
        extra_languages=character.extra_languages,
        max_hp=character.max_hp,
        current_hp=0 if dead else character.current_hp,
        inventory=_unpack(play, character.inventory),
        carrying_treasure=character.carrying_treasure,
        spell_book=character.spell_book,
        memorized_spells=character.memorized_spells,
        banked=_unpack(play, character.banked),
    )


def valuable_from(carried: CarriedValuable) -> Valuable:
    return Valuable(
        instance_id=carried.instance_id,
        kind=carried.kind,
        name=carried.name,
        value_gp=carried.value_gp,
        weight_coins=carried.weight_coins,
    )


def name_valuables(play: Play, valuables: Iterable[CarriedValuable]) -> None:
    for each in valuables:
        if each.authored_id:
            play.emit(ev.ValuableNamedEvent(each.instance_id, each.authored_id))


def _unpack(play: Play, belongings: Belongings) -> Inventory:
    carried = [(item, slot) for item, slot in belongings.by_slot() if item.quantity]
    for item, _ in carried:
        introduce(play, item)
    name_valuables(play, belongings.valuables)
    valuables = tuple(map(valuable_from, belongings.valuables))
    packed = tuple(Lot(item.item_id, item.quantity) for item, slot in carried if not slot)
    equipped = tuple(Equipped(item.item_id, item.quantity, slot) for item, slot in carried if slot)
    return Inventory(equipped=equipped).plus(Goods(packed, belongings.purse, valuables))


def introduce(play: Play, item: CarriedItem) -> None:
    """Tell the session of an item that it does not know."""
    if item.template is None:
        template_id = str(item.template_id)
        base = item.base_item_id or play.state.catalog.magic_items[template_id].base
        held = item.state.get("spells", ())
        inscribed = (
            tuple(each for each in held if isinstance(each, str) and each in play.state.catalog.spells)
            if isinstance(held, tuple)
            else ()
        )
        counts = (item.charges_remaining, item.state.get("drains_remaining"), item.state.get("wishes_remaining"))
        charges = next((max(0, each) for each in counts if type(each) is int), None)
        known, tarnish = item.identified or item.cursed_revealed, item.state.get("tarnish")
        lost = min(max(0, tarnish), 1_000) if type(tarnish) is int else 0
        enchantment = Enchantment(template_id, base, charges, known, inscribed, tarnish=lost)
        if isinstance(seems := item.state.get("seems"), str) and seems in disguises(play.state, template_id):
            enchantment = replace(enchantment, seems=seems)
        play.emit(ev.ItemEnchantedEvent(item.item_id, enchantment))
    elif isinstance(item.template, ItemTemplate) and not gear(play.state, item.item_id):
        play.emit(ev.ItemDefinedEvent(item.template))
