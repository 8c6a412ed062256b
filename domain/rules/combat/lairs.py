"""A keyed room's monsters: what is left of them when the party goes, and their hoard."""

from collections import Counter

from msgspec.structs import asdict, replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.grid import CELL_FEET
from delvelog.domain.content.goods import Coins, Hoard
from delvelog.domain.content.occupants import Occupant, Occupants
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.rows.treasure import IN_LAIR
from delvelog.domain.rules.creatures.figures import is_flesh, trait
from delvelog.domain.rules.items.hoards import place_hoard, roll_hoard
from delvelog.domain.rules.places.gates import CALM, holds
from delvelog.domain.rules.places.ways_out import way_back, way_out
from delvelog.domain.rules.play import Play
from delvelog.domain.state import TOWN, Foe, Group, Member, State

# A monster that lairs in no greater number than this always has its whole hoard.
FEW = 4
# Conditions that are over when the party has gone.
_PASSING = ("afraid", "turned", "charmed")


def is_guarded(state: State) -> bool:
    """Whether the party stands in a room whose monsters it has met, and not beaten."""
    area = state.floor.areas.get(state.cell)
    return bool(area and area.id in state.here.occupants and is_tenanted(state, area))


def is_tenanted(state: State, area: Area) -> bool:
    """Whether a room's monsters are at home."""
    keyed = area.encounter
    if not keyed or "cleared" in state.here.area_notes.get(area.id, ()):
        return False
    return not keyed.requires or holds(state, keyed.requires)


def is_calm(state: State, area: Area) -> bool:
    """Whether a room's monsters are at home, and were indifferent or friendly when the party last left them."""
    left = state.here.occupants.get(area.id)
    return left is not None and left.stance in CALM and is_tenanted(state, area)


def is_cornered(state: State) -> bool:
    """Whether the party has no way out of a room whose monsters it has met, or off its cell among any others."""
    if state.level == TOWN or (state.fight.area_id is None and way_back(state, CELL_FEET)):
        return False
    return way_out(state) is None


def stays_on(group: Group, foe: Foe | Member) -> bool:
    """Whether it is still there when the party has gone, as is one that will rise or was only controlled."""
    is_left = (is_flesh(foe) and not trait(foe, "loyal")) or trait(foe, "returning") > 0
    return is_left and not group.summoned and not group.routed


def leave_lair(play: Play, *, won: bool) -> None:
    """As an encounter in a keyed room ends: the room keeps those who are left, or is cleared."""
    state, encounter = play.state, play.state.fight
    area = state.floor.areas.get(state.cell)
    if not area or area.id != encounter.area_id:
        return
    before = state.here.occupants.get(area.id)
    first_counts = before.first_counts if before else _head_count(state)
    groups = () if won else tuple(left for group in encounter.groups.values() if (left := _survivors(state, group)))
    if groups:
        stance = encounter.stance or "uncertain"
        if encounter.round and stance != "attacks":
            stance = "hostile"
        play.emit(ev.AreaHeldEvent(area.id, Occupants(groups, stance, state.clock, first_counts)))
    else:
        _clear(play, area, first_counts)


def _head_count(state: State) -> dict[str, int]:
    foes = [state.foes[each] for group in state.fight.groups.values() if not group.summoned for each in group.foe_ids]
    return dict(Counter(foe.template_id for foe in foes if isinstance(foe, Foe)))


def _survivors(state: State, group: Group) -> tuple[Occupant, ...]:
    return tuple(
        Occupant(
            foe.id,
            foe.template_id,
            foe.name,
            foe.alignment,
            foe.max_hp,
            foe.current_hp,
            tuple(each for each in foe.effects if not each.bound and each.condition not in _PASSING),
            foe.memorized_spells,
        )
        for foe_id in group.foe_ids
        if isinstance(foe := state.foes[foe_id], Foe) and stays_on(group, foe)
    )


def _clear(play: Play, area: Area, first_counts: dict[str, int]) -> None:
    play.emit(ev.AreaNotedEvent(area.id, "cleared"))
    _roll_lair_hoard(play, area, first_counts)


def leave_hoard(play: Play, area: Area) -> None:
    """Of monsters that the party had met, and that were then sent away."""
    here = play.state.here
    if (left := here.occupants.get(area.id)) and "hoarded" not in here.area_notes[area.id]:
        _roll_lair_hoard(play, area, left.first_counts)
        play.emit(ev.AreaNotedEvent(area.id, "hoarded"))


def _roll_lair_hoard(play: Play, area: Area, first_counts: dict[str, int]) -> None:
    state = play.state
    if not area.encounter or not area.encounter.hoard or "hoarded" in state.here.area_notes[area.id]:
        return
    hoard = Hoard()
    for template_id in dict.fromkeys(line.template_id for line in area.encounter.monsters):
        more = _hoard(play, state.catalog.monsters[template_id], first_counts.get(template_id, 0))
        hoard = Hoard(
            hoard.coins + more.coins,
            hoard.valuables + more.valuables,
            magic_item_ids=hoard.magic_item_ids + more.magic_item_ids,
        )
    place_hoard(play, area, hoard)


def _hoard(play: Play, kind: Monster, count: int) -> Hoard:
    """Fewer monsters than a lair has on average have that much less: their share of the coins, and of the chances."""
    types = [letter for letter in kind.treasure if letter in IN_LAIR and not kind.hoards_outdoors]
    hoard = roll_hoard(play, types, kind.lair_gp)
    size = parse_dice(kind.lair_size or kind.number_appearing)
    # Both are doubled, since an average may end in a half.
    present, average = 2 * count, size.least + size.most
    if size.most <= FEW or present >= average:
        return hoard
    return replace(
        hoard,
        coins=Coins(**{coin: number * present // average for coin, number in asdict(hoard.coins).items()}),
        valuables=tuple(each for each in hoard.valuables if play.die("treasure", average) <= present),
        magic_item_ids=tuple(each for each in hoard.magic_item_ids if play.die("treasure", average) <= present),
    )
