// The player: one cursor in time, and everything that follows it or moves it.
"use strict";

const LONG_STEP_S = 5;
const MARK_PX = 24; // as in page.css
const RATES = [0.25, 0.5, 1, 2, 4, 8, 16];
const MOST_STRETCH = 81;

class Replay {
  constructor(run) {
    this.run = run;
    this.arena = new Arena(byId("arena"), run);
    this.blockTimes = run.blocks.map((block) => block.time_s);
    this.timeS = 0;
    this.block = 0; // the index of the one that is shown
    this.frame = null; // set while playing
    this.setRate(2);
    this.setStretch(1);
  }

  // One move ends at the moment that the next begins, so whoever knows which is meant gives its `block`.
  seek(timeS, block) {
    this.timeS = timeS = Math.min(Math.max(timeS, 0), this.run.duration_s);
    const times = this.run.samples.time_s;
    const isGiven = block in this.run.blocks;
    this.block = isGiven ? Number(block) : indexAt(this.blockTimes, timeS);
    const index = Math.min(indexAt(times, timeS), (isGiven && this.run.blocks[block].last_sample) || Infinity);
    const inGap = timeS > (this.run.full_at_s ?? Infinity);
    const past = inGap ? 0 : Math.max(0, (timeS - times[index]) / (times[index + 1] - times[index])) || 0;
    this.arena.show(timeS, index, Math.min(past, 1), this.showBlock(inGap, isGiven));
    this.showReadings(index);
    byId("clock").textContent = `${timeS.toFixed(1)} s`;
    byId("scrub").value = timeS;
    this.showCursor();
  }

  showCursor() {
    const share = this.timeS / this.run.whole_s;
    for (const frame of document.querySelectorAll(".timed")) {
      frame.style.setProperty("--now", share);
      const px = share * frame.scrollWidth;
      if (px < frame.scrollLeft || px > frame.scrollLeft + frame.clientWidth) frame.scrollLeft = px - frame.clientWidth / 2;
    }
  }

  showBlock(inGap, isGiven) {
    const block = this.run.blocks[this.block];
    document.querySelector("#timeline .now")?.classList.remove("now");
    const isLost = inGap && block?.name !== "finished";
    if (!block || isLost || (!isGiven && (this.timeS < block.time_s || this.timeS > block.end_s))) {
      byId("mode").textContent = isLost || !this.run.is_program ? "not recorded" : "between moves";
      return null;
    }
    byId("timeline").children[this.block].classList.add("now");
    const name = Object.assign(document.createElement("b"), { textContent: block.label });
    byId("mode").replaceChildren(name, ` ${block.why}`);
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
      this.seek(this.timeS + elapsedS * this.rate);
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

  jump(timeS, block) {
    this.pause();
    this.seek(timeS, block);
  }

  jumpToBlock(block) {
    this.jump(this.blockTimes[block] ?? (block < 0 ? 0 : this.run.duration_s), block);
  }

  setRate(rate) {
    this.rate = rate ?? this.rate;
    byId("rate").textContent = `${this.rate} ×`;
  }

  // How many times as wide as their windows the timeline and the plots are.
  setStretch(times) {
    this.stretch = Math.min(Math.max(times, 1), MOST_STRETCH);
    document.body.style.setProperty("--stretch", this.stretch);
    const wholeS = this.run.whole_s;
    const stepS = roundStep((60 * wholeS) / byId("seconds").clientWidth);
    byId("seconds").replaceChildren();
    for (let count = 0; count * stepS < wholeS; count++) {
      const label = byId("seconds").appendChild(document.createElement("span"));
      label.textContent = `${Number((count * stepS).toFixed(3))} s`;
      label.style.left = `${(100 * count * stepS) / wholeS}%`;
    }
    this.spreadMarks();
    this.showCursor();
  }

  // Each mark stands over its moment, or as near to it as it can without covering another.
  spreadMarks() {
    const marks = [...byId("marks").children];
    const widthPx = byId("marks").clientWidth;
    const apartPx = Math.min(MARK_PX, (widthPx - MARK_PX) / marks.length);
    const places = marks.map((mark) => (widthPx * mark.dataset.time) / this.run.whole_s - MARK_PX / 2);
    for (let i = 0; i < places.length; i++) places[i] = Math.max(places[i], i && places[i - 1] + apartPx);
    for (let i = places.length - 1; i >= 0; i--) places[i] = Math.min(places[i], i + 1 in places ? places[i + 1] - apartPx : widthPx - MARK_PX);
    marks.forEach((mark, i) => (mark.style.left = `${places[i]}px`));
  }
}

const replay = new Replay(JSON.parse(byId("run-data").textContent));
const sampleTimes = replay.run.samples.time_s;
const troubles = replay.run.marks.filter((mark) => mark.kind !== "taken");
const faster = () => RATES.find((rate) => rate > replay.rate);
const keys = {
  " ": () => replay.toggle(),
  arrowright: (event) => replay.jump(event.shiftKey ? replay.timeS + LONG_STEP_S : sampleTimes.find((time) => time > replay.timeS) ?? Infinity),
  arrowleft: (event) => replay.jump(event.shiftKey ? replay.timeS - LONG_STEP_S : sampleTimes.findLast((time) => time < replay.timeS) ?? 0),
  n: () => replay.jumpToBlock(replay.block + (replay.timeS >= replay.blockTimes[replay.block])),
  p: () => replay.jumpToBlock(replay.block - (replay.timeS <= replay.blockTimes[replay.block])),
  t: () => {
    const next = troubles.find((mark) => mark.time_s > replay.timeS) ?? troubles[0];
    if (next) replay.jump(next.time_s, next.block);
  },
  home: () => replay.jump(0),
  end: () => replay.jump(Infinity),
  "+": () => replay.setRate(faster()),
  "=": () => replay.setRate(faster()),
  "-": () => replay.setRate(RATES.findLast((rate) => rate < replay.rate)),
};
const buttons = {
  play: keys[" "],
  next: keys.n,
  previous: keys.p,
  rate: () => replay.setRate(faster() ?? RATES[0]),
  stretch: () => replay.setStretch(replay.stretch * 3),
  shrink: () => replay.setStretch(replay.stretch / 3),
};

document.addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.matches("button, summary")) return; // Space presses those
  event.preventDefault();
  action(event);
});
document.addEventListener("click", (event) => {
  const moment = event.target.closest("[data-time]")?.dataset;
  const plot = event.target.closest(".plot")?.getBoundingClientRect();
  if (moment) replay.jump(Number(moment.time), moment.block);
  if (plot) replay.jump((replay.run.whole_s * (event.clientX - plot.left)) / plot.width);
  buttons[event.target.id]?.();
  // Only the keyboard leaves the focus on a button, so that after a click Space still plays.
  if (event.detail) event.target.closest("button, summary")?.blur();
});
byId("scrub").addEventListener("input", (event) => replay.jump(Number(event.target.value)));
addEventListener("resize", () => replay.setStretch(replay.stretch));
replay.seek(...replay.run.opens_at);
