// The map: what was uncovered by a moment, the party's trail, and what befell it where.

const RECENT_STEPS = 14;
// How far across its cell each kind of pin stands.
const PINNED = { treasure: 0.2, trap: 0.5, death: 0.5, fight: 0.8 };
const levelKey = (...parts) => JSON.stringify(parts);
const keyOfLevel = (place) => levelKey(place.adventure_id, place.dungeon_id, place.level_number);

function boundsOf(cells) {
  const most = (pick, axis) => cells.reduce((best, cell) => pick(best, cell[axis]), cells[0][axis]);
  return {
    left: most(Math.min, "x"),
    top: most(Math.min, "y"),
    right: most(Math.max, "x") + 1,
    bottom: most(Math.max, "y") + 1,
  };
}

function indexLevels() {
  const levels = new Map();
  game.levels.forEach((level, i) => {
    const plan = game.referee?.plans[i];
    const key = keyOfLevel(level);
    const doorMoments = Object.values(level.doors)
      .flatMap(([moments]) => moments)
      .sort((a, b) => a - b);
    const openSides = new Map(level.cells.map((cell) => [cellKey(cell.x, cell.y), cell.open_sides]));
    const toFill = {
      names: new Map(plan?.area_names.map(([id, name]) => [id, name || words(id)])),
      steps: [],
      trodden: new Map(),
      pins: [],
    };
    levels.set(key, { ...level, key, plan, doorMoments, openSides, ...toFill });
  });
  const levelAt = (location) => levels.get(keyOfLevel(location));

  let before = {};
  for (const moment of game.view.location[0]) {
    const location = locationAt(moment);
    const level = levelAt(location);
    if (level && level === levelAt(before)) {
      const [[x, y], [toX, toY]] = [before.position, location.position];
      if (Math.abs(toX - x) + Math.abs(toY - y) === 1) {
        const step = { moment, line: `M${Math.min(x, toX) + 0.5} ${Math.min(y, toY) + 0.5}${y === toY ? "h" : "v"}1` };
        level.steps.push(step);
        if (!level.trodden.has(step.line)) level.trodden.set(step.line, step);
      }
    }
    before = location;
  }
  for (const level of levels.values()) level.trodden = [...level.trodden.values()];
  for (const [moment, around] of changesOf(game.view.surroundings)) {
    if (!around?.area_id) continue;
    levelAt(locationAt(moment)).names.set(around.area_id, around.area_name || words(around.area_id));
  }
  for (const mark of marks) {
    if (mark.level && mark.kind in PINNED) levels.get(levelKey(...mark.level))?.pins.push(mark);
  }
  return levels;
}

const levels = indexLevels();
const camera = new Camera(byId("sheet"));
// In the list of levels, and as the one chosen, it stands for the wilderness.
const REGION = { key: "region", walked: [0] };
const mapState = { chosen: null, unexplored: Boolean(game.referee) };

/** The level that the party is on or, from town, the one that it last left in this adventure. */
function levelOfParty(moment) {
  const [moments] = game.view.location;
  const { id } = adventureAt(moment);
  for (let i = countUpTo(moments, moment) - 1; i >= 0; i--) {
    const location = locationAt(moments[i]);
    if (location.kind === "dungeon" && location.adventure_id === id) return levels.get(keyOfLevel(location));
  }
}

/** What holds still while the party is on a level: the frame, and the referee's plan in pencil. */
const drawPlan = onChange((level, plan) => {
  camera.followed = null;
  if (level) camera.frame(boundsOf([...level.cells, ...(plan?.cells ?? [])]));
  const { cells = [], doors = [], secret_doors = [], traps = [] } = plan ?? {};
  const pencilled = [floorPath("floor", cells), wallPath("wall", wallsOf(cells)), doors.map((edge) => door(edge))];
  fill(byId("plan"), plan && pencilled, cells.map(fixture));
  fill(
    byId("secrets"),
    secret_doors.map(secretDoor),
    traps.map(([x, y]) => lettered("hidden-trap", x + 0.5, y + 0.2, "T", "A trap, as the author set it")),
  );
});

const drawGround = onChange((level, plan, walked) => {
  const cells = level?.cells.slice(0, walked) ?? [];
  const walls = wallsOf(cells);
  const doors = present(Object.values(valuesAt(level?.doors ?? {}, now)));
  fill(byId("rock"), rock(walls));
  byId("explored").dataset.cells = cells.length;
  fill(
    byId("explored"),
    waysOn(cells),
    floorPath("floor", cells),
    wallPath("shadow", walls),
    wallPath("wall", walls),
    cells.map(fixture),
    doors.map((each) => door([each.x, each.y, each.side], each)),
  );

  const drawn = plan?.cells ?? cells;
  const entered = new Set(cells.map((cell) => cell.area_id));
  const floor = new Set(drawn.map(({ x, y }) => cellKey(x, y)));
  const label = ([id, own]) =>
    id !== null && svg(entered.has(id) ? "g" : "g.unexplored", areaLabel(id, level.names.get(id) ?? "", own, floor));
  fill(byId("labels"), [...groupBy(drawn, (cell) => cell.area_id)].map(label));
});

const drawTrail = onChange((level, taken) => {
  const trodden =
    level?.trodden.slice(
      0,
      countUpTo(level.trodden, now, (step) => step.moment),
    ) ?? [];
  const recent = level?.steps.slice(Math.max(0, taken - RECENT_STEPS), taken).reverse() ?? [];
  byId("trail").setAttribute("d", trodden.map((step) => step.line).join(""));
  fill(
    byId("recent"),
    recent.map((step, age) => svg("path", { d: step.line, opacity: 1 - age / RECENT_STEPS })),
  );
});

/** For marks of one kind in one place. */
function drawnPin(alike, x, y) {
  const { kind, moment } = alike.at(-1);
  return svg(
    `g.pin.${kind}`,
    { transform: `translate(${x} ${y})`, "data-moment": moment },
    svg("title", alike.map((each) => each.text).join("\n")),
    svg(
      "g",
      svg("circle", { r: 0.19 }),
      svg("use", { href: `#i-${kind}`, x: -0.125, y: -0.125, width: 0.25, height: 0.25 }),
    ),
  );
}

const drawPins = onChange((level, count) => {
  const pin = (alike) => {
    const { kind, cell } = alike.at(-1);
    // Along a wall, where a room's name is not.
    const open = level.openSides.get(cellKey(...cell));
    const low = kind === "death" || (kind !== "trap" && open?.includes("north") && !open.includes("south"));
    return drawnPin(alike, cell[0] + PINNED[kind], cell[1] + (low ? 0.8 : 0.2));
  };
  const places = groupBy(level?.pins.slice(0, count) ?? [], (mark) => `${mark.kind} ${mark.cell}`);
  fill(byId("pins"), [...places.values()].map(pin));
});

function placeToken(here, { location, surroundings }) {
  byId("sheet").classList.toggle("occupied", here);
  if (!here) return;
  const [x, y] = location.position.map((each) => each + 0.5);
  byId("token").setAttribute("transform", `translate(${x} ${y})`);
  byId("token")
    .querySelector("path")
    .setAttribute("transform", `rotate(${SIDES[location.facing][2] + 90})`);
  byId("glow").setAttribute("transform", `translate(${x} ${y})`);
  byId("sheet").classList.toggle("lit", surroundings.lit);
  camera.follow(x, y);
}

const listLevels = onChange((count, shown, setting) => {
  fill(
    byId("level"),
    !shown && html("option", { value: "" }, "Earlier levels"),
    setting && html("option", { value: REGION.key }, setting),
    [...levels.values()].slice(0, count).map((level) => html("option", { value: level.key }, levelName(level))),
  );
  byId("level").value = shown?.key ?? "";
  byId("level").hidden = count + Boolean(setting) < (shown ? 2 : 1);
});

function caption(level, here, view) {
  const around = view.surroundings;
  const area = here && around.area_id !== null && (around.area_name || `Area ${words(around.area_id)}`);
  const parts = [level && `Level ${level.level_number}`, area, here && !around.lit && "In the dark"];
  fill(byId("place"), level ? dungeonName(level) : "");
  fill(
    byId("whereabouts"),
    present(parts).map((part) => html("span", part)),
  );
  fill(byId("town").querySelector("p"), html("small", "The party is in"), view.adventure.town);
  byId("town").hidden = Boolean(around);
  byId("map").classList.toggle("blank", !level);
}

const drawEncounter = onChange((mode, encounter, monsters) => {
  const statuses = new Map(monsters?.map((each) => [each.id, each]));
  const foe = ({ id, conditions }) => {
    const status = statuses.get(id);
    const title = present([status && `${status.current_hp} of ${status.max_hp} hp`, conditions]).join(", ");
    const left = status ? status.current_hp / status.max_hp : 1;
    return html(conditions.length ? "i.afflicted" : "i", { title, "--left": left }, status?.current_hp);
  };
  const group = (each) => [
    html(
      "p",
      html("b", each.label),
      ` × ${each.count}`,
      html("small", `${each.distance_feet}′${each.fleeing ? ", fleeing" : " away"}`),
    ),
    html("div.foes", each.monsters.map(foe)),
  ];
  const ending = { victory: "Victory", game_over: "The party has fallen" }[mode];
  const phase = encounter?.pursued ? "Pursuit" : mode === "battle" ? "Battle" : "Encounter";
  const detail = mode === "battle" ? encounter.round > 0 && `round ${encounter.round}` : encounter?.stance;
  byId("encounter").className = mode;
  byId("encounter").hidden = !ending && !encounter;
  if (ending) fill(byId("encounter"), html("h3", icon(mode === "victory" ? "story" : "death"), ending));
  else if (encounter) {
    const allies =
      encounter.allies.length > 0 && html("p", `${counted(encounter.allies.length, "ally", "allies")} with the party`);
    fill(
      byId("encounter"),
      html("h3", icon("fight"), phase, html("small", detail)),
      encounter.groups.map(group),
      allies,
    );
  }
});

const forgetChoice = onChange(() => (mapState.chosen = null));

onMoment((moment, view) => {
  forgetChoice(view.location, view.adventure);
  const known = countUpTo(game.levels, moment, (level) => level.walked[0]);
  const partys = levelOfParty(moment);
  const usual = view.journey && !view.surroundings ? REGION : partys;
  const shown = mapState.chosen?.walked[0] <= moment ? mapState.chosen : usual;
  const overland = shown === REGION && Boolean(view.journey);
  const level = shown === REGION ? undefined : shown;
  const here = level === partys && Boolean(view.surroundings);
  const plan = mapState.unexplored ? level?.plan : undefined;
  const by = (items, keyOf) => countUpTo(items ?? [], moment, keyOf);

  drawPlan(level, plan);
  drawGround(level, plan, by(level?.walked), by(level?.doorMoments));
  drawTrail(
    level,
    by(level?.steps, (step) => step.moment),
  );
  drawPins(
    level,
    by(level?.pins, (mark) => mark.moment),
  );
  placeToken(here, view);
  byId("sheet").classList.toggle("overland", overland);
  drawRegion(overland ? view.journey : undefined, moment, mapState.unexplored);
  listLevels(known, overland ? REGION : level, view.journey?.setting);
  if (overland) captionRegion(view);
  else caption(level, here, view);
  drawEncounter(view.mode, view.encounter, view.monsters);
});

drawHatching(byId("hatching"));
byId("level").addEventListener("change", (event) => {
  mapState.chosen = event.target.value === REGION.key ? REGION : levels.get(event.target.value);
  show(now);
});
byId("unexplored").hidden = !game.referee;
byId("unexplored").addEventListener("click", (event) => {
  mapState.unexplored = !mapState.unexplored;
  event.target.setAttribute("aria-pressed", mapState.unexplored);
  show(now);
});
byId("sheet").addEventListener("click", (event) => camera.dragged || openNearest(event, byId("sheet").querySelectorAll(".pin")));
byId("zoom-in").addEventListener("click", () => camera.zoom(1.4));
byId("zoom-out").addEventListener("click", () => camera.zoom(1 / 1.4));
byId("zoom-fit").addEventListener("click", () => camera.fit());
