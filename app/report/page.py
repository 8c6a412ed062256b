"""The sources in `web/` and a game's data, joined into one file. They have no build step and use no library."""

import base64
import hashlib
import html
import re
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

_STYLES = ("page", "map", "hexes", "panels", "timeline")
# They run as one module, in this order.
_SCRIPTS = (
    *("dom", "game", "ink", "camera", "map", "hexes", "party", "search", "ledger"),
    *("entry", "books", "charts", "timeline", "address", "main"),
)
# In a name, one of these would reverse the rest of its line, figures and all.
_TURNS_TEXT = re.compile("[\u202a-\u202e\u2066-\u2069]")


def page(data: dict[str, Any]) -> str:
    style = "\n".join(_source(f"{name}.css") for name in _STYLES)
    script = "\n".join(_source(f"{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    encoded = msgspec.json.encode(data).decode()
    return Template(_source("page.html")).substitute(
        title=html.escape(_TURNS_TEXT.sub(_spelt_out, _title([each.name for each in data["adventures"]]))),
        policy=policy,
        style=style,
        script=script,
        # With no "<" in it, no text can end the element that holds it.
        data=_TURNS_TEXT.sub(lambda found: "\\" + _spelt_out(found), encoded).replace("<", "\\u003c"),
    )


def _spelt_out(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _title(names: list[str]) -> str:
    first, *others = names
    if len(others) > 1:
        return f"{first}, and {len(others)} more adventures"
    return ", and ".join(names)


def _source(name: str) -> str:
    return (files("delvelog.report") / "web" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
