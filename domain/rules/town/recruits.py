"""Rolling up a new player character in play, on the session's dice."""

from functools import partial

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.character import Belongings, Character, MemorizedSpell
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.terms import DAY, MAX_PARTY, TURN, Ability
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.party.control import is_player_character
from delvelog.domain.rules.party.creation import adjusted, check_learning, first_hit_points, roll_scores
from delvelog.domain.rules.party.members import welcome
from delvelog.domain.rules.play import Option, Options, Rule, Rules, refusal, require
from delvelog.domain.rules.town.applicants import unused_names
from delvelog.domain.state import State

rules = Rules("Creating a Character")

# The spell with which the options enrol an arcane caster.
USUAL_SPELL = "sleep"


def _require_room(state: State) -> None:
    intended = state.world.adventure.party
    if intended and intended.max_size:
        is_room = sum(map(is_player_character, state.living)) < intended.max_size
        require(is_room, "town.recruit.party_full", limit=intended.max_size)
    require(len(state.living) < MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)


@rules.on(cmd.RollRecruit, ["town"])
def roll_recruit(state: State, command: cmd.RollRecruit) -> Rule:
    _require_room(state)
    play = yield
    pass_turns(play, DAY // TURN)
    play.emit(ev.RecruitRolledEvent(roll_scores(partial(play.die, "recruit"), state.ruleset)))


@rules.options(cmd.RollRecruit)
def roll_recruit_options(state: State) -> Options:
    yield Option("Look for a new player character, for a day", cmd.RollRecruit())


def classes_open_to(state: State, scores: dict[Ability, int]) -> dict[str, CharacterClass]:
    return {
        class_id: kind
        for class_id, kind in state.catalog.classes.items()
        if kind.first_level and all(scores[ability] >= least for ability, least in kind.minimums.items())
    }


@rules.on(cmd.EnrolRecruit, ["town"])
def enrol_recruit(state: State, command: cmd.EnrolRecruit) -> Rule:
    _require_room(state)
    rolled, book = require(state.recruit, "town.recruit.none_held"), command.starting_spell_ids
    try:
        if not (kind := classes_open_to(state, rolled).get(command.class_id)):
            raise InputError(f"the classes open to it are {', '.join(classes_open_to(state, rolled))}")
        scores = adjusted(kind, rolled, command.adjustment)
        check_learning(state.catalog, kind, scores["int"], book, command.extra_languages)
    except InputError as error:
        raise refusal("town.recruit.not_allowed", reason=str(error)) from None
    play = yield
    hp = first_hit_points(partial(play.die, "recruit"), state.ruleset, kind, scores["con"])
    character = Character(
        name=command.name,
        class_id=kind.id,
        race=kind.race,
        level=1,
        xp=0,
        scores=scores,
        alignment=command.alignment,
        extra_languages=command.extra_languages,
        max_hp=hp,
        current_hp=hp,
        inventory=Belongings(purse=Coins(gp=play.roll("recruit", "3d6x10"))),
        spell_book=book,
        memorized_spells=tuple(map(MemorizedSpell, book if any(kind.ranks[0].spells) else ())),
    )
    play.emit(ev.RecruitEnrolledEvent())
    welcome(play, character)


@rules.options(cmd.EnrolRecruit)
def enrol_recruit_options(state: State) -> Options:
    if state.recruit:
        name, usual = unused_names(state)[0], state.catalog.spells[USUAL_SPELL]
        for kind in classes_open_to(state, state.recruit).values():
            command = cmd.EnrolRecruit(name, kind.id, starting_spell_ids=(usual.id,) * usual.suits(kind))
            yield Option(f"Enrol the recruit as {name} the {kind.name}", command)
