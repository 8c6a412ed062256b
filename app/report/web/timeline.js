// The timeline: its marks, and dragging, stepping and playing along it.

const MARKS = {
  sitting: { name: "Sittings", lane: 0 },
  story: { name: "Story", lane: 0 },
  trigger: { name: "Triggers", lane: 1 },
  treasure: { name: "Treasure", lane: 2 },
  trap: { name: "Traps", lane: 1 },
  undo: { name: "Undos", lane: 2 },
  fight: { name: "Fights", lane: 3 },
  death: { name: "Deaths", lane: 3 },
};
const MARK_SIZE = 13;
const LANE_HEIGHT = 14;
const RAIL_TOP = 59;
// At the pace of reading, an entry stays for a glance, and longer for each word of news.
const READING = { glanceMs: 700, wordMs: 280 };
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
      { "data-moment": moment },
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

/** How many entries to go on by, and after how many milliseconds. */
function pace() {
  const news = linesOf(game.moments[now]).filter(isNews);
  if (byId("speed").value === "reading") {
    const wordCount = sum(news.map(([, text]) => text.split(" ").length));
    return [1, READING.glanceMs + READING.wordMs * wordCount];
  }
  const perSecond = Number(byId("speed").value);
  const stride = Math.ceil(perSecond / 16);
  const linger = stride === 1 && news.length ? 3 : 1;
  return [stride, (1000 * stride * linger) / perSecond];
}

function playFrom(moment) {
  stepTo(moment);
  const [stride, waitMs] = pace();
  if (now < LAST) setPlaying(setTimeout(() => playFrom(now + stride), waitMs));
}

function goTo(moment, { stepping }) {
  setPlaying(null);
  show(moment);
  updateAddress({ stepping });
}

const stepTo = (moment) => goTo(moment, { stepping: true });
const jumpTo = (moment) => goTo(moment, { stepping: false });

/** On a small screen, the entry may be far from the link or mark that leads to it. */
function openEntry(moment) {
  jumpTo(moment);
  reveal(byId("entry"));
}

/** Marks and pins are smaller than a finger, so a click beside one counts. */
function openNearest(event, elements) {
  const chosen = event.target.closest("[data-moment]") ?? nearestTo(event, elements);
  if (chosen) openEntry(Number(chosen.dataset.moment));
}

/** A click or a sideways drag goes to a moment. A finger that moves up or down only scrolls the page. */
function dragToSeek(element) {
  let pressed = null;
  const momentAt = (event) => {
    const { left, width } = element.getBoundingClientRect();
    return Math.floor(((event.clientX - left) / width) * (LAST + 1));
  };
  const isSideways = (event) => Math.abs(event.clientX - pressed.x) > Math.max(10, Math.abs(event.clientY - pressed.y));
  element.addEventListener("pointerdown", (event) => {
    pressed = { x: event.clientX, y: event.clientY, dragged: false };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!element.hasPointerCapture(event.pointerId)) return;
    pressed.dragged ||= isSideways(event);
    if (pressed.dragged) stepTo(momentAt(event));
  });
  element.addEventListener("click", (event) => pressed?.dragged || openEntry(momentAt(event)));
  return element;
}

const togglePlaying = () => (playing ? setPlaying(null) : playFrom(now === LAST ? 0 : now + 1));
const toNextMark = () => jumpTo(liveMarks().find((mark) => mark.moment > now)?.moment ?? LAST);
const toPreviousMark = () => jumpTo(liveMarks().findLast((mark) => mark.moment < now)?.moment ?? 0);

dragToSeek(byId("grip"));
byId("scrubber").max = LAST;
byId("scrubber").addEventListener("input", (event) => stepTo(event.target.valueAsNumber));
byId("lanes").addEventListener("click", (event) => openNearest(event, byId("lanes").querySelectorAll(".mark")));
byId("play").addEventListener("click", togglePlaying);
byId("from-start").addEventListener("click", () => {
  openEntry(0);
  playFrom(0);
});
byId("speed").addEventListener("change", () => playing && playFrom(now));
byId("next").addEventListener("click", () => stepTo(now + 1));
byId("previous").addEventListener("click", () => stepTo(now - 1));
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
