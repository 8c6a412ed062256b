"""The releases so far, and what each left behind to hold later ones to."""

import json
from pathlib import Path
from typing import NamedTuple

FIRST_SESSIONS = ["friday", "won", "mid-battle", "what-if"]


class Release(NamedTuple):
    number: int
    commit: str
    sessions: list[str]

    def __str__(self):
        return f"release_{self.number}"

    @property
    def folder(self):
        return Path(__file__).parents[1] / str(self)

    @property
    def stored(self):
        return self.folder / "stored"

    def kept(self, kind):
        """What a host would have saved of this kind of store."""
        return json.loads((self.stored / "kept.json").read_bytes())[kind]

    def log(self, name, kind="sqlite"):
        """An erasable session has other salts in each store, and so a log for each."""
        own = self.stored / f"{name}-{kind}.jsonl"
        return own if own.exists() else self.stored / f"{name}.jsonl"


RELEASES = [Release(1, "c767879", FIRST_SESSIONS), Release(2, "5f5012d", [*FIRST_SESSIONS, "campaign"])]
EVERY_SESSION = [(release, name) for release in RELEASES for name in release.sessions]
