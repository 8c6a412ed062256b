"""What `help WORD` says of the words that players use. The rest are explained from their commands' fields."""

_BY_WORDS = {
    "attack|fight|kill|shoot|battle": "`attack` has everyone who has no orders yet fight for one round, closing with "
    "the foe if they must. `NAME attack` is one member's order, and may add `unarmed`, `with dagger` or `goblin 2`. "
    "Sleeping foes are left until last. Before a battle, `fight` begins it.",
    "hold": "`NAME hold` has a member do nothing this round. `hold` alone is for all who have no orders yet.",
    "flee|run|retreat": "`flee` runs from monsters, who may give chase. `wait` keeps running, until they catch up, "
    "lose the trail outdoors, or give up after 30 rounds (outdoors, days). `fight` turns on them. Before a battle, "
    "`flee food` or `flee treasure` drops bait.",
    "withdraw": "In battle, `withdraw` has everyone step back, still on guard. In town, `NAME withdraw 50 gp` takes "
    "money or things out of the bank.",
    "talk": "`talk` has the most charming member speak to monsters before a battle, which may change their mood.",
    "turn": "`turn undead` has a cleric try to drive off skeletons, zombies and their like.",
    "go|move|walk|n|e|s|w": "`n`, `e`, `s` and `w` each step ten feet, opening any door in the way, and `e e s` takes "
    "three steps. `go ROOM` walks to a room that the party has seen, and stops at monsters, traps and stuck doors.",
    "travel|journey|march|set out|ne|se|sw|nw": "On a map, `set out` leaves town. `n`, `ne`, `se`, `s`, `sw` and `nw` "
    "each cross a hex, if the day's eight hours allow. `go PLACE` makes for a town, a place, a dungeon or a hex such "
    "as 0407, and camps each night. Monsters and hunger stop it. Off the roads, the party may be lost unawares.",
    "camp": "`camp` sleeps until dawn, and a new day's march can then begin. After six days, or a forced march, the "
    "party needs `rest day`.",
    "forage|hunt|food": "The party forages by itself on each day's march by land, and eats what it finds first. `hunt` "
    "spends a whole day looking for game, which must then be killed.",
    "ride|mount|mounts|horse|mule|load|unload|baggage": "In town, `NAME buy mule` or `NAME buy 6 riding horses` buys "
    "animals, and the party rides if they can carry it. `NAME load 200 gp and rope` and `NAME unload rope` use the "
    "baggage. `abandon mule` gives one up.",
    "boat|boats|board|land|sail": "In a town by water, `NAME buy canoe` buys a boat. Outdoors, `board` goes aboard, "
    "`ne` or `go PLACE` then keeps to the water, and `land` moors it.",
    "enter": "`enter` travels from town to the dungeon. If there are several, name one. On a map, it goes into the "
    "dungeon or the town in this hex.",
    "out|back|leave": "`out` walks out of the room, to the nearest place outside it that the party has seen.",
    "home|town": "`home` walks back up the stairs and out to town, where the trip's XP is awarded. If something stops "
    "the party on the way, type it again.",
    "up|down|stairs": "`up` and `down` walk to stairs that the party has found on this level, and take them.",
    "open|close": "`open north` and `close north` work a door. A step opens one too. A stuck door needs `force`, and a "
    "locked one `pick`. In battle, `close` moves towards the foe.",
    "force": "`force north` has the strongest member try a stuck door. It is noisy, and can be tried again. "
    "Outdoors, `force ne` marches on for up to 12 hours, and the party then owes a day's rest.",
    "pick": "`pick north` has a thief try a lock, once for each level of experience.",
    "listen": "`listen north` has one member listen at a door. Each may try once.",
    "wedge": "`wedge north` spends an iron spike, so that the door can't swing shut.",
    "light|torch": "`light torch` keeps trying until the tinder catches. A torch burns for six turns, and in the dark "
    "the party fights badly. `NAME light torch` lights one even if another is burning.",
    "search": "`search` has one member spend a turn looking for secret doors where the party stands, and "
    "`search traps` for traps. It often misses them, and each member may try once.",
    "take|get|loot": "`take` crosses the room to its treasure and shares it out. `take all` takes every treasure in "
    "sight, and `NAME take` gives it to one member. `loot NAME` takes what a dead member carried.",
    "inspect|disarm": "`inspect` has a thief look for a trap on a treasure, once. A novice finds only one trap in ten, "
    "so finding none proves little. `disarm` tries to remove one that was found. A trap does not spring every time.",
    "rest|sleep": "`rest` takes a turn, which the party needs every hour in a dungeon. `sleep` takes a night, after "
    "which casters can `prepare`. `rest day` heals a little.",
    "spell|spells|prepare|memorize|memorise|cast": "A spell must be memorized before it is cast, and casting uses it "
    "up. After a night's `sleep`, type `all prepare`, or choose: `NAME prepare sleep, web`. Then `cast sleep` in a "
    "battle, or `cast cure light wounds on NAME`.",
    "equip|wield|wear|unequip": "`NAME equip sword` wields or wears a thing from the pack. `unequip` puts it away.",
    "give|drop": "`NAME give 10 gp and 2 torches to NAME` hands things over, and `NAME drop rope` leaves them here.",
    "use|drink|read|pull": "`NAME drink potion`, `NAME read scroll` and `NAME use wand` try a magic item. `pull lever` "
    "works something in the room.",
    "shop|buy|sell": "In town, `shop` lists prices, `NAME buy sword and 2 oil` buys, and `sell` turns gems into coins.",
    "temple": "In town, `temple` lists the cures that the party needs and can pay for. Choose one by its number.",
    "deposit|bank": "In town, `NAME deposit 50 gp` leaves money or things safe, and `withdraw` takes them back.",
    "undo": "`undo` takes back the last line, and typed again the one before. The dice roll afresh. `undo 41` goes "
    "back to entry 41, as `log` numbers them. Only the referee can undo.",
    "look|map": "`look` describes where the party is. `map` draws this level, or the hexes near. See also `map all`.",
    "party|sheet": "`party` shows everyone's health. `sheet NAME`, or the name alone, shows a pack and spells.",
    "options": "`options` lists what can be done now. A name or a word narrows it, as in `options buy`.",
    "quests|journal|ledger|log": "`quests` shows what is left to do, `journal` the party's notes, `ledger` where its "
    "treasure went, and `log 20` the last 20 entries.",
    "notes": "`notes` shows the referee what the engine has left to a ruling, such as a monster's habits.",
    "quit|save": "`quit` stops. Every line is saved as it is played, and the same `delvelog play` takes the game up.",
}
EXPLANATIONS = {word: text for spellings, text in _BY_WORDS.items() for word in spellings.split("|")}
