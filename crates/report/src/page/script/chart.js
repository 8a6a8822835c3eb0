// Lines on two axes, at the size of the screen. The numbers, colours and dashes are all tdlab's.

import { svg } from "./dom.js";

const MARGIN = { left: 62, right: 18, top: 8, bottom: 44 };
const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 6,
});

function scale([from, to], [start, end], isLogarithmic) {
  const [forth, back] = isLogarithmic ? [Math.log10, (x) => 10 ** x] : [Number, Number];
  const slope = (end - start) / (forth(to) - forth(from));
  const place = (value) => start + slope * (forth(value) - forth(from));
  place.inverse = (pixel) => back(forth(from) + (pixel - start) / slope);
  return place;
}

// At most `most` round numbers.
function ticks([from, to], most, isLogarithmic) {
  const rounds = (power) => [1, 2, 5].map((digit) => digit * 10 ** power);
  if (isLogarithmic && to > 8 * from) {
    const powers = Array.from(
      { length: Math.log10(to / from) + 2 },
      (_, at) => at + Math.floor(Math.log10(from)),
    );
    const within = (all) => all.filter((tick) => from <= tick && tick <= to);
    const fine = within(powers.flatMap(rounds));
    return fine.length <= most + 1 ? fine : within(powers.map((power) => 10 ** power));
  }
  const power = Math.floor(Math.log10((to - from) / most));
  const step = [...rounds(power), 10 ** (power + 1)].find((own) => (to - from) / own <= most);
  const first = Math.ceil(from / step);
  return Array.from(
    { length: Math.floor(to / step) - first + 1 },
    (_, at) => (first + at) * step + 0,
  );
}

function extent(values) {
  return values.reduce(
    ([low, high], it) => [Math.min(low, it), Math.max(high, it)],
    [Infinity, -Infinity],
  );
}

// It holds every point in view, and as much of the bands as does not flatten the lines.
function heightsOf(lines, [from, to], metric) {
  const inView = (line) => {
    const within = line.points.filter(({ x }) => from <= x && x <= to);
    const around = [line.points.findLast(({ x }) => x < from), line.points.find(({ x }) => x > to)];
    return within.length > 0 || around.includes(undefined) ? within : around;
  };
  const [low, high] = extent(lines.flatMap(inView).map((point) => point.y));
  if (low > high) return [0, 1];
  const banded = lines.filter((line) => line.hasBand).flatMap(inView);
  const [lowest, highest] = extent(
    banded.flatMap((point) => [point.low ?? low, point.high ?? high]),
  );
  const stretch = (high - low) / 2 || Infinity;
  const bottom = Math.max(Math.min(low, lowest), low - stretch);
  const top = Math.min(Math.max(high, highest), high + stretch);
  const margin = 0.04 * (top - bottom) || 0.01 * Math.abs(top) || 0.01;
  return [
    Math.max(bottom - margin, Math.min(metric.least, low)),
    Math.min(top + margin, Math.max(metric.most, high)),
  ];
}

function widthsOf(lines, zoom, isLogarithmic) {
  const [first, last] = extent(lines.flatMap((line) => line.points.map((point) => point.x)));
  if (first > last) return [1, 10];
  const start = isLogarithmic ? Math.min(first, last / 2) : 0;
  const [from, to] = [Math.max(start, zoom?.from ?? start), zoom?.to ?? last];
  return from < to ? [from, to] : [start, last || 1];
}

function axesOf({ x, y, widths, heights, box }, { metric, xTitle, isLogarithmic }) {
  const text = (attributes, words) =>
    svg("text", { fill: "#596273", "text-anchor": "middle", ...attributes }, words);
  const rule = (d) => svg("path", { d, stroke: "#e4e7ed" });
  const number = (value) => compact.format(value).replace("K", "k").replace("-", "−");
  const across = ticks(widths, Math.max(4, (box.right - box.left) / 90), isLogarithmic).flatMap(
    (tick) => [
      rule(`M${x(tick)} ${box.top}V${box.bottom}`),
      text({ x: x(tick), y: box.bottom + 17, class: "x" }, number(tick)),
    ],
  );
  const up = ticks(heights, (box.bottom - box.top) / 40, false).flatMap((tick) => [
    rule(`M${box.left} ${y(tick)}H${box.right}`),
    text(
      { x: box.left - 6, y: y(tick) + 4, "text-anchor": "end", class: "y" },
      metric.isShare ? `${number(100 * tick)}%` : number(tick),
    ),
  ]);
  return [
    ...across,
    ...up,
    svg("path", {
      d: `M${box.left} ${box.top}V${box.bottom}H${box.right}`,
      stroke: "#596273",
      fill: "none",
    }),
    text({ x: (box.left + box.right) / 2, y: box.bottom + 37, fill: "#1c2330" }, xTitle),
    text(
      { transform: `translate(11 ${(box.top + box.bottom) / 2}) rotate(-90)`, fill: "#1c2330" },
      metric.title,
    ),
  ];
}

export function pathOf({ x, y }, points, height = (point) => point.y) {
  return points.map((point) => `${x(point.x).toFixed(1)},${y(height(point)).toFixed(1)}`).join(" ");
}

export function strokeOf({ colour, dash }, width) {
  return {
    fill: "none",
    stroke: colour,
    "stroke-width": width,
    "stroke-dasharray": dash?.join(" ") ?? null,
  };
}

function bandOf(frame, { curve, points }, opacity) {
  const banded = points.filter((point) => point.low !== null);
  const edges = [
    pathOf(frame, banded, (it) => it.high),
    pathOf(frame, banded.toReversed(), (it) => it.low),
  ];
  return svg("polygon", { class: "band", points: edges.join(" "), fill: curve.colour, opacity });
}

// A circle, a square, a triangle or a diamond; and from marker 4 on, the same but hollow.
export function markOf({ colour }, marker, [x, y]) {
  const paint = marker < 4 ? { fill: colour } : { fill: "#fff", stroke: colour, "stroke-width": 2 };
  const shape = [null, "m-4 -4h8v8h-8z", "m0 -6l6 10h-12z", "m0 -6l6 6l-6 6l-6 -6z"][marker % 4];
  if (!shape) return svg("circle", { cx: x, cy: y, r: 3, ...paint });
  return svg("path", { class: "marker", d: `M${x} ${y}${shape}`, ...paint });
}

function lineOf(frame, { curve, run, points, isBold, marker = 0 }, faintness) {
  const isMean = !run && isBold;
  const stride = Math.ceil((24 * points.length) / (frame.box.right - frame.box.left));
  const dotted = points.length === 1 || (isMean && (stride === 1 || marker > 0));
  const dotAt = (point, at) =>
    at % stride === 0 && markOf(curve, marker, [frame.x(point.x), frame.y(point.y)]);
  const end = points.at(-1);
  const cross = `M${frame.x(end.x) - 4} ${frame.y(end.y) - 4}l8 8m0 -8l-8 8`;
  return svg(
    "g",
    { class: run ? "seed" : "mean", opacity: isMean ? 1 : faintness },
    svg("polyline", { points: pathOf(frame, points), ...strokeOf(curve, isMean ? 2.2 : 1) }),
    dotted ? points.map(dotAt) : null,
    curve.isDropped &&
      !run &&
      svg("path", { class: "dropped", d: cross, stroke: curve.colour, "stroke-width": 2 }),
  );
}

// Gives the picture, and the frame that places a point in it.
export function chartOf(lines, [width, height], view) {
  const box = {
    left: MARGIN.left,
    right: width - MARGIN.right,
    top: MARGIN.top,
    bottom: height - MARGIN.bottom,
  };
  const widths = widthsOf(lines, view.zoom, view.isLogarithmic);
  const heights = heightsOf(lines, widths, view.metric);
  const x = scale(widths, [box.left + 5, box.right - 5], view.isLogarithmic);
  const frame = {
    x,
    y: scale(heights, [box.bottom - 4, box.top + 4], false),
    widths,
    heights,
    box,
  };

  const banded = lines.filter((line) => line.hasBand);
  const rung = (games) =>
    svg("path", { class: "rung", d: `M${x(games)} 0V${height}`, stroke: "#596273" });
  const size = {
    x: box.left,
    y: box.top,
    width: box.right - box.left,
    height: box.bottom - box.top,
  };
  // An inner picture cuts off what lies outside it.
  const plot = svg(
    "svg",
    { ...size, viewBox: Object.values(size).join(" ") },
    view.rungs.map(rung),
    banded.map((line) => bandOf(frame, line, banded.length > 3 ? 0.08 : 0.18)),
    lines
      .toSorted((a, b) => (a.isBold && !a.run) - (b.isBold && !b.run))
      .map((line) => lineOf(frame, line, lines.length > 60 ? 0.2 : 0.45)),
  );
  const label = `${view.metric.title} by ${view.xTitle}`;
  return {
    picture: svg(
      "svg",
      { width, height, role: "img", "aria-label": label },
      axesOf(frame, view),
      plot,
    ),
    plot,
    frame,
  };
}
