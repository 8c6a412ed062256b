// The wilderness: the hexes charted by a moment, and the party's trail across them. A hex's side is 1 long.

const HEX_HEIGHT = Math.sqrt(3);
const HEX_OUTLINE = `M1 0l-.5 ${HEX_HEIGHT / 2}h-1L-1 0l.5 ${-HEX_HEIGHT / 2}h1z`;
// Clockwise from north.
const HEADINGS = ["north", "northeast", "southeast", "south", "southwest", "northwest"];
const PEAKS = "M-.42 .16l.22-.42 .2 .36 .14-.24 .22 .3";
const TREES = "M-.2 .24v-.16m-.14 0l.14-.34 .14 .34zM.2 .24v-.16m-.14 0l.14-.34 .14 .34z";
const TUFTS = "M-.3 .1l-.06-.16m.14 .16v-.2m.08 .2l.06-.16M.2 .16l-.06-.16m.14 .16l.06-.16";
const SIGNS = {
  mountains: PEAKS,
  hills: "M-.42 .1q.2-.36 .4 0M0 .16q.2-.36 .4 0",
  forest: TREES,
  jungle: TREES,
  grassland: TUFTS,
  swamp: `${TUFTS}M-.4 .18h.34M.08 .24h.32`,
  desert: "M-.4 0q.2-.16 .4 0M-.04 .2q.2-.16 .4 0",
  barren: "M-.3 0h.1M.1-.12h.1M0 .18h.1",
  water: "M-.4 0q.1-.14 .2 0t.2 0t.2 0t.2 0",
};

/** Even columns lie lower. */
function centreOf(address) {
  const [column, row] = [Number(address.slice(0, 2)), Number(address.slice(2))];
  return [1.5 * column, HEX_HEIGHT * (row + (column % 2 ? 0 : 0.5))];
}

const onHex = (address) => ({ transform: `translate(${centreOf(address)})` });

function toSide(heading) {
  const angle = (HEADINGS.indexOf(heading) * Math.PI) / 3;
  return `M0 0L${(Math.sin(angle) * HEX_HEIGHT) / 2} ${(-Math.cos(angle) * HEX_HEIGHT) / 2}`;
}

const drawnHex = ({ hex, terrain, routes, name }) =>
  svg(
    `g.hex.${terrain}`,
    { ...onHex(hex), "data-hex": hex },
    svg("title", present([hex, name, terrain]).join(", ")),
    svg("path.land", { d: HEX_OUTLINE }),
    SIGNS[terrain] && !name && svg("path.sign", { d: SIGNS[terrain] }),
    routes.map((route) => svg(`path.route.${route.kind}`, { d: route.directions.map(toSide).join("") })),
    svg("text.address", { y: -0.66 }, hex),
  );

const hexLabel = (kind, hex, name) =>
  svg(
    `g.spot.${kind}`,
    onHex(hex),
    svg("path", { d: kind === "town" ? "M-.22 .18v-.24L0-.28l.22 .22v.24z" : "M-.2 .18V0a.2 .2 0 0 1 .4 0v.18z" }),
    svg("text", { y: kind === "site" ? -0.42 : 0.48 }, name),
  );

/** A line for each move to a neighbouring hex. It is the truth in the referee's copy, and the party's belief in theirs. */
function indexStrides() {
  const strides = [];
  let before;
  for (const [moment, journey] of changesOf(game.view.journey)) {
    if (journey && before && journey.hex !== before.hex) {
      const [from, to] = [centreOf(before.hex), centreOf(journey.hex)];
      if (Math.hypot(to[0] - from[0], to[1] - from[1]) < 2) strides.push({ moment, line: `M${from}L${to}` });
    }
    before = journey;
  }
  return strides;
}

function boundsOfHexes(addresses) {
  const centres = addresses.map(centreOf).map(([x, y]) => ({ x, y }));
  const { left, top, right, bottom } = boundsOf(centres);
  return { left: left - 1, top: top - 1, right, bottom };
}

const strides = indexStrides();
const chartMoments = Object.values(game.chart)
  .flatMap(([moments]) => moments)
  .sort((a, b) => a - b);
const hexPins = marks
  .filter((mark) => !mark.level && mark.kind in PINNED && valueAt(game.view.location, mark.moment).kind === "wilderness")
  .map((mark) => ({ ...mark, hex: valueAt(game.view.journey, mark.moment).hex }));

const frameRegion = onChange((shown, region) => {
  fill(byId("region"), shown && region?.map(drawnHex));
  if (!shown) return;
  const visited = changesOf(game.view.journey).map(([, journey]) => journey?.hex);
  camera.followed = null;
  camera.frame(boundsOfHexes(present([Object.keys(game.chart), visited, region?.map((each) => each.hex) ?? []])));
});

const drawChart = onChange((shown, changes, sites) => {
  const hexes = shown ? present(Object.values(valuesAt(game.chart, now))) : [];
  fill(byId("charted"), hexes.map(drawnHex));
  fill(
    byId("spots"),
    hexes.map((each) => each.name && hexLabel(each.town_id ? "town" : "place", each.hex, each.name)),
    shown && JSON.parse(sites).map((each) => hexLabel("site", each.hex, each.name)),
  );
});

const drawStrides = onChange((count) => {
  const lines = new Set(strides.slice(0, count).map((each) => each.line));
  byId("strides").setAttribute("d", [...lines].join(""));
});

const drawHexPins = onChange((count) => {
  const pin = (alike) => {
    const [x, y] = centreOf(alike[0].hex);
    return drawnPin(alike, x + 2 * PINNED[alike[0].kind] - 1, y + (alike[0].kind === "death" ? 0.55 : 0));
  };
  fill(byId("hex-pins"), [...groupBy(hexPins.slice(0, count), (mark) => `${mark.kind} ${mark.hex}`).values()].map(pin));
});

/** With no `journey`, it clears the wilderness from the sheet. */
function drawRegion(journey, moment, withUncharted) {
  const shown = Boolean(journey);
  const by = (items, keyOf) => (shown ? countUpTo(items, moment, keyOf) : 0);
  frameRegion(shown, withUncharted ? game.referee.region : undefined);
  drawChart(shown, by(chartMoments), JSON.stringify(journey?.sites));
  drawStrides(by(strides, (each) => each.moment));
  drawHexPins(by(hexPins, (each) => each.moment));
  fill(byId("scale"), shown ? "6-mile hexes" : "10′ squares");
  const isLost = shown && journey.hex !== journey.believed_hex;
  fill(byId("believed"), isLost && svg("g", onHex(journey.believed_hex), svg("circle", { r: 0.34 }), svg("text", "?")));
  if (!shown) return;
  const [x, y] = centreOf(journey.hex);
  byId("sheet").classList.add("occupied");
  byId("sheet").classList.remove("lit");
  byId("token").setAttribute("transform", `translate(${x} ${y})`);
  camera.follow(x, y);
}

function captionRegion({ journey, location, adventure }) {
  const { here, hex, believed_hex, afloat } = journey;
  const parts = [
    `Hex ${hex}`,
    location.kind === "town" ? `In ${adventure.town}` : here.name || capital(here.terrain),
    afloat && `By ${words(afloat)}`,
    hex !== believed_hex && `Lost: the party believes that it is at ${believed_hex}`,
  ];
  fill(byId("place"), journey.setting);
  fill(
    byId("whereabouts"),
    present(parts).map((part) => html("span", part)),
  );
  byId("town").hidden = true;
  byId("map").classList.remove("blank");
}
