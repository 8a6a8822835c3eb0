// The learning curves: what is drawn, what the pointer is on, and zooming.

import { chartOf, pathOf, strokeOf } from "./chart.js";
import { choices, choose } from "./choices.js";
import {
  chosenMetric,
  controlsOf,
  filtersOf,
  isByTime,
  legendOf,
  MOST_BOLD,
  markersOf,
  shownCurves,
} from "./controls.js";
import { data, dot, html, least, svg, thousands, written } from "./dom.js";
import { watch } from "./watching.js";

// A drag of fewer pixels is a click.
const LEAST_DRAG = 8;

const chart = html("div", { class: "chart" });
const tip = html("div", { class: "tip", hidden: true });
const legend = html("ul", { class: "legend" });
const filters = html("div", { class: "controls" });
const caption = html("p", { class: "note" });
const showAll = html("button", { click: () => change({ zoom: null }) }, "Zoom out");
// The lines, the frame that places them, and a layer for what follows the pointer.
let drawn;
let dragStart = null;

// Only a bold curve has a marker.
function linesOf(curve, marker, hasBand, column) {
  const isBold = marker !== undefined;
  const mean = ([games, seconds, y, low, high, seeds]) => ({ games, seconds, y, low, high, seeds });
  const lines = [{ curve, isBold, marker, hasBand, points: curve.means[column].map(mean) }];
  for (const run of choices.hasSeeds ? curve.runs : []) {
    const point = (games, at) => ({
      games,
      seconds: run.seconds[at],
      y: run.values[column][at],
      low: null,
    });
    lines.push({ curve, run, isBold, points: run.games.map(point) });
  }
  return lines;
}

function linesInView(metric) {
  const column = data.metrics.indexOf(metric);
  const shown = shownCurves();
  const hasBands = shown.length <= MOST_BOLD && !choices.hasSeeds;
  const markers = markersOf(shown);
  const lines = shown.flatMap((curve) => linesOf(curve, markers.get(curve), hasBands, column));
  // The untrained network would flatten everything after it.
  const hasUntrained = choices.hasUntrained || lines.every((line) => line.points.length <= 3);
  const isDrawn = ({ games, x, y }) =>
    y !== null && (games > 0 || hasUntrained) && (x > 0 || !choices.isLogarithmic);
  for (const line of lines) {
    const placed = line.points.map((point) => ({
      ...point,
      x: isByTime() ? point.seconds : point.games,
    }));
    line.points = placed.filter(isDrawn);
  }
  return lines.filter((line) => line.points.length > 0);
}

function captionOf(metric, rungs) {
  const shown = shownCurves();
  const ranking = data.metrics.find(({ name }) => name === data.metric) ?? metric;
  const by = ranking === metric ? "" : `, by “${ranking.title}”,`;
  return [
    shown.length === 0 && "No curve is left to show.",
    "Lines are means over the seeds.",
    shown.length > MOST_BOLD
      ? `The best ${MOST_BOLD} of these ${shown.length}${by} are bold; show fewer to see bands.`
      : !choices.hasSeeds && "Bands are their 95% intervals.",
    choices.hasSeeds && "The seeds are drawn thin.",
    rungs.length > 0 && "Upright lines are rungs.",
    shown.some((curve) => curve.isDropped) && "A cross marks where tuning dropped a setting.",
    metric.note,
    isByTime() && data.timeNote,
    "Click a point to see a game, or drag to zoom.",
  ]
    .filter(Boolean)
    .join(" ");
}

function draw() {
  const metric = chosenMetric();
  const lines = linesInView(metric);
  const rungs = !isByTime() && lines[0]?.curve.isTuning ? data.rungs : [];
  const unit = isByTime() ? "Training time (CPU seconds)" : "Training games";
  const xTitle = unit + (choices.isLogarithmic ? ", log scale" : "");
  const view = { metric, xTitle, rungs, zoom: choices.zoom, isLogarithmic: choices.isLogarithmic };
  // With its legend, it should fit on the first screen.
  const room = innerHeight - (chart.getBoundingClientRect().top + scrollY) - 90;
  const height = Math.round(Math.max(280, Math.min(room, 560, 0.9 * chart.clientWidth)));
  const { picture, plot, frame } = chartOf(lines, [chart.clientWidth, height], view);
  drawn = { lines, frame, metric, layer: plot.appendChild(svg("g")) };
  tip.hidden = true;
  chart.replaceChildren(picture, tip);
  caption.textContent = captionOf(metric, rungs);
  showAll.disabled = !choices.zoom;
}

function list() {
  legend.replaceChildren(...legendOf(change, highlight));
  legend.classList.toggle("long", legend.childElementCount > MOST_BOLD);
}

function change(changes) {
  choose(changes);
  if ("isTuning" in changes) filters.replaceChildren(...filtersOf(change));
  // The list is made anew, and a reader at the keyboard must not lose their place in it.
  const inputs = () => [...legend.querySelectorAll("input, button")];
  const focus = inputs().indexOf(document.activeElement);
  list();
  inputs()[focus]?.focus({ preventScroll: true });
  draw();
}

function thickened({ curve, points }) {
  return svg("polyline", { points: pathOf(drawn.frame, points), ...strokeOf(curve, 4) });
}

function highlight(curve) {
  drawn.layer.replaceChildren(
    ...drawn.lines.filter((line) => line.curve === curve && !line.run).map(thickened),
  );
}

function placeOf(event) {
  const { left, top } = chart.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function nearestTo([across, down]) {
  const { x, y, widths } = drawn.frame;
  const all = drawn.lines.flatMap((line) => line.points.map((point) => ({ line, point })));
  const inView = all.filter(({ point }) => widths[0] <= point.x && point.x <= widths[1]);
  return least(inView, ({ point }) => Math.hypot(x(point.x) - across, y(point.y) - down));
}

function readingOf({ curve, run }, point, isNearest) {
  const show = (value) => written(value, drawn.metric);
  const band = point.low === null ? "" : `${show(point.low)} to ${show(point.high)}, `;
  const seeds = run ? `seed ${run.seed}` : `${point.seeds} seed${point.seeds === 1 ? "" : "s"}`;
  const time = data.hasTimes ? `, ${Number(point.seconds.toPrecision(3))} s of CPU time` : "";
  const more = ` (${band}${seeds}${time})`;
  return html(
    "div",
    {},
    dot(curve.colour),
    html(isNearest ? "strong" : "span", {}, `${curve.label}: ${show(point.y)}`),
    more,
  );
}

// The nearest point, and the bold curves after as many games.
function pointAt([across, down]) {
  const { line, point } = nearestTo([across, down]) ?? {};
  tip.hidden = !line;
  if (!line) return;
  const { x, y } = drawn.frame;
  drawn.layer.replaceChildren(
    thickened(line),
    svg("circle", {
      cx: x(point.x),
      cy: y(point.y),
      r: 6,
      fill: line.curve.colour,
      stroke: "#fff",
    }),
  );
  const alike = drawn.lines.filter((other) => other === line || (other.isBold && !other.run));
  const readings = alike.map((other) => [
    other,
    other.points.find(({ games }) => games === point.games),
  ]);
  const rows = readings.filter(([, own]) => own).sort((a, b) => b[1].y - a[1].y);
  tip.replaceChildren(
    `After ${thousands(point.games)} games`,
    ...rows.map(([other, own]) => readingOf(other, own, other === line)),
  );
  const beside = (at, size, room) => Math.max(0, at + size + 16 < room ? at + 16 : at - size - 16);
  tip.style.left = `${beside(across, tip.offsetWidth, chart.clientWidth)}px`;
  tip.style.top = `${beside(down, tip.offsetHeight, chart.clientHeight)}px`;
}

function isDragged(across) {
  return dragStart !== null && Math.abs(across - dragStart) >= LEAST_DRAG;
}

function followPointer(event) {
  const [across, down] = placeOf(event);
  if (!isDragged(across)) return pointAt([across, down]);
  const [x, width] = [Math.min(across, dragStart), Math.abs(across - dragStart)];
  tip.hidden = true;
  drawn.layer.replaceChildren(
    svg("rect", { x, width, height: chart.clientHeight, fill: "#1c233022" }),
  );
}

// A zoom that reaches the end keeps up with it as the curves grow.
function zoomBetween(...pixels) {
  const { x, widths } = drawn.frame;
  const [from, to] = pixels.map(x.inverse).sort((a, b) => a - b);
  change({ zoom: { from, to: to < widths[1] ? to : (choices.zoom?.to ?? null) } });
}

function letGo(event) {
  const place = placeOf(event);
  const nearest = dragStart !== null && nearestTo(place);
  if (isDragged(place[0])) zoomBetween(dragStart, place[0]);
  else if (nearest) {
    pointAt(place);
    watch(nearest.line.curve, nearest.line.run?.seed, nearest.point.games);
  }
  dragStart = null;
}

function watchTheBest() {
  const [best] = drawn.lines;
  if (best) watch(best.curve, null, best.points.at(-1).games);
}

export function explore() {
  const zoomIn = () =>
    zoomBetween((drawn.frame.box.left + drawn.frame.box.right) / 2, chart.clientWidth);
  const buttons = [
    html("button", { click: zoomIn }, "Zoom in on the end"),
    showAll,
    html("button", { click: watchTheBest }, "Watch a game"),
  ];
  filters.append(...filtersOf(change));
  document
    .getElementById("explorer")
    .append(controlsOf(change, buttons), filters, chart, legend, caption);
  chart.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    [dragStart] = placeOf(event);
    chart.setPointerCapture(event.pointerId);
  });
  chart.addEventListener("pointermove", followPointer);
  chart.addEventListener("pointerup", letGo);
  chart.addEventListener("pointercancel", () => {
    dragStart = null;
  });
  chart.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "touch") return;
    tip.hidden = true;
    highlight(null);
  });
  list();
  draw();
  let width = chart.clientWidth;
  new ResizeObserver(() => {
    if (width !== chart.clientWidth) requestAnimationFrame(draw);
    width = chart.clientWidth;
  }).observe(chart);
}
