"""Which of an adventure's wiring can do no harm, and which of its rooms, caches and traps the wiring can notice.

A deed is *harmless* if doing it sooner never closes a way to victory: taking a key, or pulling a lever whose flag
nothing takes back. The search does all such deeds at once and in one order, which is why a hundred keys cost it a
hundred steps and not 2 ** 100.
"""

from collections.abc import Iterable, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area
from delvelog.domain.adventure.outline import (
    DoorKey,
    FlagWrite,
    Offer,
    Outline,
    Spawn,
    Timer,
    Watch,
    Watched,
    destination,
    door_set_by,
    given_by,
    leaves,
    subject_of,
    traps_of,
)
from delvelog.domain.adventure.treasure import placed_cp, worth_cp
from delvelog.domain.base.grid import Cell, Edge, LevelKey, sides_of
from delvelog.domain.rules.places.gates import CALM
from delvelog.domain.rules.places.layout import SPIKES
from delvelog.domain.state import State
from delvelog.replay.explore.means import LIGHT, TINDER, TOOLS, TORCH, Means
from delvelog.replay.explore.readings import Readings


def gifts(watch: Watch) -> Iterator[story.Consequence]:
    """Monsters are a gift of their XP, unless they come in peace, or by the clock as wanderers do."""
    for command in watch.consequences:
        match command:
            case cmd.SpawnMonsters() | cmd.SpawnNpcParty():
                if getattr(command, "stance", None) not in CALM and not isinstance(watch.pattern, Timer):
                    yield command
            case cmd.AwardXP(amount=amount) if amount:
                yield command
            case cmd.GrantItem():
                yield command
            case _ if worth_cp(command, 1):
                yield command


class Wiring(Readings):
    def __init__(self, outline: Outline, means: Means, opening: State) -> None:
        super().__init__(outline, means, opening)
        levels = self.world.levels.values()
        self.has_wanderers = any(each.wandering.chance_in_six for each in levels)
        self.has_lairs = any(area.encounter for each in levels for area in each.areas)
        has_dangers = self.has_wanderers or self.has_lairs or any(map(traps_of, levels))
        self.may_lose_a_member = has_dangers and (len(opening.party) > 1 or bool(self.world.adventure.characters))
        self.placings = list(filter(None, map(destination, self.consequences)))
        # The traps that move the party, with where each puts it.
        self.chutes = {
            (key, ref): trap.effect.transition
            for key, level in self.world.levels.items()
            for ref, trap in traps_of(level).items()
            if trap.effect.transition
        }
        patterns = [each.pattern for each in self.watches]
        spawned = {getattr(each, "template_id", None) for each in self.consequences if isinstance(each, Spawn)}
        ends_fights = any(isinstance(each, cmd.EndEncounter) for each in self.consequences)
        self._minds_spawns = bool(self.monsters & {*spawned, None}) or (
            ends_fights and bool(self.monsters or self.groups)
        )
        self._minds_spawns |= None in spawned and bool(self.monsters)  # other adventurers
        self.minds_deaths = any(isinstance(each, story.MemberDied) for each in patterns)
        kit = (item_id for each in self.world.adventure.characters for item_id in each.item_ids or ())
        is_awaited = any(isinstance(each, story.MemberPattern) for each in patterns)
        self.minds_company = is_awaited or self._observes(story.HasMember) or not self.items.keys().isdisjoint(kit)
        hazards = (each for each in self.consequences if isinstance(each, cmd.ApplyHazard))
        self.minds_saves = any(each.effect.save and not self.is_idle(each) for each in hazards)
        # Triggers that the wiring can't tell to have fired, such as one that only writes in the journal.
        self.idle = {
            each.where for each in self.watches if each.role == "trigger" and all(map(self.is_idle, each.consequences))
        }
        self.marks = {
            each.owner.id
            for each in self.watches
            if each.role == "trigger" and not each.repeats and each.where not in self.idle
        }
        # What some condition that matters needs the party to be without.
        self.unwanted = set(self._unwanted())
        self.has_negations = any(each.negate for _, each in outline.leaves())
        self.harmful: set[str] = set()
        self.droppable: list[str] = []
        self._find_the_harmful()
        # Whether all that the party has dropped of an item is one heap, which it can pick up anywhere.
        self.has_one_heap = means.is_indulged and not any(map(self._minds_how_it_is_picked_up, self.droppable))
        self.caches = {
            key
            for key, each in outline.fixtures.items()
            if each.feature.kind == "treasure_cache"
            and (
                not self.items.keys().isdisjoint(each.feature.holds_ids)
                or (self.counts_coins and placed_cp(each.feature))
            )
        }
        # Gated doors whose opening can spring a chute. Once such a door is wedged open, it never will.
        self.trapped_doors = {door for door in self.gated_doors if self._springs_a_chute(*door)}
        # Gated doors that the party may be unable to open after it has been able.
        self.fickle_doors = {
            door
            for door, needs in self.gated_doors.items()
            if door in self.trapped_doors or self.is_fickle(needs) or (door in self.sealed and self._may_reseal(door))
        }
        self.givers = [watch for watch in self.watches if watch.repeats and any(gifts(watch))]
        # The rooms whose monsters the wiring can tell to be met or beaten.
        self.lairs = {
            (key, area.id)
            for key, level in self.world.levels.items()
            for area in level.areas
            if area.encounter and self._fight_matters(key, area)
        }
        self.is_won_at_home = any(
            each.concludes_adventure and each.wins_on == "return" for each in self.world.quests.values()
        )

    def _minds_how_it_is_picked_up(self, item_id: str) -> bool:
        is_awaited = bool(self.live(self.waiting.get(story.ItemAcquired(item_id), ())))
        return is_awaited and (len(self.droppable) > 1 or self.items[item_id] > 1)

    def fallible(self, watch: Watch) -> list[str]:
        """The pointers of its consequences that an indulged party may be spared."""
        if not self.means.is_indulged:
            return []
        found = self.outline.consequences_of(watch).items()
        return [where for where, each in found if self.may_be_stopped(watch, each) or self.may_miss(each)]

    def may_be_stopped(self, watch: Watch, command: story.Consequence) -> bool:
        """Whether monsters may be there as it acts, so that the game drops this consequence."""
        has_lairs = isinstance(watch.pattern, story.FeatureUsed) and self.has_lairs
        return (self.has_wanderers or has_lairs) and bool(isinstance(command, Spawn) or destination(command))

    def may_miss(self, command: story.Consequence) -> bool:
        """Whether it takes an item, which a member who has died may have in their pack."""
        return isinstance(command, cmd.TakeItem) and command.item_id in self.items and self.may_lose_a_member

    def kit(self) -> list[str]:
        """What the shop sells that might open a way, the most useful first."""
        doors = [door for key in self.world.levels for door in self.world.floors[key].doors.values()]
        hides = any(way.hidden for level in self.world.levels.values() for way in level.transitions)
        hides = hides or any(each.feature.hidden for each in self.outline.fixtures.values())
        has_locks = self.means.picks_locks and any(each.locked for each in doors)
        is_dark = story.EffectActive(LIGHT) in self.circumstances or any(each.kind == "secret" for each in doors)
        return (
            [TINDER, TORCH] * (is_dark or hides or has_locks) + [SPIKES] * bool(self.fickle_doors) + [TOOLS] * has_locks
        )

    def _springs_a_chute(self, key: LevelKey, edge: Edge) -> bool:
        areas = map(self.world.floors[key].areas.get, sides_of(edge))
        return any(each and each.trap and each.trap.trigger == "open" and each.trap.effect.transition for each in areas)

    def live(self, watches: Iterable[Watch]) -> list[Watch]:
        return [each for each in watches if each.where not in self.idle]

    def _unwanted(self) -> Iterator[Watched | None]:
        yield from map(subject_of, self.presences)
        guarded: list[tuple[Iterable[story.Requirement], list[Watch]]] = [
            (each.needs, []) for each in self.outline.gates.values()
        ]
        guarded += [(each.feature.shown_when, []) for each in self.outline.fixtures.values() if each.feature.holds_ids]
        guarded += [(each.conditions, [each]) for each in self.live(self.watches)]
        guarded += [(offer.needs, watches) for offer, watches in self.offers.values() if self.live(watches)]
        for conditions, watches in guarded:
            for leaf in leaves(conditions):
                is_lost = leaf.state != "gone" if isinstance(leaf, story.KeyedGroup) else False
                if (leaf.negate or is_lost) and not self._makes_it_once_only(leaf, watches):
                    yield subject_of(leaf)

    def _makes_it_once_only(self, leaf: story.Alternative, watches: list[Watch]) -> bool:
        """Whether it asks the party to be without the very flag or item that the one trigger which it guards gives."""
        if len(live := self.live(watches)) != 1 or live[0].role != "trigger":
            return False
        own = live[0].consequences
        if isinstance(leaf, story.HasItem):
            gives_only_that = all(self.is_idle(each) or given_by(each) == subject_of(leaf) for each in own)
            return gives_only_that and self.tolls[leaf.item_id] + self.taken[leaf.item_id] < 2
        return isinstance(leaf, story.FlagEquals) and all(
            any(each is mine for mine in own) for each in self.writes[leaf.key]
        )

    def _find_the_harmful(self) -> None:
        """Harm spreads backwards, from what a consequence does to whatever can lead to it."""
        known = -1
        while known != len(self.harmful):
            known = len(self.harmful)
            # What it may pay to leave behind, since carrying it sets off something harmful or gets it taken.
            self.droppable = [each for each in self.items if self.taken[each] or self.is_a_burden(each)]
            self.harmful.update([each.where for each in self.live(self.watches) if self._is_harmful(each)])

    def _is_harmful(self, watch: Watch) -> bool:
        """What hangs on a die or a circumstance counts too, so that the search tries it each way."""
        owner = watch.owner
        if watch.role == "failure" or self.circumstances_in(watch.conditions):
            return True
        if isinstance(owner, story.Trigger):
            return bool(owner.chance_in_six) or not all(map(self._is_harmless, owner.consequences))
        if watch.role == "activation" and owner.failure:
            return True
        is_the_end = owner.concludes_adventure and owner.wins_on == "completion"
        has_alternatives = owner.completion == "any" and len(owner.objectives) > 1  # one that is done ends the others
        return not is_the_end and (has_alternatives or not all(map(self._is_harmless, owner.rewards)))

    def is_a_burden(self, item_id: str) -> bool:
        subject = story.ItemAcquired(item_id)
        return subject in self.unwanted or not self.are_harmless(self.testing.get(subject, []))

    def are_harmless(self, watches: Iterable[Watch]) -> bool:
        return not any(watch.where in self.harmful for watch in watches)

    def is_welcome(self, subject: Watched) -> bool:
        """Whether a flag, an item, a companion or a victory over a monster can't come too soon."""
        if isinstance(subject, story.ItemAcquired) and subject.item_id in self.items and self.taken[subject.item_id]:
            return False
        waiting = self.waiting.get(subject, [])
        if isinstance(subject, story.MonsterDefeated) and (
            self.meetings_with(subject.template_id) or self.minds_outcome(subject.template_id)
        ):
            return False
        harmless = self.are_harmless(waiting) and self.are_harmless(self.testing.get(subject, []))
        return harmless and subject not in self.unwanted and not any(map(_can_be_missed, waiting))

    def meetings_with(self, template_id: str | None) -> list[Watch]:
        """What waits for an encounter with that kind of monster to begin, change, end or kill. None is for any kind."""
        subjects = dict.fromkeys([story.EncounterStarted(template_id), story.EncounterStarted()])
        return self.live([*(each for subject in subjects for each in self.waiting.get(subject, ())), *self.mourning])

    def minds_outcome(self, template_id: str) -> bool:
        watches = self.waiting.get(story.MonsterDefeated(template_id), ())
        return any(isinstance(each.pattern, story.MonsterDefeated) and each.pattern.outcome for each in watches)

    def counts_heads(self, template_id: str) -> bool:
        """Whether it matters how many of them are beaten."""
        watches = self.live(self.waiting.get(story.MonsterDefeated(template_id), ()))
        return any(each.repeats for each in watches) or (len(watches) > 1 and any(map(_can_be_missed, watches)))

    @property
    def welcomes_coins(self) -> bool:
        tests = self.testing.get(None, ())
        is_tested = any(isinstance(leaf, story.PartyCoin) for each in tests for leaf in leaves(each.conditions))
        return not self.counts_coins or not (self.fines or is_tested)

    def costs_nothing(self, offer: Offer) -> bool:
        is_paid_in_kind = any(isinstance(each, story.HasItem) and each.consumes for each in offer.needs)
        return not is_paid_in_kind and not (self.counts_coins and offer.price.value_cp)

    def _is_harmless(self, command: story.Consequence) -> bool:
        if self.is_idle(command):
            return True
        match command:
            case cmd.SetFlag() | cmd.IncrementFlag():
                return self.only_grows(command.key) and self.is_welcome(story.FlagSet(command.key))
            case cmd.SetDoorState():
                door = door_set_by(command)
                return not self.is_fickle(self.gated_doors[door]) and not self._is_ever_shut(door)
            case cmd.GrantCoins():
                return self.welcomes_coins
            case cmd.GrantItem() | cmd.GrantValuable() | cmd.JoinParty():
                subject = given_by(command)
                return (not subject or self.is_welcome(subject)) and (self.welcomes_coins or not worth_cp(command, 1))
        return False

    def is_idle(self, command: story.Consequence) -> bool:
        """Whether no condition or pattern can tell that it was carried out."""
        if destination(command) or (self.counts_coins and (worth_cp(command, 1) or isinstance(command, cmd.TakeCoins))):
            return False
        if isinstance(command, FlagWrite):
            return command.key not in self.flags
        if isinstance(command, Spawn | cmd.EndEncounter | cmd.ResolveArea):
            # A fight makes the game drop a later `place_party` or spawn, and its end may beat or lose a monster.
            is_awaited = bool(self.monsters or self.groups) if not isinstance(command, Spawn) else self._minds_spawns
            return not self.placings and not is_awaited
        match command:
            case cmd.GrantItem() | cmd.TakeItem():
                return command.item_id not in self.items
            case cmd.GrantValuable():
                return command.id not in self.items
            case cmd.SetDoorState():
                return door_set_by(command) not in self.gated_doors
            case cmd.JoinParty() | cmd.LeaveParty():
                return not self.minds_company
            case cmd.ApplyHazard() | cmd.LiftModifier():
                return not self._observes(story.EffectActive)
            case cmd.SetTrapState():
                return not self.chutes and not self._observes(story.TrapState)
        return True

    def _observes(self, kind: type) -> bool:
        return any(isinstance(each, kind) for each in self.observed)

    def _may_reseal(self, door: DoorKey) -> bool:
        key_id = self.sealed[door].key_item_id
        return self._is_ever_shut(door) or bool(key_id and self.is_fickle([story.HasItem(key_id)]))

    def _is_ever_shut(self, door: DoorKey) -> bool:
        settings = self.door_settings.get(door, ())
        return any(False in (each.open, each.unlocked, each.discovered) or each.wizard_lock_level for each in settings)

    def is_fickle(self, conditions: Iterable[story.Requirement]) -> bool:
        """Whether they can fail after they have held. A circumstance can always be had again."""
        return any(not self.is_free(each) and self._is_fickle(each) for each in leaves(conditions))

    def _is_fickle(self, leaf: story.Alternative) -> bool:
        if isinstance(leaf, story.HasItem) and not leaf.negate:
            return bool(self.tolls[leaf.item_id]) or leaf.item_id in self.droppable or leaf.item_id in self.for_sale
        if isinstance(leaf, story.FlagEquals | story.FlagAtLeast) and not leaf.negate:
            return not self.only_grows(leaf.key)
        return True

    def _fight_matters(self, key: LevelKey, area: Area) -> bool:
        assert area.encounter
        if any(line.template_id in self.monsters for line in area.encounter.monsters):
            return True
        if (key, area.id) in self.groups or self.meetings_with(None):
            return True
        if any(level == key and cell in area.cells for level, cell in self.placings):
            return True
        patterns: list[story.Pattern] = [story.AreaEntered(*key, area.id)]
        if not set(area.cells).isdisjoint(self._landings(key)):
            patterns += [story.LevelEntered(*key), story.DungeonEntered(key[0])]
        return not all(self.are_harmless(self.waiting.get(each, [])) for each in patterns)

    def _landings(self, key: LevelKey) -> Iterator[Cell | None]:
        yield self.world.levels[key].entrance
        stairs = [way for level in self.world.levels.values() for way in level.transitions]
        for way in (*stairs, *self.chutes.values()):
            if (way.to_dungeon_id, way.to_level_number) == key:
                yield way.to_position


def _can_be_missed(watch: Watch) -> bool:
    """Whether its event may come too soon to count. A count that waits to reach a number can't."""
    is_its_own_count = (
        isinstance(each, story.FlagAtLeast) and not each.negate and story.FlagSet(each.key) == watch.pattern
        for each in watch.conditions
    )
    return bool(watch.activation) or not all(is_its_own_count)


def bearing_on_victory(whole: Wiring, opening: State) -> Wiring:
    """Without the triggers and quests that no gate and no concluding quest can tell from their absence."""
    wiring = whole
    while True:
        kept = [each for each in wiring.watches if each.concludes or not all(map(wiring.is_idle, _stakes(each)))]
        if len(kept) == len(wiring.watches):
            return wiring
        wiring = Wiring(whole.outline.keeping(kept), whole.means, opening)


def _stakes(watch: Watch) -> tuple[story.Consequence, ...]:
    return watch.owner.rewards if isinstance(watch.owner, story.Quest) else watch.consequences
