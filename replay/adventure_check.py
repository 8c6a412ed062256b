"""All that is wrong with an adventure's file, and what is likely to be, each with its line."""

from collections.abc import Iterator

from jsonpointer import JsonPointer

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.paths import Steps, path_of, positions, steps_of
from delvelog.domain.base.spelling import Speller
from delvelog.domain.base.values import Frozen
from delvelog.domain.loader import every_fault, parse_adventure
from delvelog.replay.explore import words
from delvelog.replay.explore.atlas import HOME, Atlas, Spot, landing
from delvelog.replay.explore.wiring import Wiring, features_of, typed

# A flag with this prefix may be set by another adventure.
_SHARED = "campaign."


class Remark(Frozen):
    """A fault or a warning."""

    line: int
    column: int
    path: str
    message: str
    nearest: str | None

    def __str__(self) -> str:
        return f"line {self.line}: {Fault(self.message, self.path, self.nearest)}"


class Checked(Frozen):
    # None if there are faults.
    adventure: Adventure | None
    faults: list[Remark]
    warnings: list[Remark]
    # The fields of a later osrlib that were left out.
    unknown: list[str]


def check_adventure(data: bytes, what: str) -> Checked:
    """Raises only if it is not JSON."""
    document, text = parse_json(data, what), data.decode("utf-8-sig")
    unknown: list[str] = []
    try:
        adventure = parse_adventure(document, what, lambda what, paths: unknown.extend(paths))
    except InputError as error:
        faults = every_fault(document) or [Fault(str(error).removeprefix(f"{what}: "), "$")]
        return Checked(None, _placed(faults, text), [], [])
    root = ("payload",) if "payload" in document else ()
    return Checked(adventure, [], _placed(_Warnings(World(adventure), root).found(), text), unknown)


def _placed(faults: list[Fault], text: str) -> list[Remark]:
    places = positions(text, [steps_of(each.path) for each in faults]) if faults else []
    remarks = (Remark(*at, each.path, each.problem, each.nearest) for at, each in zip(places, faults, strict=True))
    return sorted(remarks, key=lambda each: (each.line, each.column))


class _Warnings:
    """What can be told without a search. `explore` finds the rest."""

    def __init__(self, world: World, root: Steps) -> None:
        self.world, self.root = world, root
        self.wiring = Wiring(world)
        self.atlas = Atlas(self.wiring)
        self.speller = Speller()

    def found(self) -> list[Fault]:
        return [*self._unset_flags(), *self._missing_items(), *self._walled_off_rooms()]

    def _warning(self, pointer: str, message: str, nearest: str | None = None) -> Fault:
        steps = (int(each) if each.isdigit() else each for each in JsonPointer(pointer).parts)
        return Fault(message, path_of((*self.root, *steps)), nearest)

    def _gates(self) -> Iterator[tuple[str, story.Requirement]]:
        for door, condition in self.wiring.gated_doors.items():
            yield f"{self.atlas.doors[door]}/requires/condition", condition
        for key, level in self.world.levels.items():
            for index, way in enumerate(level.transitions):
                if way.requires:
                    yield f"{self.atlas.levels[key]}/transitions/{index}/requires/condition", way.requires.condition

    def _readings(self) -> Iterator[tuple[str, story.Requirement | story.Pattern]]:
        yield from self._gates()
        clauses: list[tuple[str, story.Clause | None]] = []
        for watch in self.wiring.watches:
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
        values = {key: values for key, values in self.wiring.values.items() if values}
        for where, part in self._readings():
            if not isinstance(part, story.FlagEquals | story.FlagSet) or part.key.startswith(_SHARED):
                continue
            if part.key not in values:
                meant = self.speller.nearest(part.key, values, "flag")
                yield self._warning(f"{where}/key", f"the flag {part.key!r} is read and never set", meant)
            elif part.value is not None and typed(part.value) not in values[part.key]:
                yield self._warning(f"{where}/value", f"the flag {part.key!r} is never set to this value")

    def _missing_items(self) -> Iterator[Fault]:
        supplied = {each.item_id for each in self.wiring.consequences if isinstance(each, cmd.GrantItem)}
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
        pending: list[Spot] = [HOME, *map(landing, self.wiring.chutes.values())]
        for each in self.wiring.placings:
            if each.dungeon_id and each.level_number and each.position:
                pending.append(((each.dungeon_id, each.level_number), each.position))
        reached = set(pending)
        while pending:
            ends = {way.end for way in self.atlas.ways(pending.pop())} - reached
            reached |= ends
            pending += ends
        for key, level in self.world.levels.items():
            for area in level.areas:
                if not any((key, cell) in reached for cell in area.cells):
                    message = f"{words.area(key, area)} is walled off: no way leads to it"
                    yield self._warning(self.atlas.areas[key, area.id], message)
