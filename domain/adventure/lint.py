"""What is likely to be wrong with an adventure that loads, and can be told without playing it."""

from collections.abc import Iterator

from jsonpointer import JsonPointer

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.outline import Outline, features_of, traps_of, typed
from delvelog.domain.adventure.routes import IN_TOWN, Routes, landing, links_from
from delvelog.domain.adventure.world import World
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.paths import Steps, path_of
from delvelog.domain.base.spelling import Speller

# A flag with this prefix may be set by another adventure.
_SHARED = "campaign."


def lint(world: World, root: Steps = ()) -> list[Fault]:
    """`root` is where the adventure stands in its document."""
    return _Warnings(world, root).found()


class _Warnings:
    def __init__(self, world: World, root: Steps) -> None:
        self.world, self.root = world, root
        self.outline = Outline(world)
        self.speller = Speller()

    def found(self) -> list[Fault]:
        return [*self._unset_flags(), *self._missing_items(), *self._walled_off_rooms()]

    def _warning(self, pointer: str, message: str, nearest: str | None = None) -> Fault:
        steps = (int(each) if each.isdigit() else each for each in JsonPointer(pointer).parts)
        return Fault(message, path_of((*self.root, *steps)), nearest)

    def _gates(self) -> Iterator[tuple[str, story.Requirement]]:
        for where, gate in self.outline.gates.items():
            for at, each in enumerate(gate.needs):
                yield f"{where}/requires/" + ("condition" if gate.condition else f"conditions/{at}"), each

    def _readings(self) -> Iterator[tuple[str, story.Requirement | story.Pattern]]:
        yield from self._gates()
        clauses: list[tuple[str, story.Clause | None]] = []
        for watch in self.outline.watches:
            if isinstance(watch.owner, story.Trigger):
                yield f"{watch.where}/when", watch.pattern
                yield from ((f"{watch.where}/conditions/{at}", each) for at, each in enumerate(watch.conditions))
            elif goal := watch.objective:
                clauses += [(f"{watch.where}/when", goal.when), (f"{watch.where}/reveal_when", goal.reveal_when)]
            else:
                clauses.append((watch.where, watch.owner.activation))
        for where, clause in clauses:
            if clause:
                yield f"{where}/pattern", clause.pattern
                yield from ((f"{where}/conditions/{at}", each) for at, each in enumerate(clause.conditions))

    def _unset_flags(self) -> Iterator[Fault]:
        values: dict[str, set[object]] = {}
        for command in self.outline.consequences:
            if isinstance(command, cmd.SetFlag):
                values.setdefault(command.key, set()).add(typed(command.value))
        for where, part in self._readings():
            if not isinstance(part, story.FlagEquals | story.FlagSet) or part.key.startswith(_SHARED):
                continue
            if part.key not in values:
                meant = self.speller.nearest(part.key, values, "flag")
                yield self._warning(f"{where}/key", f"the flag {part.key!r} is read and never set", meant)
            elif part.value is not None and typed(part.value) not in values[part.key]:
                yield self._warning(f"{where}/value", f"the flag {part.key!r} is never set to this value")

    def _missing_items(self) -> Iterator[Fault]:
        supplied = {each.item_id for each in self.outline.consequences if isinstance(each, cmd.GrantItem)}
        supplied.update(self.world.base_catalog.equipment)  # the shop's
        for level in self.world.levels.values():
            for each in features_of(level):
                supplied.update(each.item_ids + each.magic_item_ids if each.kind == "treasure_cache" else ())
        for where, needed in self._gates():
            if isinstance(needed, story.HasItem) and needed.item_id not in supplied:
                message = f"this gate needs the item {needed.item_id!r}, and nothing supplies it"
                yield self._warning(f"{where}/item_id", message)

    def _walled_off_rooms(self) -> Iterator[Fault]:
        """Every door and gate is taken to give way, and every trap and trigger that moves the party to do so."""
        traps = [trap for level in self.world.levels.values() for trap in traps_of(level).values()]
        starts = [IN_TOWN, *(landing(each.effect.transition) for each in traps if each.effect.transition)]
        for each in (each.location for each in self.outline.consequences if isinstance(each, cmd.PlaceParty)):
            if each.dungeon_id and each.level_number and each.position:
                starts.append(((each.dungeon_id, each.level_number), each.position))
        reached = set(Routes(starts, lambda spot: ((link, link.end, 1) for link in links_from(self.world, spot))))
        for key, level in self.world.levels.items():
            for area in level.areas:
                if not any((key, cell) in reached for cell in area.cells):
                    message = f"{words.area(key, area)} is walled off: no way leads to it"
                    yield self._warning(self.outline.areas[key, area.id], message)
