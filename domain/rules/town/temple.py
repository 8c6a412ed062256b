"""The temple's cures."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.rules.creatures.figures import named_member
from delvelog.domain.rules.hooks import AboutPrice
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.party.payment import pay, price_gp
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.rules.powers.on_creatures import affect, would_help
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.rules.town.shop import require_service
from delvelog.domain.state import Member, State

rules = Rules("Rules of Magic")


TEMPLE = "temple"
# The spell that the temple casts for each service, and its usual fee in gp.
SERVICES: dict[cmd.Service, tuple[str, int]] = {
    "cure_light_wounds": ("cure_light_wounds", 25),
    "cure_serious_wounds": ("cure_serious_wounds", 100),
    "cure_disease": ("cure_disease", 150),
    "neutralize_poison": ("neutralize_poison", 150),
    "remove_curse": ("remove_curse_c", 200),
    "raise_dead": ("raise_dead", 1_500),
}


def fee_gp(state: State, patient: Member, service: cmd.Service) -> int:
    usual = state.town.healing_prices.get(service, SERVICES[service][1])
    return price_gp(state, AboutPrice(patient.id, "healing", service), usual)


def temple_bill(state: State, patient: Member, service: cmd.Service) -> dict[str, int]:
    """Who would pay how many gp: the patient first, and then the others in marching order."""
    bill, owed = {}, fee_gp(state, patient, service)
    for payer in (patient, *(member for member in state.party.values() if member is not patient)):
        if gp := min(owed, payer.inventory.purse.value_cp // GP):
            bill[payer.id], owed = gp, owed - gp
    return bill


@rules.on(cmd.PurchaseHealing, ["town"])
def purchase_healing(state: State, command: cmd.PurchaseHealing) -> Rule:
    require_service(state, "temple")
    patient, service = named_member(state, command.character_id), command.service
    spell, cost_gp = state.catalog.spells[SERVICES[service][0]], fee_gp(state, patient, service)
    modes, level = _modes(spell, command.spell_mode), _caster_level(state, spell, command.caster_level)
    uses = [PowerUse(patient, spell.modes[mode], level, "spell", spell.id) for mode in modes]
    bill = temple_bill(state, patient, service)
    require(sum(bill.values()) == cost_gp, "items.purchase.insufficient_funds", cost_gp=cost_gp)
    helpful = [use for use in uses if would_help(state, use, patient)]
    require(helpful, "town.healing.no_effect", service=service, character=patient.id)
    play = yield
    play.emit(ev.HealingPurchasedEvent(patient.id, service, cost_gp))
    for payer_id, gp in bill.items():
        pay(play, state.party[payer_id], gp * GP, TEMPLE, service)
    affect(play, helpful[0], patient)


def _modes(spell: Spell, wanted: str | None) -> list[str]:
    """The temple offers the modes that mend a member."""
    offered = [mode for mode, power in spell.modes.items() if not power.hostile and power.does != "referee"]
    if wanted is None:
        return offered
    require(wanted in spell.modes, "magic.cast.unknown_mode", mode=wanted, modes=list(spell.modes))
    require(wanted in offered, "town.healing.mode_not_offered", mode=wanted)
    return [wanted]


def _caster_level(state: State, spell: Spell, wanted: int | None) -> int:
    least = state.catalog.least_caster_level(spell)
    if wanted is None:
        return least + 2  # at the least level that casts it, raise dead would not reach back a day
    most = max(len(kind.ranks) for kind in state.catalog.core.classes.values() if kind.magic == spell.tradition)
    require(least <= wanted <= most, "town.healing.caster_level_out_of_range", minimum=least, maximum=most)
    return wanted


@rules.member_options(cmd.PurchaseHealing)
def purchase_healing_options(state: State, member: Member) -> Options:
    for service, (spell_id, _) in SERVICES.items():
        price = f"at the temple for {fee_gp(state, member, service):,} gp"
        modes = _modes(state.catalog.spells[spell_id], None)
        if len(modes) == 1:
            yield Option(f"{in_words(service)} {price}", cmd.PurchaseHealing(member.id, service))
            continue
        for mode in modes:
            yield Option(
                f"{in_words(service)} ({in_words(mode)}) {price}", cmd.PurchaseHealing(member.id, service, mode)
            )
