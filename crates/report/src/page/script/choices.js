// The reader's choices. They live in the page's address, so they outlast a reload and can be shared.

import { data, html } from "./dom.js";

function chosenEarlier() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return {};
  }
}

export const choices = {
  hidden: [],
  filter: {},
  sorts: {},
  search: "",
  isLogarithmic: data.isLogarithmic,
  ...chosenEarlier(),
};

let lastActive = 0;
let saving;

function save() {
  history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(choices))}`);
}

export function choose(changes) {
  Object.assign(choices, changes);
  lastActive = Date.now();
  // Browsers limit how often an address may change.
  clearTimeout(saving);
  saving = setTimeout(save, 200);
}

// A file cannot fetch itself, so a page that is being rewritten reloads, while nobody is using it.
// The longer that nobody has rewritten it, the less often it looks.
export function follow({ written, every }) {
  const time = new Date(written).toLocaleTimeString();
  const note = html("span", {}, ` Written at ${time}; this page reloads by itself.`);
  document.getElementById("progress").append(note);
  for (const name of ["pointermove", "pointerdown", "keydown", "scroll"]) {
    addEventListener(
      name,
      () => {
        lastActive = Date.now();
      },
      true,
    );
  }
  const reload = () => {
    const isChoosing = document.activeElement.matches("select, [type=search]");
    const patience = isChoosing || !getSelection().isCollapsed ? 15_000 : 2_000;
    if (Date.now() - lastActive < patience) return setTimeout(reload, 500);
    save();
    sessionStorage.setItem("scroll", scrollY);
    location.reload();
  };
  setTimeout(reload, Math.max(every, Math.min(60_000, (Date.now() - written) / 4)));
}

// For once the page has its full height again.
export function returnToPlace() {
  const place = sessionStorage.getItem("scroll");
  sessionStorage.removeItem("scroll");
  if (place !== null) scrollTo(0, Number(place));
}
