"""Executing a log's commands again, a page at a time, and comparing what comes of them with the record."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from delvelog.domain.base.errors import MISFITS, DamagedLogError, DelvelogError, ExtensionError
from delvelog.domain.commands import AmendAdventure, Command, Declare, SetRuleset, StirDice, Undo
from delvelog.domain.entry import (
    RULES_VERSION,
    EngineCommand,
    Entry,
    EraseValues,
    ForkSession,
    ImportState,
    StartSession,
)
from delvelog.domain.events import DiceGivenEvent, Event
from delvelog.domain.foreign import forms_of
from delvelog.domain.game import Game, Step
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.rules.play import Refusal
from delvelog.domain.rules.story.triggers import FollowUps
from delvelog.domain.state import State, clone, dump, load
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.replay.timeline import Timeline
from delvelog.replay.verifier.verdicts import RELEASES, Difference, RerunFindings, Stretch
from delvelog.stores.erasure import personal
from delvelog.stores.log.chain import Page, unskimmed

UNPLAYABLE = (DelvelogError, *MISFITS)
_ENGINES_OWN = frozenset(EngineCommand.__subclasses__())  # a look-up is quicker than `isinstance`
_NOTED = frozenset({StirDice, AmendAdventure})
_UNUSUAL = frozenset({*_ENGINES_OWN, *_NOTED, *BRINGS_A_DOCUMENT, SetRuleset, Undo})
# So few entries are not worth parting from an unusual one.
_FEW = 32

# Encodings are compared, since Python holds `True` equal to `1`.
_encode = msgspec.json.Encoder().encode


class Audit:
    """An ordinary page is played on the recorded state itself, and compared as a whole.

    Any other is played entry by entry on `game`, which is put back to the recorded state whenever the two part.
    """

    def __init__(self, timeline: Timeline, head: str = "") -> None:
        """`head` is the hash of the last entry that the timeline has folded."""
        self._timeline, self._rulebook = timeline, rulebook_of(timeline.state)
        self.head, self._has_differed = head, False
        self.game = Game(clone(self.recorded))
        self.rules = self.recorded.stamps[1] or RULES_VERSION
        self.found, self.losses = RerunFindings(), personal.Losses()

    @property
    def recorded(self) -> State:
        return self._timeline.state

    def skip(self, page: Page) -> None:
        """Fold a page that another process plays."""
        self._timeline.fold(page)
        self.head, self.rules = page.entries[-1].hash, self.recorded.stamps[1] or RULES_VERSION
        if self.recorded.erasable:
            self.losses.page(page)

    def play(self, page: Page) -> None:
        for part, is_ordinary in _parts(page):
            ruleset = self.recorded.ruleset
            is_ordinary &= not (self._has_differed or ruleset.own_dice or ruleset.extensions)
            if not (is_ordinary and self._plays_the_same(part)):
                self._play_each(unskimmed(part))
            self.head = part.entries[-1].hash
            if self.recorded.erasable:
                self._check_values(part)

    def _plays_the_same(self, page: Page) -> bool:
        """If it does, playing it has folded it. Taking it back is slow, so that is done only once."""
        self._timeline.turn_to(page)
        with suppress(Refusal, *UNPLAYABLE):
            steps = Game(self.recorded).play_all([each.command for each in page.entries if each.cause is None])
            if _outcome(steps) == _outcome(page.entries):
                return True
        self._timeline.turn_back()
        self._has_differed = True
        return False

    def _play_each(self, page: Page) -> None:
        """The recorded state lags until it is needed, so that it is folded a page at a time."""
        self._page, entries = page, page.entries
        cascade: FollowUps | None = None
        due, game, is_behind = None, self.game, False
        if game.state.seq != self.recorded.seq:
            game.state = clone(self.recorded)
        for entry in entries:
            if entry.rules:
                self.rules = entry.rules
                self.found.stamped.append((entry.seq, entry.rules))
            if entry.extensions and self._lacks_an_extension(entry):
                self._note(entry)
                cascade, due, is_behind = None, None, True
                continue
            if is_behind:
                self._reset(entry.seq - 1)
                is_behind = False
            if entry.forms:
                entry = self._rulebook.typed(entry)
            if entry.cause is not None and (not due or _encode(due) != _encode((entry.command, entry.cause))):
                self.found.differs(
                    Difference(
                        entry.seq, "follow_ups", "no trigger, quest or declaration would issue this here", self.rules
                    )
                )
                cascade = due = None
            elif entry.cause is None and due:
                self._missing(due)
            kind = type(entry.command)
            if kind is Undo:
                self._catch_up(entry.seq - 1)  # the game's past is the recorded one
            if kind in _ENGINES_OWN and not self._is_playable(entry):
                self._reset(entry.seq)
            else:
                self._play_entry(entry)
            if kind in _NOTED or game.state.ruleset.own_dice:
                self._note(entry)
            self.head = entry.hash
            if entry.cause is None:
                cascade = None if kind in _ENGINES_OWN else game.follow_ups(entry.events)
                due = next(cascade, None) if cascade else None
            elif cascade:
                due = _next(cascade, entry.events)
        if due:
            self._missing(due)
        self._catch_up(entries[-1].seq)
        if is_behind:
            self._reset(self.recorded.seq)

    def _note(self, entry: Entry) -> None:
        """What a reader of the verdict should know of, though it is no fault."""
        self.head = entry.hash
        if type(entry.command) is StirDice:
            self.found.stirs.append(entry.seq)
        elif type(entry.command) is AmendAdventure:
            self.found.amendments.append(entry.seq)
        if DiceGivenEvent in map(type, entry.events) or (type(entry.command) is Declare and entry.command.rolls):
            self.found.given_dice.append(entry.seq)

    def _lacks_an_extension(self, entry: Entry) -> bool:
        given = {name: each.version for name, each in self._rulebook.extensions.items()}
        lacking = [(name, version) for name, version in (entry.extensions or {}).items() if given.get(name) != version]
        for name, version in lacking:
            self.found.lacks(Stretch(entry.seq, entry.seq, self.rules, RELEASES.get(self.rules), name, version))
        return bool(lacking)

    def _check_values(self, page: Page) -> None:
        self.losses.page(page)
        for line, entry in zip(*page, strict=True):
            try:
                personal.checked_values(line, entry)
            except DamagedLogError as damage:
                self.found.differs(Difference(entry.seq, "values", str(damage)))

    def _missing(self, due: tuple[Command, int]) -> None:
        command, cause = due
        self.found.differs(
            Difference(cause, "follow_ups", f"its {command.command_type} from {command.source} is missing", self.rules)
        )

    def _play_entry(self, entry: Entry) -> None:
        try:
            step = self.game.play(entry.command)
        except Refusal as refused:
            difference = Difference(
                entry.seq, "refused", f"it would be refused: {refused.rejections[0].code}", self.rules
            )
        except ExtensionError as error:
            difference = Difference(entry.seq, "refused", f"it can't be executed: {error}", self.rules)
        except UNPLAYABLE:
            difference = Difference(entry.seq, "refused", "it can't be executed", self.rules)
        else:
            if _encode(step.events) != _encode(entry.events):
                difference = Difference(entry.seq, "events", _first_difference(entry.events, step.events), self.rules)
            elif step.draws != entry.draws:
                difference = Difference(entry.seq, "draws", "it would draw other dice", self.rules)
            elif (entry.extensions or entry.forms or step.extensions) and not _is_marked_right(entry, step):
                difference = Difference(entry.seq, "events", "it would have other extensions or lines", self.rules)
            else:
                return
        self.found.differs(difference)
        self._reset(entry.seq)

    def _is_playable(self, entry: Entry) -> bool:
        match entry.command:
            case StartSession(scrubbed=scrubbed) if entry.seq == 0:
                self.found.scrubbed += [entry.seq] if scrubbed else []
                return True
            case EraseValues(seqs) if self.recorded.erasable and all(0 <= seq < entry.seq for seq in seqs):
                self.found.erasures.append(entry.seq)
                return True
            case ForkSession(parent_head, seed) if parent_head == self.head:
                self.found.reseeds += [entry.seq] if seed else []
                return True
            # It follows the start, or the beginning of a further adventure of the same imported campaign.
            case ImportState() if (
                self.game.state.sources == (entry.seq - 1,) == (2 * len(self.game.state.adventures) - 2,)
            ):
                self.found.imports.append(entry.seq)
            case _:
                self.found.differs(
                    Difference(entry.seq, "chain", f"this {entry.command.command_type} can't stand here")
                )
        return False

    def _catch_up(self, seq: int) -> None:
        lines, entries = self._page
        wanted = slice(self.recorded.seq + 1 - entries[0].seq, seq + 1 - entries[0].seq)
        if entries[wanted]:
            self._timeline.fold(Page(lines[wanted], entries[wanted]))

    def _reset(self, seq: int) -> None:
        self._catch_up(seq)
        try:
            self.game.state = load(dump(self.recorded), self.recorded.world)  # which checks every type
            self.game.state.past = self._timeline
        except (msgspec.ValidationError, OverflowError):
            raise DamagedLogError(f"entry {seq} leads to a state that no game can have", seq) from None


def _parts(page: Page) -> Iterator[tuple[Page, bool]]:
    """Runs of whole batches, each with whether it is ordinary. A long page that is not is cut in halves."""
    lines, entries = page
    unusual = [
        each for each in entries if each.rules or each.extensions or each.forms or type(each.command) in _UNUSUAL
    ]
    later = range(len(entries) // 2, len(entries)) if 0 < len(unusual) * _FEW < len(entries) else ()
    if cut := next((index for index in later if entries[index].cause is None), None):
        yield from _parts(Page(lines[:cut], entries[:cut]))
        yield from _parts(Page(lines[cut:], entries[cut:]))
    else:
        yield page, not unusual


def _outcome(played: Sequence[Step | Entry]) -> bytes:
    follow_ups = [(index, each.cause, each.command) for index, each in enumerate(played) if each.cause is not None]
    return _encode(([each.events for each in played], [each.draws for each in played], follow_ups))


def _is_marked_right(entry: Entry, step: Step) -> bool:
    forms = forms_of(step.command, step.events, step.extensions or ())
    return (entry.extensions, entry.forms) == (step.extensions, forms or None)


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
