// The chart's controls and its legend, and the curves that they leave in view.

import { markOf, strokeOf } from "./chart.js";
import { choices } from "./choices.js";
import { checkbox, data, html, menu, svg } from "./dom.js";
import { idOf } from "./watching.js";

// So many curves are drawn in full. Any others are faint.
export const MOST_BOLD = 8;
const MOST_VALUES_IN_A_MENU = 40;

function hasBothStages() {
  return new Set(data.curves.map((curve) => curve.isTuning)).size > 1;
}

export function chosenMetric() {
  const named = (name) => data.metrics.find((metric) => metric.name === name);
  return named(choices.metric) ?? named(data.metric) ?? data.metrics[0];
}

export function isByTime() {
  return Boolean(choices.isByTime) && data.hasTimes;
}

function curvesOfStage() {
  return data.curves.filter(
    (curve) => !hasBothStages() || curve.isTuning === Boolean(choices.isTuning),
  );
}

// The keys that tell the stage's curves apart, each with the values that it takes there.
function keysOfStage() {
  const isTaken = (name) => (value) => curvesOfStage().some((it) => it.settings[name] === value);
  const keys = data.keys.map(({ name, values }) => ({
    name,
    values: values.filter(isTaken(name)),
  }));
  return keys.filter(({ values }) => values.length > 1 && values.length <= MOST_VALUES_IN_A_MENU);
}

function hasFilters() {
  return curvesOfStage().length > MOST_BOLD;
}

// Those that pass the filters, strongest first.
export function listedCurves() {
  const keys = hasFilters() ? keysOfStage() : [];
  const words = hasFilters() ? choices.search.toLowerCase().split(/\s+/) : [];
  const passes = ({ settings, label }) =>
    keys.every(({ name }) => [undefined, "", settings[name]].includes(choices.filter[name])) &&
    words.every((word) => label.toLowerCase().includes(word));
  return curvesOfStage()
    .filter(passes)
    .sort((a, b) => a.rank - b.rank);
}

export function shownCurves() {
  const listed = listedCurves();
  const only = listed.filter((curve) => idOf(curve) === choices.only);
  return only.length > 0 ? only : listed.filter((curve) => !choices.hidden.includes(idOf(curve)));
}

// Bold curves that would look alike get dots of different shapes.
export function markersOf(shown) {
  const looks = shown.slice(0, MOST_BOLD).map(({ colour, dash }) => `${colour} ${dash}`);
  const markerOf = (look, at) => looks.slice(0, at).filter((other) => other === look).length;
  return new Map(looks.map((look, at) => [shown[at], markerOf(look, at)]));
}

// `change` takes some choices, and draws the chart again.
export function controlsOf(change, buttons) {
  const metrics = data.metrics.map(({ name, title }) => [name, title]);
  const stages = [
    [false, "Confirming runs"],
    [true, "Tuning runs"],
  ];
  const axes = [
    [false, "by games"],
    [true, "by CPU time"],
  ];
  const toggle = (name, text) =>
    checkbox(Boolean(choices[name]), (is) => change({ [name]: is }), text);
  return html(
    "div",
    { class: "controls" },
    hasBothStages() &&
      menu("Runs", stages, Boolean(choices.isTuning), (isTuning) =>
        change({ isTuning, zoom: null, filter: {} }),
      ),
    menu("Metric", metrics, chosenMetric().name, (metric) => change({ metric })),
    data.hasTimes && menu("Axis", axes, isByTime(), (is) => change({ isByTime: is, zoom: null })),
    toggle("isLogarithmic", "Log axis"),
    toggle("hasSeeds", "Each seed"),
    toggle("hasUntrained", "Untrained"),
    buttons,
  );
}

export function filtersOf(change) {
  if (!hasFilters()) return [];
  const filter = ({ name, values }) => {
    const options = [["", `any ${name}`], ...values.map((value) => [value, `${name}=${value}`])];
    const pick = (value) => change({ filter: { ...choices.filter, [name]: value } });
    return menu(name, options, choices.filter[name] ?? "", pick);
  };
  const input = (event) => change({ search: event.target.value });
  const search = {
    type: "search",
    value: choices.search,
    placeholder: "Find by label",
    "aria-label": "Find by label",
    input,
  };
  return [...keysOfStage().map(filter), html("input", search)];
}

// `highlight` takes the curve that the pointer is on, or null.
export function legendOf(change, highlight) {
  const [listed, shown] = [listedCurves(), new Set(shownCurves())];
  const inOrder = hasFilters() ? listed : data.curves.filter((curve) => listed.includes(curve));
  const markers = markersOf([...shown]);
  const entry = (curve) => {
    const id = idOf(curve);
    const show = (isShown) => {
      const isHidden = (own) => (own === curve ? !isShown : !shown.has(own));
      const elsewhere = choices.hidden.filter(
        (other) => !listed.some((own) => idOf(own) === other),
      );
      change({ only: null, hidden: [...elsewhere, ...listed.filter(isHidden).map(idOf)] });
    };
    const sample = svg(
      "svg",
      { width: 44, height: 14 },
      svg("path", { d: "M0 7H36", ...strokeOf(curve, 3) }),
      markers.has(curve) && markOf(curve, markers.get(curve), [36, 7]),
    );
    const isAlone = shown.size === 1 && shown.has(curve);
    const click = () => change(isAlone ? { only: null, hidden: [] } : { only: id });
    return html(
      "li",
      { pointerenter: () => highlight(curve), pointerleave: () => highlight(null) },
      checkbox(shown.has(curve), show, sample, hasFilters() ? `${curve.rank}. ` : "", curve.label),
      listed.length > 1 && html("button", { click }, isAlone ? "all" : "only"),
    );
  };
  return inOrder.map(entry);
}
