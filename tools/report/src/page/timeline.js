// The zoomable timeline. Times are in ticks, of which the whole run has `data.ticks`.

/**
 * @typedef {object} Data
 * @property {number} end The run's length in microseconds.
 * @property {number} ticks
 * @property {string[]} activities
 * @property {string[]} places The name of each site.
 * @property {{pe: number, stretches: number[]}[]} rows A stretch is a length, and then a label:
 *   its site times the number of activities, plus its activity.
 */

/** @typedef {{pe: number, ends: number[], labels: number[]}} Row */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @type {Data} */
const data = JSON.parse(element("#timeline-data", HTMLScriptElement).text);
const canvas = element("#timeline canvas", HTMLCanvasElement);
const KINDS = data.activities.length;
const MARGIN = 58;
const AXIS = 20;
const ROW = Math.max(9, Math.min(26, Math.floor(420 / data.rows.length)));
const NARROWEST = 100;

/** @type {Row[]} */
const rows = data.rows.map(({ pe, stretches }) => {
  let end = 0;
  return {
    pe,
    ends: stretches.filter((_, index) => index % 2 === 0).map((length) => (end += length)),
    labels: stretches.filter((_, index) => index % 2 === 1),
  };
});

const view = { start: 0, span: data.ticks };

const plotWidth = () => Math.max(1, canvas.clientWidth - MARGIN);

/** @param {number} x */
const timeAt = (x) => view.start + ((x - MARGIN) / plotWidth()) * view.span;

/**
 * A time, with enough digits to tell it from one that is `scale` away.
 * @param {number} ticks
 * @param {number} scale
 */
function format(ticks, scale = ticks) {
  const time = (ticks / data.ticks) * data.end;
  const [size, unit] = time >= 1e6 ? [1e6, "s"] : time >= 1e3 ? [1e3, "ms"] : [1, "µs"];
  const digits = 3 + (ticks > scale ? Math.ceil(Math.log10(ticks / scale)) : 0);
  return `${Number((time / size).toPrecision(digits))} ${unit}`;
}

/**
 * The index of the stretch that holds a time.
 * @param {Row} row
 * @param {number} time
 */
function stretchAt({ ends }, time) {
  let [low, high] = [0, ends.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ends[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Each column of pixels is shared among the activities by their time in it, so that events too
 * short to see still show in proportion.
 * @param {CanvasRenderingContext2D} context
 * @param {Row} row
 * @param {number} top
 * @param {string[]} colours
 */
function drawRow(context, row, top, colours) {
  const step = view.span / plotWidth();
  let index = stretchAt(row, view.start);
  for (let x = 0; x < plotWidth(); x++) {
    const times = colours.map(() => 0);
    const stop = view.start + (x + 1) * step;
    for (let time = stop - step; index < row.ends.length; time = row.ends[index++]) {
      times[row.labels[index] % KINDS] += Math.min(row.ends[index], stop) - time;
      if (row.ends[index] > stop) break;
    }
    let y = top + ROW - 1;
    times.forEach((time, kind) => {
      if (time <= 0) return;
      const height = (time / step) * (ROW - 1);
      context.fillStyle = colours[kind];
      context.fillRect(MARGIN + x, (y -= height), 1, height);
    });
  }
}

function draw() {
  const height = rows.length * ROW + AXIS;
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  const colours = data.activities.map(
    (_, kind) => getComputedStyle(element(`.legend .a${kind}`, HTMLElement)).backgroundColor,
  );
  rows.forEach((row, index) => drawRow(context, row, index * ROW, colours));

  context.fillStyle = getComputedStyle(canvas).color;
  context.font = `${Math.min(12, ROW)}px system-ui, sans-serif`;
  context.textBaseline = "middle";
  context.textAlign = "right";
  rows.forEach(({ pe }, index) => context.fillText(`PE ${pe}`, MARGIN - 6, (index + 0.5) * ROW));
  context.font = "12px system-ui, sans-serif";
  for (let mark = 0; mark <= 4; mark++) {
    const x = MARGIN + (mark * plotWidth()) / 4;
    context.textAlign = mark === 0 ? "left" : mark === 4 ? "right" : "center";
    context.fillText(format(timeAt(x), view.span), x, height - AXIS / 2);
  }
  const [from, to] = [view.start, view.start + view.span].map((time) => format(time, view.span));
  element("#range", HTMLOutputElement).value = `${from} to ${to}`;
}

/** @param {number} start */
function panTo(start) {
  view.start = Math.max(0, Math.min(data.ticks - view.span, start));
  draw();
}

/**
 * @param {number} factor
 * @param {number} fixed The time that stays where it is.
 */
function zoom(factor, fixed = view.start + view.span / 2) {
  const before = view.span;
  view.span = Math.max(NARROWEST, Math.min(data.ticks, before / factor));
  panTo(fixed - ((fixed - view.start) * view.span) / before);
}

/** @param {PointerEvent} event */
function describe({ offsetX, offsetY }) {
  const row = offsetX < MARGIN ? undefined : rows[Math.floor(offsetY / ROW)];
  const index = row ? stretchAt(row, timeAt(offsetX)) : 0;
  if (!row || index === row.ends.length) return "";
  const label = row.labels[index];
  const length = format(row.ends[index] - (row.ends[index - 1] ?? 0));
  return `PE ${row.pe}: ${data.activities[label % KINDS]} for ${length} at ${data.places[Math.floor(label / KINDS)]}`;
}

/** The time under the pointer while it drags. */
let grabbed = 0;
canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  grabbed = timeAt(event.offsetX);
});
canvas.addEventListener("pointermove", (event) => {
  if (canvas.hasPointerCapture(event.pointerId)) panTo(view.start + grabbed - timeAt(event.offsetX));
  element("#pointed", HTMLOutputElement).value = describe(event);
});
canvas.addEventListener("dblclick", (event) => zoom(4, timeAt(event.offsetX)));
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 200), timeAt(event.offsetX));
});
canvas.addEventListener("keydown", ({ key }) => {
  if (key === "ArrowLeft" || key === "ArrowRight") panTo(view.start + view.span / (key === "ArrowLeft" ? -5 : 5));
  if (key === "+" || key === "-") zoom(key === "+" ? 2 : 0.5);
});
element("#zoom-in", HTMLButtonElement).addEventListener("click", () => zoom(2));
element("#zoom-out", HTMLButtonElement).addEventListener("click", () => zoom(0.5));
element("#zoom-all", HTMLButtonElement).addEventListener("click", () => zoom(1 / data.ticks));
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
