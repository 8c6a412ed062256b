"""Whatever homebrew loads can be played."""

from random import Random

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain.game import Game
from delvelog.replay.fuzz.generators.homebrew import CLASS_ID, ITEM_IDS, random_homebrew
from tests.scenes import CALM, A, B, exploring, hero


def play_with(seed):
    """Returns how many uses of the homebrew were accepted."""
    random = Random(seed)
    rows = random_homebrew(random)
    ready = [{"spell_id": spell.id} for spell in rows["spells"] for _ in range(3)]
    party = [hero("elf", level=5, hp=40, memorized_spells=ready), hero(hp=40) | {"class_id": CLASS_ID}]
    scene = exploring(party=party, **rows)
    for number, item_id in enumerate(ITEM_IDS * 2, 1):
        holder, instance = (A, B)[number > 2], f"magic-item-{number:04}"
        scene.given(cmd.GrantItem(holder, item_id), cmd.IdentifyItem(holder, instance))
        scene.when(cmd.EquipItem(holder, instance))
    used = 0
    for step in range(14):
        if step == 4:
            scene.when(cmd.SpawnMonsters(template_id="ogre", count_fixed=3, distance_feet=5), **CALM)
            scene.when(cmd.EngageBattle())
        game = Game(scene._game.state)
        offered = [
            option.command for kind in (cmd.CastSpell, cmd.UseItem, cmd.Declare) for option in game.candidates(kind)
        ]
        apt = [each for each in offered if getattr(each, "action", "cast") in ("cast", "use_item", "attack")]
        used += bool(apt) and not scene.when(random.choice(apt)).rejections
        scene.when(cmd.ResolveBattleRound(hold_rest=True))
    scene.when(cmd.EndEncounter())
    scene.when(cmd.AdvanceTime(2, "turn"))
    scene.view()
    return used


def test_generated_homebrew_plays():
    assert sum(map(play_with, range(10))) > 50


@pytest.mark.soak
def test_much_generated_homebrew_plays():
    assert sum(map(play_with, range(10, 3_000))) > 15_000
