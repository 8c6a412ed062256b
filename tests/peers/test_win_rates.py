import json
import subprocess

import pytest

from delvelog.testing import Scene
from tests.peers import fights
from tests.scenes import hall, hero

FIGHTS = 2_000


def our_win(fight, seed):
    scene = Scene(fight["adventure"], fight["party"], seed=seed).given(*fight["outfitting"])
    return fights.wins(lambda command: scene.when(command).codes, lambda: scene.view().encounter, fight)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("fighters", "level", "armour", "monster", "count"),
    [
        (1, 1, "leather", "orc", 1),
        (4, 1, "chainmail", "goblin", 8),
        (3, 1, "leather", "skeleton", 3),
        (2, 2, "chainmail", "ogre", 1),
        (2, 4, "plate_mail", "gnoll", 6),
    ],
)
def test_the_party_wins_about_as_often_as_in_osrlib(peer_python, fighters, level, armour, monster, count):
    outfitting = [
        {"command_type": command, "character_id": f"character-{number:04}", "item_id": item_id}
        for number in range(1, fighters + 1)
        for item_id in ("sword", armour)
        for command in ("grant_item", "equip_item")
    ]
    # Elves, since osrlib has no penalty for fighting in the dark.
    fight = {
        "adventure": hall(),
        "party": [hero("elf", level=level, hp=5 * level)] * fighters,
        "outfitting": outfitting,
    }
    fight |= {"monsters": {"template_id": monster, "count_fixed": count}, "times": FIGHTS}
    peer = subprocess.run([peer_python, fights.__file__], input=json.dumps(fight), capture_output=True, text=True)
    assert not peer.stderr
    ours, theirs = sum(our_win(fight, seed) for seed in range(FIGHTS)) / FIGHTS, int(peer.stdout) / FIGHTS
    print(f"{fighters} against {count} {monster}: {ours:.1%} and {theirs:.1%}")
    assert 0.1 < theirs < 0.9, "a one-sided fight would show nothing"
    assert ours == pytest.approx(theirs, abs=0.04)
