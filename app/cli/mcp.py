"""The verb that hands the engine to a model."""

from importlib.util import find_spec
from pathlib import Path

import click

import delvelog
from delvelog.cli.common import Role, creature_id, existing, role_option, store_option
from delvelog.cli.extensions import GIVEN
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.stores.log.entries import check_name


@app.command()
@role_option
@click.option("--session", help="The only session that the model can reach.")
@click.option("--actor", default="mcp", help="The name that its commands are logged under.")
@click.option("--member", multiple=True, help="A character that the player commands; repeatable.")
@click.option("--leads/--no-leads", default=None, help="Whether the player may send what names nobody, such as a move.")
@click.option("--retainers", is_flag=True, help="The player commands its members' retainers.")
@click.option(
    "--allow",
    multiple=True,
    metavar="TYPES",
    help="The only referee's commands that it may send, with commas; or `none`.",
)
@click.option("--brief", is_flag=True, help="Give every reply in its brief form.")
@click.option(
    "--documents",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of adventures and parties to offer.",
)
@store_option
def mcp(
    role: Role,
    session: str | None,
    actor: str,
    member: tuple[str, ...],
    leads: bool | None,
    retainers: bool,
    allow: tuple[str, ...],
    brief: bool,
    documents: Path | None,
    store: str,
) -> None:
    """Serve the Model Context Protocol on standard input and output, for a model that referees or plays."""
    if not find_spec("mcp"):
        raise InputError("the MCP server needs an extra: pip install 'delvelog[mcp]'")
    seat = role == Role.player
    if member and not seat:
        raise InputError("--member limits a player: give --as player too")
    if (retainers or leads is False) and not seat:
        raise InputError("--no-leads and --retainers are for a player: give --as player too")
    if allow and seat:
        raise InputError("--allow limits a referee: leave out --as player")
    if documents and (seat or session):
        raise InputError("--documents is for starting sessions, which neither --as player nor --session allows")
    check_name(actor, "an actor")

    import asyncio  # these are slow to import, and no other verb needs them

    from delvelog.mcp_server.protocol import serve
    from delvelog.mcp_server.tools import Tools

    with existing(store) if seat or session is not None else delvelog.open(store, extensions=GIVEN) as engine:
        if seat and session is None:
            session = _only_session(engine)
        if session is not None:
            game = engine.session(session)
            member = tuple(creature_id(game, each) for each in member)
        tools = Tools(
            engine,
            session=session,
            seat=seat,
            actor=actor,
            members=member or None,
            documents=documents,
            leads=leads,
            retainers=retainers,
            brief=brief,
            allow={each.strip() for given in allow for each in given.split(",")} - {"none", ""} if allow else None,
        )
        asyncio.run(serve(tools))


def _only_session(engine: delvelog.Engine) -> str:
    if len(names := engine.sessions()) != 1:
        raise InputError(f"a player sits at one session, and the store has {len(names)}: give --session")
    return names[0]
