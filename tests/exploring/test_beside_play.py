"""No adventure that the fuzzer or the bot wins is called unwinnable, and few are called unknown."""

from collections import Counter
from random import Random

import pytest

import delvelog
from delvelog.domain.game import Game
from delvelog.domain.loader import start_command
from delvelog.domain.state import opening
from delvelog.replay import simulate
from delvelog.replay.explore import explorer
from delvelog.replay.fuzz.generators import random_adventure
from delvelog.replay.fuzz.generators.draws import Temper
from delvelog.replay.fuzz.guide import Guide
from tests.exploring.dungeons import Clockwork, Melee
from tests.exploring.test_explore import play

# A verdict is for the party that is given.
NEWCOMERS = ("recruit", "retainer")


def fuzzer_wins(document, party, seed, commands=250):
    """By players' commands alone: the guide's, and some at random."""
    start, random = start_command("fuzzed", document, party, seed), Random(seed)
    game = Game(opening(start))
    game.play(start)
    guide, temper = Guide(random, game.state), Temper(random, player=True)
    for _ in range(commands):
        command = (random.random() < 0.7 and guide.command(game.state)) or temper.command(game.state)
        if not any(each in command.command_type for each in NEWCOMERS):
            game.execute(command)
        if game.state.mode in ("victory", "game_over", "left"):
            break
        guide.notice(game.state)
    return game.state.mode == "victory"


def tangle(seed):
    author = (Melee, Clockwork)[seed % 2](seed)
    return author.document(), author.party()


def crowded(seed):
    return random_adventure(Random(seed)), None


def decided(document, party, seconds, finds=False):
    adventure = delvelog.load_adventure(document)
    return explorer.explore(adventure, party and delvelog.load_party(party), seconds, finds=finds)


def judge(seed, seconds=3, games=2, generator=tangle):
    """The verdict, once play has failed to contradict it. One adventure in 11 is searched for findings too."""
    document, party = generator(seed)
    found = decided(document, party, seconds, finds=seed % 11 == 0)
    party = found.party
    if found.verdict == "winnable":
        assert play(document, found, found.witness).mode == "victory", seed
    elif found.verdict == "unwinnable":
        assert not any(fuzzer_wins(document, party, seed + each) for each in range(games)), seed
        assert not simulate(document, party, games=1, seed=seed, commands=150, jobs=1).winnable, seed
    elif found.verdict == "unknown":
        assert found.unsettled, seed
    return found.verdict


def test_the_fuzzer_wins_most_of_what_can_be_won():
    """Or the other tests would show nothing."""
    cases = [(author.document(), author.party()) for author in map(Melee, range(20))]
    winnable = [each for each in cases if decided(*each, seconds=0.5).verdict == "winnable"]
    assert sum(any(fuzzer_wins(*each, seed) for seed in range(2)) for each in winnable) > len(winnable) / 2


def test_play_contradicts_no_verdict_of_a_few():
    verdicts = Counter(judge(seed, seconds=1) for seed in range(24))
    assert verdicts["winnable"] > 3 and verdicts["unwinnable"] > 3


@pytest.mark.soak
def test_play_contradicts_no_verdict_of_two_thousand():
    verdicts = Counter(map(judge, range(1_000, 3_000)))
    print(dict(verdicts))
    assert verdicts["unknown"] <= 100


@pytest.mark.soak
def test_play_contradicts_no_verdict_on_the_fuzzers_own_adventures():
    """Four in five of them have no goal."""
    seeds = [each for each in range(1_000) if any(quest.concludes_adventure for quest in crowded(each)[0].quests)]
    verdicts = Counter(judge(seed, generator=crowded) for seed in seeds)
    print(dict(verdicts))
    assert verdicts["unknown"] <= 50
