// The timeline: its marks, and dragging, stepping and playing along it.

const MARKS = {
  story: { name: "Story", lane: 0 },
  trigger: { name: "Triggers", lane: 1 },
  treasure: { name: "Treasure", lane: 2 },
  trap: { name: "Traps", lane: 1 },
  fight: { name: "Fights", lane: 3 },
  death: { name: "Deaths", lane: 3 },
};
const MARK_SIZE = 13;
const LANE_HEIGHT = 14;
const RAIL_TOP = 59;
const muted = new Set();
const liveMarks = () => marks.filter((mark) => !muted.has(mark.kind));

/** Coloured by what the party was doing. */
function rail(xOf) {
  const modes = changesOf(game.view.mode);
  const stretches = modes.map(([moment, mode], i) => ({ mode, from: xOf(moment), to: xOf(modes[i + 1]?.[0] ?? LAST) }));
  const box = ({ from, to }) => `M${from} ${RAIL_TOP}H${to + 0.5}v7H${from}z`;
  return [...groupBy(stretches, (each) => each.mode)].map(([mode, alike]) => path(`rail.in-${mode}`, alike.map(box)));
}

/** Emblems where there is room for them, and ticks where there is not. */
function lane(kind, xOf) {
  const alike = liveMarks().filter((mark) => mark.kind === kind);
  const crowded = kind !== "death" && alike.length * MARK_SIZE * 1.5 > xOf(LAST);
  const width = crowded ? 3 : MARK_SIZE;
  const drawn = (crowd) => {
    const { moment } = crowd[0];
    const box = { x: xOf(moment) - width / 2, y: MARKS[kind].lane * LANE_HEIGHT, width, height: MARK_SIZE };
    return svg(
      `g.mark.${kind}`,
      { onclick: () => seek(moment) },
      svg(
        "title",
        crowd
          .slice(0, 8)
          .map((each) => each.text)
          .join("\n"),
      ),
      svg("rect", box),
      crowded
        ? svg("rect.tick", { ...box, y: box.y + 2, width: 1.5, height: 9 })
        : svg("use", { ...box, href: `#i-${kind}` }),
    );
  };
  return [...groupBy(alike, (mark) => Math.floor(xOf(mark.moment) / 3)).values()].map(drawn);
}

function drawLanes() {
  const width = byId("lanes").parentElement.clientWidth;
  const xOf = (moment) => (moment / (LAST || 1)) * width;
  fill(
    byId("lanes"),
    rail(xOf),
    Object.keys(MARKS).map((kind) => lane(kind, xOf)),
  );
}

function legendButton([kind, { name }]) {
  const alike = marks.filter((mark) => mark.kind === kind);
  const count = kind === "death" ? sum(alike.map((mark) => mark.count)) : alike.length;
  const onclick = (event) => {
    if (!muted.delete(kind)) muted.add(kind);
    event.currentTarget.setAttribute("aria-pressed", !muted.has(kind));
    drawLanes();
  };
  return (
    count > 0 &&
    html(
      "button",
      { "aria-pressed": true, title: "Show or hide these marks", onclick },
      icon(kind),
      name,
      html("small", figure(count)),
    )
  );
}

let playing = null;

function setPlaying(timer) {
  clearTimeout(playing);
  playing = timer;
  byId("play").setAttribute("aria-label", timer ? "Pause" : "Play");
  byId("play")
    .querySelector("use")
    .setAttribute("href", timer ? "#i-pause" : "#i-play");
}

function playFrom(moment) {
  show(moment);
  const perSecond = Number(byId("speed").value);
  const stride = Math.ceil(perSecond / 16);
  // Linger where there is something to read.
  const linger = stride === 1 && linesOf(game.moments[now]).some(isNews) ? 3 : 1;
  setPlaying(now < LAST ? setTimeout(() => playFrom(now + stride), (1000 * stride * linger) / perSecond) : null);
}

/** Go to a moment at the reader's wish, which stops the playing. */
function seek(moment) {
  setPlaying(null);
  show(moment);
}

const togglePlaying = () => (playing ? setPlaying(null) : playFrom(now === LAST ? 0 : now + 1));
const toNextMark = () => seek(liveMarks().find((mark) => mark.moment > now)?.moment ?? LAST);
const toPreviousMark = () => seek(liveMarks().findLast((mark) => mark.moment < now)?.moment ?? 0);

byId("scrubber").max = LAST;
byId("scrubber").addEventListener("input", (event) => seek(event.target.valueAsNumber));
byId("play").addEventListener("click", togglePlaying);
byId("next").addEventListener("click", () => seek(now + 1));
byId("previous").addEventListener("click", () => seek(now - 1));
byId("next-mark").addEventListener("click", toNextMark);
byId("previous-mark").addEventListener("click", toPreviousMark);
fill(byId("legend"), Object.entries(MARKS).map(legendButton));
new ResizeObserver(drawLanes).observe(byId("lanes").parentElement);

onMoment((moment) => {
  byId("scrubber").value = moment;
  byId("scrubber").setAttribute(
    "aria-valuetext",
    `Entry ${game.moments[moment].seq}: ${titleOf(game.moments[moment])}`,
  );
  byId("playhead").style.setProperty("--at", moment / (LAST || 1));
});
