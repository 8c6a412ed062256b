"""A client that applies each patch holds the seat's view."""

from itertools import islice
from statistics import median

import jsonpatch
import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.scenes import EAST, ENTER, corridor, hall, hero

encode = msgspec.json.encode


class Client:
    def __init__(self, handle):
        self.handle, self.view = handle, msgspec.json.decode(encode(handle.view()))

    def catch_up(self):
        """The patch's size, as a share of the view's."""
        patch, now = encode(self.handle.patch(after=self.view["seq"])), encode(self.handle.view())
        jsonpatch.apply_patch(self.view, patch.decode(), in_place=True)
        assert encode(self.view, order="sorted") == encode(msgspec.json.decode(now), order="sorted")
        return len(patch) / len(now)


def start(adventure=None, **options):
    return delvelog.open("memory://").start("game", adventure or hall(), [hero()], seed=1, **options)


@pytest.mark.parametrize("commands", [150, pytest.param(3_000, marks=pytest.mark.soak)])
def test_a_patch_is_a_small_part_of_the_view(commands):
    endless = demo_adventure()["payload"] | {"quests": [], "triggers": []}
    game = delvelog.open("memory://").start("game", endless, roll_party(seed=1), seed=1)
    autoplay(game, commands, seed=1)
    session = delvelog.open("memory://").start("game", endless, roll_party(seed=1), seed=1)
    client = Client(session.player())
    shares = [client.catch_up() for entry in game.log(0) if not entry.cause and session.execute(entry.command).accepted]
    print(f"The median of {len(shares)} patches is 1/{1 / median(shares):.0f} of the view.")
    assert len(shares) > commands / 2 and median(shares) < 1 / 20


@pytest.mark.parametrize("game", range(3))
def test_it_follows_whatever_happens(game):
    plan = Plan(0)
    rig = MemoryRig(plan.setup(game))
    clients = Client(rig.session.player()), Client(rig.session)
    for count, command in enumerate(islice(plan.commands(game, Trial(rig)), 100)):
        rig.session.execute(command)
        clients[count % 7 == 0].catch_up()


def test_a_secret_changes_only_the_seq():
    session = start()
    assert session.player().patch(after=0) == []
    session.execute(cmd.SetFlag("traitor", "Osric"))
    assert session.player().patch(after=0) == [{"op": "replace", "path": "/seq", "value": 1}]


def test_an_erased_line_leaves_the_clients_copy():
    session = start(erasable=True)
    session.execute(cmd.AddJournalEntry("Ann is moving to Leeds."), actor="ann")
    client = Client(session.player())
    session.erase(actor="ann")
    client.catch_up()
    assert client.view["journal"][0]["text"] == "[erased]"


def test_a_room_that_is_renamed_is_renamed_in_the_clients_copy():
    def named(name):
        return hall(corridor(areas=[{"id": "room", "cells": [[1, 0]], "player_name": name}]))

    session = start(named("Trapped room"))
    session.execute(ENTER), session.execute(EAST)
    client = Client(session.player())
    assert session.amend(named("Quiet room")).accepted
    client.catch_up()
    assert client.view["surroundings"]["area_name"] == "Quiet room"


@pytest.mark.parametrize("after", [1, -1, None, "0", True])
def test_it_needs_an_entry_that_there_is(after):
    with pytest.raises(delvelog.InputError):
        start().player().patch(after=after)
