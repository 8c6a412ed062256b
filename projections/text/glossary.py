"""The names of a game's items, spells and places, learnt as its log is read."""

from delvelog.domain import events as ev
from delvelog.domain.adventure.world import World
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.homebrew import RowKind
from delvelog.domain.content.sheets import Enchantment
from delvelog.domain.rules.names import in_words, piece_name
from delvelog.projections.documents import Documents


class Glossary:
    """Learning the same event again changes nothing, so old events may be told at any time."""

    def __init__(self, for_players: bool) -> None:
        self.documents = Documents()
        # The entry that is being told; None for the last that was read.
        self.seq: int | None = None
        self._for_players = for_players
        self._looks: dict[str, str] = {}
        self._identified: dict[str, str] = {}
        # The adventure and the row of each identified item that is an adventure's own, since it may be amended.
        self._own_rows: dict[str, tuple[str, str]] = {}
        # Of valuables, and of kinds of item that a character brought.
        self._own_names: dict[str, str] = {}
        self._seen: set[str] = set()

    @property
    def world(self) -> World | None:
        setting = self.documents.at(self.seq)
        return setting.world if setting else None

    @property
    def catalog(self) -> Catalog:
        setting = self.documents.at(self.seq)
        return setting.catalog if setting else srd()

    def learn(self, event: ev.Event) -> None:
        match event:
            case ev.ItemEnchantedEvent(instance_id, enchantment):
                self._looks.setdefault(instance_id, self._looks_of(enchantment))
                if enchantment.identified:
                    self._identify(instance_id, enchantment.template_id)
            case ev.ItemIdentifiedEvent(instance_id, template_id):
                self._identify(instance_id, template_id)
            case ev.KnownAsEvent(new_id=new_id):
                self._seen.add(new_id)
            case ev.ItemDefinedEvent(template):
                self._own_names[template.id] = template.name
            case ev.ItemAcquiredEvent(goods=goods) | ev.ItemsLeftBehindEvent(goods=goods):
                self._see(goods)
            case ev.MemberAddedEvent(sheet=sheet):
                self._see(sheet.inventory.everything())

    def has_shown(self, thing_id: str) -> bool:
        """Whether naming it would tell its reader nothing new. An id in a refusal may be a player's guess."""
        public = srd()
        return (
            not self._for_players or thing_id in self._seen or thing_id in public.equipment or thing_id in public.spells
        )

    def item(self, item_id: str) -> str:
        """A magic item goes by its looks until it is identified."""
        return self._amended_name(item_id) or self._identified.get(item_id) or self.looks(item_id)

    def looks(self, item_id: str) -> str:
        if known := self._looks.get(item_id) or self._own_names.get(item_id):
            return known
        return "a magic item" if item_id.startswith("magic-item-") else self.kind(item_id)

    def kind(self, catalog_id: str) -> str:
        catalog = self.catalog
        if item := catalog.equipment.get(catalog_id):
            return piece_name(item)
        row = catalog.magic_items.get(catalog_id) or catalog.spells.get(catalog_id) or catalog.monsters.get(catalog_id)
        return row.name if row else in_words(catalog_id)

    def row(self, kind: RowKind, row_id: str) -> str:
        if kind == "class" and (found := self.catalog.classes.get(row_id)):
            return found.name
        return self.spell(row_id) if kind == "spell" else self.kind(row_id)

    def spell(self, spell_id: str, reverse: bool = False) -> str:
        spell = self.catalog.spells.get(spell_id)
        if not spell:
            return in_words(spell_id)
        return (spell.reversed_name or f"{spell.name} (reversed)") if reverse else spell.name

    def dungeon(self, dungeon_id: str) -> str:
        dungeons = self.world.adventure.dungeons if self.world else ()
        return next((each.name for each in dungeons if each.id == dungeon_id), "") or in_words(dungeon_id)

    def area(self, dungeon_id: str, level_number: int, area_id: str) -> str:
        level = self.world.levels.get((dungeon_id, level_number)) if self.world else None
        for area in level.areas if level else ():
            if area.id == area_id and (
                name := area.name_for_players if self._for_players else area.name or area.player_name
            ):
                return name
        return f"area {in_words(area_id)}"

    def _identify(self, instance_id: str, template_id: str) -> None:
        self._identified[instance_id] = self.kind(template_id)
        setting = self.documents.at(self.seq)
        if setting and any(each.id == template_id for each in setting.world.adventure.magic_items):
            self._own_rows.setdefault(instance_id, (setting.adventure_id, template_id))

    def _amended_name(self, item_id: str) -> str | None:
        if item_id not in self._own_rows or not (setting := self.documents.at(self.seq)):
            return None
        (home_id, template_id), world = self._own_rows[item_id], setting.world
        home = world.adventure if home_id == setting.adventure_id else world.shelved.get(home_id)
        return next((each.name for each in home.magic_items if each.id == template_id), None) if home else None

    def _looks_of(self, enchantment: Enchantment) -> str:
        template = self.catalog.magic_items.get(enchantment.template_id)
        if enchantment.base_item_id:
            return f"{self.kind(enchantment.base_item_id)} (unidentified)"
        return f"{template.looks.capitalize()} (unidentified)" if template else "a magic item"

    def _see(self, goods: Goods) -> None:
        self._seen.update(lot.item_id for lot in goods.items)
        for valuable in goods.valuables:
            self._seen.add(valuable.instance_id)
            self._own_names[valuable.instance_id] = valuable.name or valuable.kind
