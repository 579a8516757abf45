// Draws a moment of the run from above: the robot, its route, its senses, its map, and what stands round it.
"use strict";

const SONAR_HALF_ANGLE_DEG = 15;
const IR_RAY_MM = 800;
const CROSS = "M -7 -7 L 7 7 M -7 7 L 7 -7"; // in pixels
const DIAMOND = "M -5 0 L 0 5 L 5 0 L 0 -5 Z";

// The index of the last time at or before `timeS`, or 0 if there is none.
function indexAt(times, timeS) {
  return Math.max(0, times.findLastIndex((time) => time <= timeS));
}

function arc(radiusMm, halfDeg) {
  return `${polar(radiusMm, -halfDeg)} A ${radiusMm} ${radiusMm} 0 0 1 ${polar(radiusMm, halfDeg)}`;
}

// No line leads to a pose whose index is in `breaks`: it was declared, or a hand carried the robot there.
function pathData(poses, breaks = []) {
  const broken = new Set(breaks);
  return poses.map(([x, y], index) => `${index && !broken.has(index) ? "L" : "M"}${x} ${y}`).join("");
}

// It keeps its size on the screen.
function drawMark(parent, kind, [x, y], outline) {
  const style = "transform: scale(var(--mm-per-px)); stroke-width: 2.5px";
  draw(placed(parent, `${kind} mark`, [x, y]), "path", { d: outline, style });
}

class Arena {
  constructor(svg, run) {
    this.run = run;
    this.setup = run.setup;
    drawFloor(svg, run);
    const whole = draw(svg, "g");
    this.moving = draw(svg, "g");
    this.view = new View(svg, extent(run));
    draw(whole, "path", { class: "asked whole", d: run.blocks.map((block) => pathData(block.route)).join("") });
    draw(whole, "path", { class: "believed whole", d: pathData(run.path, run.breaks) });
  }

  // `index` is the last sample at or before `timeS`, and `past` how far it is to the next, from 0 to 1.
  show(timeS, index, past, block) {
    const { path, breaks, truth, samples, origins, marks } = this.run;
    this.view.origin = origins.findLast(([from]) => from <= index)[1];
    this.moving.replaceChildren();
    if (truth) this.drawTruth(truth, timeS);
    const map = new Map();
    for (const change of this.run.map_changes) if (change.time_s <= timeS) map.set(change.id, change.post);
    for (const post of map.values()) if (post) this.drawMappedPost(post);
    draw(this.moving, "path", { class: "asked path", d: pathData(block?.route ?? []) });
    if (truth) this.drawRobot("true", truth.poses, truth.breaks, index, past);
    this.drawRobot("believed", path, breaks, index, past);
    for (const place of block?.places ?? []) drawMark(this.moving, "asked", place, DIAMOND);
    this.drawSenses(index);
    for (const mark of marks.filter((mark) => mark.kind === "trouble" && mark.time_s <= timeS)) {
      drawMark(this.moving, "trouble", mark.place ?? (truth?.poses ?? path)[indexAt(samples.time_s, mark.time_s)], CROSS);
    }
  }

  drawTruth({ posts, taken, fouls, tasks, scenery }, timeS) {
    for (const post of posts) {
      const pressed = (press) => press.number === post.number && press.time_s <= timeS;
      this.drawTruePost(post, taken.some(pressed), fouls.some(pressed));
    }
    for (const thing of scenery.things) {
      const [, x, y, headingDeg] = thing.path.findLast(([time]) => time <= timeS) ?? [0, thing.x_mm, thing.y_mm, thing.heading_deg];
      const group = placed(this.moving, `thing ${thing.kind === "object" ? "object" : "solid"}`, [x, y]);
      if (thing.round) draw(group, "circle", { class: "body", r: thing.length_mm / 2 });
      else drawRectangle(group, thing.length_mm, thing.width_mm, { class: "body", transform: `rotate(${headingDeg})` });
      // A name runs along a narrow thing, to keep off its neighbours.
      const [alongX, alongY] = polar(1, headingDeg + 90 * (thing.width_mm > thing.length_mm)).map(Math.abs);
      const isNarrow = Math.max(thing.length_mm, thing.width_mm) > 3 * Math.min(thing.length_mm, thing.width_mm);
      draw(group, "text", isNarrow && alongY > alongX ? { transform: "rotate(-90)" } : {}, thing.name);
    }
    for (const target of [...scenery.targets, ...(scenery.goal ? [{ ...scenery.goal, name: "goal" }] : [])]) {
      const isMet = tasks.some((task) => task.name === target.name && task.met && task.time_s <= timeS);
      const group = placed(this.moving, isMet ? "target taken" : "target", [target.x_mm, target.y_mm]);
      draw(group, "circle", { r: target.within_mm });
      draw(group, "text", { y: target.within_mm, dy: "0.8em" }, target.name);
    }
  }

  drawRobot(kind, poses, breaks, index, past) {
    const next = (!breaks.includes(index + 1) && poses[index + 1]) || poses[index];
    const pose = poses[index].map((value, axis) => value + past * (next[axis] - value));
    draw(this.moving, "path", { class: `${kind} path`, d: pathData([...poses.slice(0, index + 1), pose], breaks) });
    const { nose_mm: nose, tail_mm: tail, width_mm: width } = this.setup;
    const robot = placed(this.moving, `${kind} robot`, pose);
    for (const [ahead, right, ...size] of [[(nose - tail) / 2, 0, nose + tail, width], ...(this.run.truth?.scenery.parts ?? [])]) {
      drawRectangle(robot, ...size, { class: "body", transform: `translate(${ahead} ${right})` });
    }
    draw(robot, "path", { d: `M 0 ${-width / 3} L ${nose} 0 L 0 ${width / 3}` });
  }

  // From the pose of the sample itself, since a reading belongs to no other.
  drawSenses(index) {
    const { samples, path, used } = this.run;
    const robot = placed(this.moving, "senses", path[index]);
    const sonars = [
      ["front_sonar", samples.front_mm[index], [this.setup.front_sonar_ahead_mm, 0, 0]],
      ["left_sonar", samples.left_mm[index], [0, -this.setup.left_sonar_left_mm, -90]],
    ];
    for (const [part, echoMm, mount] of sonars) {
      if (!used.includes(part)) continue;
      const sonar = placed(robot, "sonar", mount);
      const end = arc(echoMm ?? this.setup.sonar_range_mm, SONAR_HALF_ANGLE_DEG);
      draw(sonar, "path", { class: echoMm === null ? "wedge silent" : "wedge", d: `M 0 0 L ${end} Z` });
      if (echoMm !== null) draw(sonar, "path", { class: "echo", d: `M ${end}` });
    }
    const [x, y, headingDeg] = path[index];
    for (const [number, bearingDeg] of samples.sightings[index]) {
      const ray = placed(this.moving, "ir", [x, y, 0]);
      const [labelX, labelY] = polar(IR_RAY_MM + 80, headingDeg + bearingDeg);
      draw(ray, "path", { class: "ray", d: `M 0 0 L ${polar(IR_RAY_MM, headingDeg + bearingDeg)}` });
      draw(ray, "text", { x: labelX, y: labelY }, number || "?");
    }
  }

  drawTruePost(post, taken, fouled) {
    const radius = this.setup.post_diameter_mm / 2;
    if (!taken && !this.run.truth.unlit.includes(post.number)) {
      const beam = placed(this.moving, "ir", [post.x_mm, post.y_mm, post.facing_deg]);
      draw(beam, "path", { class: "wedge", d: `M 0 0 L ${arc(5 * radius, this.setup.beam_deg)} Z` });
    }
    const group = placed(this.moving, `true post${taken ? " taken" : ""}${fouled ? " fouled" : ""}`, [post.x_mm, post.y_mm, 0]);
    draw(group, "circle", { class: "body", r: radius });
    draw(group, "text", {}, post.number);
  }

  drawMappedPost(post) {
    const radius = this.setup.post_diameter_mm / 2;
    const group = placed(this.moving, post.taken ? "believed post taken" : "believed post", [post.x_mm, post.y_mm, 0]);
    draw(group, "circle", { class: "body", r: radius });
    draw(group, "circle", { class: "spread", r: radius + Math.max(post.spread_mm, 0) });
    if (post.facing_deg !== null) {
      const tick = `M ${polar(radius, post.facing_deg)} L ${polar(2.5 * radius, post.facing_deg)}`;
      draw(group, "path", { class: "facing", d: tick });
    }
    // Off to the side, where it hides neither the true post's number nor the facing.
    const [x, y] = polar(radius + 110, (post.facing_deg ?? 90) + 180);
    draw(group, "text", { x, y }, post.number || "?");
  }
}
