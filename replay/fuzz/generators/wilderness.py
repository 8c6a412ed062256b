"""Generators of marches and of baggage."""

from delvelog.domain import commands as cmd
from delvelog.domain.base.hexes import HEADINGS
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import Draw, generates


@generates(cmd.Travel)
def _travel(draw: Draw) -> cmd.Travel:
    """A refusal must be the same whatever lies in the hexes that the party has not seen."""
    if not draw.state.world.country:
        raise NoChance
    return cmd.Travel(draw.one(HEADINGS), draw.chance(0.3)) if draw.chance(0.2) else draw.option(cmd.Travel)


@generates(cmd.LoadBaggage)
def _load(draw: Draw) -> cmd.LoadBaggage:
    option = draw.option(cmd.LoadBaggage)
    member = draw.state.party[option.character_id]
    if draw.chance(0.7):
        return option
    return cmd.LoadBaggage(member.id, draw.some(draw.holdings(member)), draw.coins(member.inventory.purse))
