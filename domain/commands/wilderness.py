"""Journeys across a setting's map, and what carries the party and its goods."""

from typing import Annotated

from msgspec import Meta

from delvelog.domain.base.hexes import Heading
from delvelog.domain.base.values import Id, Ids, about
from delvelog.domain.commands.base import PlayerCommand, check_coins, once_typed
from delvelog.domain.content.goods import Coins

MOST_OF_A_KIND = 1_000
Head = Annotated[int, Meta(ge=1, le=MOST_OF_A_KIND)]


class SetOut(PlayerCommand, tag="set_out"):
    """Leave town for the hex that it stands in, and open a trip."""


class Travel(PlayerCommand, tag="travel"):
    """March, ride or sail toward the next hex, until the party is there, the day's march is spent, or monsters come."""

    direction: Heading
    forced: Annotated[bool, about("Go on for up to 12 hours today, in place of 8, and owe a day's rest.")] = False


class EnterTown(PlayerCommand, tag="enter_town"):
    """Go into the town in this hex, and earn the trip's XP."""


class LeaveDungeon(PlayerCommand, tag="leave_dungeon"):
    """Step out of a dungeon's entrance into its hex."""


class Hunt(PlayerCommand, tag="hunt"):
    """Spend a whole day's march looking for game. What the party then kills, it can eat."""


class BuyTransport(PlayerCommand, tag="buy_transport"):
    """Buy animals, vehicles or boats for the party, such as a `mule`, a `cart` or a `canoe`."""

    character_id: Id
    transport_id: Id
    quantity: Head = 1


class AbandonTransport(PlayerCommand, tag="abandon_transport"):
    """Give up animals, vehicles or boats that are here, for good."""

    transport_id: Id
    quantity: Head = 1


class Embark(PlayerCommand, tag="embark"):
    """Go aboard all the party's boats of one kind that are moored in this hex."""

    transport_id: Id


class Disembark(PlayerCommand, tag="disembark"):
    """Go ashore, and leave the boats moored in this hex."""


class _BaggageCommand(PlayerCommand):
    character_id: Id
    item_ids: Ids = ()
    coins: Coins = Coins()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class LoadBaggage(_BaggageCommand, tag="load_baggage"):
    """Put things on the party's animals, vehicles or boats."""


class UnloadBaggage(_BaggageCommand, tag="unload_baggage"):
    """Take things out of the party's baggage."""


REJECTIONS = {
    "travel.baggage.no_room": "The party's animals, vehicles and boats can't carry that much.",
    "travel.baggage.nothing_named": "Name some items or coins.",
    "travel.boat.afloat": "That can't be done in a boat.",
    "travel.boat.no_shore": "There is no shore here.",
    "travel.boat.no_water": "There is no water here for a {kind}.",
    "travel.boat.not_afloat": "The party is not in a boat.",
    "travel.day.rest_owed": "The party must rest for a full day before it can force a march.",
    "travel.day.spent": "The party has marched enough for one day, and must camp for the night.",
    "travel.direction.needs_road": "Carts and wagons can cross this ground only by road.",
    "travel.direction.not_navigable": "The {kind} can't go {direction} from here.",
    "travel.direction.off_map": "The map ends to the {direction}.",
    "travel.direction.water": "Water bars the way {direction}.",
    "travel.hunt.too_late": "Hunting takes a whole day, and part of this one is spent.",
    "travel.load.too_heavy": "The party has more than its animals or boats can move: unload, or abandon something.",
    "travel.map.none": "This adventure is not placed in a setting.",
    "travel.map.unknown_hex": "There is no dry land at {hex}.",
    "travel.map.unknown_town": "The setting has no town {town}.",
    "travel.map.use_road": "The party must go there across the map.",
    "travel.site.none_here": "There is no way into that dungeon here.",
    "travel.town.none_here": "There is no town here.",
    "travel.transport.none_here": "The party does not have that many here: {kind}.",
    "travel.transport.too_many": "A party owns at most {limit:,} of a kind.",
    "travel.transport.unknown": "No animal, vehicle or boat is called {kind}.",
}
