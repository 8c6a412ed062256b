"""What the party's animals, vehicles and boats can carry, and the pace that they set."""

from delvelog.domain.content.rows.transport import BEASTS, VEHICLE_RATE, VEHICLES, VESSELS, Beast, Vessel
from delvelog.domain.rules.creatures.encumbrance import party_rate, weight
from delvelog.domain.state import State

# In coins. The SRD gives no weight for any of these.
RIDER, BEAST_ABOARD, VEHICLE_ABOARD = 1_500, 8_000, 4_000


def _beasts(state: State) -> list[Beast]:
    return [BEASTS[kind] for kind, count in state.trek.train.items() if kind in BEASTS for _ in range(count)]


def has_wheels(state: State) -> bool:
    return not state.trek.afloat and not VEHICLES.keys().isdisjoint(state.trek.train)


def _harnessed(state: State) -> tuple[int, list[Beast]] | None:
    """What the vehicles hold, and the animals that are left free. None if one of them lacks a team."""
    free = sorted(_beasts(state), key=lambda each: each.pull)
    vehicles = [VEHICLES[kind] for kind, count in state.trek.train.items() if kind in VEHICLES for _ in range(count)]

    def harness(pull: int) -> bool:
        if sum(each.pull for each in free) < pull:
            return False
        while pull > 0:
            pull -= free.pop().pull
        return True

    if not all(harness(each.pull) for each in vehicles):
        return None
    return sum(each.greater_load if harness(each.pull) else each.load for each in vehicles), free


def baggage_weight(state: State) -> int:
    return weight(state, state.baggage.everything())


def _riders_weight(state: State) -> int:
    return sum(RIDER + weight(state, each.inventory.everything()) for each in state.party.values())


def _room_aboard(state: State, kind: str, count: int) -> int:
    train = sum((BEAST_ABOARD if each in BEASTS else VEHICLE_ABOARD) * n for each, n in state.trek.train.items())
    return VESSELS[kind].load * count - _riders_weight(state) - train


def fits_aboard(state: State, kind: str, count: int) -> bool:
    return baggage_weight(state) <= _room_aboard(state, kind, count)


def baggage_limit(state: State) -> int:
    """The most that the party could move from here, by land or in any one kind of boat."""
    journey = state.trek
    if journey.afloat:
        return max(0, _room_aboard(state, *journey.afloat))
    hold, free = _harnessed(state) or (0, [])
    boats = [_room_aboard(state, *each) for each in journey.moored.get(journey.hex, {}).items()]
    return max([hold + 2 * sum(each.load for each in free), *boats])


def _laden_rate(beasts: list[Beast], load: int) -> int:
    """The load is spread among them."""
    light, slowest = sum(each.load for each in beasts), min(each.rate for each in beasts)
    return slowest if load <= light else slowest // 2 if load <= 2 * light else 0


def overland_rate(state: State) -> int:
    """In feet a turn, on foot or mounted, whichever is faster. All ride or none does."""
    walking = party_rate(state)
    if not state.trek.train:
        return 0 if state.baggage.everything() else walking
    if not (harnessed := _harnessed(state)):
        return 0
    hold, free = harnessed
    packed = max(0, baggage_weight(state) - hold)
    if not free:
        rate = 0 if packed else walking
    else:
        is_mounted = len(free) >= len(state.party) and state.living
        riding = _laden_rate(free, packed + _riders_weight(state)) if is_mounted else 0
        rate = max(riding, min(walking, _laden_rate(free, packed)))
    return min(rate, VEHICLE_RATE) if hold else rate


def rides_camels(state: State) -> bool:
    train = state.trek.train
    return len(train) == 1 and train.get("camel", 0) >= len(state.party)


def vessel_of(state: State) -> Vessel | None:
    return VESSELS[state.trek.afloat[0]] if state.trek.afloat else None


def travel_rate(state: State) -> int:
    """By land, or in a boat with a fair wind and no current."""
    if not (afloat := state.trek.afloat):
        return overland_rate(state)
    vessel = VESSELS[afloat[0]]
    return max(vessel.rowed, vessel.sailed) if fits_aboard(state, *afloat) else 0
