"""What a run of the fuzzer found, as data and in words."""

from collections.abc import Iterator

import msgspec

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import COMMANDS, REJECTION_LINES, PlayerCommand
from delvelog.domain.events import EVENTS
from delvelog.domain.rulebook import STANDARD
from delvelog.replay.fuzz.coverage import PARTS, Coverage, CoverageCounts, coverage, parts_of
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.properties import hopes_among, is_hope, promise_of
from delvelog.replay.fuzz.shrinker import FuzzFault

MOST_SHOWN = 30
_NEVER = {"objectives": "completed", "triggers": "fired", "areas": "entered"}


class FuzzReport(Frozen):
    ok: bool
    seed: int
    games: int
    sent: int
    accepted: int
    # A type of command is reached once it is accepted.
    commands: Coverage
    events: Coverage
    rejections: Coverage
    # That of the first game to fail, shrunk; or else the first `sometimes` that was never true.
    fault: FuzzFault | None
    # The parts of the adventures that were given. An area is `dungeon/level/area`, and an objective `quest/objective`.
    areas: Coverage = Coverage({}, ())
    triggers: Coverage = Coverage({}, ())
    objectives: Coverage = Coverage({}, ())
    sometimes: Coverage = Coverage({}, ())
    # How many of a corpus's faults and games were played again.
    replayed: int = 0
    # The names of the invariants that were checked after every command.
    always: tuple[str, ...] = ()


def report_of(plan: Plan, reach: CoverageCounts, fault: FuzzFault | None, replayed: int) -> FuzzReport:
    rulebook = STANDARD.extended(plan.extensions)
    sendable = [name for name, kind in rulebook.commands.items() if not plan.player or issubclass(kind, PlayerCommand)]
    hopes = _coverage_among("sometimes", reach, hopes_among(plan.invariants))
    if hopes.missed and not fault:
        fault = FuzzFault(None, hopes.missed[0], f"it was never true, in {reach.sent:,} commands", (), "", "")
    named = [(plan.prefix(each), parts_of(each)) for each in plan.adventures]
    areas, triggers, objectives = (
        _coverage_among(kind, reach, [prefix + name for prefix, parts in named for name in parts[kind]])
        for kind in PARTS
    )
    return FuzzReport(
        ok=not fault,
        seed=plan.seed,
        games=reach.games,
        sent=reach.sent,
        accepted=sum(reach.commands.values()),
        commands=coverage(reach.commands, sendable),
        events=coverage(reach.events, {*EVENTS, *rulebook.events}),
        rejections=coverage(reach.rejections, REJECTION_LINES),
        fault=fault,
        areas=areas,
        triggers=triggers,
        objectives=objectives,
        sometimes=hopes,
        replayed=replayed,
        always=tuple(promise_of(each) for each in plan.invariants if not is_hope(each)),
    )


def _coverage_among(kind: str, reach: CoverageCounts, known: list[str]) -> Coverage:
    return coverage({name: reach.parts[kind, name] for name in known if reach.parts[kind, name]}, known)


def report_lines(report: FuzzReport) -> Iterator[str]:
    """The author's findings come first. What a run missed means little if a fault cut it short."""
    parts: dict[str, Coverage] = {kind: getattr(report, kind) for kind in _NEVER}
    fault = report.fault if report.fault and report.fault.log else None
    if fault:
        yield from _fault_lines(fault)
        if not report.sent:
            yield "The corpus had kept this fault, so no other game was played."
            return
    else:
        yield from (f'No game made "{name}" true.' for name in report.sometimes.missed)
        for kind, each in parts.items():
            if each.missed:
                yield f"{kind.capitalize()} never {_NEVER[kind]}: {', '.join(each.missed)}"
    share, replayed = report.accepted / max(1, report.sent), f" From the corpus: {report.replayed:,}."
    yield (
        f"Seed {report.seed}. Games: {report.games:,}.{replayed if report.replayed else ''} "
        f"Commands: {report.sent:,}, {share:.0%} of them accepted."
    )
    if report.always:
        yield f"{'Checked' if fault else 'Held'} after every command: {', '.join(report.always)}"
    if report.sometimes.reached:
        yield f"Came true: {', '.join(report.sometimes.reached)}"
    is_authors = any(each.reached or each.missed for each in parts.values())
    engines = {"command types": report.commands, "event types": report.events, "rejection types": report.rejections}
    for kind, each in (parts | engines).items():
        if known := len(each.reached) + len(each.missed):
            yield f"Reached {len(each.reached)} of {known} {kind}."
        if kind == "objectives" and each.reached and _had_a_referee(report):
            yield "  The referee may have opened the way. `--as player` tells what players can reach."
        if kind in engines and each.missed and report.ok and not is_authors:
            shown = each.missed if each is report.commands else each.missed[:MOST_SHOWN]
            more = len(each.missed) - len(shown)
            yield f"  Missed: {', '.join(shown)}" + (f", and {more} more, which --json lists" if more else "")
    if report.ok:
        missed = sum(len(each.missed) for each in parts.values())
        yield (
            f"No promise broke, but {missed} of the adventure's parts went unreached." if missed else "No fault found."
        )


def _had_a_referee(report: FuzzReport) -> bool:
    return any(name in COMMANDS and not COMMANDS[name].open_to_seats for name in report.commands.reached)


def _fault_lines(fault: FuzzFault) -> Iterator[str]:
    game = "A game of the corpus" if fault.game is None else f"Game {fault.game}"
    yield f'{game} breaks the promise that "{fault.promise}": {fault.detail}'
    yield from (f"  {line}" for line in fault.traceback.splitlines())
    yield f"Commands that do it: {len(fault.commands)}" + (", ending with" if len(fault.commands) > MOST_SHOWN else "")
    yield from (f"  {msgspec.json.encode(command).decode()}" for command in fault.commands[-MOST_SHOWN:])
