"""The temple's cures."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.rules.core.creatures import named_member
from delvelog.domain.rules.core.names import in_words
from delvelog.domain.rules.party.payment import pay
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.rules.powers.on_creatures import affect
from delvelog.domain.rules.powers.use import Use
from delvelog.domain.state import Member, State

rules = Rules("Rules of Magic")


TEMPLE = "temple"
# The spell that the temple casts for each service, and its fee in gp.
SERVICES: dict[cmd.Service, tuple[str, int]] = {
    "cure_light_wounds": ("cure_light_wounds", 25),
    "cure_serious_wounds": ("cure_serious_wounds", 100),
    "cure_disease": ("cure_disease", 150),
    "neutralize_poison": ("neutralize_poison", 150),
    "remove_curse": ("remove_curse_c", 200),
    "raise_dead": ("raise_dead", 1_500),
}


def temple_bill(state: State, patient: Member, service: cmd.Service) -> dict[str, int]:
    """Who would pay how many gp: the patient first, and then the others in marching order."""
    bill, owed = {}, SERVICES[service][1]
    for payer in (patient, *(member for member in state.party.values() if member is not patient)):
        if gp := min(owed, payer.inventory.purse.value_cp // GP):
            bill[payer.id], owed = gp, owed - gp
    return bill


@rules.on(cmd.PurchaseHealing, ["town"])
def purchase_healing(state: State, command: cmd.PurchaseHealing) -> Rule:
    patient = named_member(state, command.character_id)
    spell_id, cost_gp = SERVICES[command.service]
    bill = temple_bill(state, patient, command.service)
    require(sum(bill.values()) == cost_gp, "items.purchase.insufficient_funds", cost_gp=cost_gp)
    play = yield
    play.emit(ev.HealingPurchasedEvent(patient.id, command.service, cost_gp))
    for payer_id, gp in bill.items():
        pay(play, state.party[payer_id], gp * GP, TEMPLE, command.service)
    spell, told = state.catalog.spells[spell_id], len(play.events)
    # At the least level that casts it, raise dead would not reach back a day.
    affect(
        play,
        Use(patient, next(iter(spell.modes.values())), state.catalog.least_caster_level(spell) + 2, "spell", spell_id),
        patient,
    )
    if len(play.events) == told:
        play.emit(ev.NoEffectEvent(patient.id))


@rules.member_options(cmd.PurchaseHealing)
def purchase_healing_options(state: State, member: Member) -> Options:
    for service, (_, cost_gp) in SERVICES.items():
        yield Option(f"{in_words(service)} at the temple for {cost_gp:,} gp", cmd.PurchaseHealing(member.id, service))
