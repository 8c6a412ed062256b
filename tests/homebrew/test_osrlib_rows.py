"""Classes and spells in osrlib's shapes."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.terms import Ability
from delvelog.domain.rules.arithmetic import xp_percent
from delvelog.testing import Scene
from tests.homebrew.test_loading import SAVES
from tests.scenes import A, hall, hero

HERMIT = {
    "id": "hermit",
    "name": "Hermit",
    "race": "human",
    "prime_requisites": ["wis"],
    "hit_die": 6,
    "max_level": 1,
    "armour": {"kind": "none", "shields_allowed": False},
    "weapons": {"kind": "allowed", "weapon_ids": ["staff"]},
    "abilities": [
        {"tag": "divine_magic", "name": "Prayers", "prose": "", "params": {"spell_list": "hermit"}},
        {"tag": "beekeeping", "name": "Bees", "prose": "They never sting."},
    ],
    "progression": [
        {"level": 1, "xp": 0, "hit_dice": {"count": 1, "die": 6}, "thac0": 17, "attack_bonus": 2, "saves": SAVES}
        | {"spell_slots": [1]}
    ],
}


def honey(kind="heal", **params):
    mode = {"key": "dab", "targeting": {"mode": "single"}, "effect": {"kind": kind, "params": {"dice": "4"} | params}}
    spans = {"duration": "Instant", "duration_spec": {"kind": "instant"}, "range": "", "range_spec": {"kind": "touch"}}
    return {"id": "honey", "name": "Honey", "spell_list": "hermit", "level": 1, "modes": [mode]} | spans


def test_a_custom_class_casts_a_bundled_spell():
    hermit = hero(hp=9, current_hp=1) | {"class_id": "hermit", "custom_class": HERMIT}
    scene = Scene(hall(spells=[honey(sticky=True)]), [hermit])
    scene.given(cmd.Rest("night"), cmd.PrepareSpells(A, (MemorizedSpell("honey"),)))
    [asked] = scene.when(cmd.CastSpell(A, "honey", "dab", targets=(A,))).then().of(ev.RulingNeededEvent)
    assert "sticky" in asked.detail
    assert (scene.view().party[0].current_hp, scene.view().party[0].thac0) == (5, 17)
    scene.when({"command_type": "add_member", "character": hermit}).then(
        ev.RulingNeededEvent("class", "hermit", "character-0002", "Bees: They never sting.")
    )


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ({"spells": [honey("heel")]}, r"'heel' - at `\$.spells\[0\].modes\[0\].effect.kind`"),
        ({"spells": [honey(excludes_undaed=True)]}, "a slip for 'excludes_undead'"),
        ({"spells": [honey() | {"levle": 1}]}, r"unknown field `levle` - at `\$.spells\[0\]`"),
        ({"classes": [HERMIT | {"abilities": [{"tag": "infravison", "name": "x", "prose": ""}]}]}, "a slip for"),
        ({"classes": [HERMIT | {"abilities": [{"tag": "infravision", "name": "x", "prose": ""}]}]}, "'range_feet'"),
    ],
)
def test_a_slip_is_an_error(rows, said):
    with pytest.raises(delvelog.InputError, match=said):
        delvelog.load_adventure(hall(**rows))


@pytest.fixture(scope="module")
def theirs():
    """osrlib's own classes and spells, loaded as homebrew."""
    if not (python := os.environ.get("DELVELOG_PEER_PYTHON")):
        pytest.skip("needs DELVELOG_PEER_PYTHON")
    where = "import importlib.util as u; print(u.find_spec('osrlib').origin)"
    data = Path(subprocess.check_output([python, "-c", where], text=True).strip()).parent / "data"
    rows = {kind: json.loads((data / f"{kind}.json").read_bytes())[kind] for kind in ("classes", "spells")}
    return delvelog.load_adventure(
        hall(**{kind: [row | {"id": f"my_{row['id']}"} for row in rows[kind]] for kind in rows})
    )


def test_osrlibs_classes_read_as_the_catalogs(theirs):
    for kind in theirs.classes:
        own = srd().classes[kind.id.removeprefix("my_")]
        for field in ("hit_die", "hp_past_ninth", "armour", "shields", "magic", "senses", "traits", "minimums"):
            assert getattr(kind, field) == getattr(own, field), (own.id, field)
        trimmed = [replace(rank, spells=tuple(filter(None, rank.spells))) for rank in kind.ranks]
        assert trimmed == list(own.ranks)
        for score in range(3, 19):
            scores = dict.fromkeys(Ability.__args__, score)
            assert xp_percent(kind, scores) == xp_percent(own, scores)


def test_osrlibs_spells_read_as_the_catalogs(theirs):
    assert len(theirs.spells) == len(srd().spells)
    spells = {spell.id.removeprefix("my_"): spell for spell in theirs.spells}
    for spell_id in ("fire_ball", "magic_missile", "cure_light_wounds", "hold_monster", "sleep", "shield", "light_c"):
        for mode, own in srd().spells[spell_id].modes.items():
            power = spells[spell_id].modes[mode]
            for field in ("does", "reach", "hostile", "range", "dice", "per_level", "save", "save_bonus", "most"):
                assert getattr(power, field) == getattr(own, field), (spell_id, mode, field)
            if own.lasting:
                assert replace(power.lasting, kind=own.lasting.kind) == own.lasting
