"""What only a referee could tell or settle, for a table that has none."""

from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Described, Feature, KeyedEncounter, Trap, Wanderers
from delvelog.domain.adventure.lint.draft import Draft, Flaw

_UNREAD = "only a referee reads this, and the players get nothing in its place"
_UNTOLD = "this needs a ruling, and has no text for the players"


def referees_work(draft: Draft) -> Iterator[Flaw]:
    adventure = draft.adventure
    if adventure.referee_sections and not adventure.description and not adventure.hooks:
        yield Flaw("/referee_sections", f"{_UNREAD}: give the adventure a `description` or `hooks`")
    for where, part in draft.each(Described):
        if part.referee_notes and not part.read_aloud and not part.description_when:
            yield Flaw(f"{where}/referee_notes", f"{_UNREAD}: put a `read_aloud` beside it")
    for where, trigger in draft.each(story.Trigger):
        if trigger.says.fired and not trigger.says.journal:
            yield Flaw(f"{where}/narrative/fired", f"{_UNREAD}: put a `journal` beside it")
    for index, person in enumerate(adventure.characters):
        if person.appears_as:
            yield Flaw(
                f"/characters/{index}/appears_as", "with no referee, the players see this character's true class"
            )
    for where, trap in draft.each(Trap):
        if trap.effect.manual and not trap.sprung_text:
            yield Flaw(f"{where}/effect/manual", f"{_UNTOLD}: put a `sprung_text` beside the `effect`")
    for where, hazard in draft.each(cmd.ApplyHazard):
        if hazard.effect.manual and not hazard.text:
            yield Flaw(f"{where}/effect/manual", f"{_UNTOLD}: put a `text` beside the `effect`")
    yield from _spells_to_rule_on(draft)
    yield from _monsters_with_no_words(draft)


def _spells_to_rule_on(draft: Draft) -> Iterator[Flaw]:
    scrolls = [(where, item.spell_ids) for where, each in draft.each(Feature) for item in each.magic_items]
    scrolls += [(where, each.spell_ids) for where, each in draft.each(cmd.GrantItem)]
    for where, spell_ids in scrolls:
        for spell_id in dict.fromkeys(spell_ids):
            if all(power.does == "referee" for power in draft.world.catalog.spells[spell_id].modes.values()):
                yield Flaw(where, f"the spell {spell_id!r} on this scroll needs a ruling")


def _monsters_with_no_words(draft: Draft) -> Iterator[Flaw]:
    unknown = {each.id for each in draft.adventure.monsters if not each.player_intro}
    met = [(where, name) for where, each in draft.each(Wanderers) for name in each.monster_ids]
    for where, encounter in draft.each(KeyedEncounter):
        met += [(where, line.template_id) for line in encounter.monsters if not encounter.read_aloud]
    for watch in draft.outline.watches:
        if isinstance(watch.pattern, story.EncounterStarted) and watch.owner.says.journal:
            unknown.discard(watch.pattern.template_id or "")
        if not watch.owner.says.journal and not watch.owner.says.completion:
            met += [
                (watch.where, each.template_id) for each in watch.consequences if isinstance(each, cmd.SpawnMonsters)
            ]
    for where, name in dict.fromkeys(met):
        if name in unknown:
            advice = "give its row in the adventure's `monsters` a `player_intro`"
            yield Flaw(where, f"the players are told nothing of the monster {name!r}: {advice}")
