"""From a win that the wiring allows to commands that win a real game, or to the reason why none were found."""

from contextlib import suppress

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import words
from delvelog.domain.adventure.outline import Outline
from delvelog.domain.adventure.routes import IN_TOWN
from delvelog.domain.commands import AnyCommand
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.state import State
from delvelog.replay.explore import deeds
from delvelog.replay.explore.inquiry import Inquiry
from delvelog.replay.explore.means import coin_of, cost_cp, sure_means
from delvelog.replay.explore.meetings import Impossible
from delvelog.replay.explore.performance import Performance
from delvelog.replay.explore.search import Position, Trail, unrolled
from delvelog.replay.explore.wiring import Wiring, bearing_on_victory


class Unplayable(Exception):
    """Its message says where the first try failed."""


def witness_of(hoped: Inquiry, line: list[Trail], whole: Outline) -> tuple[AnyCommand, ...]:
    """The line may need something that the party might have had, and lacks.

    Then there may be a win without it, or a way to earn its price first.
    """
    played = hoped.performance()
    with suppress(Impossible):
        played.win(line)
        return hoped.commands_of(played)
    with suppress(Impossible):
        return hoped.commands_of(_sure_win(hoped, whole, hoped.real))
    with suppress(Impossible):
        outfitted = _outfitted(hoped, whole)
        return hoped.commands_of(outfitted, _sure_win(hoped, whole, outfitted.state))
    raise Unplayable(f"The wiring allows a win, but this party could not be led through it{_hitch(played)}.")


def _sure_win(hoped: Inquiry, whole: Outline, start: State) -> Performance:
    sure = hoped.beside(bearing_on_victory(Wiring(whole, sure_means(start), start), start))
    if not (line := sure.search.line_to_win(sure.search.position_of(start))):
        raise Impossible
    played = Performance(sure.search, start)
    played.win(line)
    return played


def _outfitted(hoped: Inquiry, whole: Outline) -> Performance:
    """The party fetches what coins it can without losing the game, and spends them on the kit that it lacks."""
    real, kit = hoped.real, hoped.wiring.kit()
    if not (price := cost_cp(real, *kit)) or not real.world.adventure.town.offers("outfitter"):
        raise Impossible
    saving = hoped.beside(bearing_on_victory(Wiring(whole, replace(sure_means(real), savings_cp=price), real), real))
    search, richest = saving.search, saving.search.start

    def is_richer(position: Position) -> bool:
        outlook = position.outlook
        is_near_home = outlook.roams and search.atlas.zone(IN_TOWN) in outlook.zones
        is_more = coin_of(outlook.state) > coin_of(richest.outlook.state)
        return is_near_home and is_more and hoped.search.can_win(hoped.search.position_of(outlook.state))

    for position in search.positions():
        if coin_of(richest.outlook.state) >= price:
            break
        richest = position if is_richer(position) else richest
    if not (played := saving.perform(unrolled(richest.line), IN_TOWN)):
        raise Impossible
    played.buy_kit(kit)
    if not any(isinstance(each, cmd.PurchaseEquipment) for each in played.commands):
        raise Impossible
    return played


def _hitch(played: Performance) -> str:
    world, move = played.wiring.world, played.move
    if played.overtaken_by and not played.can_win():
        return f" in time: it takes only {words.need(world, played.overtaken_by)} for the way to close"
    if not move:
        return ""
    needs = move.way.needs if move.way else move.offer.needs if move.offer else ()
    lacking = [words.need(world, each) for each in needs if not holds(played.state, each)]
    lacking += [words.gold(move.offer.price.value_cp)] if move.offer and move.offer.price.value_cp else []
    failure = f": it fails where it {deeds.deed(world, move)}"
    return f"{failure}, which needs {' and '.join(lacking)}" if lacking else failure
