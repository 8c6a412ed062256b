"""Verbs that take a session through the adventures of a campaign."""

from pathlib import Path

import click

import delvelog
from delvelog.cli.common import (
    PATH,
    adventure_file,
    at_option,
    creature_id,
    existing,
    history,
    json_option,
    placement_option,
    session_argument,
    setting_option,
    source_argument,
    store_option,
)
from delvelog.cli.output import complain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import ResumeAdventure
from delvelog.domain.loader import party_document

actor_option = click.option("--actor", help="Who is sending it.")
request_id_option = click.option("--request-id", help="Sent again with the same id, it runs once.")


@app.command()
@session_argument
@click.argument("file", type=PATH, help="An adventure document, or the bundled `demo` or `sequel`.")
@click.option("--adventure-id", "--id", help="Its id in the campaign; its name if left out.")
@setting_option
@placement_option
@actor_option
@request_id_option
@store_option
@json_option
def begin(
    name: str,
    file: Path,
    adventure_id: str | None,
    setting: Path | None,
    placement: Path | None,
    actor: str | None,
    request_id: str | None,
    store: str,
    json: bool,
) -> None:
    """Go on to another adventure, from town or after a victory. Exits with 1 if it is refused."""
    with existing(store) as engine:
        session = engine.session(name)
        receipt = session.begin(
            adventure_file(file),
            adventure_id=adventure_id,
            setting=setting,
            placement=placement,
            actor=actor,
            request_id=request_id,
        )
        _tell(session, receipt, json)


@app.command()
@session_argument
@click.argument("adventure_id", help="The id of an earlier adventure.")
@actor_option
@request_id_option
@store_option
@json_option
def resume(name: str, adventure_id: str, actor: str | None, request_id: str | None, store: str, json: bool) -> None:
    """Go back to an earlier adventure, which is as the party left it. Exits with 1 if it is refused."""
    with existing(store) as engine:
        session = engine.session(name)
        _tell(session, session.execute(ResumeAdventure(adventure_id), actor=actor, request_id=request_id), json)


@app.command()
@session_argument
@click.argument("file", type=PATH, required=False, help="The edited adventure document.")
@setting_option
@placement_option
@actor_option
@request_id_option
@store_option
@json_option
def amend(
    name: str,
    file: Path | None,
    setting: Path | None,
    placement: Path | None,
    actor: str | None,
    request_id: str | None,
    store: str,
    json: bool,
) -> None:
    """Replace the adventure in play, its placement or the setting. Exits with 1 if it is refused."""
    with existing(store) as engine:
        session = engine.session(name)
        edited = file and adventure_file(file)
        receipt = session.amend(edited, setting=setting, placement=placement, actor=actor, request_id=request_id)
        _tell(session, receipt, json)


@app.command()
@click.argument("member", help="A member's name or id.")
@click.argument("source", help="The session that it leaves.")
@click.argument("target", help="The session that it joins.")
@actor_option
@request_id_option
@store_option
@json_option
def transfer(
    member: str, source: str, target: str, actor: str | None, request_id: str | None, store: str, json: bool
) -> None:
    """Move a character, with all that it owns, to another session. Exits with 1 if either refuses."""
    with existing(store) as engine:
        member_id = creature_id(engine.session(source), member)
        _tell(engine.session(target), engine.transfer(member_id, source, target, request_id, actor=actor), json)


@app.command()
@source_argument
@at_option
@store_option
@click.option("--json", is_flag=True, hidden=True)
def characters(source: str, at: int | None, store: str, json: bool) -> None:
    """Print the living members as a party document, which `new --party` reads."""
    with history(source, store) as game:
        living = game.characters(at)
    if not living:
        raise InputError("nobody in the party is alive: give --at an earlier entry")
    print_json(party_document(living))


def _tell(session: delvelog.Session, receipt: delvelog.Receipt, json: bool) -> None:
    if json:
        print_json(receipt)
    elif receipt.accepted:
        for line in session.describe(receipt).split("\n"):
            say(line)
    else:
        complain(session.describe(receipt))
    if not receipt.accepted:
        raise SystemExit(1)
