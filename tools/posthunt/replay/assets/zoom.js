// The span of time that the plots show. It follows the cursor, and changing it never moves the replay.
"use strict";

const SHORTEST_SPAN_S = 1;

class Zoom {
  constructor(replay, range, resetButton) {
    this.replay = replay;
    this.range = range;
    this.wholeS = range.end;
    this.beforeTapS = replay.timeS;
    range.change.connect(() => (resetButton.disabled = range.end - range.start >= this.wholeS));
  }

  show(middleS, spanS) {
    const start = Math.min(Math.max(middleS - spanS / 2, 0), this.wholeS - spanS);
    this.range.setv({ start, end: start + spanS });
  }

  follow(timeS) {
    const { start, end } = this.range;
    if (timeS < start || timeS > end) this.show(timeS, end - start);
  }

  zoomIn() {
    this.show(this.replay.timeS, Math.max((this.range.end - this.range.start) / 3, SHORTEST_SPAN_S));
  }

  reset() {
    this.show(0, this.wholeS);
  }

  tap(timeS) {
    this.beforeTapS = this.replay.timeS;
    this.replay.seek(timeS);
  }

  // Its first half has already arrived as a tap.
  doubleTap() {
    this.replay.seek(this.beforeTapS);
    this.reset();
  }
}
