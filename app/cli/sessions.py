"""Verbs that write to a session."""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

import delvelog
from delvelog.cli.common import (
    PATH,
    Role,
    adventure_file,
    creature_id,
    existing,
    json_option,
    labels_of,
    labels_option,
    placement_option,
    role_option,
    session_argument,
    setting_option,
    store_option,
)
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES
from delvelog.replay.bot.recruits import HIGHEST_LEVEL, roll_party
from delvelog.stores.files import reading


@app.command()
@session_argument
@click.option("--adventure", type=PATH, required=True, help="An adventure document, or the bundled `demo` or `sequel`.")
@click.option("--party", type=PATH, help="A party document. Left out, a party is rolled.")
@click.option("--seed", type=int, help="The dice's seed; random if left out.")
@click.option("--ruleset", default="{}", help='Optional rules, as JSON: {"encumbrance": "detailed"}.')
@click.option("--campaign", help="The campaign that it belongs to.")
@setting_option
@placement_option
@labels_option
@click.option("--erasable", is_flag=True, help="Keep personal values where `erase` can reach.")
@store_option
@json_option
def new(
    name: str,
    adventure: Path,
    party: Path | None,
    seed: int | None,
    ruleset: str,
    campaign: str | None,
    setting: Path | None,
    placement: Path | None,
    label: tuple[str, ...],
    erasable: bool,
    store: str,
    json: bool,
) -> None:
    """Start a session."""
    loaded = delvelog.load_adventure(adventure_file(adventure), setting=setting, placement=placement)
    level = min(loaded.party.min_level, HIGHEST_LEVEL) if loaded.party else 1
    members = delvelog.load_party(party, adventure=loaded) if party else roll_party(seed, level)
    rules = parse_json(ruleset, "--ruleset")
    if GIVEN and isinstance(rules, dict):
        rules.setdefault("extensions", [each.name for each in GIVEN])
    with delvelog.open(store, extensions=GIVEN) as engine:
        session = engine.start(
            name,
            loaded,
            members,
            seed=seed,
            ruleset=rules,
            campaign_id=campaign,
            labels=labels_of(label),
            erasable=erasable,
            setting=loaded.setting if setting else None,
        )
        if json:
            print_json(session.view())
        else:
            say(f"Started {name}: {loaded.name}, with {', '.join(member.name for member in members)}.")
            say(f"Fingerprint: {session.fingerprint}")


@app.command()
@session_argument
@role_option
@click.option(
    "--member",
    multiple=True,
    metavar="ID",
    help="Play only this member, by id or name, as a player. May be given again.",
)
@click.option("--actor", help="Who is playing.")
@store_option
def play(name: str, role: Role, member: tuple[str, ...], actor: str | None, store: str) -> None:
    """Play at a prompt, in words: `enter abbey`, `e`, `open north`, `Hild attack`, `undo`. It also reads a pipe."""
    from delvelog.cli.prompt.sitting import Sitting  # the other verbs start faster without it

    if not sys.stdin:
        raise InputError("standard input is closed")
    with existing(store) as engine:
        session = engine.session(name)
        member_ids = [creature_id(session.player(), each) for each in member]
        if strangers := set(member_ids) - {each.id for each in session.view().party}:
            raise InputError(f"the party has no member {min(strangers)}")
        seated = member_ids or role == Role.player
        game = session.player(actor, member_ids or None, retainers=True) if seated else session
        sitting = Sitting(game, member_ids, actor)
        sitting.greet()
        if sys.stdin.isatty() and sys.stdout.isatty():
            from delvelog.cli.prompt.terminal import converse

            converse(sitting)
        else:
            sitting.read_lines(sys.stdin.buffer)


@app.command()
@session_argument
@click.argument("file", type=PATH, required=False, help="Commands as JSON Lines; standard input if left out.")
@role_option
@click.option("--actor", help="Who is sending them.")
@click.option("--request-id", help="Send line N as ID:N, so that the script can be run again after a stop.")
@store_option
@click.option("--json", is_flag=True, hidden=True)
def run(
    name: str, file: Path | None, role: Role, actor: str | None, request_id: str | None, store: str, json: bool
) -> None:
    """Execute commands, and print a receipt for each as JSON Lines. A malformed line stops the run."""
    with existing(store) as engine:
        session = engine.session(name)
        execute = session.player(actor).execute if role == Role.player else partial(session.execute, actor=actor)
        for number, line in enumerate(_lines(file), 1):
            if line.strip(b"\xef\xbb\xbf \t\r\n"):
                try:
                    command = parse_json(line, "the command")
                    print_json(execute(command, request_id=request_id and f"{request_id}:{number}"))
                except InputError as error:
                    raise InputError(f"line {number}: {error}{_advice(str(error), line)}") from None


def _advice(fault: str, line: bytes) -> str:
    """What lies behind a line's malformed JSON."""
    if "not valid JSON" not in fault:
        return ""
    if line.lstrip(b"\xef\xbb\xbf \t")[:1].isalpha():
        return "\nA script holds JSON. To give commands in words, use `delvelog play`."
    if "trailing characters" not in fault and (offset := re.search(r"\(byte (\d+)\)", fault)):
        at, text = int(offset[1]), line.removeprefix(BOM_UTF8).rstrip()
        return f"\nThe fault is in: {text[max(0, at - 30) : at + 30].decode(errors='ignore')}"
    return "\nA script has one whole command on each line, ended by LF or CRLF."


def _lines(file: Path | None) -> Iterator[bytes]:
    piped = file is None or file == Path("-")
    if piped and not sys.stdin:
        raise InputError("standard input is closed: give a file of commands")
    with nullcontext(sys.stdin.buffer) if piped else reading(str(file)) as script:
        yield from iter(lambda: script.readline(MAX_DOCUMENT_BYTES + 1), b"")
