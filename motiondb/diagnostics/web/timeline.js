// The timeline: pieces, joins and misses near the present, above those of the whole motion.

const SHOWN_SECONDS = 20; // more would leave no room for the pieces' names
const GRADES = ["muted", "doubt", "miss"];

class Timeline {
  // `sourceAt` gives the clip's number, whether it is mirrored, and its frame.
  constructor(canvas, data, sourceAt) {
    Object.assign(this, { canvas, data, sourceAt, start: 0, held: false });
    this.seconds = data.frames / data.fps;
    this.span = Math.min(this.seconds, SHOWN_SECONDS);
  }

  timeAt(x) {
    return this.start + this.span * clamp(x / this.canvas.clientWidth, 0, 1);
  }

  draw(frame) {
    const [context, ratio] = cleared(this.canvas), { data } = this, now = frame / data.fps;
    const width = this.canvas.clientWidth;
    // It stays put under a finger, or else a drag would run away.
    if (!this.held) this.start = clamp(now - this.span / 2, 0, this.seconds - this.span);
    const near = (time) => ((time - this.start) / this.span) * width;
    const whole = (time) => (time / this.seconds) * width;
    const bar = (colour, left, right, top, height) => {
      const spare = Math.max(0, 2 - (right - left)) / 2;
      context.fillStyle = colour;
      context.fillRect(left - spare, top, right - left + 2 * spare, height);
    };
    context.scale(ratio, ratio);
    context.font = "11px system-ui, sans-serif";
    const [faint, dark, muted, ...grades] = ["faint", "ink", "muted", ...GRADES].map(ink);
    bar(faint, 0, width, 10, 24);
    data.pieces.forEach((time, index) => {
      const [left, right] = [near(time), near(data.pieces[index + 1] ?? this.seconds)];
      if (right < 0 || left > width) return;
      const [clip, mirrored] = this.sourceAt(Math.ceil(time * data.fps));
      bar(`hsl(${(170 + 137.5 * clip) % 360} 38% 84%)`, left, right, 10, 24);
      const name = data.clips[clip].replace(/^.*\/|\.\w+$/g, "") + (mirrored ? " (m)" : "");
      context.fillStyle = dark;
      if (context.measureText(name).width < Math.min(right, width) - Math.max(left, 0) - 8) {
        context.fillText(name, Math.max(left, 0) + 5, 26);
      }
    });
    const every = [0.1, 0.5, 1, 2, 5, 10].find((s) => (s / this.span) * width > 55) ?? 20;
    for (let tick = Math.ceil(this.start / every); near(tick * every) < width - 34; tick++) {
      bar(faint, near(tick * every), near(tick * every), 41, 11);
      context.fillStyle = muted;
      context.fillText(`${+(tick * every).toFixed(1)} s`, near(tick * every) + 4, 51);
    }
    for (const [a, b] of data.misses) bar(grades[2], near(a) - 2, near(b) + 2, 36, 4);
    for (const [time, grade] of data.joins) {
      bar(grades[grade], near(time) - 0.5, near(time) + 0.5, 10, 24);
      if (grade) bar(grades[grade], near(time) - 3, near(time) + 3, 4, 6);
    }
    context.fillStyle = dark;
    context.textAlign = "center";
    for (const [, time] of data.moments) context.fillText("◆", clamp(near(time), -9, width + 9), 9);
    bar(dark, near(now), near(now), 0, 42);
    if (this.span === this.seconds) return;
    bar(faint, whole(this.start), whole(this.start + this.span), 55, 9);
    for (const [time, grade] of data.joins) {
      if (grade) bar(grades[grade], whole(time), whole(time), 57, 5);
    }
    for (const [a, b] of data.misses) bar(grades[2], whole(a), whole(b), 57, 5);
  }
}
