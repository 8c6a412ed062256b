// The recorded game, and the moment shown. A moment is an index into `game.moments`; `seq` is the log's own number.

const game = JSON.parse(byId("data").textContent);
game.pool = game.pool.map((value, _, pool) => value?.pooled?.map((number) => pool[number]) ?? value);
const LAST = game.moments.length - 1;

/** How many of these sorted items have a key of at most `limit`. */
function countUpTo(items, limit, keyOf = (each) => each) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const valueAt = ([moments, values], moment) => game.pool[values[countUpTo(moments, moment) - 1]];
const changesOf = ([moments, values]) => moments.map((moment, i) => [moment, game.pool[values[i]]]);
const valuesAt = (tracks, moment) =>
  Object.fromEntries(Object.entries(tracks).map(([name, track]) => [name, valueAt(track, moment)]));

// An undone entry is found at the undo that took it back.
const undoOf = new Map(game.moments.flatMap(({ undone = [] }, index) => undone.map((each) => [each.seq, index])));
const momentOf = (seq) => undoOf.get(seq) ?? Math.max(0, countUpTo(game.moments, seq, (each) => each.seq) - 1);
const countBy = (items, moment) => countUpTo(items, game.moments[moment].seq, (each) => each.seq);

/** Eight hues, with neighbours far apart. Each further eight are darker or paler, and turned a little. */
function colourOf(index) {
  const round = Math.floor(index / 8);
  const shade = ["0.77 0.12", "0.63 0.14", "0.9 0.07"][round % 3];
  return `oklch(${shade} ${(70 + 135 * index + 22 * round) % 360})`;
}

/** Of `[id, name]` pairs, each id's name. Those that share one are numbered in their order, to tell them apart. */
const toldApart = (pairs) =>
  new Map(
    [...groupBy(pairs, ([, name]) => name)].flatMap(([name, alike]) =>
      alike.map(([id], i) => [id, alike.length > 1 ? `${name} no. ${i + 1}` : name]),
    ),
  );

const memberNames = toldApart(game.members.map(([id, tracks]) => [id, valueAt(tracks.name, LAST)]));
const members = new Map(
  game.members.map(([id, tracks], i) => [id, { id, tracks, name: memberNames.get(id), colour: colourOf(i) }]),
);
const adventures = new Map(game.adventures.map((each) => [each.id, each]));
const adventureNames = toldApart(game.adventures.map((each) => [each.id, each.name || each.id]));
const adventureAt = (moment) => valueAt(game.view.adventure, moment);
/** A location, with the adventure that it lies in. */
const locationAt = (moment) => ({ ...valueAt(game.view.location, moment), adventure_id: adventureAt(moment).id });

function dungeonName({ adventure_id, dungeon_id }) {
  const { dungeons } = adventures.get(adventure_id);
  const name = dungeons.find((each) => each.id === dungeon_id)?.name || dungeon_id;
  const adventure = adventureNames.get(adventure_id);
  return adventures.size > 1 && adventure !== name ? `${adventure}: ${name}` : name;
}

const levelName = (level) => `${dungeonName(level)}, level ${level.level_number}`;

/** Where an entry happened, in words: where the party stood when it began, unless it ended in town. */
function placeOf(seq) {
  const before = Math.max(0, momentOf(seq) - 1);
  const around = valueAt(game.view.surroundings, before);
  const journey = valueAt(game.view.journey, momentOf(seq));
  if (valueAt(game.view.location, momentOf(seq)).kind === "wilderness") return journey.here.name || `Hex ${journey.hex}`;
  if (!around || !valueAt(game.view.surroundings, momentOf(seq))) return adventureAt(momentOf(seq)).town || "Town";
  const level = levelName(locationAt(before));
  return around.area_name ? `${around.area_name} (${level})` : level;
}

const dateOf = (at) => new Date(at).toLocaleDateString("en-GB", { dateStyle: "long" });
// One evening's play, by its first moment. The date is the reader's own.
const sittings = new Map(
  game.sittings.map((moment, i) => [moment, `Sitting ${i + 1}: ${dateOf(game.moments[moment].at)}`]),
);
const sittingAt = (moment) => sittings.get(game.sittings[countUpTo(game.sittings, moment) - 1]);
const sittingMarks = sittings.size > 1 ? [...sittings].map(([moment, text]) => ({ moment, kind: "sitting", text })) : [];
const everyMark = [...game.marks, ...sittingMarks].sort((a, b) => a.moment - b.moment);

// A haul shared among six, or a blast that kills three, is one mark with several lines.
const marks = [...groupBy(everyMark, (mark) => `${mark.moment} ${mark.kind}`).values()].map((alike) => ({
  ...alike[0],
  count: alike.length,
  text: alike.map((each) => each.text).join("\n"),
}));

let now = LAST;
const painters = [];

/** `paint(moment, view)` is called whenever the moment changes. */
const onMoment = (paint) => painters.push(paint);

function show(moment) {
  now = clamp(moment, 0, LAST);
  const view = valuesAt(game.view, now);
  const focused = document.activeElement;
  const panel = focused.closest("[tabindex='0']");
  for (const paint of painters) paint(now, view);
  // Painting may have moved or replaced what had the focus.
  if (document.activeElement !== focused) (focused.isConnected ? focused : panel)?.focus({ preventScroll: true });
}

const linkTo = (seq, ...children) => html("a", { href: `#${seq}` }, ...children);
