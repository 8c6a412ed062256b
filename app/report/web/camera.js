// Which part of a level is in sight. Sizes are in pixels to a cell.

class Camera {
  static LEGIBLE = 15;
  static NAMES_FROM = 32;
  static CLOSEST = 96;
  // Pixels left clear for the title above and the tools below.
  static MARGIN = { x: 22, top: 84, bottom: 52 };

  constructor(sheet) {
    this.sheet = sheet;
    this.bounds = { left: 0, top: 0, right: 1, bottom: 1 };
    this.measure();
    new ResizeObserver(() => this.measure()).observe(sheet);
    sheet.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) this.moveTo(this.x - event.movementX / this.size, this.y - event.movementY / this.size);
    });
    sheet.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 200));
    });
  }

  measure() {
    [this.width, this.height] = [this.sheet.clientWidth || 1, this.sheet.clientHeight || 1];
    this.frame(this.bounds);
    if (this.followed) this.follow(...this.followed);
  }

  /** The whole level, unless it would be too small to read. */
  frame(bounds, least = Camera.LEGIBLE) {
    const { left, top, right, bottom } = (this.bounds = bounds);
    const margin = Camera.MARGIN;
    const across = (this.width - 2 * margin.x) / (right - left + 0.6);
    const down = (this.height - margin.top - margin.bottom) / (bottom - top + 0.6);
    this.whole = clamp(Math.min(across, down), 0.1, Camera.CLOSEST);
    this.size = Math.max(this.whole, least);
    this.moveTo((left + right) / 2, (top + bottom) / 2 - (margin.top - margin.bottom) / 2 / this.size);
  }

  fit() {
    this.frame(this.bounds, 0);
  }

  zoom(factor) {
    this.size = clamp(this.size * factor, this.whole * 0.8, 2 * Camera.CLOSEST);
    this.moveTo(this.x, this.y);
    if (this.followed) this.follow(...this.followed);
  }

  /** Centre on a point once it nears the rim. */
  follow(x, y) {
    this.followed = [x, y];
    if (this.size <= this.whole) return;
    const strays = (point, centre, span) => Math.abs(point - centre) * this.size > span * 0.34;
    if (strays(x, this.x, this.width) || strays(y, this.y, this.height)) this.moveTo(x, y);
  }

  moveTo(x, y) {
    const { left, top, right, bottom } = this.bounds;
    [this.x, this.y] = [clamp(x, left, right), clamp(y, top, bottom)];
    const [width, height] = [this.width / this.size, this.height / this.size];
    const box = [this.x - width / 2, this.y - height / 2, width, height].join(" ");
    for (const layer of this.sheet.children) layer.setAttribute("viewBox", box);
    this.sheet.classList.toggle("far", this.size < Camera.NAMES_FROM);
    // Pins and names keep near one size on the screen, however large a cell is.
    this.sheet.style.setProperty("--pins", clamp(this.size, 40, 58) / Math.max(this.size, Camera.LEGIBLE));
    this.sheet.style.setProperty("--names", clamp(this.size, 42, 54) / this.size);
  }
}
