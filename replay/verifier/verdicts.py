"""What `verify` says of a log, and the findings that it is made from."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.ruleset import MOST_EXTENSIONS
from delvelog.domain.entry import RULES_VERSION

MOST_LISTED = 1_000
# The last release of each earlier version of the rules.
RELEASES = {1: "1.0.0", 2: "2.0.0"}


class Difference(Frozen):
    seq: int
    kind: Literal["chain", "head", "refused", "events", "draws", "follow_ups", "checkpoint", "values", "extension"]
    detail: str
    # The version of the rules that the entry is stamped with; None where no rule is in question.
    rules: int | None = None


class Stretch(Frozen):
    """Entries that were played under other rules than today's."""

    first_seq: int
    last_seq: int
    rules: int
    # The release that can execute them; None for rules that this one does not know.
    release: str | None
    # An extension that they were played under, and that `verify` was not given in this version.
    extension: str | None = None
    version: int | None = None


class Verdict(Frozen):
    status: Literal["verified", "altered", "other_rules", "edit_differs"]
    # Only `verified` is ok, since anyone can write a rules stamp.
    ok: bool
    entries: int
    head: str | None
    # The first thousand.
    differences: tuple[Difference, ...]
    difference_count: int
    # Entries at which the dice got a new seed, or another engine's state was taken as given.
    reseeds: tuple[int, ...]
    imports: tuple[int, ...]
    # Entries at which someone stirred the dice.
    stirs: tuple[int, ...] = ()
    undos: tuple[int, ...] = ()
    other_rules: tuple[Stretch, ...] = ()
    # Entries at which the referee changed the adventure in play.
    amendments: tuple[int, ...] = ()
    # Entries that log an erasure.
    erasures: tuple[int, ...] = ()
    # Entry 0, if it says that the log is a scrubbed copy of another.
    scrubbed: tuple[int, ...] = ()
    # Entries with dice that their sender rolled, and which are taken as given.
    given_dice: tuple[int, ...] = ()


class RerunFindings(Struct):
    """What came of playing some entries again. Each list of numbers is the `Verdict`'s field of that name."""

    differences: list[Difference] = []
    count: int = 0
    altered: bool = False
    # The entries that bear a rules stamp, each with its version.
    stamped: list[tuple[int, int]] = []
    reseeds: list[int] = []
    imports: list[int] = []
    stirs: list[int] = []
    amendments: list[int] = []
    erasures: list[int] = []
    scrubbed: list[int] = []
    given_dice: list[int] = []
    # The stretches that could not be played, for want of an extension.
    unplayed: list[Stretch] = []

    def lacks(self, stretch: Stretch) -> None:
        """It lengthens the last stretch of that extension, if it follows that."""
        for index in reversed(range(max(0, len(self.unplayed) - MOST_EXTENSIONS), len(self.unplayed))):
            last = self.unplayed[index]
            if replace(stretch, first_seq=last.first_seq, last_seq=stretch.first_seq - 1) == last:
                self.unplayed[index] = replace(last, last_seq=stretch.last_seq)
                return
        self.unplayed.append(stretch)

    def differs(self, difference: Difference) -> None:
        self.count += 1
        self.altered |= difference.rules in (None, RULES_VERSION) and difference.kind != "extension"
        if len(self.differences) < MOST_LISTED:
            self.differences.append(difference)

    def extend(self, later: "RerunFindings") -> None:
        """Add those of the entries that come next."""
        self.count += later.count
        self.altered |= later.altered
        for name in self.__struct_fields__:
            if isinstance(listed := getattr(self, name), list) and name != "unplayed":
                listed += getattr(later, name)
        for stretch in later.unplayed:
            self.lacks(stretch)
        del self.differences[MOST_LISTED:]


class LogSummary(Frozen):
    """What holds of a log from its first entry to the last one that could be read."""

    entries: int
    head: str | None
    undos: tuple[int, ...]
    # The entry that has the expected hash.
    anchor: int | None
    damage: Difference | None
    # Checkpoints that don't fit, and personal values that are missing.
    faults: tuple[Difference, ...]


def verdict_of(found: RerunFindings, ending: LogSummary, expected: str | None) -> Verdict:
    if ending.damage:
        found.differs(ending.damage)
    if ending.head is not None:
        for fault in (*_head_faults(found, ending, expected), *ending.faults):
            found.differs(fault)
    for each in found.unplayed:
        needed = f"the extension {each.extension!r}, version {each.version}"
        detail = f"from here to entry {each.last_seq} it was played under {needed}, which was not given"
        found.differs(Difference(each.first_seq, "extension", detail, each.rules))
    return Verdict(
        status="altered" if found.altered else "other_rules" if found.count else "verified",
        ok=not found.count,
        entries=ending.entries,
        head=ending.head,
        differences=tuple(sorted(found.differences, key=lambda each: each.seq)),
        difference_count=found.count,
        reseeds=tuple(found.reseeds),
        imports=tuple(found.imports),
        stirs=tuple(found.stirs),
        amendments=tuple(found.amendments),
        undos=ending.undos,
        other_rules=(*_other_rules(found, ending), *found.unplayed),
        given_dice=tuple(found.given_dice),
        erasures=tuple(found.erasures),
        scrubbed=tuple(found.scrubbed),
    )


def _head_faults(found: RerunFindings, ending: LogSummary, expected: str | None) -> Iterator[Difference]:
    if ending.anchor is not None:
        for seq in found.reseeds:
            if seq > ending.anchor:
                yield Difference(seq, "head", "the dice were reseeded after the expected head")
    elif expected is not None:
        why = "the log was cut or rewritten" if len(expected) == 64 else "a hash has 64 digits, and that has not"
        yield Difference(ending.entries - 1, "head", f"no entry has the expected hash: {why}")


def _other_rules(found: RerunFindings, ending: LogSummary) -> Iterator[Stretch]:
    for (first, rules), (stop, _) in pairwise([*found.stamped, (ending.entries, 0)]):
        if rules != RULES_VERSION and first < stop:
            yield Stretch(first, stop - 1, rules, RELEASES.get(rules))
