"""Sharing a haul among those who can carry it."""

from msgspec.structs import asdict

from delvelog.domain.content.goods import Coins, Goods, Lot, Valuable
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.encumbrance import SUNDRIES, room, weight
from delvelog.domain.rules.creatures.figures import class_of, gear
from delvelog.domain.state import Member, State

FULL_SHARE = 100


class _Pack:
    def __init__(self, state: State, member: Member) -> None:
        self.member = member
        self.share = member.terms.share_percent if member.terms else 0 if member.companion else FULL_SHARE
        self.room = room(state, member)
        self.has_sundries = any(_is_sundry(state, lot) for lot in member.inventory.everything().items)
        self.items: list[Lot] = []
        self.valuables: list[Valuable] = []
        self.worth_gp = sum(valuable.value_gp for valuable in member.inventory.valuables)
        self.coins = asdict(Coins())

    def goods(self) -> Goods:
        return Goods(tuple(self.items), Coins(**self.coins), tuple(self.valuables))


def _is_sundry(state: State, lot: Lot) -> bool:
    item = gear(state, lot.item_id)
    return state.ruleset.encumbrance == "detailed" and item is not None and item.kind == "gear"


def share_out(state: State, haul: Goods, carriers: list[Member]) -> tuple[dict[str, Goods], Goods]:
    """Who takes what, and what is left for want of room. Nobody is loaded past moving, and no die is rolled."""
    packs = [_Pack(state, member) for member in carriers]
    items = [left for lot in haul.items for left in _pack_lot(state, packs, lot)]
    richest_first = sorted(haul.valuables, key=lambda valuable: -valuable.value_gp)
    valuables = [valuable for valuable in richest_first if not _pack_valuable(state, packs, valuable)]
    coins = {coin: _pack_coins(packs, coin, count) for coin, count in asdict(haul.coins).items()}
    taken = {pack.member.id: goods for pack in packs if (goods := pack.goods())}
    return taken, Goods(tuple(items), Coins(**coins), tuple(valuables))


def _pack_lot(state: State, packs: list[_Pack], lot: Lot) -> list[Lot]:
    """A heap that nobody can lift whole is taken piece by piece. Returns what is left of it."""
    if _pack_item(state, packs, lot):
        return []
    left = lot.quantity
    while left and lot.item_id not in state.enchantments and _pack_item(state, packs, Lot(lot.item_id)):
        left -= 1
    return [Lot(lot.item_id, left)] if left else []


def _pack_item(state: State, packs: list[_Pack], lot: Lot) -> bool:
    """It goes to the least laden of those who could use it."""
    item, sundry, bare = gear(state, lot.item_id), _is_sundry(state, lot), weight(state, Goods((lot,)))

    def burden(pack: _Pack) -> int:
        return bare + SUNDRIES * (sundry and not pack.has_sundries)

    def unfitness(pack: _Pack) -> tuple[bool, bool, int]:
        return (
            bool(pack.member.terms or pack.member.companion),
            bool(item and arithmetic.class_bar(class_of(state, pack.member), item)),
            -pack.room,
        )

    pack = min((each for each in packs if burden(each) <= max(0, each.room)), key=unfitness, default=None)
    if pack:
        pack.items.append(lot)
        pack.room -= burden(pack)
        pack.has_sundries |= sundry
    return bool(pack)


def _pack_valuable(state: State, packs: list[_Pack], valuable: Valuable) -> bool:
    """It goes to whoever has least in valuables, for their share."""
    burden = weight(state, Goods(valuables=(valuable,)))
    fitting = (pack for pack in packs if burden <= max(0, pack.room))
    pack = min(
        fitting, key=lambda each: (not each.share, each.worth_gp * FULL_SHARE // (each.share or 1)), default=None
    )
    if pack:
        pack.valuables.append(valuable)
        pack.worth_gp += valuable.value_gp
        pack.room -= burden
    return bool(pack)


def _pack_coins(packs: list[_Pack], coin: str, count: int) -> int:
    """Coins divide by shares, with odd ones going down the marching order. Returns how many are left."""
    while count and (roomy := [pack for pack in packs if pack.room > 0]):
        shares = [pack.share for pack in roomy] if any(pack.share for pack in roomy) else [1] * len(roomy)
        dues = [count * share // sum(shares) for share in shares]
        for pack, due in zip(roomy, dues if any(dues) else [min(1, share) for share in shares], strict=True):
            dealt = min(due, pack.room, count)
            pack.coins[coin] += dealt
            pack.room -= dealt
            count -= dealt
    return count
