// Sends what is done in the studio's own HTML to the server, as a verb and its arguments.
(() => {
  let count = 0; // viser passes over a value that is sent twice running
  const settings = () => document.querySelector("#studio-tabs")?.dataset;
  const send = (...words) =>
    window.__viserMutable.sendMessage({
      type: "GuiUpdateMessage",
      uuid: settings().channel,
      updates: { value: JSON.stringify([`${Date.now()}.${count++}`, ...words]) },
    });
  const press = (event) => {
    const button = event.target.closest?.("[data-do]");
    if (button && !event.button) send(...JSON.parse(button.dataset.do));
    return button;
  };
  const follow = (move, release = () => {}) => {
    const gesture = new AbortController(), options = { signal: gesture.signal };
    addEventListener("pointermove", move, options);
    addEventListener("pointerup", (event) => (gesture.abort(), release(event)), options);
    addEventListener("pointercancel", () => gesture.abort(), options);
  };

  function scrub(event, track) {
    const box = track.getBoundingClientRect();
    const seek = ({ clientX }) => send("seek", (clientX - box.left) / box.width);
    seek(event);
    follow(seek);
  }

  function mark(event, picture) {
    const inverse = picture.getScreenCTM().inverse();
    const pixel = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(inverse);
    const joint = event.target.closest("[data-joint]"), start = pixel(event);
    const moved = joint ?? picture.querySelector(".figure");
    const shift = (now) => [pixel(now).x - start.x, pixel(now).y - start.y];
    follow(
      (now) => moved?.setAttribute("transform", `translate(${shift(now)})`),
      (now) => {
        const dragged = Math.hypot(now.clientX - event.clientX, now.clientY - event.clientY) > 2;
        if (!dragged) moved?.removeAttribute("transform");
        if (dragged) send("shift", joint?.dataset.joint ?? "", ...shift(now));
        else if (joint && event.shiftKey) send("unmark", joint.dataset.joint);
        else send("place", start.x, start.y);
      },
    );
  }

  // On the press and not the click, as a playing clip replaces its buttons between the two.
  addEventListener("pointerdown", (event) => {
    if (event.button || press(event)) return;
    const track = event.target.closest?.(".track"), picture = event.target.closest?.("#marking");
    if (track) scrub(event, track);
    if (picture) mark(event, picture);
  });
  // With the focus left on a button, the space bar would press it again.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest?.("[data-do]")) return;
    event.preventDefault();
    document.activeElement?.blur();
  });
  addEventListener("click", (event) => event.detail === 0 && press(event));

  addEventListener("wheel", (event) => {
    const picture = event.target.closest?.("#marking");
    if (!picture) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    send("zoom", Math.exp(-0.003 * Math.max(-100, Math.min(event.deltaY, 100))), x, y);
  });

  // The arrows are viser's, and move the camera.
  const KEYS = { " ": ["play"], ",": ["step", -1], ".": ["step", 1] };
  addEventListener("keydown", (event) => {
    if (event.target.closest?.("input, textarea, button") || !KEYS[event.key]) return;
    event.preventDefault();
    send(...KEYS[event.key]);
  });

  // The server enforces the limit. This only spares the wait.
  addEventListener("change", (event) => {
    const file = event.target.files?.[0];
    if (!file || file.size <= +settings().mostBytes) return;
    event.stopPropagation();
    send("too_large", file.name);
  }, true);
})();
