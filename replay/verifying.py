"""The strict replay: executing every command again, and comparing what comes of it with the record."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal

import msgspec

from delvelog.domain.base.errors import MISFITS, DamagedLogError, DelvelogError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AmendAdventure, Command, StirDice, Undo
from delvelog.domain.entry import (
    RULES_VERSION,
    EngineCommand,
    Entry,
    EraseValues,
    ForkSession,
    ImportState,
    StartSession,
)
from delvelog.domain.events import Event
from delvelog.domain.game import Game
from delvelog.domain.rules.play import Refusal
from delvelog.domain.rules.story.triggers import FollowUps
from delvelog.domain.state import clone, dump, load
from delvelog.replay.history import believing
from delvelog.replay.proofs.checking import CheckpointCheck
from delvelog.replay.rebuilding import Progress, Source, pages_of, timeline_of
from delvelog.replay.timeline import Timeline
from delvelog.stores import personal
from delvelog.stores.chain import Page, whole_batches

MOST_LISTED = 1_000
# The last release of each earlier version of the rules.
RELEASES = {1: "1.0.0"}
UNPLAYABLE = (DelvelogError, *MISFITS)

# Encodings are compared, since Python holds `True` equal to `1`.
_encode = msgspec.json.Encoder().encode


class Difference(Frozen):
    seq: int
    kind: Literal["chain", "head", "refused", "events", "draws", "follow_ups", "checkpoint", "values"]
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


class Verdict(Frozen):
    status: Literal["verified", "altered", "other_rules"]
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


class _Audit:
    """Plays each entry on `game`, which is put back to the recorded state whenever the two part."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.recorded = timeline.state
        self.game = Game(clone(self.recorded))
        self.rules = RULES_VERSION
        self.stamped: list[tuple[int, int]] = []
        self.differences: list[Difference] = []
        self.count = 0
        self.altered = False
        self.reseeds: list[int] = []
        self.imports: list[int] = []
        self.stirs: list[int] = []
        self.amendments: list[int] = []
        self.erasures: list[int] = []
        self.scrubbed: list[int] = []
        self.losses = personal.Losses()
        self.head = ""

    def differs(self, difference: Difference) -> None:
        self.count += 1
        self.altered |= difference.rules in (None, RULES_VERSION)
        if len(self.differences) < MOST_LISTED:
            self.differences.append(difference)

    def page(self, page: Page) -> None:
        """The recorded state lags until it is needed, so that it is folded a page at a time."""
        self._page, entries = page, page.entries
        cascade: FollowUps | None = None
        due = None
        for entry in entries:
            if entry.rules:
                self.rules = entry.rules
                self.stamped.append((entry.seq, entry.rules))
            if entry.cause is not None and (not due or _encode(due) != _encode((entry.command, entry.cause))):
                self.differs(
                    Difference(
                        entry.seq, "follow_ups", "no trigger, quest or declaration would issue this here", self.rules
                    )
                )
                cascade = due = None
            elif entry.cause is None and due:
                self._missing(due)
            if type(entry.command) is Undo:
                self._catch_up(entry.seq - 1)  # the game's past is the recorded one
            self._play(entry)
            if type(entry.command) is StirDice:
                self.stirs.append(entry.seq)
            elif type(entry.command) is AmendAdventure:
                self.amendments.append(entry.seq)
            self.head = entry.hash
            if entry.cause is None:
                cascade = None if isinstance(entry.command, EngineCommand) else self.game.follow_ups(entry.events)
                due = next(cascade, None) if cascade else None
            elif cascade:
                due = _next(cascade, entry.events)
        if due:
            self._missing(due)
        self._catch_up(entries[-1].seq)
        if self.recorded.erasable:
            self._check_values(page)

    def _check_values(self, page: Page) -> None:
        self.losses.page(page)
        for line, entry in zip(*page, strict=True):
            try:
                personal.checked_values(line, entry)
            except DamagedLogError as damage:
                self.differs(Difference(entry.seq, "values", str(damage)))

    def other_rules(self) -> Iterator[Stretch]:
        for (first, rules), (stop, _) in pairwise([*self.stamped, (self.recorded.seq + 1, 0)]):
            if rules != RULES_VERSION and first < stop:
                yield Stretch(first, stop - 1, rules, RELEASES.get(rules))

    def _missing(self, due: tuple[Command, int]) -> None:
        command, cause = due
        self.differs(
            Difference(cause, "follow_ups", f"its {command.command_type} from {command.source} is missing", self.rules)
        )

    def _play(self, entry: Entry) -> None:
        if isinstance(entry.command, EngineCommand) and not self._is_playable(entry):
            self._reset(entry)
            return
        try:
            step = self.game.play(entry.command)
        except Refusal as refused:
            difference = Difference(
                entry.seq, "refused", f"it would be refused: {refused.rejections[0].code}", self.rules
            )
        except UNPLAYABLE:
            difference = Difference(entry.seq, "refused", "it can't be executed", self.rules)
        else:
            if _encode(step.events) != _encode(entry.events):
                difference = Difference(entry.seq, "events", _first_difference(entry.events, step.events), self.rules)
            elif step.draws != entry.draws:
                difference = Difference(entry.seq, "draws", "it would draw other dice", self.rules)
            else:
                return
        self.differs(difference)
        self._reset(entry)

    def _is_playable(self, entry: Entry) -> bool:
        match entry.command:
            case StartSession(scrubbed=scrubbed) if entry.seq == 0:
                self.scrubbed += [entry.seq] if scrubbed else []
                return True
            case EraseValues(seqs) if self.recorded.erasable and all(0 <= seq < entry.seq for seq in seqs):
                self.erasures.append(entry.seq)
                return True
            case ForkSession(parent_head, seed) if parent_head == self.head:
                self.reseeds += [entry.seq] if seed else []
                return True
            case ImportState() if entry.seq == 1:
                self.imports.append(entry.seq)
            case _:
                self.differs(Difference(entry.seq, "chain", f"this {entry.command.command_type} can't stand here"))
        return False

    def _catch_up(self, seq: int) -> None:
        lines, entries = self._page
        wanted = slice(self.recorded.seq + 1 - entries[0].seq, seq + 1 - entries[0].seq)
        if entries[wanted]:
            self._timeline.fold(Page(lines[wanted], entries[wanted]))

    def _reset(self, entry: Entry) -> None:
        self._catch_up(entry.seq)
        try:
            self.game.state = load(dump(self.recorded), self.recorded.world)  # which checks every type
            self.game.state.past = self._timeline
        except (msgspec.ValidationError, OverflowError):
            raise DamagedLogError(f"entry {entry.seq} leads to a state that no game can have", entry.seq) from None


def _next(cascade: FollowUps, events: Sequence[Event]) -> tuple[Command, int] | None:
    try:
        return cascade.send(events)
    except (StopIteration, LookupError):  # the second, where a forged follow-up did not do what it says
        return None


def _first_difference(recorded: Sequence[Event], replayed: Sequence[Event]) -> str:
    def codes(events: Sequence[Event]) -> Iterator[tuple[str, bytes]]:
        return iter([*((event.code, _encode(event)) for event in events), ("nothing", b"")])

    pairs = enumerate(zip(codes(recorded), codes(replayed), strict=False))
    index, was, now = next((index, was[0], now[0]) for index, (was, now) in pairs if was != now)
    return f"event {index}, {was}, would " + ("have other fields" if was == now else f"be {now}")


def verify(
    source: Source,
    head: str | None = None,
    *,
    progress: Progress | None = None,
    checkpoints: Iterable[str] = (),
    key: str | None = None,
) -> Verdict:
    """Check a log's chain, and that today's rules give each entry as recorded.

    `head` is a hash kept elsewhere, of any entry: the log must hold it, and have no reseed after it.
    `checkpoints` are notes signed with the public `key`: the log must begin with the entries that each covers.
    """
    if not isinstance(head, str | None):
        raise InputError("`head` is an entry's hash, as text")
    signed = CheckpointCheck(checkpoints, key)
    audit, anchor, faults = None, None, []
    try:
        for page in whole_batches(pages_of(source, progress=progress)):
            signed.page(page)
            entries = page.entries
            audit = audit or _Audit(timeline_of(page, source))
            with believing(entries[0].seq):
                audit.page(page)
            if head and anchor is None:
                anchor = next((entry.seq for entry in entries if entry.hash == head.strip().lower()), None)
    except DamagedLogError as damage:
        faults.append(Difference(damage.seq, "chain", str(damage)))
    if not audit:
        return Verdict("altered", False, 0, None, tuple(faults), len(faults), (), ())
    if head is not None and anchor is None:
        why = "the log was cut or rewritten" if len(head.strip()) == 64 else "a hash has 64 digits, and that has not"
        faults.append(Difference(audit.recorded.seq, "head", f"no entry has the expected hash: {why}"))
    faults += [
        Difference(seq, "head", "the dice were reseeded after the expected head")
        for seq in audit.reseeds
        if anchor is not None and seq > anchor
    ]
    faults += [Difference(seq, "checkpoint", why) for seq, why in signed.faults()]
    faults += [
        Difference(seq, "values", "its personal values are missing, and no erasure is logged")
        for seq in audit.losses.unexplained
    ]
    for fault in faults:
        audit.differs(fault)
    return Verdict(
        status="altered" if audit.altered else "other_rules" if audit.count else "verified",
        ok=not audit.count,
        entries=audit.recorded.seq + 1,
        head=audit.head,
        differences=tuple(sorted(audit.differences, key=lambda each: each.seq)),
        difference_count=audit.count,
        reseeds=tuple(audit.reseeds),
        imports=tuple(audit.imports),
        stirs=tuple(audit.stirs),
        amendments=tuple(audit.amendments),
        undos=tuple(each.seq for each in audit.recorded.rewinds),
        other_rules=tuple(audit.other_rules()),
        erasures=tuple(audit.erasures),
        scrubbed=tuple(audit.scrubbed),
    )
