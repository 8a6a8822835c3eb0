// Making elements, and writing numbers. Text only ever becomes a text node here, so it stays text.

export const data = JSON.parse(document.getElementById("data").textContent);

// Attributes that are functions listen for the event of their name. Null and false are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// `options` are pairs of a value and its text.
export function menu(name, options, chosen, choose) {
  const option = ([value, text]) => html("option", { value, selected: value === chosen }, text);
  const change = (event) => choose(options[event.target.selectedIndex][0]);
  return html("select", { "aria-label": name, change }, options.map(option));
}

export function checkbox(isChecked, choose, ...label) {
  const change = (event) => choose(event.target.checked);
  return html("label", {}, html("input", { type: "checkbox", checked: isChecked, change }), label);
}

export function dot(colour) {
  return html("i", { class: "dot", style: `background:${colour}` });
}

export function thousands(number) {
  return number.toLocaleString("en-US");
}

// As the tables have it. A value that is too small for its decimals keeps three digits.
export function written(value, { decimals, isShare, isSigned }) {
  const number = isShare ? 100 * value : value;
  const rounded = Number(number.toFixed(decimals));
  const isLost = rounded === 0 && number !== 0 && !isSigned;
  const digits = isLost ? number.toPrecision(3) : rounded.toFixed(decimals);
  return (isSigned && rounded >= 0 ? "+" : "") + digits + (isShare ? "%" : "");
}

export function least(items, measure) {
  let [best, bound] = [undefined, Number.POSITIVE_INFINITY];
  for (const item of items) {
    const own = measure(item);
    if (own < bound) [best, bound] = [item, own];
  }
  return best;
}
