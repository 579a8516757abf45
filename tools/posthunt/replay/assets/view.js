// The window onto the floor: zoom, pan, and the pointer that reads places and measures.
// SVG's y points down, so with x to the right the robot's frame needs no flip.
"use strict";

const MARGIN_PX = 24;
const MOST_ZOOM = 40;
const CLICK_PX = 5; // a pointer that moves further is dragging
const byId = (id) => document.getElementById(id);

function draw(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function polar(lengthMm, angleDeg) {
  const angle = (angleDeg * Math.PI) / 180;
  return [lengthMm * Math.cos(angle), lengthMm * Math.sin(angle)];
}

function lengthAndDirection([x1, y1], [x2, y2]) {
  return [Math.hypot(x2 - x1, y2 - y1), (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI];
}

// The least of 1, 2, 5, 10, 20 and so on that is no less than this.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((step) => step * power >= least);
}

class View {
  // `extent` is the least x, most x, least y and most y of all that there is to see.
  constructor(svg, extent) {
    this.svg = svg;
    this.extent = extent;
    this.grid = draw(svg, "g");
    this.ruler = draw(svg, "g", { class: "ruler" });
    this.origin = [0, 0, 0]; // of the program's own numbers, at the moment that is shown
    this.pointers = new Map(); // for each that is down, where it last was on the screen
    this.gesture = null; // "click", "measure" or "move"
    this.show(null);
    new ResizeObserver(() => this.show(this.zoom)).observe(svg);
    svg.addEventListener("pointerdown", (event) => this.press(event));
    svg.addEventListener("pointermove", (event) => this.move(event));
    svg.addEventListener("pointerup", (event) => this.release(event));
    svg.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    svg.addEventListener("contextmenu", (event) => event.preventDefault());
    // Or Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
    svg.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      const at = [event.clientX, event.clientY];
      this.drag(at, at, 2 ** (-event.deltaY / (event.ctrlKey ? 60 : 300))); // a trackpad's pinch sets ctrlKey
    }, { passive: false });
    byId("nearer").addEventListener("click", () => this.show({ ...this.shown, times: this.shown.times * 2 }));
    byId("further").addEventListener("click", () => this.show({ ...this.shown, times: this.shown.times / 2 }));
    byId("whole-floor").addEventListener("click", () => this.show(null));
  }

  // `zoom` is the place in the middle and how many times it is enlarged, or null for the whole floor.
  show(zoom) {
    const [left, right, top, bottom] = this.extent;
    const { width, height } = this.svg.getBoundingClientRect();
    this.zoom = zoom?.times > 1 ? { ...zoom, times: Math.min(zoom.times, MOST_ZOOM) } : null;
    const { x, y, times } = (this.shown = this.zoom ?? { x: (left + right) / 2, y: (top + bottom) / 2, times: 1 });
    const fit = (mm, px) => mm / Math.max(px - 2 * MARGIN_PX, 1);
    this.px = Math.max(fit(right - left, width), fit(bottom - top, height)) / times;
    const box = [x - (width * this.px) / 2, y - (height * this.px) / 2, width * this.px, height * this.px];
    this.svg.setAttribute("viewBox", box.join(" "));
    this.svg.style.setProperty("--mm-per-px", this.px);
    this.drawGrid(...box);
  }

  drawGrid(left, top, width, height) {
    const step = roundStep(45 * this.px);
    this.grid.replaceChildren();
    for (let x = Math.ceil(left / step + 0.7) * step; x < left + width; x += step) {
      draw(this.grid, "path", { class: "grid", d: `M ${x} ${top} v ${height}` });
      if (x < left + width - 18 * this.px) draw(this.grid, "text", { class: "scale", x, y: top + 8 * this.px }, x);
    }
    for (let y = Math.ceil(top / step + 0.4) * step; y < top + height; y += step) {
      draw(this.grid, "path", { class: "grid", d: `M ${left} ${y} h ${width}` });
      draw(this.grid, "text", { class: "scale", x: left + 18 * this.px, y }, y);
    }
  }

  onFloor([screenX, screenY]) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    return [this.shown.x + (screenX - left - width / 2) * this.px, this.shown.y + (screenY - top - height / 2) * this.px];
  }

  // Enlarges by that factor, and carries what lay under one pixel to another.
  drag(from, to, factor) {
    const held = this.onFloor(from);
    this.show({ ...this.shown, times: this.shown.times * factor });
    const [x, y] = this.onFloor(to);
    this.show({ ...this.shown, x: this.shown.x + held[0] - x, y: this.shown.y + held[1] - y });
  }

  press(event) {
    this.svg.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, (this.pressedAt = [event.clientX, event.clientY]));
    this.gesture = this.pointers.size > 1 || event.button || event.shiftKey ? "move" : "click";
    this.ruler.replaceChildren();
  }

  move(event) {
    const at = [event.clientX, event.clientY];
    if (!this.pointers.has(event.pointerId)) {
      this.tell(this.inWords(this.onFloor(at)));
      return;
    }
    const before = [...this.pointers.values()];
    const after = [...this.pointers.set(event.pointerId, at).values()];
    const middle = ([one, other = one]) => [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];
    const spread = ([one, other = one]) => lengthAndDirection(one, other)[0] || 1;
    if (this.gesture === "click" && spread([this.pressedAt, at]) > CLICK_PX) this.gesture = "measure";
    if (this.gesture === "move") this.drag(middle(before), middle(after), spread(after) / spread(before));
    if (this.gesture === "measure") this.measure(this.onFloor(this.pressedAt), this.onFloor(at));
  }

  async release(event) {
    if (!this.pointers.delete(event.pointerId) || this.gesture !== "click") return;
    const place = this.onFloor(this.pressedAt);
    const text = this.inOwnFrame(place).join(", ");
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    this.tell(`${this.inWords(place)} · ${copied ? "copied" : "this browser would not copy"} “${text}”`);
  }

  // The ruler stays until the next press.
  measure(from, to) {
    const [lengthMm, directionDeg] = lengthAndDirection(from, to);
    const turnedDeg = directionDeg - this.origin[2];
    const words = `${Math.round(lengthMm)} mm, heading ${Math.round(turnedDeg - 360 * Math.round(turnedDeg / 360))}°`;
    this.ruler.replaceChildren();
    draw(this.ruler, "path", { d: `M ${from} L ${to}` });
    draw(this.ruler, "text", { x: (from[0] + to[0]) / 2, y: (from[1] + to[1]) / 2 - 14 * this.px }, words);
    this.tell(`${words}, to ${this.inWords(to)}`);
  }

  inOwnFrame(place) {
    const [lengthMm, directionDeg] = lengthAndDirection(this.origin, place);
    return polar(lengthMm, directionDeg - this.origin[2]).map(Math.round);
  }

  inWords(place) {
    const [own, onGrid] = [this.inOwnFrame(place), place.map(Math.round)].map(([x, y]) => `x ${x}, y ${y}`);
    return this.origin.some(Boolean) ? `${own} to the program (${onGrid} on the grid)` : own;
  }

  tell(text) {
    byId("pointer").textContent = text;
  }
}
