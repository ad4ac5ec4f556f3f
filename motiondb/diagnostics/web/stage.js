// The stage: a camera that follows the figure, and the floor with all that lies on it.

const NEAR = 0.25; // of the body's size; nothing nearer to the eye is drawn
const PRINT_SECONDS = 12; // to each side of now, so that laps of one route do not pile up

// A colour of the style sheet.
function ink(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

// Gives a cleared context with a pixel for each of the screen's, and how many those are to one of CSS.
function cleared(canvas) {
  const ratio = Math.min(devicePixelRatio, 2);
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  return [canvas.getContext("2d"), ratio];
}

class Stage {
  constructor(canvas, data, points) {
    Object.assign(this, { canvas, data, points });
    this.yaw = data.heading + 0.95;
    this.pitch = 0.33;
    this.distance = 4.6;
  }

  // Point 0 is the figure's place on the floor, and the others are the ends of its capsules.
  point(index, frame) {
    const { stride, frames, step } = this.data, kept = Math.ceil((frames - 1) / stride) + 1;
    const low = Math.floor(frame / stride), high = Math.min(low + 1, kept - 1);
    const share = (frame - low * stride) / (Math.min(stride, frames - 1 - low * stride) || 1);
    return [0, 1, 2].map((axis) => {
      const row = (3 * index + axis) * kept;
      return step * (this.points[row + low] * (1 - share) + this.points[row + high] * share);
    });
  }

  draw(frame) {
    [this.context, this.ratio] = cleared(this.canvas);
    const { context, data } = this, { width, height } = this.canvas;
    const limbs = data.capsules.map(([a, b, ...rest]) => [
      this.point(a, frame), this.point(b, frame), ...rest,
    ]);
    const heights = limbs.map(([a]) => a[1]);
    // The camera holds its height, unless the body is far from the floor.
    const middle = (Math.min(...heights) + Math.max(...heights)) / 2;
    const [x, , z] = this.point(0, frame);
    this.target = [x, clamp(0.8 * data.size, middle - 0.7 * data.size, middle + 0.7 * data.size), z];
    this.focal = 1.75 * Math.min(height, 1.2 * width);
    context.lineCap = context.lineJoin = "round";
    this.drawGrid();
    this.drawGround(frame);
    this.drawMarks();
    const seen = limbs.filter(([a, b]) => this.visible(a) && this.visible(b));
    this.drawShadow(seen);
    const onScreen = seen.map(([a, b, ra, rb, part]) => {
      const [p, q] = [this.screen(a), this.screen(b)];
      return [p, q, Math.max(ra * p[3], 0.7), Math.max(rb * q[3], 0.7), part];
    });
    paintFigure(context, onScreen, width, height);
    this.drawReaches(frame / data.fps);
  }

  // Rightwards, upwards and away from the eye, in metres.
  view(place) {
    const [x, y, z] = place.map((value, axis) => value - this.target[axis]);
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)], near = x * sin + z * cos;
    const [rise, level] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    const away = this.distance * this.data.size - near * level - y * rise;
    return [x * cos - z * sin, y * level - near * rise, away];
  }

  visible(place) {
    return this.view(place)[2] >= NEAR * this.data.size;
  }

  // x, y and nearness in pixels, and the pixels in a metre there.
  screen(place) {
    const [right, up, away] = this.view(place), scale = this.focal / away;
    const nearness = (-away * this.focal) / (this.distance * this.data.size);
    const { width, height } = this.canvas;
    return [width / 2 + right * scale, height / 2 - up * scale, nearness, scale];
  }

  // Strokes each list of [x, z] on the floor, without what lies behind the eye.
  stroke(lines, colour, pixels, dashes = []) {
    const { context } = this, near = NEAR * this.data.size;
    context.beginPath();
    for (const line of lines) {
      let joined = false;
      for (let index = 1; index < line.length; index++) {
        const ends = [line[index - 1], line[index]].map(([x, z]) => [x, 0, z]);
        const away = ends.map((end) => this.view(end)[2]);
        if (Math.max(...away) <= near) continue;
        const share = (near - away[0]) / (away[1] - away[0]);
        const cut = ends[0].map((value, axis) => value + share * (ends[1][axis] - value));
        const [a, b] = ends.map((end, which) => this.screen(away[which] < near ? cut : end));
        if (!joined) context.moveTo(a[0], a[1]);
        context.lineTo(b[0], b[1]);
        joined = away[1] >= near;
      }
    }
    context.setLineDash(dashes.map((length) => length * this.ratio));
    Object.assign(context, { strokeStyle: colour, lineWidth: pixels * this.ratio });
    context.stroke();
    context.setLineDash([]);
  }

  drawGrid() {
    const reach = Math.max(this.distance * 1.8, 7) * this.data.size;
    const cell = 10 ** Math.ceil(Math.log10(reach / 40)), count = Math.ceil(reach / cell);
    const [x, z] = [0, 2].map((axis) => Math.round(this.target[axis] / cell) * cell);
    const rings = Array.from({ length: 8 }, () => []);
    for (let i = -count; i <= count; i++) {
      for (let j = -count; j <= count; j++) {
        const [a, b] = [x + i * cell, z + j * cell];
        const far = Math.hypot(a + cell / 2 - this.target[0], b + cell / 2 - this.target[2]) / reach;
        rings[Math.floor(far * rings.length)]?.push([[a + cell, b], [a, b], [a, b + cell]]);
      }
    }
    rings.forEach((lines, ring) => {
      this.context.globalAlpha = 1 - ring / rings.length;
      this.stroke(lines, ink("grid"), 1);
    });
    this.context.globalAlpha = 1;
  }

  drawGround(frame) {
    const { context, data } = this, now = frame / data.fps;
    for (const { name, outline } of data.obstacles) {
      if (outline.every(([x, z]) => this.visible([x, 0, z]))) {
        context.beginPath();
        for (const [x, z] of outline) context.lineTo(...this.screen([x, 0, z]).slice(0, 2));
        context.fillStyle = ink("shadow");
        context.fill();
      }
      this.stroke([outline], ink("muted"), 2);
      const [x, z] = [0, 1].map((axis) => outline.reduce((sum, at) => sum + at[axis], 0));
      this.label(name, [x / outline.length, 0, z / outline.length], 4);
    }
    const course = [], every = Math.ceil(data.fps / 15), reach = PRINT_SECONDS * data.fps;
    const first = Math.max(0, Math.floor((frame - reach) / every) * every);
    for (let at = first; at < Math.min(frame + reach, data.frames + every - 1); at += every) {
      const [x, , z] = this.point(0, Math.min(at, data.frames - 1));
      course.push([x, z]);
    }
    this.stroke([course], ink("result"), 2);
    this.stroke([data.path], ink("ink"), 1.5, [6, 6]);
    if (this.search) {
      const [x, , z] = this.point(0, Math.min(Math.round(this.search.time * data.fps), data.frames - 1));
      const from = (path) => [[[x, z], ...path.map(([u, v]) => [x + u, z + v])]];
      this.stroke(from(this.search.found), ink("doubt"), 3);
      this.stroke(from(this.search.sought), ink("ink"), 1.5, [6, 6]);
    }
    const colours = [ink("left"), ink("right")];
    for (const [side, time, ...soles] of data.prints) {
      if (Math.abs(time - now) > PRINT_SECONDS) continue;
      context.globalAlpha = time <= now ? 0.4 : 0.15;
      for (const [x, z, u, v] of [soles.slice(0, 4), soles.slice(4)]) {
        if (!this.visible([x, 0, z]) || !this.visible([u, 0, v])) continue;
        context.beginPath();
        this.patch([x, 0, z], [u, 0, v], 0.04 * data.size, 0.045 * data.size);
        context.fillStyle = colours[side];
        context.fill();
      }
    }
    context.globalAlpha = 1;
  }

  // Adds the outline of a capsule's shadow, which lies flat on the floor.
  patch(a, b, ra, rb) {
    const heading = Math.atan2(b[2] - a[2], b[0] - a[0]);
    for (let corner = 0; corner < 14; corner++) {
      const [end, radius] = corner < 7 ? [b, rb] : [a, ra];
      const angle = heading + (Math.PI * (corner - 3 - (corner >= 7))) / 6;
      const [x, y] = this.screen([
        end[0] + radius * Math.cos(angle), 0, end[2] + radius * Math.sin(angle),
      ]);
      if (corner) this.context.lineTo(x, y);
      else this.context.moveTo(x, y);
    }
    this.context.closePath();
  }

  drawShadow(limbs) {
    const cast = ([x, y, z]) => [x + 0.25 * y, 0, z - 0.2 * y];
    this.context.beginPath();
    for (const [a, b, ra, rb] of limbs) {
      if (this.visible(cast(a)) && this.visible(cast(b))) this.patch(cast(a), cast(b), ra, rb);
    }
    this.context.fillStyle = ink("shadow");
    this.context.fill();
  }

  drawMarks() {
    const { data } = this;
    for (const { name, place: [x, z], heading } of data.marks) {
      const ray = (angle, length) => [
        x + length * data.size * Math.sin(angle), z + length * data.size * Math.cos(angle),
      ];
      const lines = [Array.from({ length: 25 }, (_, at) => ray((at * Math.PI) / 12, 0.18))];
      if (heading !== null) {
        const tip = ray(heading, 0.55);
        lines.push([ray(heading, 0.18), tip], [ray(heading - 0.2, 0.42), tip, ray(heading + 0.2, 0.42)]);
      }
      this.stroke(lines, ink("ink"), 1.5);
      this.label(name, [x, 0, z], 30);
    }
  }

  drawReaches(now) {
    const { context, data } = this;
    for (const { name, time, position } of data.reaches) {
      if (!this.visible(position)) continue;
      const [x, y, , scale] = this.screen(position);
      context.globalAlpha = Math.abs(time - now) < 1 ? 1 : 0.45;
      context.beginPath();
      context.arc(x, y, Math.max(0.05 * data.size * scale, 3), 0, 2 * Math.PI);
      Object.assign(context, { strokeStyle: ink("ink"), lineWidth: 2 * this.ratio });
      context.stroke();
      this.label(name, position, -16);
      context.globalAlpha = 1;
    }
  }

  label(text, place, drop) {
    if (!this.visible(place)) return;
    const [x, y] = this.screen(place), font = `${12 * this.ratio}px system-ui, sans-serif`;
    Object.assign(this.context, { font, textAlign: "center", fillStyle: ink("ink") });
    Object.assign(this.context, { strokeStyle: "white", lineWidth: 3 * this.ratio });
    this.context.strokeText(text, x, y + drop * this.ratio, 200 * this.ratio);
    this.context.fillText(text, x, y + drop * this.ratio, 200 * this.ratio);
  }
}
