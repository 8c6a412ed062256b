"""What any play of a search has shown, and what the search may have left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from delvelog.domain import events as ev
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.outline import Timer, Watch, candidates_of, traps_of
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.adventure.routes import landing
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP
from delvelog.domain.content.hazards import Slide
from delvelog.domain.rules.creatures.figures import kinds
from delvelog.domain.state import State
from delvelog.replay.explore import deeds
from delvelog.replay.explore.atlas import AtlasZone, Chute
from delvelog.replay.explore.means import coin_of, may_find_items
from delvelog.replay.explore.meetings import Impossible, Perished, Unlucky
from delvelog.replay.explore.moves import LONGEST_FALL, Move
from delvelog.replay.explore.outlook import Outlook
from delvelog.replay.explore.wiring import Wiring

_DROPPED = re.compile(r"(.+): consequence (\d+) \(\w+\) was dropped")


class Doubt(Frozen):
    """Something that a real game might do and the search did not. Any doubt keeps a verdict from being `unwinnable`."""

    reason: str
    # A slight one takes rare luck, so a dead end is still shown. Any doubt withholds that a thing can never happen.
    is_slight: bool = False


def is_followed(watch: Watch, wiring: Wiring) -> bool:
    """Whether the search brings about its event in every way that a game can."""
    pattern = watch.pattern
    if watch.where in wiring.idle and (wiring.has_negations or isinstance(pattern, Timer)):
        return False
    if isinstance(pattern, story.MonsterDefeated):
        return not pattern.outcome and not pattern.template_id.startswith("npc:")
    if isinstance(pattern, story.MemberJoined):
        return pattern.character_ref is not None
    return not isinstance(pattern, story.EncounterPattern | story.MemberPattern)


class Sightings:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        # Zones, as bits.
        self._reached = 0
        self.entered: set[tuple[LevelKey, str]] = set()
        # Pointers: of the gates that were passed, of what had its event happen, and of the uses that were made.
        self.opened: set[str] = set()
        self.happened: set[str] = set()
        self.used: set[str] = set()
        # Ids: of triggers, of quests, and of quests with their objectives.
        self.fired: set[str] = set()
        self.begun: set[str] = set()
        self.failed: set[str] = set()
        self.completed: set[str] = set()
        self.done: set[tuple[str, str]] = set()
        # Of each consequence that the game dropped, its source and its index.
        self.dropped: set[tuple[str, int]] = set()
        # Ids: of items that were carried or bought, and of monsters.
        self.held: set[str] = set()
        self._met: set[str] = set()
        # By pointer or item: the moves that the party could not pay for, and those that had too many variations.
        self.unpaid: dict[str, Move] = {}
        self.cut_short: dict[str, Move] = {}
        self._doubts: dict[Doubt, None] = {}

    def has_reached(self, zone: AtlasZone) -> bool:
        return bool(self._reached >> zone.number & 1)

    def has_acted(self, watch: Watch) -> bool:
        if watch.objective:
            return (watch.owner.id, watch.objective.id) in self.done
        return watch.owner.id in {"trigger": self.fired, "activation": self.begun, "failure": self.failed}[watch.role]

    def note_position(self, outlook: Outlook) -> None:
        wiring, state = self._wiring, outlook.state
        self._reached |= outlook.region
        self.held.update(outlook.carried)
        self.begun.update(state.quests)
        for item_id in wiring.taken_by_shares if len(state.party) > 1 else ():
            if outlook.carried[item_id] > 1:
                name = words.item(wiring.world, item_id)
                self._doubts[
                    Doubt(f"The search did not try every way of sharing out {name}, which `take_item` takes.")
                ] = None
        for key, span in wiring.spans.items():
            if type(value := state.flags.get(key)) is int and value not in span and wiring.goes_both_ways(key):
                reason = f'The search followed the flag "{key}" only from {span[0]} to {span[-1]}.'
                self._doubts[Doubt(reason, is_slight=True)] = None

    def note_gates(self, outlook: Outlook) -> None:
        gated = (way for zone in outlook.zones for way in zone.exits if way.is_gated)
        self.opened.update(way.where for way in gated if outlook.is_passable(way))

    def note_move(
        self, move: Move, events: Iterable[ev.Event], watches: Iterable[str], met: list[Counter[str]]
    ) -> None:
        self.happened.update(watches)
        self.used.add(move.thing if move.deed == "buy" else move.where)
        self._met.update(*met)
        for event in events:
            match event:
                case ev.TriggerFiredEvent():
                    self.fired.add(event.trigger_id)
                case ev.ObjectiveCompletedEvent():
                    self.done.add((event.quest_id, event.objective_id))
                case ev.QuestCompletedEvent():
                    self.completed.add(event.quest_id)
                case ev.QuestFailedEvent():
                    self.failed.add(event.quest_id)
                case ev.NoteRecordedEvent() if dropped := _DROPPED.match(event.text):
                    self.dropped.add((dropped[1], int(dropped[2])))
                case ev.LocationEnteredEvent("area", area_id, str(dungeon_id), int(number)):
                    self.entered.add(((dungeon_id, number), area_id))

    def note_failure(self, outlook: Outlook, move: Move, error: Impossible) -> None:
        world, coin = self._wiring.world, coin_of(outlook.state)
        if move.deed == "buy" or (move.offer and move.offer.price.value_cp > coin):
            self.unpaid.setdefault(move.thing if move.deed == "buy" else move.where, move)
            if move.deed == "buy" and coin >= GP * world.catalog.equipment[move.thing].cost_gp:
                self._doubts[Doubt(f"The search did not pool the party's coins when it {deeds.deed(world, move)}.")] = (
                    None
                )
        elif isinstance(error, Perished):
            self.note_move(move, error.events, (), [])
            reason = f"The whole party can die when it {deeds.deed(world, move)}, so the search stopped there."
            if not any(map(self._kills_any_party, move.chutes)):
                self._doubts[Doubt(reason, is_slight=True)] = None
        elif isinstance(error, Unlucky) and (move.tactic.ending != "stay" or self._hate_on_sight(outlook.state, move)):
            reason = f"The search found no luck by which the party {deeds.deed(world, move)}, though there may be some."
            self._doubts[Doubt(reason, is_slight=True)] = None

    def _kills_any_party(self, chute: Chute) -> bool:
        trap = traps_of(self._wiring.world.levels[chute.level])[chute.ref]
        return trap.affects == "party" and trap.effect.kills and not trap.effect.save

    def _hate_on_sight(self, state: State, move: Move) -> bool:
        """Such monsters would be open to talk if they did not see whom they hate."""
        lair, powers = move.way and move.way.lair, self._wiring.world.catalog.monster_powers
        foes = (line.template_id for line in lair.encounter.monsters) if lair and lair.encounter else ()
        seen = {"anyone"}.union(*(kinds(state, each) for each in state.living))
        return any(each in powers and not seen.isdisjoint(powers[each].hates) for each in foes)

    def doubts(self, prospects: Callable[[], Prospects]) -> list[Doubt]:
        world = self._wiring.world
        found = [*self._doubts, *self._unfollowed(prospects), *self._by_rare_luck()]
        for person in candidates_of(world):
            if any(
                each in self._wiring.items and each not in self._wiring.in_the_shop for each in person.item_ids or ()
            ):
                found.append(Doubt(f"The search hires nobody, and {person.name} carries something that is asked for."))
        for move in self.cut_short.values():
            found.append(
                Doubt(f"The search did not try every way that it may go when the party {deeds.deed(world, move)}.")
            )
        return found

    def _unfollowed(self, prospects: Callable[[], Prospects]) -> Iterator[Doubt]:
        for watch in self._wiring.live(self._wiring.watches):
            kind = getattr(watch.pattern, "template_id", None)
            is_met = not kind or kind in self._met or kind.startswith("npc:")
            # A member can leave or die in many more places than those in which the search tries it.
            is_a_loss = isinstance(watch.pattern, story.MemberLeft | story.MemberDied)
            is_unseen = (is_a_loss or watch.where not in self.happened) and watch.role != "failure"
            if is_met and is_unseen and not is_followed(watch, self._wiring) and watch.where in prospects().acted:
                how = " in every way" * (watch.where in self.happened)
                yield Doubt(f"The search can't bring about the event that {words.watch(watch)} waits for{how}.")

    def _by_rare_luck(self) -> Iterator[Doubt]:
        wiring, world = self._wiring, self._wiring.world
        base = world.base_catalog
        for item_id, enough in wiring.items.items() if may_find_items(wiring.outline) else ():
            is_rolled = item_id in base.magic_items or (item_id in base.equipment and item_id not in wiring.in_the_shop)
            if is_rolled and (item_id not in self.held or enough > 1):
                yield Doubt(f"Rolled treasure might hold {words.item(world, item_id)}.", is_slight=True)
        yield from () if wiring.means.is_indulged else self.doubts_of_consequences()
        if len(wiring.chutes) > LONGEST_FALL and any(map(self._falls_far, wiring.chutes.values())):
            yield Doubt(f"The search followed no fall through more than {LONGEST_FALL} chutes.", is_slight=True)

    def doubts_of_consequences(self) -> Iterator[Doubt]:
        """Those that the search of an indulged party settles."""
        wiring = self._wiring
        for watch in filter(self.has_acted, wiring.live(wiring.watches)):
            if any(wiring.may_be_stopped(watch, each) for each in watch.consequences):
                reason = f"Monsters might be there just as {words.watch(watch)} acts, and so change what it does."
                yield Doubt(reason, is_slight=True)
        for item_id in filter(self.held.__contains__, wiring.items) if wiring.may_lose_a_member else ():
            if wiring.taken[item_id]:
                name = words.item(wiring.world, item_id)
                yield Doubt(f"`take_item` would miss {name} in the pack of a member who had died.", is_slight=True)

    def _falls_far(self, chute: Slide) -> bool:
        for _ in range(LONGEST_FALL):
            key, cell = landing(chute)
            area = self._wiring.world.floors[key].areas.get(cell)
            if not area or (key, f"area:{area.id}") not in self._wiring.chutes:
                return False
            chute = self._wiring.chutes[key, f"area:{area.id}"]
        return True
