"""Verbs over a folder of golden logs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

import click

from delvelog.cli.common import (
    PATH,
    adventure_at,
    existing,
    force_option,
    json_option,
    opened,
    store_option,
)
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import DamagedLogError, DelvelogError, InputError
from delvelog.replay.goldens import check_golden, goldens_in, record_golden, update_golden
from delvelog.stores.files import make_folder

golden = click.Group("golden", help="Keep logs as tests.")
app.add_command(golden)

folder_argument = click.argument("folder", type=PATH, help="A folder of logs, or one log.")
adventure_option = click.option(
    "--adventure", type=PATH, help="An edited adventure, to play in place of the goldens' own."
)


@golden.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("sources", nargs=-1, metavar="[SOURCE]...", help="Log files or sessions. All sessions, if none.")
@click.option("--compress", is_flag=True, help="Write .jsonl.zst files.")
@force_option
@store_option
@json_option
def record(folder: Path, sources: tuple[str, ...], compress: bool, force: bool, store: str, json: bool) -> None:
    """Copy logs into a folder of goldens. Only --force replaces one that is already there."""
    if not sources:
        with existing(store) as engine:
            sources = tuple(engine.sessions())
    make_folder(folder)

    def keep(source: str) -> int:
        with opened(source, store) as log:
            name = Path(log).name if isinstance(log, str) else f"{quote(source, safe='')}.jsonl"
            path = folder / (f"{name.removesuffix('.zst')}.zst" if compress else name)
            if path.exists() and not force:
                raise InputError(f"{path} exists: give --force to record it again")
            record_golden(log, path, replace=force, extensions=GIVEN)
        print_json({"path": str(path)}) if json else say(f"Recorded {path}")
        return 0

    _each(sources, keep, json)


@golden.command()
@folder_argument
@adventure_option
@json_option
def check(folder: Path, adventure: Path | None, json: bool) -> None:
    """Play each golden's commands again. Exits with 1 if one comes out otherwise, and shows where."""
    edited = adventure_at(adventure) if adventure else None

    def compare(path: str) -> int:
        drift = check_golden(path, adventure=edited, extensions=GIVEN)
        if json:
            print_json({"path": path, "ok": not drift, "drift": drift})
        else:
            first, *rest = drift.lines() if drift else ["ok"]
            for line in (f"{path}: {first}", *rest):
                say(line)
        return int(bool(drift))

    _each(list(map(str, goldens_in(folder))), compare, json)


@golden.command()
@folder_argument
@adventure_option
@json_option
def update(folder: Path, adventure: Path | None, json: bool) -> None:
    """Rewrite the goldens that now come out otherwise."""
    edited = adventure_at(adventure) if adventure else None

    def renew(path: str) -> int:
        done = update_golden(path, adventure=edited, extensions=GIVEN)
        if json:
            print_json({"path": path, "changed": done.changed, "dropped": done.dropped})
        else:
            say(f"{path}: {'updated' if done.changed else 'unchanged'}")
        if done.dropped:
            complain(f"{path}: left out the commands now refused, of entries {', '.join(map(str, done.dropped))}")
        return 0

    _each(list(map(str, goldens_in(folder))), renew, json)


def _each(logs: Sequence[str], act: Callable[[str], int], json: bool) -> None:
    """One bad log doesn't stop the rest."""
    status = 0
    for log in logs:
        try:
            status = max(status, act(log))
        except DelvelogError as error:
            if json:
                print_json({"path": log, "ok": False, "error": str(error)})
            complain(f"{log}: {error}")
            status = max(status, 1 if isinstance(error, DamagedLogError) else 2)
    raise SystemExit(status)
