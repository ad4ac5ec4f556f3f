// Why a frame of a matched run plays: the search that jumped to it, and the latest one since.

function element(name, kind, ...children) {
  const made = document.createElement(name);
  made.className = kind;
  made.append(...children); // strings stay text
  return made;
}

class Searches {
  constructor(chosen, latest, { rows, clips, why, columns }) {
    Object.assign(this, { chosen, latest, clips, why, columns });
    this.rows = rows.map(([time, reason, jumped, limit, sought, found, playing, candidates]) => ({
      time, reason, jumped, limit, sought, found, playing, candidates,
    }));
  }

  // Gives the latest search at this time.
  show(seconds) {
    const last = Math.max(this.rows.findLastIndex(({ time }) => time <= seconds + 1e-4), 0);
    if (last !== this.shown) {
      const jump = Math.max(this.rows.findLastIndex((row, at) => at <= last && row.jumped), 0);
      this.chosen.replaceChildren(...this.told("Chosen", this.rows[jump]));
      this.latest.replaceChildren(...(jump < last ? this.told("Kept", this.rows[last]) : []));
      this.shown = last;
    }
    return this.rows[last];
  }

  told(verb, { time, reason, jumped, limit, playing, candidates }) {
    const bar = limit === null ? "" : limit <= 0 && !jumped
      ? " What played was near enough."
      : ` A jump had to cost under ${limit.toFixed(2)}.`;
    const head = element("p", "why", element("b", "", `${verb} at ${time.toFixed(2)} s. `), this.why[reason], bar);
    if (!candidates.length) return [head];
    const listed = candidates.map((row, at) => [row, jumped && !at, ""]);
    if (playing) listed.splice(jumped ? listed.length : 0, 0, [playing, !jumped, jumped ? "left " : "playing "]);
    const size = ([, , ...costs]) => costs.reduce((sum, cost) => sum + Math.max(cost, 0), 0);
    const most = Math.max(...listed.map(([row]) => size(row)), 1);
    const heads = ["frame", ...this.columns, "cost"].map((name) => element("th", "", name));
    const rows = listed.map(([[clip, frame, ...costs], won, note]) => {
      const parts = costs.map((cost, column) => {
        const part = element("i", `cost${column}`);
        part.style.width = `${(100 * Math.max(cost, 0)) / most}%`;
        return part;
      });
      const name = [element("small", "", note), element("bdi", "", this.clips[clip]), element("small", "", ` @${frame}`)];
      const total = costs.reduce((sum, cost) => sum + cost);
      const cells = [...costs, total].map((cost) => element("td", "", cost.toFixed(2)));
      return element("tr", won ? "won" : "", element("td", "", ...name, element("span", "bar", ...parts)), ...cells);
    });
    return [head, element("div", "wide", element("table", "costs", element("tr", "", ...heads), ...rows))];
  }
}
