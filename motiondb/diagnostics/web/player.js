// The player: it unpacks the page's data, and ties the controls to the stage and the timeline.
// Names only ever reach the page through textContent and the canvas.

const byId = (id) => document.getElementById(id);

// The inverse of `_packed` in preview.py: each column in turn, of `rows` values.
async function unpacked(text, rows) {
  const letters = atob(text), packed = new Uint8Array(letters.length);
  for (let at = 0; at < packed.length; at++) packed[at] = letters.charCodeAt(at);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = bytes.length / 4, values = new Int32Array(count);
  for (let at = 0, value = 0, slope = 0; at < count; at++) {
    if (at % rows === 0) value = slope = 0;
    const folded =
      bytes[at] | (bytes[count + at] << 8) | (bytes[2 * count + at] << 16) | (bytes[3 * count + at] << 24);
    slope += (folded >>> 1) ^ -(folded & 1);
    values[at] = value += slope;
  }
  return values;
}

const data = JSON.parse(byId("data").textContent), last = data.frames - 1;
const points = await unpacked(data.points, Math.ceil(last / data.stride) + 1);
const sources = data.sources && (await unpacked(data.sources, data.frames));
const sourceAt = (at) => [0, 1, 2].map((column) => sources[column * data.frames + Math.min(at, last)]);
const stage = new Stage(byId("stage"), data, points);
const timeline = new Timeline(byId("timeline"), data, sourceAt);
const searches = data.searches && new Searches(byId("chosen"), byId("latest"), data.searches);
let frame = 0, clock = null; // while it plays, the fractional frame and when that was

function draw() {
  stage.search = searches?.show(frame / data.fps);
  stage.draw(frame);
  timeline.draw(frame);
  byId("scrub").value = frame;
  byId("frame").textContent = `frame ${frame} · ${(frame / data.fps).toFixed(2)} s`;
  const told = data.moments.filter(([, time]) => Math.abs(time - frame / data.fps) < 0.15);
  const words = told.map(([name]) => `◆ ${name}`);
  if (sources) {
    const [clip, mirrored, own] = sourceAt(frame);
    words.unshift(`${data.clips[clip]}${mirrored ? " mirrored" : ""} · frame ${own}`);
  }
  byId("source").textContent = words.join("\n");
}

function seek(to) {
  play(false);
  frame = clamp(Math.round(to), 0, last);
  draw();
}

function play(on) {
  byId("play").textContent = on ? "Pause" : "Play";
  const own = (clock = on ? { at: frame, time: null } : null);
  if (!on) return;
  requestAnimationFrame(function tick(time) {
    if (clock !== own) return;
    // A hidden tab gets no ticks, and must not leap ahead when it is shown again.
    const seconds = Math.min((time - (own.time ?? time)) / 1000, 0.25);
    own.at = (own.at + seconds * data.fps * byId("speed").value) % data.frames;
    own.time = time;
    frame = Math.floor(own.at);
    draw();
    requestAnimationFrame(tick);
  });
}

function onDrag(element, move, end = () => {}) {
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    move(event, true);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(event, false);
  });
  element.addEventListener("lostpointercapture", end);
}

let grip;
onDrag(stage.canvas, (event, first) => {
  if (!first) {
    stage.yaw -= 0.008 * (event.clientX - grip.clientX);
    stage.pitch = clamp(stage.pitch + 0.008 * (event.clientY - grip.clientY), 0.02, Math.PI / 2);
    draw();
  }
  grip = event;
});
onDrag(
  timeline.canvas,
  (event) => {
    timeline.held = true;
    seek(timeline.timeAt(event.offsetX) * data.fps);
  },
  () => (timeline.held = false),
);
stage.canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the page
  event.preventDefault();
  stage.distance = clamp(stage.distance * Math.exp(clamp(event.deltaY, -20, 20) / 100), 2, 60);
  draw();
}, { passive: false });

byId("scrub").addEventListener("input", (event) => seek(event.target.valueAsNumber));
byId("play").addEventListener("click", () => play(!clock));
byId("above").addEventListener("click", (event) => {
  const above = event.target.classList.toggle("on");
  Object.assign(stage, above ? { pitch: 1.45, distance: 12 } : { pitch: 0.33, distance: 4.6 });
  draw();
});
document.addEventListener("click", (event) => {
  const row = event.target.closest("[data-time]");
  if (!row) return;
  document.querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  seek(row.dataset.time * data.fps);
  byId("preview").scrollIntoView({ block: "nearest" });
  // So that Space now plays it, and does not press the row again.
  byId("scrub").focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, .wide")) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) seek(frame + step * (event.shiftKey ? 10 : 1));
  else if (event.key === " " && !event.target.matches("button")) play(!clock);
  else return;
  event.preventDefault();
});
new ResizeObserver(draw).observe(stage.canvas);
draw();
