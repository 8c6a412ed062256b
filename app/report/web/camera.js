// Which part of a level is in sight. Sizes are in pixels to a cell.

class Camera {
  static LEGIBLE = 15;
  static NAMES_FROM = 32;
  static CLOSEST = 96;
  // Pixels left clear for the title above and the tools below.
  static MARGIN = { x: 22, top: 84, bottom: 68 };
  // Pixels that a key moves the map, and that a press may slip before it is a drag.
  static NUDGE = 60;
  static SLIP = 6;

  constructor(sheet) {
    this.sheet = sheet;
    this.bounds = { left: 0, top: 0, right: 1, bottom: 1 };
    // Whether the reader has zoomed or moved the map since it was framed.
    this.adjusted = false;
    this.pointers = new Map();
    this.measure();
    new ResizeObserver(() => this.measure()).observe(sheet);
    sheet.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) [this.pointers, this.travelled] = [new Map(), 0];
      if (event.button === 0) this.pointers.set(event.pointerId, event);
    });
    addEventListener("pointermove", (event) => this.pointers.has(event.pointerId) && this.drag(event));
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    // The arrow keys move a map that has the focus, and after a mere click they should still step.
    sheet.addEventListener("mousedown", (event) => {
      event.preventDefault();
      document.activeElement.blur();
    });
    sheet.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
      event.preventDefault();
      this.zoomAt(event, Math.exp(-clamp(event.deltaY, -40, 40) / 200));
    });
  }

  get dragged() {
    return this.travelled > Camera.SLIP;
  }

  /** One pointer moves the map, and two pinch it. */
  drag(event) {
    const before = this.pointers.get(event.pointerId);
    const other = [...this.pointers.values()].find((each) => each !== before);
    const [across, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
    this.pointers.set(event.pointerId, event);
    this.travelled += Math.hypot(across, down);
    if (other) {
      const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
      this.zoomAt(other, apart(event) / apart(before));
    } else if (this.dragged && (event.pointerType === "mouse" || this.overflows)) this.pan(-across, -down);
  }

  /** Whether some of the level may be out of sight. Only then does one finger move the map, and not the page. */
  get overflows() {
    return this.adjusted || this.size > this.whole;
  }

  measure() {
    [this.width, this.height] = [this.sheet.clientWidth || 1, this.sheet.clientHeight || 1];
    if (this.adjusted) return this.moveTo(this.x, this.y);
    this.frame(this.bounds);
    if (this.followed) this.keepInSight(...this.followed);
  }

  /** The whole level, unless it would be too small to read. */
  frame(bounds, least = Camera.LEGIBLE) {
    const { left, top, right, bottom } = (this.bounds = bounds);
    const margin = Camera.MARGIN;
    const across = (this.width - 2 * margin.x) / (right - left + 0.6);
    const down = (this.height - margin.top - margin.bottom) / (bottom - top + 0.6);
    this.whole = clamp(Math.min(across, down), 0.1, Camera.CLOSEST);
    this.size = Math.max(this.whole, least);
    this.adjusted = false;
    this.moveTo((left + right) / 2, (top + bottom) / 2 - (margin.top - margin.bottom) / 2 / this.size);
  }

  fit() {
    this.frame(this.bounds, 0);
  }

  /** The point that is so many pixels from the centre stays where it is. */
  zoom(factor, across = 0, down = 0) {
    const size = clamp(this.size * factor, this.whole * 0.8, 2 * Camera.CLOSEST);
    const grown = size / this.size - 1;
    this.size = size;
    this.pan(across * grown, down * grown);
  }

  zoomAt({ clientX, clientY }, factor) {
    const { x, y, width, height } = this.sheet.getBoundingClientRect();
    this.zoom(factor, clientX - x - width / 2, clientY - y - height / 2);
  }

  pan(across, down) {
    this.adjusted = true;
    this.moveTo(this.x + across / this.size, this.y + down / this.size);
  }

  nudge(across, down) {
    this.pan(across * Camera.NUDGE, down * Camera.NUDGE);
  }

  /** Only a move of the party takes the map from where the reader left it. */
  follow(x, y) {
    if (this.followed?.[0] === x && this.followed[1] === y) return;
    this.followed = [x, y];
    this.keepInSight(x, y);
  }

  /** Centre on a point once it nears the rim. */
  keepInSight(x, y) {
    if (!this.overflows) return;
    const strays = (point, centre, span) => Math.abs(point - centre) * this.size > span * 0.34;
    if (strays(x, this.x, this.width) || strays(y, this.y, this.height)) this.moveTo(x, y);
  }

  moveTo(x, y) {
    const { left, top, right, bottom } = this.bounds;
    // The centre may go a little beyond the level, so that its rim can be brought out from under the title and tools.
    const slack = Camera.MARGIN.top / this.size;
    [this.x, this.y] = [clamp(x, left - slack, right + slack), clamp(y, top - slack, bottom + slack)];
    this.sheet.classList.toggle("overflows", this.overflows);
    const [width, height] = [this.width / this.size, this.height / this.size];
    const box = [this.x - width / 2, this.y - height / 2, width, height].join(" ");
    for (const layer of this.sheet.children) layer.setAttribute("viewBox", box);
    this.sheet.classList.toggle("far", this.size < Camera.NAMES_FROM);
    // Pins and names keep near one size on the screen, however large a cell is.
    this.sheet.style.setProperty("--pins", clamp(this.size, 40, 58) / Math.max(this.size, Camera.LEGIBLE));
    this.sheet.style.setProperty("--names", clamp(this.size, 42, 54) / this.size);
  }
}
