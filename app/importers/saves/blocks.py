"""Documents of schemas 6 and 7, which are made of blocks: a save, a campaign, and a party's state.

Each is read as chapters: one for each adventure that has been played, with the one that is in play last.
"""

from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from delvelog.domain.base.values import MAX_LIST, Amount, FlagValue, Id
from delvelog.domain.content.character import Character
from delvelog.domain.content.homebrew import NO_HOMEBREW, Homebrew, homebrew_of
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.rules.story.campaign import MAX_ADVENTURES
from delvelog.importers.saves import document as doc
from delvelog.importers.saves.document import Figure, Save

# Where a party waits whose document has no adventure.
INTERLUDE = {
    "name": "Between adventures",
    "town": {"name": "Town"},
    "dungeons": [{"id": "nowhere", "levels": [{"number": 1, "width": 1, "height": 1, "entrance": [0, 0]}]}],
}


class SavedChapter(Save, kw_only=True):
    """A save, with what only the later layout says."""

    key: str = ""
    town_key: str = ""
    start_hour: int | None = None
    opened_round: int = 0
    concluded_by: str | None = None
    is_won: bool = False
    # The ids of those in `party.members` who wait in town.
    away: tuple[str, ...] = ()
    # Those who share the open trip's award, if not everyone does.
    travellers: tuple[str, ...] | None = None
    # Other adventures' rows, as `@KEY/ID`: those that the party has, and those that were left here.
    luggage: Homebrew = NO_HOMEBREW
    guests: Homebrew = NO_HOMEBREW
    journey: doc.SavedJourney | None = None
    region: doc.SavedRegion = field(default_factory=doc.SavedRegion)
    # What is left out, as `Retelling.leave` takes it.
    omissions: tuple[tuple[str, ...], ...] = ()
    # Where the keys of a flat save lie in its document.
    places: dict[str, str] = {}

    @property
    def characters(self) -> tuple[Character, ...]:
        return (*self.party.members, *self.npcs)


class SavedDefinitions(Struct, kw_only=True):
    items: Annotated[tuple[ItemTemplate, ...], Meta(max_length=MAX_LIST)] = ()
    spells: Annotated[tuple[Spell, ...], Meta(max_length=MAX_LIST)] = ()

    @property
    def homebrew(self) -> Homebrew:
        return homebrew_of((*self.items, *self.spells))


class SavedClock(Struct):
    rounds: Figure = 0


class SavedExpedition(Struct):
    members: tuple[Id, ...]
    treasure_snapshot_cp: Figure
    treasure_baselines_cp: dict[Id, Figure] = {}
    wages_cp: Figure = 0
    defeated_monsters: tuple[doc.SavedDefeat, ...] = ()


class SavedAbsentee(Struct):
    character: Character
    effects: tuple[doc.SavedEffect, ...] = ()
    death_record: doc.SavedDeath | None = None
    deprivation: doc.SavedDeprivation | None = None
    reputation: doc.Reputation = 0
    last_prepared_sleep: Amount | None = None
    retainer: doc.SavedRetainer | None = None
    companion: doc.SavedCompanion | None = None
    refused_by: tuple[Id, ...] = ()
    town: str = ""


class SavedPartyState(SavedDefinitions):
    party: doc.SavedParty
    clock: SavedClock
    start_hour: Annotated[int, Meta(ge=0, le=23)] = 8
    allocator: doc.SavedAllocator = field(default_factory=doc.SavedAllocator)
    ledger: doc.SavedLedger = field(default_factory=doc.SavedLedger)
    death_records: dict[Id, doc.SavedDeath] = {}
    deprivation: dict[Id, doc.SavedDeprivation] = {}
    reputation: dict[Id, doc.Reputation] = {}
    turns_since_rest: Amount = 0
    sleep_count: Amount = 0
    last_prepared_sleep: dict[Id, Amount] = {}
    expedition: SavedExpedition | None = None
    fallen: tuple[Id, ...] = ()
    needed: dict[str, tuple[str, ...]] = {}
    away: Annotated[tuple[SavedAbsentee, ...], Meta(max_length=MAX_LIST)] = ()
    journey: doc.SavedJourney | None = None


class SavedTownState(doc.SavedHiring):
    recruit: doc.SavedRecruit | None = None
    met_candidates: tuple[doc.SavedApplicant, ...] = ()


class SavedSettingState(Struct):
    towns: dict[str, SavedTownState] = {}
    regions: dict[str, doc.SavedRegion] = {}


class SavedAdventureState(SavedDefinitions):
    key: Id
    dungeon: doc.SavedDungeons = field(default_factory=lambda: doc.SavedDungeons(doc.SavedLocation()))
    opened_round: Figure = 0
    left_round: Figure | None = None
    concluded_by: Id | None = None
    won_round: Figure | None = None
    monsters: dict[Id, doc.SavedMonster] = {}
    npcs: dict[Id, Character] = {}
    flags: dict[Id, FlagValue] = {}
    flag_rounds: dict[Id, Figure] = {}
    fired_triggers: tuple[Id, ...] = ()
    quests: dict[Id, doc.SavedQuest] = {}
    journal: tuple[doc.SavedLine, ...] = ()
    joined_characters: dict[Id, Id] = {}
    listener_state: dict[str, Any] = {}
    alerted_areas: tuple[str, ...] = ()
    heard_areas: tuple[str, ...] = ()
    odometer_thirds: Amount = 0
    wandering_counter: Amount = 0
    noise_since_check: bool = False
    parked_effects: tuple[doc.SavedEffect, ...] = ()


class SavedRun(Struct):
    mode: doc.SavedMode
    ruleset: Ruleset = Ruleset()
    encounter: doc.SavedEncounter | None = None
    battle: doc.SavedBattle | None = None
    held_commands: tuple[doc.SavedHeld, ...] = ()
    command_log: tuple[dict[str, Any], ...] = ()
    event_log: tuple[Any, ...] | None = None


class SavedBlocks(Struct):
    party_state: SavedPartyState
    adventure_state: SavedAdventureState
    adventure: dict[str, Any]
    run: SavedRun
    setting_state: SavedSettingState = field(default_factory=SavedSettingState)


class SavedCampaignAdventure(Struct):
    key: Id
    adventure: dict[str, Any]
    state: SavedAdventureState | None = None
    placement: Any = None


class SavedCampaignRun(Struct):
    key: Id
    closed_round: Figure | None = None


class SavedCampaign(Struct):
    party_state: SavedPartyState
    ruleset: Ruleset = Ruleset()
    setting_state: SavedSettingState = field(default_factory=SavedSettingState)
    setting: Any = None
    adventures: Annotated[tuple[SavedCampaignAdventure, ...], Meta(max_length=MAX_ADVENTURES)] = ()
    runs: tuple[SavedCampaignRun, ...] = ()


_PLACES = {
    "party": "party_state.party",
    "dungeon_state": "adventure_state.dungeon",
    "monsters": "adventure_state.monsters",
    "hiring": "setting_state.towns",
    "mode": "run.mode",
    "encounter": "run.encounter",
}


def chapters_of_save(save: SavedBlocks) -> list[SavedChapter]:
    party, setting = save.party_state, save.setting_state
    here = _chapter(save.adventure, save.adventure_state, party, setting, save.run)
    omissions = _other_towns(setting, [here])
    if save.run.mode == "returning":
        omissions.append(("the triggers that came due while the party was away from this adventure",))
    return [_with_party(replace(here, omissions=tuple(omissions)), party)]


def chapters_of_party_state(party: SavedPartyState, ruleset: Ruleset | None = None) -> list[SavedChapter]:
    run = SavedRun("game_over" if party.fallen else "left", ruleset or Ruleset())
    return [
        _with_party(_chapter(INTERLUDE, SavedAdventureState(key="interlude"), party, SavedSettingState(), run), party)
    ]


def chapters_of_campaign(campaign: SavedCampaign) -> list[SavedChapter]:
    """The party is in the town of the adventure that it last left, or else of the one that it is to play first."""
    party, open_keys = campaign.party_state, [each.key for each in campaign.runs if each.closed_round is None]
    if not campaign.adventures:
        return chapters_of_party_state(party, campaign.ruleset)
    turns = {each.key: turn for turn, each in enumerate(campaign.runs)}
    played = [each for each in campaign.adventures if each.state]
    played.sort(key=lambda each: ((each.state and each.state.left_round) or 0, turns.get(each.key, -1)))
    played = played or [min(campaign.adventures, key=lambda each: each.key not in open_keys)]
    chapters = []
    for each in played:
        state = each.state or SavedAdventureState(key=each.key, opened_round=party.clock.rounds)
        placed = {"setting": campaign.setting, "placement": each.placement} if each.placement else {}
        run = SavedRun("town", campaign.ruleset)
        chapters.append(_chapter(each.adventure | placed, state, party, campaign.setting_state, run))
    *earlier, last = chapters
    omissions = _other_towns(campaign.setting_state, chapters)
    if campaign.runs:
        omissions.append(("the history of the campaign's runs",))
    if open_keys:
        omissions.append(("the game that is under way, which is in its own save", *open_keys))
    if unplayed := [each.key for each in campaign.adventures if all(each is not other for other in played)]:
        omissions.append(("adventures that are yet to be played, for `begin_adventure` to bring", *unplayed))
    if campaign.setting and not played[-1].placement:
        omissions.append(("the setting, since the adventure in play has no place in it yet",))
    is_outdoors = bool(played[-1].placement and party.journey and not party.journey.town)
    last = replace(
        _standing(last, doc.SavedLocation("wilderness" if is_outdoors else "town")),
        mode="game_over" if party.fallen else "traveling" if is_outdoors else "town",
        omissions=tuple(omissions),
    )
    left_rounds = (min((each.state and each.state.left_round) or 0, party.clock.rounds) for each in played)
    return [*map(partial(_as_left, party), earlier, left_rounds), _with_party(last, party)]


def _standing(chapter: SavedChapter, location: doc.SavedLocation) -> SavedChapter:
    return replace(chapter, dungeon_state=replace(chapter.dungeon_state, location=location))


def _as_left(party: SavedPartyState, chapter: SavedChapter, left_at: int) -> SavedChapter:
    """An adventure that is not in play, with what is dated to the time before the party left it."""
    region = chapter.region
    flags = {key: value for key, value in region.flags.items() if region.flag_rounds.get(key, 0) <= left_at}
    return replace(
        _standing(chapter, doc.SavedLocation()),
        clock_rounds=left_at,
        death_records={key: death for key, death in party.death_records.items() if death.round <= left_at},
        region=replace(region, flags=flags),
    )


def _other_towns(setting: SavedSettingState, chapters: list[SavedChapter]) -> list[tuple[str, ...]]:
    kept = {each.town_key for each in chapters}
    others = [key for key, town in setting.towns.items() if key not in kept and town != SavedTownState()]
    return [("the applicants, the recruit and the ill will in these other towns", *others)] if others else []


def _chapter(
    adventure: dict[str, Any],
    state: SavedAdventureState,
    party: SavedPartyState,
    setting: SavedSettingState,
    run: SavedRun,
) -> SavedChapter:
    """With no party yet. In a setting, its town is the one that the party is in, or else its home town."""
    journey, placement, town_key = party.journey, adventure.get("placement"), state.key
    if journey and isinstance(placement, dict):
        town_key = f"{journey.setting}:{journey.town or placement.get('town')}"
    town = setting.towns.get(town_key) or SavedTownState()
    alike = {name: each for name, each in asdict(state).items() if name in SavedChapter.__struct_fields__}
    alike.update(monsters=tuple(state.monsters.values()), npcs=tuple(state.npcs.values()))
    exploration = {name: each for name, each in asdict(state).items() if name in doc.SavedExploration.__struct_fields__}
    return SavedChapter(
        **alike,
        **asdict(run),
        party=doc.SavedParty(()),
        adventure=adventure,
        clock_rounds=0,
        dungeon_state=state.dungeon,
        exploration=doc.SavedExploration(**exploration),
        ledger=doc.SavedLedger(state.parked_effects),
        hiring=town,
        town_recruit=town.recruit,
        is_won=state.won_round is not None,
        guests=state.homebrew,
        town_key=town_key,
        region=setting.regions.get(journey.setting if journey else "") or doc.SavedRegion(),
        places=_PLACES,
    )


def _with_party(chapter: SavedChapter, state: SavedPartyState) -> SavedChapter:
    """Those who wait in town are put at the back of the party, with all that was kept apart for them."""
    party, trip, now = state.party, state.expedition, state.clock.rounds
    away = {str(each.character.id): each for each in state.away}

    def of_the_away(name: str) -> dict[str, Any]:
        return {key: value for key, each in away.items() if (value := getattr(each, name)) is not None}

    def is_running(effect: doc.SavedEffect) -> bool:
        return effect.expires_round is None or effect.expires_round > now or effect.definition.expiry == "death"

    omissions = list(chapter.omissions)
    if needed := [item_id for each in state.needed.values() for item_id in each]:
        omissions.append(("that unfinished adventures need these things, which can now be sold", *needed))
    if elsewhere := [key for key, each in away.items() if each.town != chapter.town_key]:
        omissions.append(("in which town these wait, since they can rejoin in any", *elsewhere))
    if isinstance(chapter.hiring, SavedTownState) and (met := chapter.hiring.met_candidates):
        omissions.append(
            ("other adventures' candidates for hire, who answer a search there", *(each.id for each in met))
        )
    applicants = tuple(
        replace(each, refused=(*each.refused, *(key for key, one in away.items() if each.id in one.refused_by)))
        for each in chapter.hiring.applicants
    )
    effects_away = (effect for each in state.away for effect in each.effects if is_running(effect))
    return replace(
        chapter,
        party=replace(
            party,
            members=(*party.members, *(each.character for each in state.away)),
            retainers=(*party.retainers, *of_the_away("retainer").values()),
            companions=(*party.companions, *of_the_away("companion").values()),
        ),
        away=tuple(away),
        clock_rounds=now,
        start_hour=state.start_hour,
        allocator=state.allocator,
        ledger=doc.SavedLedger((*state.ledger.effects, *effects_away, *chapter.ledger.effects)),
        death_records=state.death_records | of_the_away("death_record"),
        deprivation=state.deprivation | of_the_away("deprivation"),
        hiring=replace(chapter.hiring, applicants=applicants, reputation=state.reputation | of_the_away("reputation")),
        exploration=replace(
            chapter.exploration,
            turns_since_rest=state.turns_since_rest,
            sleep_count=state.sleep_count,
            last_prepared_sleep=state.last_prepared_sleep | of_the_away("last_prepared_sleep"),
        ),
        treasure_snapshot_cp=trip.treasure_snapshot_cp if trip else None,
        treasure_baselines_cp=trip.treasure_baselines_cp if trip else {},
        adventure_wages_cp=trip.wages_cp if trip else 0,
        defeated_monsters=trip.defeated_monsters if trip else (),
        travellers=trip.members if trip else None,
        luggage=state.homebrew,
        journey=state.journey,
        omissions=tuple(omissions),
    )
