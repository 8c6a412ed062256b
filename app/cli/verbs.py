"""The verbs, by the job that each serves. A verb's module is imported only when that verb is run."""

import gc
import inspect
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from delvelog.cli.extensions import EXTENSION
from delvelog.cli.output import complain
from delvelog.domain.entry import FORMAT, RULES_VERSION

# Each verb has the module that defines it. `--help` lists them in this order.
JOBS = {
    "First steps": {"demo": "autoplay", "new": "sessions", "play": "sessions", "show": "views", "report": "report"},
    "Run a game": {
        "run": "sessions",
        "autoplay": "autoplay",
        "undo": "forks",
        "begin": "campaigns",
        "resume": "campaigns",
        "amend": "campaigns",
        "characters": "campaigns",
        "transfer": "campaigns",
        "policy": "policies",
        "query": "policies",
        "mcp": "mcp",
    },
    "Read a log": {
        "log": "audit",
        "why": "audit",
        "when": "moments",
        "recap": "recaps",
        "rows": "recaps",
        "replay": "logs",
        "fork": "forks",
        "diff": "forks",
    },
    "Write an adventure": {
        "check": "adventures",
        "explore": "explorer",
        "generate": "adventures",
        "convert": "adventures",
        "catalog": "catalog",
    },
    "Test a game": {"fuzz": "fuzzer", "simulate": "simulations", "golden": "goldens"},
    "Prove a history": {"verify": "logs", "keygen": "proofs", "checkpoint": "proofs", "disclose": "proofs"},
    "Look after a store": {
        "sessions": "views",
        "find": "stores",
        "export": "logs",
        "import": "logs",
        "archive": "stores",
        "delete": "stores",
        "deleted": "stores",
        "erase": "erasure",
        "scrub": "erasure",
        "upgrade": "stores",
        "schema": "adventures",
    },
}
MODULES = {verb: module for verbs in JOBS.values() for verb, module in verbs.items()}

# These take `--extension`, as every verb does that takes `--store`.
_PLAY_WITHOUT_A_STORE = ("fuzz", "golden", "simulate", "schema")

# As shells report SIGPIPE. A check or a script that was cut short must not pass for done.
CUT_SHORT = 141


class _Verbs(click.Group):
    def list_commands(self, ctx: Any) -> list[str]:
        self._load(*MODULES.values())
        return list(MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A misspelt verb is compared with them all.
        self._load(*([MODULES[cmd_name]] if cmd_name in MODULES else MODULES.values()))
        return self.commands.get(cmd_name)

    def _load(self, *modules: str) -> None:
        for module in modules:
            import_module(f"delvelog.cli.{module}")
        for name, verb in self.commands.items():
            if name in _PLAY_WITHOUT_A_STORE or any(each.name == "store" for each in verb.params):
                for each in getattr(verb, "commands", {name: verb}).values():
                    if EXTENSION not in each.params:
                        each.params.append(EXTENSION)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for job, verbs in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(verb.ljust(width), _summary(self.commands[verb].help)) for verb in verbs])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["only prints"] = args[:1] in (["log"], ["show"], ["--version"]) or "--help" in args
        with _output(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        warnings.showwarning = lambda message, *where: complain(str(message))
        with _output(ctx):
            return super().invoke(ctx)


def _summary(text: str | None) -> str:
    """Its first sentence, whole."""
    return " ".join(inspect.cleandoc(text or "").split()).partition(". ")[0].removesuffix(".") + "."


@contextmanager
def _output(ctx: Any) -> Iterator[None]:
    """Left to Click, a fault of the output would exit with 1, which says that a check failed."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            status = 0 if ctx.meta["only prints"] else CUT_SHORT
        else:
            complain(f"{error.filename or 'standard input or output'}: {error.strerror}")
            status = 2
        os._exit(status)  # a flush at exit would fail again


def _print_version(ctx: click.Context, option: click.Parameter, asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # slow to import

        print(f"delvelog {version('delvelog')}, log format {FORMAT}, rules {RULES_VERSION}")
        ctx.exit()


@click.group("delvelog", _Verbs, context_settings={"show_default": True})
@click.option("--version", is_flag=True, callback=_print_version, expose_value=False, help="Print the versions.")
def app() -> None:
    """An event-sourced engine for B/X dungeon crawls. `delvelog VERB --help` explains a verb."""
    if not gc.isenabled():  # `delvelog.__main__` turned it off for the imports, whose objects live to the end
        gc.freeze()
        gc.set_threshold(20_000)  # reading a log makes few cycles, and at the default 700 spends a twentieth on them
        gc.enable()
