"""Verbs that take a session through the adventures of a campaign."""

from pathlib import Path
from typing import Annotated

import typer

import delvelog
from delvelog.cli.common import (
    DEFAULT_STORE,
    AtOption,
    JsonOption,
    PlacementPath,
    SessionArgument,
    SettingPath,
    SourceName,
    StoreOption,
    adventure_file,
    creature_id,
    existing,
    history,
)
from delvelog.cli.output import complain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import ResumeAdventure
from delvelog.domain.loader import party_document

Actor = Annotated[str | None, typer.Option(help="Who is sending it.")]
RequestIdOption = Annotated[str | None, typer.Option(help="Sent again with the same id, it runs once.")]


@app.command()
def begin(
    name: SessionArgument,
    file: Annotated[Path, typer.Argument(help="An adventure document, or the bundled `demo` or `sequel`.")],
    adventure_id: Annotated[
        str | None, typer.Option("--adventure-id", "--id", help="Its id in the campaign; its name if left out.")
    ] = None,
    setting: SettingPath = None,
    placement: PlacementPath = None,
    actor: Actor = None,
    request_id: RequestIdOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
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
def resume(
    name: SessionArgument,
    adventure_id: Annotated[str, typer.Argument(help="The id of an earlier adventure.")],
    actor: Actor = None,
    request_id: RequestIdOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Go back to an earlier adventure, which is as the party left it. Exits with 1 if it is refused."""
    with existing(store) as engine:
        session = engine.session(name)
        _tell(session, session.execute(ResumeAdventure(adventure_id), actor=actor, request_id=request_id), json)


@app.command()
def amend(
    name: SessionArgument,
    file: Annotated[Path | None, typer.Argument(help="The edited adventure document.")] = None,
    setting: SettingPath = None,
    placement: PlacementPath = None,
    actor: Actor = None,
    request_id: RequestIdOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Replace the adventure in play, its placement or the setting. Exits with 1 if it is refused."""
    with existing(store) as engine:
        session = engine.session(name)
        edited = file and adventure_file(file)
        receipt = session.amend(edited, setting=setting, placement=placement, actor=actor, request_id=request_id)
        _tell(session, receipt, json)


@app.command()
def transfer(
    member: Annotated[str, typer.Argument(help="A member's name or id.")],
    source: Annotated[str, typer.Argument(help="The session that it leaves.")],
    target: Annotated[str, typer.Argument(help="The session that it joins.")],
    actor: Actor = None,
    request_id: RequestIdOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Move a character, with all that it owns, to another session. Exits with 1 if either refuses."""
    with existing(store) as engine:
        member_id = creature_id(engine.session(source), member)
        _tell(engine.session(target), engine.transfer(member_id, source, target, request_id, actor=actor), json)


@app.command()
def characters(
    source: SourceName,
    at: AtOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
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
        raise typer.Exit(1)
