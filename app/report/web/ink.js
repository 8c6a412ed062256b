// Drawing cells, walls, doors and stairs in pen and ink. One unit is one cell.

const SIDES = { north: [0, -1, 270], east: [1, 0, 0], south: [0, 1, 90], west: [-1, 0, 180] };
const cellKey = (x, y) => `${x},${y}`;
const edgeOf = (x, y, side) =>
  side === "south" ? [x, y + 1, "north"] : side === "east" ? [x + 1, y, "west"] : [x, y, side];
const path = (classes, parts) => svg(`path.${classes}`, { d: parts.join("") });

/** From 0 to 1, and always the same for the same numbers, so that the pen's wobble holds still. */
function wobble(a, b, c = 0) {
  const noise = Math.sin(a * 127.1 + b * 311.7 + c * 74.7) * 43758.5453;
  return noise - Math.floor(noise);
}

/** A tile of overlapping bundles of strokes. Those at its rim wrap around. */
function drawHatching(pattern) {
  const across = 16;
  const pitch = pattern.width.baseVal.value / across;
  const bundles = [];
  for (let i = -1; i <= across; i++) {
    for (let j = -1; j <= across; j++) {
      const random = (n) => wobble((i + across) % across, (j + across) % across, n);
      const [x, y] = [(i + 0.3 + 0.4 * random(1)) * pitch, (j + 0.3 + 0.4 * random(2)) * pitch];
      const angle = ((i + j + 2) % 2) * 90 + 80 * random(3);
      bundles.push([random(4), `translate(${x} ${y}) rotate(${angle})`]);
    }
  }
  const strokes = [-0.105, -0.035, 0.035, 0.105].map((y) => `M-.165 ${y}h.33`);
  const bundle = ([, transform]) =>
    svg("g", { transform }, path("backing", ["M-.16-.13h.32v.26h-.32z"]), path("strokes", strokes));
  fill(pattern, bundles.sort(([a], [b]) => a - b).map(bundle));
}

function wallsOf(cells) {
  const walls = new Map();
  for (const { x, y, open_sides } of cells) {
    for (const side in SIDES) {
      const edge = edgeOf(x, y, side);
      if (!open_sides.includes(side)) walls.set(edge.join(), edge);
    }
  }
  return [...walls.values()];
}

const floorPath = (classes, cells) =>
  path(
    classes,
    cells.map(({ x, y }) => `M${x} ${y}h1v1h-1z`),
  );
const wallPath = (classes, walls) =>
  path(
    classes,
    walls.map(([x, y, side]) => `M${x} ${y}${side === "north" ? "h" : "v"}1`),
  );

/** The ragged band of hatched rock behind the walls. */
function rock(walls) {
  const blot = ([x, y, side], along) => {
    const [cx, cy] = side === "north" ? [x + along, y] : [x, y + along];
    const r = (0.26 + 0.16 * wobble(cx, cy)).toFixed(2);
    return `M${cx} ${cy}m-${r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 -${2 * r} 0`;
  };
  return path(
    "rock",
    walls.flatMap((wall) => [blot(wall, 0.1), blot(wall, 0.5), blot(wall, 0.9)]),
  );
}

/** Floor that fades away, wherever a way leads on to a cell not yet walked. */
function waysOn(cells) {
  const walked = new Set(cells.map(({ x, y }) => cellKey(x, y)));
  return cells.flatMap(({ x, y, open_sides }) =>
    open_sides
      .filter((side) => !walked.has(cellKey(x + SIDES[side][0], y + SIDES[side][1])))
      .map((side) => {
        const transform = `translate(${x + 0.5} ${y + 0.5}) rotate(${SIDES[side][2]})`;
        return svg("rect.way-on", { x: 0.5, y: -0.5, width: 0.9, height: 1, transform });
      }),
  );
}

const onEdge = ([x, y, side]) =>
  side === "north" ? `translate(${x + 0.5} ${y})` : `translate(${x} ${y + 0.5}) rotate(90)`;

function door(edge, state = {}) {
  const leaf = "M-.29-.1h.58v.2h-.58z";
  const parts = state.open
    ? [
        path("gap", ["M-.29-.09h.58v.18h-.58z"]),
        path("swing", ["M.29 0A.58.58 0 0 1 0 .5"]),
        path("leaf", ["M-.29 0l.29.5.09-.05-.29-.5z"]),
      ]
    : [path("leaf", [leaf])];
  return svg("g.door", { transform: onEdge(edge) }, parts, state.wedged && path("wedge", ["M.04.46l.04.14.06-.08z"]));
}

const lettered = (classes, x, y, letter, title) =>
  svg(
    `g.lettered.${classes}`,
    { transform: `translate(${x} ${y})` },
    svg("title", title),
    svg("g", svg("circle", { r: 0.17 }), svg("text", { transform: "scale(.01)" }, letter)),
  );

const secretDoor = ([x, y, side]) =>
  lettered("secret-door", x + (side === "north") / 2, y + (side === "west") / 2, "S", "A secret door");

function fixture({ x, y, stairs, entrance }) {
  const at = { transform: `translate(${x + 0.5} ${y + 0.5})` };
  if (stairs?.startsWith("stairs")) {
    const taper = stairs === "stairs_down" ? -1 : 1;
    const tread = (n) => `M${-0.18 - taper * n * 0.05} ${n * 0.1}H${0.18 + taper * n * 0.05}`;
    return svg("g.fixture", at, path("treads", [-2, -1, 0, 1, 2].map(tread)));
  }
  if (stairs) return svg("g.fixture", at, path("treads", ["M-.28-.28h.56v.56h-.56zl.56.56m0-.56l-.56.56"]));
  return (
    entrance &&
    svg("g.fixture", at, path("treads", ["M-.21.2v-.22a.21.21 0 0 1 .42 0v.22zM-.07.2v-.41M.07.2v-.41M-.21.02h.42"]))
  );
}

/** The lines of a name, broken at spaces to fit `width` letters where it can. */
function wrapped(name, width) {
  const lines = [];
  for (const word of name.split(" ")) {
    if (lines.length && lines.at(-1).length + word.length < width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word.length > 24 ? `${word.slice(0, 23)}…` : word);
  }
  return lines.length > 3 ? [lines[0], lines[1], `${lines[2]}…`] : lines;
}

/** An area's name, for when the map is near, and its key, for when it is far. `floor` holds every cell drawn. */
function areaLabel(id, name, cells, floor) {
  const [middleX, middleY] = ["x", "y"].map((axis) => sum(cells.map((cell) => cell[axis])) / cells.length);
  const away = ({ x, y }) => Math.hypot(x - middleX, y - middleY);
  const nearest = cells.reduce((best, cell) => (away(cell) < away(best) ? cell : best));
  const [x, y] = away(nearest) < 0.75 ? [middleX, middleY] : [nearest.x, nearest.y];
  const across = cells.filter((cell) => cell.y === nearest.y).length;
  const lines = wrapped(name, Math.max(12, across * 7));
  // A name that would cover stairs, or the way through a narrow room, moves out onto the rock.
  const covers = (cell) => (cell.stairs || cell.entrance) && Math.hypot(cell.x - x, cell.y - y) < 0.6;
  const cramped = across === cells.length || cells.some(covers);
  const isRock = (dy) => [Math.floor(x), Math.ceil(x)].every((column) => !floor.has(cellKey(column, nearest.y + dy)));
  const shift = !cramped ? 0 : isRock(1) ? 1 : isRock(-1) ? -1 : 0;
  const firstLine = ((shift - 1) * (lines.length - 1)) / 2;
  // Browsers won't set type below a least size, so it is set large and scaled down.
  return svg(
    shift ? "g.label.outside" : "g.label",
    { transform: `translate(${x + 0.5} ${(shift ? nearest.y : y) + 0.5 + 0.74 * shift}) scale(.01)` },
    svg("title", name),
    svg(
      "text.name",
      lines.map((line, i) => svg("tspan", { x: 0, y: (firstLine + i) * 29 }, line)),
    ),
    id.length <= 4 && svg("text.key", { y: -74 * shift }, id),
  );
}
