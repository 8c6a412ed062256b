"""Verbs for the audit trail."""

import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import groupby
from typing import get_args

import click

import delvelog
from delvelog.cli import screens
from delvelog.cli.common import (
    Role,
    at_option,
    creature_id,
    history,
    json_option,
    reader,
    role_option,
    source_argument,
    store_option,
)
from delvelog.cli.output import complain, plain, print_json, say
from delvelog.cli.spreadsheets import Spreadsheet
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.entry import Entry
from delvelog.domain.events import EVENTS
from delvelog.projections.cursor import credit
from delvelog.projections.search import Filters
from delvelog.projections.seats.filter import Told
from delvelog.projections.text.lines import money
from delvelog.projections.text.narration import Chronicler
from delvelog.projections.why import MEMBERS_FIGURES, Reason, Subject
from delvelog.replay.history import History, reading_of

COLUMNS = ("seq", "at", "actor", "request_id", "source", "cause", "command", "code", "text")

Topic = StrEnum("Topic", list(get_args(Subject)))  # type: ignore[misc]


@app.command()
@source_argument
@click.option("--after", type=int, help="Only entries after this one.")
@click.option("--until", type=int, help="Only entries up to and with this one.")
@click.option("--actor", help="Only what this actor sent, with its follow-ups.")
@click.option("--source", "source_is", help="Such as trigger:lever, or just trigger.")
@click.option("--code", help="Only entries with such an event, whomever it befell: combat.damage.")
@click.option("--character", help="Only entries that name this member anywhere. An id, or a name.")
@click.option("--kind", help="Only facts of this kind, or its start: chat.")
@click.option("--in-force", is_flag=True, help="Leave out undos, and what they undid.")
@click.option("--since", help="From this ISO 8601 time; UTC unless it has a zone.")
@click.option("--before", help="Up to this time.")
@click.option("--follow", is_flag=True, help="Keep printing a session's entries as they come.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each event.")
@role_option
@store_option
@json_option
def log(
    source: str,
    after: int | None,
    until: int | None,
    actor: str | None,
    source_is: str | None,
    code: str | None,
    character: str | None,
    kind: str | None,
    in_force: bool,
    since: str | None,
    before: str | None,
    follow: bool,
    as_csv: bool,
    role: Role,
    store: str,
    json: bool,
) -> None:
    """Print the audit trail. With --json, a line for each entry."""
    if json and as_csv:
        raise InputError("give --json or --csv, not both")
    filters = Filters(until=until, actor=actor, source=source_is, code=code, kind=kind, since=since, before=before)
    with history(source, store) as game:
        filters["character"] = character and creature_id(reader(game, role), character)
        if code:
            _warn_of_a_slip(code, game)
        sheet = Spreadsheet(sys.stdout.buffer, COLUMNS) if as_csv else None
        for news in _news(game, role, after, follow, in_force, filters):
            try:
                _print_log(game, role, news, json, sheet)
            finally:
                if sheet:
                    sheet.flush()
                sys.stdout.flush()


def _warn_of_a_slip(code: str, game: History) -> None:
    """Or an empty answer would read as "it never happened"."""
    known = {each.rsplit(".", cuts)[0] for each in EVENTS for cuts in range(each.count(".") + 1)}
    if code.removesuffix(".") not in known and code.partition(".")[0] not in game.view().ruleset.extensions:
        complain(f"no built-in event has the code {code!r}{did_you_mean(code, known)}")


def _news(
    game: History, role: Role, after: int | None, follow: bool, in_force: bool, filters: Filters
) -> Iterator[Iterator[Entry | Told]]:
    """The log so far and, if it is followed, what each wait brings. The log knows what is in force."""
    waits = game.follow(game.seq) if follow and isinstance(game, delvelog.Session) else iter(())
    until = filters["until"]
    while True:
        last = game.seq
        filters["until"] = last if until is None else min(last, until)
        yield reader(game, role).log(after, in_force=in_force, **filters)
        after = last if after is None else max(after, last)
        if (until is not None and last >= until) or not any(entry.seq > last for entry in waits):
            return


def _print_log(game: History, role: Role, log: Iterable[Entry | Told], json: bool, sheet: Spreadsheet | None) -> None:
    reading, names, chronicler = reading_of(game), None, Chronicler()
    for entry in log:
        if json:
            print_json(entry)
            continue
        names = names or reading.names()
        seq = entry.seq if isinstance(entry, Entry) else entry.last_seq
        lines = chronicler.lines(entry.events, reading.glossary(names, seq, role == Role.player))
        if not sheet:
            sys.stdout.write("\n        ".join(map(plain, (_heading(entry), *lines))) + "\n")
        elif isinstance(entry, Entry) and entry.cause is not None:
            _add_rows(sheet, entry, reading.batch_through(entry.seq)[0].actor, lines)
        else:
            _add_rows(sheet, entry, entry.actor, lines)


def _heading(entry: Entry | Told) -> str:
    command = entry.command
    parts = [f"{entry.seq:>6}", entry.at, command and command.command_type, entry.actor and f"by {entry.actor}"]
    if isinstance(entry, Entry) and entry.cause is not None:
        parts += [credit(entry) and f"from {credit(entry)}", f"because of {entry.cause}"]
    return "  ".join([str(part) for part in parts if part])


def _add_rows(sheet: Spreadsheet, entry: Entry | Told, actor: str | None, lines: Iterable[str]) -> None:
    audit = (entry.request_id, credit(entry), entry.cause) if isinstance(entry, Entry) else (None, None, None)
    lead = (entry.seq, entry.at, actor, *audit, entry.command and entry.command.command_type)
    for event, line in zip(entry.events, lines, strict=True):
        sheet.add((*lead, event.code, line))
    if not entry.events:
        sheet.add((*lead, None, None))


@app.command()
@source_argument
@click.argument("subject", type=click.Choice(Topic), help="What to explain.")
@click.argument("of", required=False, help="A member's or an item's id or name, a flag's key or a seq.")
@at_option
@store_option
@json_option
def why(source: str, subject: Topic, of: str | None, at: int | None, store: str, json: bool) -> None:
    """List the entries that made a figure what it is, each traced to its cause. With no member, the whole party's."""
    with history(source, store) as game:
        member_id = creature_id(game, of, at) if of and subject in MEMBERS_FIGURES else of
        explanation = game.why(subject.value, of, at=at)  # type: ignore[arg-type]
    if json:
        print_json(explanation)
        return
    amount = money if subject == "coins" else "{:,}".format
    total = "" if explanation.total is None else f" is {amount(explanation.total)}"
    whose = "the party" if of is None else of if member_id == of else f"{of} ({member_id})"
    rows = (
        (each.seq, "moved" if is_moved else each.change and amount(each.change), _story(each), _trace(each))
        for each, is_moved in _with_moves_once(explanation.reasons)
    )
    screens.table(f"Why {subject} of {whose}{total}", ["Entry", "Change", "What", "Cause"], rows)
    if subject == "coins":
        say("These are the coins in purses. `show SOURCE treasure` sums up where all the party's wealth went.")


def _with_moves_once(reasons: Iterable[Reason]) -> Iterator[tuple[Reason, bool]]:
    """What passes from hand to hand has a reason for each hand. They are given as one, and marked."""
    for _, group in groupby(reasons, lambda each: (each.seq, each.text)):
        alike = list(group)
        if len(alike) > 1 and not sum(each.change or 0 for each in alike):
            yield alike[0], True
        else:
            yield from ((each, False) for each in alike)


def _story(reason: Reason) -> str:
    return reason.text + (f" Earned in entries {', '.join(map(str, reason.earned_in))}." if reason.earned_in else "")


def _trace(reason: Reason) -> str:
    root = reason.chain[-1]
    links = [f"{each.command_type} ({each.seq}{f', {each.source}' if each.source else ''})" for each in reason.chain]
    return " <- ".join(links) + (f" by {root.actor}" if root.actor else "") + f" at {root.at}"
