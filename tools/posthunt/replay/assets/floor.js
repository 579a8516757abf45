// Draws what never moves: the contest's arena or a table, and what stands on it.
// SVG's y points down, so with x to the right the robot's frame needs no flip.
"use strict";

const USUAL_VIEW_MM = 4900; // strokes and letters are sized for this, and scaled for any other
const NO_PLACE_MM = -32768; // what the log holds for an estimate that has gone to NaN

function draw(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function pathPoints(poses) {
  return poses.map(([x, y]) => `${x},${y}`).join(" ");
}

// A mat is drawn dimmer than it is, so that paths stand out on it as they do on the arena.
function shade(reflectionPct) {
  return `hsl(213 14% ${7 + 0.28 * reflectionPct}%)`;
}

// The least x, most x, least y and most y of all that is to be seen.
function extent(run, floor) {
  const { walls = [], legs = [] } = run.truth?.scenery ?? {};
  const reach = Math.max(run.setup.nose_mm, run.setup.tail_mm, run.setup.width_mm / 2);
  const poses = [...run.path, ...(run.truth?.poses ?? []), ...legs].filter(([x, y]) => x > NO_PLACE_MM && y > NO_PLACE_MM);
  const points = [
    ...poses.flatMap(([x, y]) => [[x - reach, y - reach], [x + reach, y + reach]]),
    ...walls.flatMap(([x1, y1, x2, y2]) => [[x1, y1], [x2, y2]]),
    ...(floor ? [[floor[0], floor[2]], [floor[1], floor[3]]] : [[-300, -300], [300, 300]]),
  ];
  const least = (axis) => points.reduce((low, point) => Math.min(low, point[axis]), Infinity);
  const most = (axis) => points.reduce((high, point) => Math.max(high, point[axis]), -Infinity);
  return [least(0), most(0), least(1), most(1)];
}

// Returns the view's size against the usual one.
function drawFloor(svg, run) {
  const scenery = run.truth?.scenery;
  const table = scenery?.table;
  // A hub is told nothing of the table that a program drives on.
  const arena = table || (run.is_program && !run.truth) ? null : run.bounds_mm;
  const [left, right, top, bottom] = extent(run, table ? [0, table.length_mm, 0, table.width_mm] : arena);
  const scale = Math.max(right - left, 1.2 * (bottom - top)) / USUAL_VIEW_MM;
  const margin = 240 * scale;
  svg.setAttribute("viewBox", [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin].join(" "));
  svg.style.setProperty("--mm", `${scale}px`);

  if (table) {
    const size = { width: table.length_mm, height: table.width_mm };
    draw(svg, "rect", { class: "table", ...size, style: `fill: ${shade(table.reflection_pct)}` });
    const href = `data:image/png;base64,${table.mat_png}`;
    if (table.mat_png) draw(svg, "image", { class: "mat", ...size, href, preserveAspectRatio: "none" });
  }
  const step = [250, 500, 1000, 2000, 5000, 10000].find((mm) => mm > 700 * scale) ?? 20000;
  for (let x = Math.ceil(left / step) * step; x < right; x += step) {
    draw(svg, "path", { class: "grid", d: `M ${x} ${top} V ${bottom}` });
    draw(svg, "text", { class: "scale", x, y: bottom + margin / 2 }, `${x / 1000} m`);
  }
  for (let y = Math.ceil(top / step) * step; y < bottom; y += step) {
    draw(svg, "path", { class: "grid", d: `M ${left} ${y} H ${right}` });
    draw(svg, "text", { class: "scale", x: left - margin / 2, y }, `${y / 1000}`);
  }
  if (arena) {
    const line = run.setup.line_width_mm;
    const size = { width: arena[1] - arena[0] - line, height: arena[3] - arena[2] - line };
    draw(svg, "rect", { class: "edge", "stroke-width": line, x: arena[0] + line / 2, y: arena[2] + line / 2, ...size });
  }
  if (scenery) drawScenery(svg, scenery);
  return scale;
}

function drawScenery(svg, { lines, walls, boxes, legs, goal }) {
  for (const line of lines) {
    const style = `stroke: ${shade(line.reflection_pct)}; stroke-width: ${line.width_mm}px`;
    draw(svg, "polyline", { class: "line", points: pathPoints(line.points_mm), style });
  }
  for (const [x1, y1, x2, y2] of walls) draw(svg, "line", { class: "solid wall", x1, y1, x2, y2 });
  for (const [x, y, width, height] of boxes) {
    draw(svg, "rect", { class: "solid box", x: x - width / 2, y: y - height / 2, width, height });
  }
  for (const [cx, cy, diameter] of legs) draw(svg, "circle", { class: "solid leg", cx, cy, r: diameter / 2 });
  if (goal) draw(svg, "circle", { class: "goal end", cx: goal.x_mm, cy: goal.y_mm, r: goal.within_mm });
}
