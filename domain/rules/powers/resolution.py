"""Setting a power off, on creatures or on the dungeon itself."""

from collections.abc import Callable

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.grid import STEPS, Direction, edge_at, step
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import attach, attach_to_place, show_oneself
from delvelog.domain.rules.creatures.figures import bonus, trait
from delvelog.domain.rules.creatures.hit_rolls import lands
from delvelog.domain.rules.creatures.sides import MELEE_FEET
from delvelog.domain.rules.monsters.spawns import Band, spawn
from delvelog.domain.rules.party.prices import pass_gate
from delvelog.domain.rules.places.gates import gives_way, unstick
from delvelog.domain.rules.places.layout import UNTOUCHED, edge_place, known_door, stands_open
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.on_creatures import affect, dispels
from delvelog.domain.rules.powers.senses import sense
from delvelog.domain.rules.powers.targets import Aim, is_cell, victims
from delvelog.domain.rules.powers.use import PowerUse, ask_referee, roll_effect
from delvelog.domain.state import TOWN, Member, State

SUMMONED = Effect("summoning", "charmed")


def resolve_power(play: Play, use: PowerUse, aim: Aim) -> None:
    """Something is always told: what happened, that nothing did, or that the referee must say."""
    use, power = replace(use, words=aim.words), use.power
    if use.user.effects and (power.hostile or use.source == "spell"):
        show_oneself(play, use.user)
    told = len(play.events)
    if use.magical and trait(use.user, "antimagic") and power.reach != "self":
        play.emit(ev.MagicDeflectedEvent(use.user.id))
    else:
        _resolver(power)(play, use, aim)
    if len(play.events) == told:
        play.emit(ev.NoEffectEvent(use.user.id))
    if power.ruling and power.does != "referee":
        ask_referee(play, use, power.ruling)


def _resolver(power: Power) -> Callable[[Play, PowerUse, Aim], None]:
    if power.reach == "side":
        return _on_a_side
    if power.reach == "self" and power.does in _AT_LARGE:
        return _AT_LARGE[power.does]
    return _on_creatures


def _on_creatures(play: Play, use: PowerUse, aim: Aim) -> None:
    state, power, user = play.state, use.power, use.user
    if power.reach == "place" and not aim.creatures:
        _on_the_cell(play, use)
        return
    if power.does == "dispel" and not aim.group:
        _clear_places(play, lambda effect: dispels(play, use, effect))
    needs_no_mark = power.reach in ("self", "allies") or power.does == "dispel" or power.is_for_a_weapon
    if not (needs_no_mark or aim.creatures or aim.group):
        ask_referee(play, use, "it was aimed at nothing that the engine knows")
    for victim in victims(play, use, aim):
        if power.hostile and not use.range_feet and state.mode == "battle":
            might = bonus(user, "str") if isinstance(user, Member) else 0
            if not lands(play, user, victim, "touch", might, melee=True, fleeing=False):
                continue
        affect(play, use, victim)


def _on_the_cell(play: Play, use: PowerUse) -> None:
    """Light or darkness, laid or lifted where the party stands. With no cell named, the user carries it."""
    state, power = play.state, use.power
    if power.does == "cure":
        _clear_places(play, lambda effect: effect.kind in power.names)
        for member in state.living:
            affect(play, use, member)
    elif power.lasting and use.words and is_cell(state, use.words[0]):
        attach_to_place(play, use.words[0], *roll_effect(play, use, power.lasting))
    else:
        affect(play, use, use.user)


def _clear_places(play: Play, chosen: Callable[[Effect], bool], *places: str) -> None:
    state = play.state
    for place in places or (state.place("cell"), *(edge_place(state, state.cell, side) for side in STEPS)):
        for effect in filter(chosen, state.cell_effects.get(place, ())):
            play.emit(ev.EffectReleasedEvent(place, effect.effect_id, effect.kind))


def _on_a_side(play: Play, use: PowerUse, aim: Aim) -> None:
    state, lasting = play.state, use.power.lasting
    side: Direction = next((each for each in STEPS if each in aim.words), state.facing)
    edge, place = edge_at(state.cell, side), edge_place(state, state.cell, side)
    door = None if state.level == TOWN else known_door(state.floor, state.here, edge)
    if lasting and "passage" in lasting.traits and _has_floor_beyond(state, side):
        attach_to_place(play, place, *roll_effect(play, use, lasting))
    elif not door or (lasting and "passage" in lasting.traits):
        ask_referee(play, use, f"nothing that it works on lies to the {side}")
    elif lasting:
        if stands_open(door, state.here, edge):
            play.emit(ev.DoorClosedEvent(*state.cell, side))
        attach_to_place(play, place, *roll_effect(play, use, lasting))
    elif not stands_open(door, state.here, edge) and gives_way(state, door.requires):
        _clear_places(play, lambda effect: "held" in effect.traits and effect.ends_at is not None, place)
        if door.locked and not state.here.doors.get(edge, UNTOUCHED).unlocked:
            play.emit(ev.DoorUnlockedEvent(*state.cell, side))
        play.emit(ev.DoorOpenedEvent(*state.cell, side, pass_gate(play, door.requires)))
        unstick(play, door, side)


def _has_floor_beyond(state: State, side: Direction) -> bool:
    """Not solid rock, in which the party would be entombed; and not past a gate that the author set."""
    if state.level == TOWN:
        return False
    floor, beyond = state.floor, step(state.cell, side)
    door = floor.doors.get(edge_at(state.cell, side))
    ways = [edge_at(beyond, each) for each in STEPS]
    return not (door and door.requires) and any(edge in floor.open or edge in floor.doors for edge in ways)


def _provide(play: Play, use: PowerUse, aim: Aim) -> None:
    living = play.state.living
    if not all(item_id in play.state.catalog.equipment for item_id in use.power.names):
        ask_referee(play, use, "what it provides belongs to another adventure")
        return
    each, odd = divmod(int(use.power.dice or 1) * max(1, use.level - 7), len(living))
    for index, member in enumerate(living):
        if count := each + (index < odd):
            goods = Goods(tuple(Lot(item_id, count) for item_id in use.power.names))
            play.emit(ev.ItemAcquiredEvent(member.id, goods, "grant", "magic"))


def _summon(play: Play, use: PowerUse, aim: Aim) -> None:
    """A creature that fights for the party. With a budget, it is raised from the slain."""
    state = play.state
    kind, count = state.catalog.monsters.get(use.power.names[0]), 1
    if not kind:
        ask_referee(play, use, "what it calls up belongs to another adventure")
        return
    if use.power.budget:
        count = min(use.level // max(1, kind.hit_dice), sum(not foe.current_hp for foe in state.foes.values()))
    if not state.encounter or not count:
        ask_referee(play, use, "what it calls up has nobody to fight, and serves as the referee says")
        return
    spawn(play, Band((kind.id,) * count, carries_treasure=False), MELEE_FEET)
    play.emit(ev.SummonedEvent(use.user.id, list(state.fight.groups)[-1]))
    for servant in list(state.foes.values())[-count:]:
        bond, rounds = roll_effect(play, use, use.power.lasting) if use.power.lasting else (SUMMONED, None)
        # Whoever called it up commands it, whatever becomes of the ring.
        attach(play, servant, replace(bond, maker=use.user.id, item_id=None), rounds, even_if_immune=True)


_AT_LARGE: dict[str, Callable[[Play, PowerUse, Aim], None]] = {
    "referee": lambda play, use, aim: ask_referee(play, use),
    "sense": lambda play, use, aim: sense(play, use),
    "provide": _provide,
    "summon": _summon,
}
