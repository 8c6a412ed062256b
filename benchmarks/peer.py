"""osrlib behind the bot's table: it takes our commands, and shows its own game as a seat's view."""

from functools import cache

import msgspec
from msgspec.structs import replace
from osrlib.core.character import Character
from osrlib.core.events import Visibility
from osrlib.crawl.adventure import Adventure
from osrlib.crawl.commands import parse_command
from osrlib.crawl.party import Party
from osrlib.crawl.session import GameSession
from osrlib.data import load_equipment

from benchmarks import caves, games
from benchmarks.games import plain
from delvelog import Receipt, Rejection
from delvelog.domain.adventure.world import World, parse_edge
from delvelog.domain.base.grid import STEPS, edge_at
from delvelog.domain.commands import BattleDeclaration, DropItems, Location, ResolveBattleRound
from delvelog.domain.content.goods import Coins
from delvelog.domain.loader import parse_adventure
from delvelog.projections.views import game, surroundings
from delvelog.projections.views.maps import DoorView, LevelMap, cell_view
from delvelog.projections.views.sheets import ItemView
from delvelog.replay.bot import Bot, roster
from delvelog.replay.bot.town import PURSE
from delvelog.replay.bot.upkeep import all_but
from delvelog.testing import Scene
from tests.scenes import hall

# Times are compared for one command, so a game that ends early will do.
LEAST_COMMANDS, MOST_MOVES = games.COMMANDS // 4, 0.8
# A party that can neither fight nor flee would fill the game with one battle.
LONGEST_BATTLE = 200


def characters(sheets):
    """osrlib wants an item's whole template, where we also take its id."""

    def spelt_out(value):
        if isinstance(value, dict) and isinstance(value.get("template"), str):
            template = load_equipment().get(value["template"]).model_dump(mode="json")
            return value | {"instance_type": "item", "template": template}
        if isinstance(value, dict):
            return {key: spelt_out(each) for key, each in value.items()}
        return [spelt_out(each) for each in value] if isinstance(value, list) else value

    return [Character.model_validate(spelt_out(sheet)) for sheet in sheets]


def start(game):
    return GameSession.new(
        Party(members=characters(game.party)), Adventure.model_validate(game.adventure), seed=game.seed
    )


@cache
def sheet_of(character):
    return Scene(hall(), [msgspec.json.decode(character)]).view().party[0]


def in_their_terms(command):
    """In osrlib, nobody both closes and strikes in one round."""
    if isinstance(command, ResolveBattleRound):
        return ResolveBattleRound(tuple(map(closing_only, command.declarations)))
    return command


def closing_only(declared):
    if declared.action == "attack" and declared.move:
        return BattleDeclaration(declared.character_id, "move", declared.target_group_id, move=declared.move)
    return declared


def shed_coins(view):
    """osrlib has no bank, so what the bot would have banked is left at the dungeon's entrance."""
    if view.mode == "exploring" and view.surroundings.at_entrance:
        for member in roster.able(view):
            if member.inventory.purse.count > PURSE:
                return DropItems(member.id, coins=all_but(member.inventory.purse, PURSE))
    return None


class PeerSeat:
    """Stands in for a seat."""

    def __init__(self, game):
        self._session = start(game)
        self._floors = World(parse_adventure(game.adventure)).floors
        self._adventure = Scene(game.adventure, game.party).view().adventure
        self._maps = {}

    def execute(self, command):
        if theirs := parse_command(plain(in_their_terms(command))):
            return self._session.execute(theirs)
        return Receipt(False, None, None, (), (Rejection("osrlib has no such command", {}),))

    def view(self):
        seen = self._session.view(Visibility.PLAYER)
        location = msgspec.convert(seen.location.model_dump(mode="json"), Location)
        for level in seen.explored:
            self._draw(level)
        return game.PlayerView(
            seq=0,
            mode=seen.mode,
            clock_rounds=seen.clock_rounds,
            adventure=self._adventure,
            location=location,
            surroundings=self._surroundings(location) if location.position else None,
            party=tuple(self._member(seen, member) for member in self._session.party.members),
            encounter=seen.encounter and self._encounter(seen.encounter),
            journal=(),
            quests=(),
            map=tuple(self._maps.values()),
        )

    def _member(self, seen, member):
        session = self._session
        lights = [
            each.remaining_rounds or 0
            for each in seen.effects
            if (each.character_id, each.kind) == (member.id, "light")
        ]
        return replace(
            sheet_of(member.model_dump_json()),
            fatigued=seen.fatigued,
            light_until=seen.clock_rounds + max(lights) if lights else None,
            can_prepare=session.sleep_count > session.last_prepared_sleep.get(member.id, 0),
        )

    def _encounter(self, seen):
        session, groups = self._session, []
        for group in session.encounter.groups:
            alive = [each for each in map(session.combatant, group.monster_ids) if each.current_hp and not group.fled]
            foes = tuple(game.FoeView(each.id, tuple(each.conditions)) for each in alive)
            if foes:
                label = alive[0].name
                groups.append(game.GroupView(group.id, label, len(foes), group.distance_feet, group.fleeing, foes))
        ranks = seen.declarers, seen.front_rank, seen.immobile, seen.reloading
        pursued = seen.pursuit_gap_feet is not None
        return game.EncounterView("", tuple(groups), seen.stance, seen.battle_round or 0, pursued, *ranks, ())

    def _draw(self, level):
        """Only the cells that were walked, as on our map."""
        key = level.dungeon_id, level.level_number
        walked = self._session.dungeon_state.explored.get("{}:{}".format(*key), ())
        cells = self._maps[key].cells if key in self._maps else ()
        cells += tuple(cell_view(self._floors[key], tuple(cell)) for cell in walked[len(cells) :])
        sides = {edge_at(tuple(cell), side) for cell in walked for side in STEPS}
        doors = (
            DoorView(*parse_edge(name), edge.door_open, edge.door_wedged)
            for name, edge in level.edges.items()
            if edge.kind == "door" and parse_edge(name) in sides
        )
        self._maps[key] = LevelMap(*key, cells, tuple(doors))

    def _surroundings(self, at):
        key, cell, dungeon = (at.dungeon_id, at.level_number), at.position, self._session.dungeon_state
        floor, level = self._floors[key], "{}:{}".format(*key)
        here, doors = cell_view(floor, cell), {(door.x, door.y, door.side): door for door in self._maps[key].doors}
        exits = [surroundings.Exit(side, "opening", True, False) for side in here.open_sides]
        exits += [
            surroundings.Exit(side, "door", door.open, door.wedged)
            for side in STEPS
            if (door := doors.get(edge_at(cell, side)))
        ]
        caches = [
            surroundings.CacheView(each.id, each.cell or cell, False)
            for each in floor.features_near(cell)
            if each.kind == "treasure_cache" and f"{level}:{each.id}" not in dungeon.emptied_caches
        ]
        places = {f"cell:{level}:{x},{y}": (x, y) for x, y in (floor.areas[cell].cells if here.area_id else [cell])}
        caches += [
            surroundings.CacheView(name, places[hoard.cell_ref], False)
            for name, hoard in dungeon.generated_caches.items()
            if hoard.cell_ref in places
        ]
        pile = None if here.entrance else dungeon.piles.get("cell:{}:{},{}".format(level, *cell))
        lit = self._session.party_light()[0]
        return surroundings.Surroundings(
            here.area_id, None, lit, tuple(exits), here.stairs, here.entrance, tuple(caches), pile and pile_view(pile)
        )


def pile_view(pile):
    items = [ItemView(each.item_id, "", each.quantity, each.item_id, False) for each in pile.items]
    items += [ItemView(each.instance_id, "", 1, None, True) for each in pile.magic_items]
    return surroundings.PileView(tuple(items), Coins(**pile.coins.model_dump()), tuple(pile.valuables))


@cache
def their_caves():
    """The game of the first seed in which the party lasts, and meets enough monsters."""
    for seed in range(1, 11):
        game, bot = games.Game(games.module(), caves.party(seed), seed, []), Bot(seed)
        seat, battles, rounds = PeerSeat(game), 0, 0
        view = seat.view()
        while len(game.commands) < games.COMMANDS and rounds < LONGEST_BATTLE:
            if not (command := shed_coins(view) or bot.choose(view)):
                break
            bot.observe(command, receipt := seat.execute(command))
            if receipt.accepted:
                view = seat.view()
                game.commands.append(plain(in_their_terms(command)))
                battles += sum(event.code == "battle.started" for event in receipt.events)
                rounds = rounds + 1 if command.command_type == "resolve_battle_round" else 0
        played = len(game.commands)
        moves = sum(command["command_type"] == "move_party" for command in game.commands)
        if played >= LEAST_COMMANDS and battles >= caves.LEAST_BATTLES and moves <= MOST_MOVES * played:
            print(f"caves, osrlib: {game.adventure['name']}, seed {seed}, {played} commands, {battles} battles")
            return game
        print(f"caves, osrlib: seed {seed} won't do: {played} commands, {moves} moves, {battles} battles")
    raise SystemExit("no seed gave osrlib a game to measure")


def caves_in_both():
    return caves.ours(), their_caves()
