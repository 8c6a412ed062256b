"""Journeys. A public event gives the hex in which the party believes that it is; only secret ones give the truth."""

from delvelog.domain.base.hexes import Heading
from delvelog.domain.base.values import FlagValue
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.rows.terrain import Terrain
from delvelog.domain.events.base import PublicEvent, SecretEvent


class JourneyBegunEvent(PublicEvent, tag="travel.journey.begun"):
    """The campaign comes onto a map."""

    setting: str
    town_id: str
    town: str
    hex: str
    line = "The party is in {town}, at {hex} on the map of {setting}."


class TownReachedEvent(PublicEvent, tag="travel.town.reached"):
    """Another town than the one that the party was last in."""

    town_id: str
    town: str
    line = "The party comes to {town}."


class HexReachedEvent(SecretEvent, tag="travel.hex.reached"):
    hex: str
    line = "The party is really at {hex}."


class HexEnteredEvent(PublicEvent, tag="travel.hex.entered"):
    hex: str
    terrain: Terrain
    # Of its town or its place.
    name: str | None = None
    line = "The party comes to {hex}: {scene}."


class BearingsFoundEvent(PublicEvent, tag="travel.bearings.found"):
    hex: str
    line = "The party had lost its way, and finds that it is at {hex}."


class CourseRolledEvent(SecretEvent, tag="travel.course.rolled"):
    chance: int
    roll: int
    # The sixths of a circle by which the party strays clockwise for the rest of the day.
    veer: int
    line = "The check for losing the way rolls {roll} against {chance} in 6: the party {course}."


class MarchBegunEvent(PublicEvent, tag="travel.day.begun"):
    rounds: int
    # How many the party has marched since it last rested for a full day, with this one.
    days: int
    line = "A day's march begins."


class MarchedEvent(PublicEvent, tag="travel.party.marched"):
    direction: Heading
    rounds: int
    # How much of the hex is now behind the party, in parts of `WHOLE_HEX`.
    crossed: int
    line = "The party travels {direction} for {hours}."


class WayBarredEvent(PublicEvent, tag="travel.way.barred"):
    direction: Heading
    # None at the edge of the map.
    terrain: Terrain | None
    line = "The party can go no further {direction}, for {obstacle}."


class RestOwedEvent(PublicEvent, tag="travel.rest.owed"):
    line = "The party is weary, and needs a full day's rest."


class MarchRestedEvent(PublicEvent, tag="travel.rest.taken"):
    full_day: bool
    line = "The party is ready for another day's march, once dawn has come."


class ForageRolledEvent(PublicEvent, tag="travel.forage.rolled"):
    roll: int
    meals: int
    line = "Foraging on the way finds food for {meals}."


class HuntedEvent(PublicEvent, tag="travel.hunt.made"):
    rounds: int
    # None if monsters cut it short.
    roll: int | None
    found: bool
    line = "The party hunts for {hours}, and finds {quarry}."


class GameDressedEvent(PublicEvent, tag="travel.hunt.dressed"):
    meals: int
    line = "The kill gives food for {meals}."


class MealsEatenEvent(PublicEvent, tag="travel.meals.eaten"):
    character_id: str
    meals: int
    line = "{character_id} lives off the land for {meals} day(s)."


class WatchSetEvent(SecretEvent, tag="travel.wandering.planned"):
    """The one check of a day, which runs from dawn to dawn."""

    rounds: int
    next_dawn: int
    line = "Today's check for wandering monsters is due at round {rounds}."


class WatchKeptEvent(SecretEvent, tag="travel.wandering.checked"):
    chance: int
    roll: int
    met: bool
    line = "The day's check for wandering monsters rolls {roll} against {chance} in 6."


class EvasionRolledEvent(SecretEvent, tag="travel.evasion.rolled"):
    chance: int
    roll: int
    line = "The party's try at getting away rolls {roll} against {chance}%."


class FledOverlandEvent(PublicEvent, tag="travel.party.fled"):
    line = "The party flees for a day, with no time to mark its way."


class CatchUpRolledEvent(SecretEvent, tag="travel.pursuit.rolled"):
    roll: int
    caught: bool
    line = "The faster pursuers roll {roll} against 50% to catch up."


class FlagSharedEvent(SecretEvent, tag="travel.flag.shared"):
    """A flag of the setting takes the value of the adventure's that is paired with it."""

    key: str
    value: FlagValue
    line = "The setting's flag {key} is {value}."


class FlagInheritedEvent(SecretEvent, tag="travel.flag.inherited"):
    """The other way about. No trigger sees it."""

    key: str
    value: FlagValue
    rounds: int
    line = "The flag {key} is {value}, as the setting has it."


class TransportBoughtEvent(PublicEvent, tag="travel.transport.bought"):
    kind: str
    quantity: int
    # Where boats are moored. None for what goes by land.
    hex: str | None
    line = "The party buys {quantity} {kind}(s)."


class TransportLostEvent(PublicEvent, tag="travel.transport.lost"):
    kind: str
    quantity: int
    hex: str | None
    line = "The party gives up {quantity} {kind}(s)."


class BoatsLostEvent(PublicEvent, tag="travel.boat.lost"):
    kind: str
    quantity: int
    line = "The party's {quantity} {kind}(s) drift away."


class EmbarkedEvent(PublicEvent, tag="travel.boat.boarded"):
    kind: str
    quantity: int
    line = "The party goes aboard {quantity} {kind}(s)."


class DisembarkedEvent(PublicEvent, tag="travel.boat.moored"):
    kind: str
    hex: str
    line = "The party moors at {hex}, and goes ashore."


class WeatherRolledEvent(PublicEvent, tag="travel.weather.rolled"):
    # On 2d6, and in miles a day.
    wind: int
    current: int
    line = "On the water, the day brings {weather}."


class BaggageLoadedEvent(PublicEvent, tag="travel.baggage.loaded"):
    character_id: str
    goods: Goods
    line = "{character_id} puts {goods} in the baggage."


class BaggageUnloadedEvent(PublicEvent, tag="travel.baggage.unloaded"):
    character_id: str
    goods: Goods
    line = "{character_id} takes {goods} from the baggage."


class BaggageEatenEvent(PublicEvent, tag="travel.baggage.eaten"):
    character_id: str
    item_id: str
    quantity: int
    line = "{character_id} eats {quantity} {item_id} from the baggage."


class BaggageLostEvent(PublicEvent, tag="travel.baggage.lost"):
    goods: Goods
    line = "The baggage is lost: {goods}."
