// Draws what never moves: the contest's arena or a table, with its mat, lines and walls.
"use strict";

const NO_PLACE_MM = -32768; // what the log holds for an estimate that has gone to NaN

function placed(parent, className, [x, y, headingDeg = 0]) {
  return draw(parent, "g", { class: className, transform: `translate(${x} ${y}) rotate(${headingDeg})` });
}

function drawRectangle(parent, lengthMm, widthMm, attributes) {
  draw(parent, "rect", { x: -lengthMm / 2, y: -widthMm / 2, width: lengthMm, height: widthMm, ...attributes });
}

// A mat is drawn dimmer than it is, so that paths stand out on it as they do on the arena.
function shade(reflectionPct) {
  return `hsl(213 14% ${7 + 0.28 * reflectionPct}%)`;
}

// The least x, most x, least y and most y of the floor. A hub is told nothing of a program's table.
function floorBounds(run) {
  const table = run.truth?.scenery.table;
  if (table) return [0, table.length_mm, 0, table.width_mm];
  return run.is_program && !run.truth ? null : run.bounds_mm;
}

// The same, of all that is to be seen.
function extent(run) {
  const { walls = [], legs = [] } = run.truth?.scenery ?? {};
  const floor = floorBounds(run) ?? [];
  const reach = Math.max(run.setup.nose_mm, run.setup.tail_mm, run.setup.width_mm / 2);
  const poses = [...run.path, ...(run.truth?.poses ?? []), ...legs, ...run.blocks.flatMap((block) => block.route)];
  const points = [
    ...poses.filter(([x, y]) => x > NO_PLACE_MM && y > NO_PLACE_MM).flatMap(([x, y]) => [[x - reach, y - reach], [x + reach, y + reach]]),
    ...walls.flatMap(([x1, y1, x2, y2]) => [[x1, y1], [x2, y2]]),
    ...(floor.length ? [[floor[0], floor[2]], [floor[1], floor[3]]] : [[-300, -300], [300, 300]]),
  ];
  const least = (axis) => points.reduce((low, point) => Math.min(low, point[axis]), Infinity);
  const most = (axis) => points.reduce((high, point) => Math.max(high, point[axis]), -Infinity);
  return [least(0), most(0), least(1), most(1)];
}

function drawFloor(svg, run) {
  const { table, patches = [], lines = [], walls = [], legs = [] } = run.truth?.scenery ?? {};
  const bounds = floorBounds(run);
  if (table) {
    draw(svg, "rect", { class: "table", width: table.length_mm, height: table.width_mm, style: `fill: ${shade(table.reflection_pct)}` });
  } else if (bounds) {
    const line = run.setup.line_width_mm;
    const size = { width: bounds[1] - bounds[0] - line, height: bounds[3] - bounds[2] - line };
    draw(svg, "rect", { class: "edge", style: `stroke-width: ${line}px`, x: bounds[0] + line / 2, y: bounds[2] + line / 2, ...size });
  }
  if (table?.mat_png) {
    const [x, y, mostX, mostY] = table.mat_mm ?? [0, 0, table.length_mm, table.width_mm];
    const href = `data:image/png;base64,${table.mat_png}`;
    draw(svg, "image", { class: "mat", x, y, width: mostX - x, height: mostY - y, href, preserveAspectRatio: "none" });
  }
  // A colour is set as a property, so that a log's text can be nothing but a colour.
  for (const patch of patches) {
    const group = placed(svg, "mat patch", [patch.x_mm, patch.y_mm, patch.heading_deg]);
    drawRectangle(group, patch.length_mm, patch.width_mm);
    group.firstChild.style.fill = patch.colour;
  }
  for (const line of lines) {
    const stroke = draw(svg, "polyline", { class: line.colour ? "line mat" : "line", points: line.points_mm.join(" ") });
    Object.assign(stroke.style, { stroke: line.colour || shade(line.reflection_pct), strokeWidth: `${line.width_mm}px` });
  }
  for (const [x1, y1, x2, y2] of walls) draw(svg, "line", { class: "solid wall", x1, y1, x2, y2 });
  for (const [cx, cy, diameter] of legs) draw(svg, "circle", { class: "solid body leg", cx, cy, r: diameter / 2 });
}
