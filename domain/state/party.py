"""Folding who is in the party, and what they carry."""

from msgspec.structs import asdict, replace

from delvelog.domain import events as ev
from delvelog.domain.content.character import Character
from delvelog.domain.content.goods import Equipped, Goods, Lot
from delvelog.domain.content.sheets import Sheet
from delvelog.domain.state.model import Member, State
from delvelog.domain.state.registry import Folds, note_id

folds = Folds()


def member_from(member_id: str, sheet: Sheet) -> Member:
    return Member(id=member_id, **asdict(sheet))


def likeness(who: Character | Sheet | Member) -> str:
    """What tells a character from a namesake in any session, since play changes neither its name nor its scores."""
    return " ".join([*(str(score) for _, score in sorted(who.scores.items())), who.name])


@folds.on(ev.MemberAddedEvent)
def member_added(state: State, event: ev.MemberAddedEvent) -> None:
    state.party[event.character_id] = member_from(event.character_id, event.sheet)
    state.departed.pop(event.character_id, None)  # one who has come back
    state.bearers[event.character_id] = likeness(event.sheet)
    note_id(state, event.character_id)
    while state.has_known(f"character-{state.first_free:04}"):
        state.first_free += 1
    for valuable in event.sheet.inventory.valuables + event.sheet.banked.valuables:
        note_id(state, valuable.instance_id)


@folds.on(ev.MemberRemovedEvent)
def member_removed(state: State, event: ev.MemberRemovedEvent) -> None:
    member = state.party.pop(event.character_id)
    state.departed[member.id] = None
    state.bearers[member.id] = likeness(member) if member.current_hp else ""
    state.passports.pop(member.id, None)


@folds.on(ev.PassportShownEvent)
def passport_shown(state: State, event: ev.PassportShownEvent) -> None:
    state.passports[event.character_id] = event.passport


@folds.on(ev.MemberLeftInTownEvent)
def left_in_town(state: State, event: ev.MemberLeftInTownEvent) -> None:
    member = state.waiting[event.character_id] = state.party.pop(event.character_id)
    member.waits_since = state.clock


@folds.on(ev.MemberRejoinedEvent)
def rejoined(state: State, event: ev.MemberRejoinedEvent) -> None:
    state.party[event.character_id] = state.waiting.pop(event.character_id)


@folds.on(ev.PartyReorderedEvent)
def reordered(state: State, event: ev.PartyReorderedEvent) -> None:
    state.party = {member_id: state.party[member_id] for member_id in event.order}


@folds.on(ev.ColumnsSetEvent)
def columns_set(state: State, event: ev.ColumnsSetEvent) -> None:
    state.columns = event.columns


@folds.on(ev.XpAwardedEvent, ev.XpAdjustedEvent)
def xp_changed(state: State, event: ev.XpAwardedEvent | ev.XpAdjustedEvent) -> None:
    state.party[event.character_id].xp = event.xp_after


@folds.on(ev.LevelGainedEvent, ev.LevelLostEvent)
def level_changed(state: State, event: ev.LevelGainedEvent | ev.LevelLostEvent) -> None:
    state.party[event.character_id].level = event.level_after


@folds.on(ev.LevelNotedEvent)
def level_noted(state: State, event: ev.LevelNotedEvent) -> None:
    state.party[event.character_id].level_hp[event.level] = event.hp


@folds.on(ev.ClassChosenEvent)
def class_chosen(state: State, event: ev.ClassChosenEvent) -> None:
    member = state.party[event.character_id]
    member.class_id, member.level, member.xp = event.class_id, event.level_after, event.xp_after


@folds.on(ev.WealthNotedEvent)
def wealth_noted(state: State, event: ev.WealthNotedEvent) -> None:
    state.set_out_with_cp = dict(event.wealth_cp)
    state.old_valuables.update(dict.fromkeys(event.valuable_ids))


@folds.on(ev.PileTalliedEvent)
def pile_tallied(state: State, event: ev.PileTalliedEvent) -> None:
    state.here.old_wealth_cp[state.cell] = event.amount_cp


@folds.on(ev.TallyKeptEvent)
def tally_kept(state: State, event: ev.TallyKeptEvent) -> None:
    state.carried_in_cp = event.carried_in_cp
    state.monster_xp = event.monster_xp


@folds.on(ev.OfferAnsweredEvent)
def offer_answered(state: State, event: ev.OfferAnsweredEvent) -> None:
    state.ill_will = event.ill_will


@folds.on(ev.RetainerHiredEvent)
def hired(state: State, event: ev.RetainerHiredEvent) -> None:
    retainer = state.party[event.character_id]
    retainer.terms = event.terms
    retainer.paid_until = event.paid_until


@folds.on(ev.WagesPaidEvent)
def wages_paid(state: State, event: ev.WagesPaidEvent) -> None:
    state.party[event.character_id].paid_until = event.paid_until


def _carrier(state: State, carrier_id: str) -> Member:
    """NPC adventurers use up their things too."""
    carrier = state.creature(carrier_id)
    assert isinstance(carrier, Member)
    return carrier


def _take_from(state: State, carrier_id: str, goods: Goods) -> None:
    carrier = _carrier(state, carrier_id)
    carrier.inventory = carrier.inventory.minus(goods)


def _pile_up(state: State, goods: Goods) -> None:
    piles = state.here.piles
    if goods:
        piles[state.cell] = piles.get(state.cell, Goods()) + goods


def _note_valuables(state: State, goods: Goods) -> None:
    for valuable in goods.valuables:
        note_id(state, valuable.instance_id)


@folds.on(ev.ItemAcquiredEvent)
def acquired(state: State, event: ev.ItemAcquiredEvent) -> None:
    member = state.party[event.character_id]
    member.inventory = member.inventory.plus(event.goods)
    _note_valuables(state, event.goods)


@folds.on(ev.ItemsGivenEvent)
def given(state: State, event: ev.ItemsGivenEvent) -> None:
    """Frozen: a gift joins the oldest bundle of its kind."""
    _take_from(state, event.character_id, event.goods)
    recipient = state.party[event.recipient_id]
    recipient.inventory = recipient.inventory.plus(event.goods, bundled=True)


@folds.on(ev.ItemsTakenEvent)
def taken(state: State, event: ev.ItemsTakenEvent) -> None:
    _take_from(state, event.character_id, event.goods)
    recipient = state.party[event.recipient_id]
    recipient.inventory = recipient.inventory.plus(event.goods)


@folds.on(ev.ItemsDroppedEvent)
def dropped(state: State, event: ev.ItemsDroppedEvent) -> None:
    _take_from(state, event.character_id, event.goods)
    _pile_up(state, event.goods)


@folds.on(ev.ItemsLostEvent)
def lost(state: State, event: ev.ItemsLostEvent) -> None:
    _take_from(state, event.character_id, event.goods)


@folds.on(ev.ItemConsumedEvent)
def consumed(state: State, event: ev.ItemConsumedEvent) -> None:
    _take_from(state, event.character_id, Goods((Lot(event.item_id, event.quantity),)))


@folds.on(ev.ItemsLeftBehindEvent)
def left_behind(state: State, event: ev.ItemsLeftBehindEvent) -> None:
    _pile_up(state, event.goods)
    _note_valuables(state, event.goods)


@folds.on(ev.ItemEquippedEvent)
def equipped(state: State, event: ev.ItemEquippedEvent) -> None:
    """Frozen: the oldest bundle is equipped, whole."""
    member = state.party[event.character_id]
    size = member.inventory.pack[event.item_id][0]
    rest = member.inventory.minus(Goods((Lot(event.item_id, size),)))
    member.inventory = replace(rest, equipped=(*rest.equipped, Equipped(event.item_id, size, event.slot)))


@folds.on(ev.ItemUnequippedEvent)
def unequipped(state: State, event: ev.ItemUnequippedEvent) -> None:
    member = state.party[event.character_id]
    worn = list(member.inventory.equipped)
    bundle = worn.pop([each.item_id for each in worn].index(event.item_id))
    member.inventory = replace(member.inventory, equipped=tuple(worn)).plus(
        Goods((Lot(event.item_id, bundle.quantity),))
    )


@folds.on(ev.ItemDefinedEvent)
def defined(state: State, event: ev.ItemDefinedEvent) -> None:
    state.templates[event.template.id] = event.template


@folds.on(ev.BurdenSetEvent)
def burden_set(state: State, event: ev.BurdenSetEvent) -> None:
    state.party[event.character_id].carrying_treasure = event.carrying
