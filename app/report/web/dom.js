// Building elements. A string only ever becomes a text node, so users' text stays text.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((each) => each || each === 0);

function build(element, classes, children) {
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

/** As in html("p.note", {title: "optional attributes"}, "text", child). */
function html(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, children);
}

function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

const icon = (name) => svg(`svg.icon.${name}`, { "aria-hidden": true }, svg("use", { href: `#i-${name}` }));

/** A function that calls `draw` only when its arguments differ from the last call's. */
function onChange(draw) {
  let last;
  return (...inputs) => {
    if (last?.length === inputs.length && inputs.every((each, i) => each === last[i])) return;
    last = inputs;
    draw(...inputs);
  };
}

/** Rows for `items`, with a button for each further page. */
function paged(items, row, size = 20) {
  const rest = items.slice(size);
  const onclick = ({ target }) => {
    const rows = present(paged(rest, row, size));
    target.replaceWith(...rows);
    const first = rows[0].querySelector("a, summary") ?? rows[0];
    if (first.tabIndex < 0) first.tabIndex = -1;
    first.focus();
  };
  return [
    items.slice(0, size).map((each) => row(each)),
    rest.length > 0 && html("button.more", { onclick }, `${figure(rest.length)} more`),
  ];
}

const empty = (text) => html("p.empty", text);
const reveal = (element) => element.scrollIntoView({ block: "nearest" });

// The least width of a thing to be tapped, in pixels.
const FINGER = 44;

/** Of some small things, the nearest to a click, if a finger would cover it. */
function nearestTo({ clientX, clientY }, elements) {
  let [nearest, least] = [null, FINGER / 2];
  for (const element of elements) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    if (distance <= least) [nearest, least] = [element, distance];
  }
  return nearest;
}

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const NUMBERS = new Intl.NumberFormat("en");
const figure = (number) => NUMBERS.format(number);
const counted = (number, one, many = `${one}s`) => `${figure(number)} ${number === 1 ? one : many}`;
const words = (id) => id.replaceAll("_", " ");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const money = (cp) => `${figure(Math.floor(cp / 100))}${cp % 100 ? `.${String(cp % 100).padStart(2, "0")}` : ""} gp`;

function gameTime(rounds) {
  const [day, turn, round] = [Math.floor(rounds / 8640), Math.floor((rounds % 8640) / 60), rounds % 60];
  return `Day ${day + 1}, turn ${turn}${round ? `, round ${round}` : ""}`;
}
