"""The referee's line that begins with `new`, and adds something to the adventure."""

from collections.abc import Sequence
from typing import Any, get_args

from delvelog.cli.prompt import names
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import DIRECTIONS, Mistake, value_of
from delvelog.domain import commands as cmd
from delvelog.domain.base.documents import convert
from delvelog.domain.base.grid import STEPS
from delvelog.domain.rules.story.improvisations import Improvisation, Novelty, amendment_for
from delvelog.replay.history import reading_of

USAGE = """\
new item NAME [like ITEM] [for MEMBER] [cost_gp=N] [: TEXT]
new monster NAME like MONSTER [ac=N] [: TEXT], and then `spawn NAME`
new npc NAME [like MONSTER] [: TEXT], who stands here; `as NAME: TEXT` speaks, and `spawn NAME` starts an encounter
new thing NAME [: TEXT]
new room [DIRECTION] NAME [: TEXT]"""
_OTHER_WORDS = {"person": "npc", "feature": "thing", "weapon": "item"}


def commands_for(tokens: Sequence[str], now: Situation) -> list[cmd.Command]:
    """The amendment and, for an item that is for someone, its grant. `tokens` follow the `new`."""
    if not now.is_referee:
        raise Mistake("That is for the referee.")
    colon = next((index + 1 for index, each in enumerate(tokens) if each.endswith(":")), len(tokens))
    kind, *head = [each.removesuffix(":") for each in tokens[:colon]] or [""]
    kind = _OTHER_WORDS.get(kind.lower(), kind.lower())
    pairs = (each.partition("=") for each in head if "=" in each)
    made: dict[str, Any] = {"kind": kind, "figures": {key: value_of(value) for key, _, value in pairs}}
    head = [each for each in head if each and "=" not in each]
    head, owner_id = _clause(head, "for", names.members(now.view)) if kind == "item" else (head, None)
    models = names.for_field("item_id" if kind == "item" else "template_id", cmd.GrantItem, now, None)
    head, made["like"] = _clause(head, "like", models)
    if "like" in head and kind != "room":
        raise Mistake(f"I don't know one {'item' if kind == 'item' else 'monster'} that those words after `like` name.")
    for end in (0, -1) if kind == "room" and head[1:] else ():
        if (side := DIRECTIONS.get(head[end].lower(), head[end].lower())) in STEPS and "direction" not in made:
            made["direction"], head = side, head[1:] if end == 0 else head[:-1]
    if kind not in get_args(Novelty) or not head:
        raise Mistake(f"Write it as one of:\n{USAGE}")
    made |= {"name": " ".join(head).strip('"'), "text": " ".join(tokens[colon:]) or None}
    checked = convert(made, Improvisation, f"the new {kind}")
    new_id, amendment = reading_of(now.game).read(None, lambda state: amendment_for(state, checked))
    return [amendment, *([cmd.GrantItem(owner_id, new_id)] if owner_id else [])]


def _clause(tokens: list[str], word: str, known: Sequence[names.Referent]) -> tuple[list[str], str | None]:
    """The tokens without a clause such as `like goblin`, and what it names."""
    for index, each in enumerate(tokens):
        start = index + 1 + (tokens[index + 1 : index + 2] in (["a"], ["an"]))
        if each == word and (found := names.find(tokens[start:], known)) and len(found.values) == 1:
            return tokens[:index] + tokens[start + found.length :], str(found.values[0])
    return tokens, None
