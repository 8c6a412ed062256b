"""Every monster of the catalog can be called up by its plural."""

import pytest

from delvelog.cli.prompt import parser
from delvelog.cli.prompt.situation import Situation
from delvelog.domain.content.catalog import srd

IRREGULAR = {
    "Wolf": "Wolves", "Werewolf": "Werewolves", "Dwarf": "Dwarves", "Elf": "Elves", "Harpy": "Harpies",
    "Mummy": "Mummies", "Jelly": "Jellies", "Fly": "Flies", "Man": "Men", "Merman": "Mermen", "Leech": "Leeches",
    "Cyclops": "Cyclopes", "Pegasus": "Pegasi", "Octopus": "Octopi", "Medusa": "Medusae", "Dervish": "Dervishes",
}  # fmt: skip


def spawned(now, words):
    (meant, *_) = parser.meanings(f"spawn 3 {words}", now)
    return meant.command.template_id


@pytest.fixture
def now(session, play):
    play("enter abbey")
    return Situation(session, {})


def test_every_monster_answers_to_its_plural(now):
    for kind in srd().monsters.values():
        if kind.name.replace(" ", "").isalpha():
            *first, last = kind.name.split()
            assert spawned(now, " ".join([*first, IRREGULAR.get(last, f"{last}s")])) == kind.id


@pytest.mark.parametrize(("words", "monster"), [("wolves", "normal_wolf"), ("rats", "normal_rat")])
def test_a_bare_name_is_the_normal_kind(now, words, monster):
    assert spawned(now, words) == monster
