"""Folding who is in the party, and what befalls any creature."""

from msgspec.structs import asdict

from delvelog.domain import events as ev
from delvelog.domain.sheets import Sheet
from delvelog.domain.state.model import Member, State
from delvelog.domain.state.registry import evolves, note_id


def member_from(member_id: str, sheet: Sheet) -> Member:
    return Member(id=member_id, **asdict(sheet))


@evolves(ev.MemberAddedEvent)
def member_added(state: State, event: ev.MemberAddedEvent) -> None:
    state.party[event.character_id] = member_from(event.character_id, event.sheet)
    note_id(state, event.character_id)
    while (taken := f"character-{state.first_free:04}") in state.party or taken in state.departed:
        state.first_free += 1
    for valuable in event.sheet.inventory.valuables:
        note_id(state, valuable.instance_id)


@evolves(ev.MemberRemovedEvent)
def member_removed(state: State, event: ev.MemberRemovedEvent) -> None:
    del state.party[event.character_id]
    state.departed[event.character_id] = None


@evolves(ev.PartyReorderedEvent)
def reordered(state: State, event: ev.PartyReorderedEvent) -> None:
    state.party = {member_id: state.party[member_id] for member_id in event.order}


@evolves(ev.XpAwardedEvent)
def xp_awarded(state: State, event: ev.XpAwardedEvent) -> None:
    state.party[event.character_id].xp = event.xp_after


@evolves(ev.LevelGainedEvent)
def level_gained(state: State, event: ev.LevelGainedEvent) -> None:
    state.party[event.character_id].level = event.level_after


@evolves(ev.TallyKeptEvent)
def tally_kept(state: State, event: ev.TallyKeptEvent) -> None:
    state.carried_in_cp = event.carried_in_cp
    state.monster_xp = event.monster_xp


@evolves(ev.FedEvent)
def fed(state: State, event: ev.FedEvent) -> None:
    state.party[event.character_id].days_short = 0


@evolves(ev.WentShortEvent)
def went_short(state: State, event: ev.WentShortEvent) -> None:
    state.party[event.character_id].days_short = event.days


@evolves(ev.OfferAnsweredEvent)
def offer_answered(state: State, event: ev.OfferAnsweredEvent) -> None:
    state.ill_will = event.ill_will


@evolves(ev.RetainerHiredEvent)
def hired(state: State, event: ev.RetainerHiredEvent) -> None:
    retainer = state.party[event.character_id]
    retainer.terms = event.terms
    retainer.paid_until = event.paid_until


@evolves(ev.WagesPaidEvent)
def wages_paid(state: State, event: ev.WagesPaidEvent) -> None:
    state.party[event.character_id].paid_until = event.paid_until


@evolves(ev.HitPointsEvent)
def hit_points(state: State, event: ev.HitPointsEvent) -> None:
    creature = state.creature(event.target_id)
    creature.current_hp = event.current_hp
    creature.max_hp = event.max_hp


@evolves(ev.DeathEvent)
def died(state: State, event: ev.DeathEvent) -> None:
    creature = state.creature(event.target_id)
    creature.died_at = state.clock
    creature.died_of = event.cause


@evolves(ev.RevivedEvent)
def revived(state: State, event: ev.RevivedEvent) -> None:
    creature = state.creature(event.target_id)
    creature.died_at = creature.died_of = None


@evolves(ev.EffectAttachedEvent)
def effect_attached(state: State, event: ev.EffectAttachedEvent) -> None:
    note_id(state, event.effect.effect_id)
    if bearer := state.party.get(event.target_id) or state.foes.get(event.target_id):
        bearer.effects += (event.effect,)
    else:
        state.cell_effects[event.target_id] = (*state.cell_effects.get(event.target_id, ()), event.effect)


@evolves(ev.EffectExpiredEvent, ev.EffectReleasedEvent)
def effect_ended(state: State, event: ev.EffectEnded) -> None:
    bearer = state.party.get(event.target_id) or state.foes.get(event.target_id)
    effects = bearer.effects if bearer else state.cell_effects.pop(event.target_id)
    kept = tuple([effect for effect in effects if effect.effect_id != event.effect_id])
    if bearer:
        bearer.effects = kept
    elif kept:
        state.cell_effects[event.target_id] = kept
