// The recorded game, and the moment shown. A moment is an index into `game.moments`; `seq` is the log's own number.

const game = JSON.parse(byId("data").textContent);
game.pool = game.pool.map((value, _, pool) => value?.pooled?.map((number) => pool[number]) ?? value);
const LAST = game.moments.length - 1;
const COLOURS = ["#e0a24a", "#62b3a8", "#d9776a", "#8fa3e0", "#a9be6a", "#c58fc9", "#d8c9a3", "#6aaed6"];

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

const momentOf = (seq) => Math.max(0, countUpTo(game.moments, seq, (each) => each.seq) - 1);
const countBy = (items, moment) => countUpTo(items, game.moments[moment].seq, (each) => each.seq);

const members = new Map(
  game.members.map(([id, tracks], i) => [
    id,
    { id, tracks, name: valueAt(tracks.name, LAST), colour: COLOURS[i % COLOURS.length] },
  ]),
);
const dungeonName = (id) => game.adventure.dungeons.find((each) => each.id === id)?.name || id;

// A haul shared among six, or a blast that kills three, is one mark with several lines.
const marks = [...groupBy(game.marks, (mark) => `${mark.moment} ${mark.kind}`).values()].map((alike) => ({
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
  for (const paint of painters) paint(now, view);
}

const linkTo = (seq, ...children) => html("a", { href: `#${seq}` }, ...children);
