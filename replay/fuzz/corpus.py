"""A corpus: a folder of the games that reached something new, and of each fault, for the next run to begin with."""

import logging
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import msgspec

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.editions import as_document
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.loader import parse_adventure, parse_party
from delvelog.domain.rulebook import STANDARD
from delvelog.replay.fuzz.plan import KeptGame, Plan
from delvelog.replay.fuzz.rig import Setup, could_be_a_players
from delvelog.stores.documents import read_document
from delvelog.stores.files import FilePath, writing

_log = logging.getLogger("delvelog.fuzz")

CorpusShelf = Literal["faults", "games"]


class _Record(Frozen):
    # An adventure that was given is kept by its name, so that its games are played again on each new draft.
    adventure: str | dict[str, Any]
    party: list[Any]
    ruleset: Ruleset
    seed: str
    commands: list[Any]


class Corpus:
    """Each file is named for its hash, so several runs may share a folder. None is ever changed or deleted."""

    def __init__(self, folder: FilePath, plan: Plan) -> None:
        self._folder, self._plan = Path(folder), plan
        try:
            for shelf in ("faults", "games"):
                (self._folder / shelf).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"can't make the corpus {folder}: {error.strerror}") from None

    def read(self, shelf: CorpusShelf) -> list[KeptGame]:
        """Those that this run could have played itself, the shortest first."""
        found = []
        for path in sorted((self._folder / shelf).glob("*.json")):
            try:
                found.append(self._game_of(msgspec.convert(read_document(path), _Record)))
            except (InputError, msgspec.ValidationError) as error:
                _log.warning("the corpus's %s can no longer be played, and is passed over: %s", path, error)
        return sorted(filter(None, found), key=lambda game: len(game.commands))

    def keep(self, shelf: CorpusShelf, game: KeptGame) -> None:
        setup = game.setup
        adventure = setup.adventure.name if self._plan.adventures else as_document(setup.adventure)
        record = _Record(adventure, list(setup.party), setup.ruleset, str(setup.seed), list(game.commands))
        data = msgspec.json.encode(record)
        with writing(self._folder / shelf / f"{sha256(data).hexdigest()[:16]}.json", replace=True) as file:
            file.write(data)

    def _game_of(self, record: _Record) -> KeptGame | None:
        plan, adventure = self._plan, self._adventure_of(record)
        if not adventure or record.ruleset.extensions != tuple(each.name for each in plan.extensions):
            return None
        party = parse_party(record.party, "the party", World(adventure).catalog)
        commands: tuple[Command, ...] = tuple(map(STANDARD.extended(plan.extensions).parse, record.commands))
        if plan.party not in (None, party) or (plan.player and not all(map(could_be_a_players, commands))):
            return None
        if not record.seed.isdecimal():
            raise InputError("its seed is no number")
        return KeptGame(Setup(adventure, party, record.ruleset, int(record.seed), plan.extensions), commands)

    def _adventure_of(self, record: _Record) -> Adventure | None:
        if isinstance(record.adventure, str):
            return next((each for each in self._plan.adventures if each.name == record.adventure), None)
        return None if self._plan.adventures else parse_adventure(record.adventure)
