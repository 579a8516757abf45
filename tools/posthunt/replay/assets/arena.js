// Draws a moment of the run from above: the robot, its senses, its map and the posts.
"use strict";

const SONAR_HALF_ANGLE_DEG = 15;
const IR_RAY_MM = 800;

// The index of the last time at or before `timeS`, or 0 if there is none.
function indexAt(times, timeS) {
  return Math.max(0, times.findLastIndex((time) => time <= timeS));
}

function polar(lengthMm, angleDeg) {
  const angle = (angleDeg * Math.PI) / 180;
  return [lengthMm * Math.cos(angle), lengthMm * Math.sin(angle)];
}

function arc(radiusMm, halfDeg) {
  return `${polar(radiusMm, -halfDeg)} A ${radiusMm} ${radiusMm} 0 0 1 ${polar(radiusMm, halfDeg)}`;
}

function placed(parent, className, [x, y, headingDeg]) {
  return draw(parent, "g", { class: className, transform: `translate(${x} ${y}) rotate(${headingDeg})` });
}

// A declared pose moves the belief and not the robot, so no line leads to it.
function pathData(poses, breaks) {
  return poses.map(([x, y], index) => `${index && !breaks.has(index) ? "L" : "M"}${x} ${y}`).join("");
}

class Arena {
  constructor(svg, run) {
    this.run = run;
    this.setup = run.setup;
    this.scale = drawFloor(svg, run);
    this.breaks = new Set(run.declared);
    draw(svg, "path", { class: "believed whole", d: pathData(run.path, this.breaks) });
    this.moving = draw(svg, "g");
    this.troubles = run.trouble_times.map((timeS) => this.drawTrouble(svg, timeS));
  }

  // `index` is the last sample at or before `timeS`, and `past` how far it is to the next, from 0 to 1.
  show(timeS, index, past, goal) {
    const { path, truth } = this.run;
    this.moving.replaceChildren();
    if (truth) {
      for (const post of truth.posts) {
        const pressed = (press) => press.number === post.number && press.time_s <= timeS;
        this.drawTruePost(post, truth.taken.some(pressed), truth.fouls.some(pressed));
      }
      this.drawRobot("true", truth.poses, new Set(), index, past);
    }
    const map = new Map();
    for (const change of this.run.map_changes) if (change.time_s <= timeS) map.set(change.id, change.post);
    for (const post of map.values()) if (post) this.drawMappedPost(post);
    this.drawRobot("believed", path, this.breaks, index, past);
    if (goal) this.drawMark(this.moving, "goal", goal, "M -70 0 H 70 M 0 -70 V 70");
    this.drawSenses(index);
    this.troubles.forEach((mark, each) => (mark.style.display = this.run.trouble_times[each] <= timeS ? "" : "none"));
  }

  drawTrouble(svg, timeS) {
    const { samples, path, truth } = this.run;
    const place = (truth?.poses ?? path)[indexAt(samples.time_s, timeS)];
    return this.drawMark(svg, "trouble", place, "M -40 -40 L 40 40 M -40 40 L 40 -40");
  }

  drawMark(parent, kind, [x, y], outline) {
    const mark = draw(parent, "g", { class: `${kind} mark`, transform: `translate(${x} ${y}) scale(${this.scale})` });
    draw(mark, "path", { d: outline });
    return mark;
  }

  drawRobot(kind, poses, breaks, index, past) {
    const next = (!breaks.has(index + 1) && poses[index + 1]) || poses[index];
    const pose = poses[index].map((value, axis) => value + past * (next[axis] - value));
    draw(this.moving, "path", { class: `${kind} path`, d: pathData([...poses.slice(0, index + 1), pose], breaks) });
    const { nose_mm: nose, tail_mm: tail, width_mm: width } = this.setup;
    const robot = placed(this.moving, `${kind} robot`, pose);
    draw(robot, "rect", { class: "body", x: -tail, y: -width / 2, width: nose + tail, height: width });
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
