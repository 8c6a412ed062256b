"""One seeded run: three engines, writers, readers and updaters on one store, against a model of the truth.

It uses public names alone, so an earlier release can be put through it.
"""

import json
import os
import signal
import time
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

import delvelog
from delvelog.replay import verify
from tests.simulation import workers
from tests.simulation.readers import Follower, Resumer, is_told
from tests.simulation.steps import FAULTS, steps_of

HERO = {"name": "Hild", "class_id": "fighter", "race": "human", "alignment": "lawful", "level": 1, "xp": 0}
PARTY = [HERO | {"max_hp": 8, "current_hp": 8, "scores": dict.fromkeys(["str", "int", "wis", "dex", "con", "cha"], 10)}]
AWARD = {"command_type": "award_xp", "character_id": "character-0001", "amount": 1}
BELL = {"id": "bell", "when": {"pattern_type": "flag_set", "key": "bell"}, "repeatable": True}
CRYPT = {
    "town": {"name": "Town"},
    "dungeons": [{"id": "crypt", "levels": [{"number": 1, "width": 1, "height": 1, "entrance": [0, 0]}]}],
    "triggers": [BELL | {"consequences": [AWARD | {"character_id": "@party"}]}],
}
ERASED = "[erased]"


@dataclass
class Game:
    adventure: str
    is_erasable: bool
    # By `seq`: the actor and request id of each receipt.
    receipts: dict = field(default_factory=dict)
    # Requests of killed writers that had no receipt yet.
    in_doubt: set = field(default_factory=set)


@dataclass
class Truth:
    games: dict = field(default_factory=dict)
    deleted: set = field(default_factory=set)
    # The request ids, and so the texts, that are erased.
    erased: set = field(default_factory=set)


class Logs(NamedTuple):
    # Each session's hashes.
    live: dict
    deleted: set


class Run:
    def __init__(self, site, seed, patience=60):
        self.site, self.seed, self.patience = site, seed, patience
        self.truth = self.backup = Truth()
        self.faults, self.requests = Counter(), 0
        self.engines, self.updaters, self.followers = [], [], []
        self.resumer, self.peeked, self.model = Resumer(), iter(()), None

    def go(self, count, faults=None):
        """The faults that it went through, by kind. A failure lists the steps that led to it."""
        done = []
        self.site.begin(self.seed)
        try:
            self._open()
            for step in steps_of(self.seed, count, faults or self.site.faults):
                done.append(step)
                if getattr(self, step.kind)(step) is not False and step.kind in FAULTS and len(done) > 2:
                    self.faults[step.kind] += 1
            self.audit(step)
        except Exception as error:
            error.add_note(f"seed {self.seed}, after {len(done)} steps:\n" + "\n".join(map(str, done[-15:])))
            raise
        finally:
            for process in self.updaters:
                process.kill(), process.join()
            for engine in self.engines:
                engine.close()
            self.site.end()
        return self.faults

    def _open(self):
        url = self.site.url
        self.engines = [delvelog.open(self.site.relayed_url), delvelog.open(url), delvelog.open(url, cached_sessions=2)]
        self.followers, self.settler = [Follower(self.engines[1])], Resumer(delvelog.open(url))
        self.engines.append(self.settler.home)
        if hasattr(delvelog, "ReadModel"):
            from tests.read_models.models import Copy

            self.model = Copy(url)
            self.engines[1].update(self.model)
            self.updaters = [workers.updater(url) for _ in range(2)]

    # Play. A step that does not apply to the store as it stands returns False.

    def start(self, step):
        if step.session in self.truth.games or step.session in self.truth.deleted:
            return False
        game = Game(f"Crypt {step.number}", step.number % 4 > 0)
        adventure = CRYPT | {"name": game.adventure}
        self.engines[step.engine].start(step.session, adventure, PARTY, seed=step.number, erasable=game.is_erasable)
        self.truth.games[step.session] = game
        if step.number % 2:
            self.followers.append(Follower(self.engines[step.engine], step.session))
        return True

    start_again = start

    def play(self, step, command=None):
        self.requests += 1
        request, game = f"request-{self.requests}.", self.truth.games.get(step.session)
        texts = [{"command_type": "record_note", "text": request}]
        texts.append({"command_type": "record_fact", "kind": "paid", "data": {"text": request}})
        command = command or [workers.RING, AWARD, *texts][step.number % 4]
        try:
            receipt = (
                self.engines[step.engine].session(step.session).execute(command, actor=step.actor, request_id=request)
            )
        except delvelog.SessionNotFoundError:
            assert game is None, "a session is missing"
            return False
        assert game, "a lost or deleted session took a command"
        assert receipt.accepted or command["command_type"] == "undo"
        if receipt.accepted:
            assert receipt.seq not in game.receipts, "two receipts name one entry"
            game.receipts[receipt.seq] = step.actor, request
        return True

    def undo(self, step):
        self.play(step, {"command_type": "undo"})

    def redo(self, step):
        if game := self.truth.games.get(step.session):
            self.play(step, {"command_type": "undo", "to_seq": max(max(game.receipts, default=0) - step.number % 8, 0)})

    def poll(self, step):
        for reader in (self.resumer, self.settler):
            reader.poll(self.engines[step.engine])

    def peek(self, step):
        """A slow reader, which holds a page while the store changes."""
        try:
            item = next(self.peeked, None)
        except delvelog.StoreError as error:
            assert is_told(error), error
            item = None
        if item is None:
            self.peeked = self.engines[step.engine].feed()
        else:
            assert item.entry.request_id not in self.truth.erased, "a reader was given erased text"

    def back_up(self, step):
        self.site.back_up()
        self.backup = deepcopy(self.truth)

    # Faults.

    def restore(self, step):
        self.site.restore()
        self._go_back(self.backup)

    def restore_entries(self, step):
        self.site.restore_entries()
        self._go_back(self.backup)

    def replace_file(self, step):
        """Under open engines. An updater might commit between the file's move and its log's removal, so they rest."""
        for process in self.updaters:
            workers.end(process)
        self.site.replace_file()
        self._go_back(self.backup)
        self.updaters = [workers.updater(self.site.url) for _ in self.updaters]

    def fail_over(self, step):
        standby, then = self.site.lagging_standby(), deepcopy(self.truth)
        for name in (step.session, step.other):
            self.play(step._replace(session=name))
        self.poll(step)
        self.site.fail_over(standby)
        self._go_back(then)

    def _go_back(self, then):
        revived = self.truth.deleted - then.deleted
        self.truth = deepcopy(then)
        for reader in (self.resumer, self.settler, *self.followers):
            reader.went_back(revived)

    def erase(self, step):
        self.engines[step.engine].erase(actor=step.actor)
        for game in self.truth.games.values():
            if game.is_erasable:
                self.truth.erased.update(request for actor, request in game.receipts.values() if actor == step.actor)

    def fork(self, step):
        if step.other not in self.truth.games:
            return False
        self.engines[step.engine].fork(step.other, step.session)
        self.truth.games[step.session] = deepcopy(self.truth.games[step.other])
        return True

    def delete(self, step):
        if step.session not in self.truth.games:
            return False
        self.engines[step.engine].delete(step.session)
        del self.truth.games[step.session]
        self.truth.deleted.add(step.session)
        return True

    def kill_writers(self, step):
        """Two race, while a reader reads."""
        return self._with_writers(step, [step.session, step.other], lambda _: self.poll(step))

    def freeze_writer(self, step):
        def meanwhile(writers):
            os.kill(writers[0].process.pid, signal.SIGSTOP)
            if (
                self.site.writes_in_parallel
                and step.other != step.session
                and self.play(step._replace(session=step.other))
            ):
                last, deadline = self.engines[step.engine].session(step.other).head, time.monotonic() + self.patience
                while last not in (item.entry.hash for item in self.resumer.items):
                    assert time.monotonic() < deadline, "a frozen writer stalls the feed"
                    self.poll(step)

        return self._with_writers(step, [step.session], meanwhile)

    def _with_writers(self, step, names, meanwhile):
        self.requests += 1
        names = [name for name in names if name in self.truth.games]
        writers = [
            workers.Writer(self.site.writers_url, name, f"{self.requests}-{at}") for at, name in enumerate(names)
        ]
        try:
            for writer in writers:
                writer.wait_for_a_receipt()
            time.sleep(step.number % 50 / 10_000)
            if writers:
                meanwhile(writers)
        finally:
            for writer in writers:
                receipts, game = writer.kill(), self.truth.games[writer.name]
                game.receipts |= {seq: ("worker", request) for request, seq in receipts}
                game.in_doubt.add(f"{writer.prefix}-{len(receipts)}")
        self.site.wait_for_killed()
        return bool(writers)

    def kill_updater(self, step):
        if self.updaters:
            workers.end(self.updaters.pop(step.number % 2))
            self.updaters.append(workers.updater(self.site.url))
        return bool(self.updaters)

    def cut(self, step):
        self.site.cut()

    def lose_commit(self, step, what="commits_to_drop"):
        setattr(self.site.relay, what, 1)
        was_played = self.play(step._replace(engine=0))
        setattr(self.site.relay, what, 0)
        return was_played

    def lose_reply(self, step):
        return self.lose_commit(step, "replies_to_drop")

    def rewind_sequence(self, step):
        self.site.rewind_sequence(step.number)

    def cache_sequence(self, step):
        self.site.cache_sequence()

    def crash(self, step):
        self.site.crash()

    # What must hold.

    def audit(self, step):
        with delvelog.open(self.site.url) as fresh:
            assert set(fresh.sessions()) == self.truth.games.keys(), "the store has other sessions than it should"
            logs = Logs({name: self._checked_log(fresh.session(name)) for name in self.truth.games}, self.truth.deleted)
            for name, hashes in logs.live.items():
                assert self.engines[step.engine].session(name).head == hashes[-1], "an engine is at odds with the store"
            for reader in (self.resumer, self.settler):
                reader.check(self.engines[step.engine], logs)
            self.followers = [each for each in self.followers if each.check(logs, self.patience)]
            if all(each.name for each in self.followers):
                self.followers.append(Follower(self.engines[step.engine]))
            if self.model:
                self._check_model(fresh, step)

    def _checked_log(self, session):
        game, entries = self.truth.games[session.name], list(session.log())
        assert verify(session).ok, "a log does not verify"
        assert entries[0].command.adventure.name == game.adventure, "a log is another game's"
        stored = {entry.seq: entry.request_id for entry in entries if entry.request_id}
        expected = {seq: ERASED if each in self.truth.erased else each for seq, (_, each) in game.receipts.items()}
        assert expected.items() <= stored.items(), "a receipt's entry is not in the store"
        others = [request for seq, request in stored.items() if seq not in expected]
        assert len(others) == len(game.in_doubt.intersection(others)), "an entry is there twice, or has no sender"
        return [entry.hash for entry in entries]

    def _check_model(self, fresh, step):
        """As a rule the two updaters must get there by themselves."""
        from tests.read_models.models import in_force

        if step.number % 3 == 0:
            fresh.update(self.model)
        expected, deadline = in_force(fresh), time.monotonic() + self.patience
        while (rows := self.model.rows()) != expected:
            assert step.number % 3 and time.monotonic() < deadline, "a read model is not what is in force"
            time.sleep(0.01)
        assert not [each for each in self.truth.erased if each in str(rows)], "a read model keeps erased text"
        for name in self.truth.games:
            own = [json.loads(entry) for session, _, entry in rows if session == name]
            xp = sum(event.get("modified_award", 0) for entry in own for event in entry.get("events", ()))
            then, now = (fresh.session(name).project("party", at=at).members[0].xp for at in (own[0]["seq"], None))
            assert xp == now - then, "a read model's XP is not the party projection's"
