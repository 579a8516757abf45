// The player: one cursor in time, and everything that follows it or moves it.
"use strict";

const LONG_STEP_S = 5;
const MARK_PX = 24; // as in page.css
let zoom = null; // set once the plots are drawn
const byId = (id) => document.getElementById(id);

class Replay {
  constructor(run) {
    this.run = run;
    this.arena = new Arena(byId("arena"), run);
    this.blockTimes = run.blocks.map((block) => block.time_s);
    this.timeS = 0;
    this.picked = null; // the index of the block that was last clicked
    this.frame = null; // set while playing
    this.cursor = null; // set once the plots are drawn
  }

  seek(timeS) {
    this.timeS = timeS = Math.min(Math.max(timeS, 0), this.run.duration_s);
    const times = this.run.samples.time_s;
    const index = indexAt(times, timeS);
    const inGap = timeS > (this.run.full_at_s ?? Infinity);
    const past = inGap ? 0 : Math.max(0, (timeS - times[index]) / (times[index + 1] - times[index])) || 0;
    const block = this.showBlock(inGap);
    this.arena.show(timeS, index, Math.min(past, 1), block?.goal);
    this.showReadings(index);
    byId("clock").textContent = `${timeS.toFixed(1)} s`;
    byId("scrub").value = timeS;
    if (this.cursor) this.cursor.location = timeS;
    zoom?.follow(timeS);
  }

  showBlock(inGap) {
    // A move that does not wait begins at the same moment as the next, so the time alone cannot pick it.
    const index = this.blockTimes[this.picked] === this.timeS ? this.picked : indexAt(this.blockTimes, this.timeS);
    const block = this.run.blocks[index];
    document.querySelector("#timeline .now")?.classList.remove("now");
    if (!block || (inGap && block.name !== "finished")) {
      byId("mode").textContent = "not recorded";
      return null;
    }
    byId("timeline").children[index].classList.add("now");
    const name = Object.assign(document.createElement("b"), { textContent: block.label });
    const when = this.run.is_program ? `from ${block.time_s.toFixed(1)} to ${block.end_s.toFixed(1)}` : `since ${block.time_s.toFixed(1)}`;
    byId("mode").replaceChildren(name, ` ${when} s, ${block.why}`);
    return block;
  }

  showReadings(index) {
    const { samples, truth, setup, used } = this.run;
    const at = (field) => samples[field][index];
    const from = (part, reading) => (used.includes(part) ? reading : setup.parts.includes(part) ? "not used" : "none");
    const echo = (mm) => (mm === null ? "no echo" : `${mm} mm`);
    const health = this.run.health.findLast((each) => each.time_s <= this.timeS) ?? this.run.health[0];
    const [x, y, headingDeg] = at("pose");
    const score = this.run.scores.findLast((each) => each.time_s <= this.timeS);
    const onLine = !this.run.is_program && (setup.dark_line ? at("floor_pct") <= setup.line_pct : at("floor_pct") >= setup.line_pct);
    const readings = {
      "Believed x, y": `${x}, ${y} mm`,
      "Believed heading": `${(this.run.is_program ? headingDeg : ((headingDeg % 360) + 360) % 360).toFixed(1)}°`,
      "Pose error": truth ? `${truth.errors_mm[index]} mm` : "unknown",
      ...(this.run.is_program ? {} : { "Believed taken": score?.numbers.join(", ") || "none" }),
      "Speed; duties": `${at("speed_mm_s")} mm/s; ${at("left_duty_pct")}, ${at("right_duty_pct")} %`,
      "Encoders": `${at("left_ticks")}, ${at("right_ticks")}`,
      "Sonar front, left": `${from("front_sonar", echo(at("front_mm")))}, ${from("left_sonar", echo(at("left_mm")))}`,
      "IR": from("ir", at("sightings").map(([number, deg]) => `${number || "?"} at ${deg}°`).join(", ") || "dark"),
      "Floor": from("floor", `${at("floor_pct")} %${onLine ? ", the line" : ""}`),
      "Contact": at("touched") ? "bumper" : at("stalled") ? "held, or slipping" : "none",
      "Battery": health ? `${health.battery_v.toFixed(2)} V` : "unknown",
      [`Late ${this.run.late_unit}`]: health?.late ?? "unknown",
    };
    byId("readings").replaceChildren();
    for (const [name, value] of Object.entries(readings)) {
      const pair = byId("readings").appendChild(document.createElement("div"));
      pair.appendChild(document.createElement("dt")).textContent = name;
      pair.appendChild(document.createElement("dd")).textContent = value;
    }
  }

  play() {
    if (this.timeS >= this.run.duration_s) this.seek(0);
    let lastMs = null;
    const advance = (nowMs) => {
      this.frame = requestAnimationFrame(advance);
      // A hidden tab gets no frames, and should not come back to find the run over.
      const elapsedS = Math.min((nowMs - (lastMs ?? nowMs)) / 1000, 0.5);
      lastMs = nowMs;
      this.seek(this.timeS + elapsedS * byId("rate").value);
      if (this.timeS >= this.run.duration_s) this.pause();
    };
    this.frame = requestAnimationFrame(advance);
    byId("play").textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").textContent = "Play";
  }

  toggle() {
    if (this.frame === null) this.play();
    else this.pause();
  }

  jump(timeS) {
    this.pause();
    this.seek(timeS);
  }

  forwardTo(times) {
    this.jump(times.find((time) => time > this.timeS) ?? this.run.duration_s);
  }

  backTo(times) {
    this.jump(times.findLast((time) => time < this.timeS) ?? 0);
  }
}

function changeRate(steps) {
  const rate = byId("rate");
  rate.selectedIndex = Math.min(Math.max(rate.selectedIndex + steps, 0), rate.length - 1);
}

// Each mark stands over its moment, or as near to it as it can without covering another.
function spreadMarks() {
  const marks = [...byId("marks").children];
  const widthPx = byId("marks").clientWidth;
  const places = marks.map((mark) => (widthPx * mark.dataset.time) / (replay.run.duration_s || 1));
  for (let i = 1; i < places.length; i++) places[i] = Math.max(places[i], places[i - 1] + MARK_PX);
  for (let i = places.length - 1; i >= 0; i--) places[i] = Math.min(places[i], (places[i + 1] ?? widthPx + MARK_PX) - MARK_PX);
  marks.forEach((mark, i) => (mark.style.left = `${places[i]}px`));
}

const replay = new Replay(JSON.parse(byId("run-data").textContent));
const sampleTimes = replay.run.samples.time_s;
const troubleTimes = replay.run.trouble_times;
const keys = {
  " ": () => replay.toggle(),
  arrowright: (event) => (event.shiftKey ? replay.jump(replay.timeS + LONG_STEP_S) : replay.forwardTo(sampleTimes)),
  arrowleft: (event) => (event.shiftKey ? replay.jump(replay.timeS - LONG_STEP_S) : replay.backTo(sampleTimes)),
  n: () => replay.forwardTo(replay.blockTimes),
  p: () => replay.backTo(replay.blockTimes),
  t: () => replay.jump(troubleTimes.find((time) => time > replay.timeS) ?? troubleTimes[0] ?? replay.timeS),
  home: () => replay.jump(0),
  end: () => replay.jump(replay.run.duration_s),
  "+": () => changeRate(1),
  "=": () => changeRate(1),
  "-": () => changeRate(-1),
};

document.addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.matches("button, select, summary")) return; // Space presses those
  event.preventDefault();
  action(event);
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-time]");
  if (target) replay.picked = target.dataset.block ?? null;
  if (target) replay.jump(Number(target.dataset.time));
  // Only the keyboard leaves the focus on a button, so that after a click Space still plays.
  if (event.detail) event.target.closest("button, summary")?.blur();
});
byId("zoom-in").addEventListener("click", () => zoom?.zoomIn());
byId("whole-run").addEventListener("click", () => zoom?.reset());
byId("play").addEventListener("click", keys[" "]);
byId("next").addEventListener("click", keys.n);
byId("previous").addEventListener("click", keys.p);
byId("scrub").addEventListener("input", (event) => replay.jump(Number(event.target.value)));

// The arena sticks below the player, whose height depends on the screen.
const player = document.querySelector(".player");
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--player-height", `${player.offsetHeight}px`);
  spreadMarks();
}).observe(player);

replay.seek(replay.run.opens_at_s);
Bokeh.embed.embed_item(JSON.parse(byId("plot-data").textContent), "plots").then(() => {
  zoom = new Zoom(replay, Bokeh.documents[0].get_model_by_name("time range"), byId("whole-run"));
  replay.cursor = Bokeh.documents[0].get_model_by_name("cursor");
  replay.seek(replay.timeS);
  // A finger that drags over a plot means to scroll the page, not to zoom.
  if (matchMedia("(pointer: coarse)").matches) {
    for (const plot of Bokeh.documents[0].roots()[0].children) plot.toolbar.active_drag = null;
  }
});
