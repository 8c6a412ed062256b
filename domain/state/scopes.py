"""Which fields of the state belong to an adventure, and which to the campaign. A test holds each to one list."""

# These are put away when the party leaves an adventure, and are as they were when it comes back.
# fmt: off
OF_AN_ADVENTURE = (
    "levels", "cell_effects", "flags", "fired", "quests", "ill_will", "templates", "guests", "origins",
    "flag_rounds", "begun_at", "left_at", "companions", "applicants", "candidates_met",
)
# fmt: on

# Frozen: flags whose keys begin so belong to the campaign.
CAMPAIGN_FLAG = "campaign."

# fmt: off
OF_THE_CAMPAIGN = (
    # The session itself.
    "past", "session_id", "campaign_id", "ruleset", "seed", "seq", "stamps", "erasable", "erasures", "draws", "issued",
    "rewinds", "rulings",
    # Which adventure is in play, and the others.
    "world", "adventure_id", "sources", "adventures", "shelf",
    # The party, and the time. It changes adventures only in town, where it has no place and no foes.
    "mode", "clock", "pace", "turns_unchecked", "turns_unrested", "noisy", "level", "cell", "facing", "encounter",
    "foes", "party", "departed", "first_free", "followers", "enchantments", "carried_in_cp", "set_out_with_cp",
    "old_valuables", "monster_xp", "journal", "introduced", "waiting", "bearers", "passports",
    "recruit", "columns", "start_hour", "valuable_names", "held", "effect_kinds",
    # The setting, and the party on its map.
    "setting_sources", "journey", "outdoors", "baggage",
)
# fmt: on
