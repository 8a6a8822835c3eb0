// Tables that sort by any column.

import { choices, choose } from "./choices.js";
import { html } from "./dom.js";

const alphabet = new Intl.Collator("en", { numeric: true });

// The number that a cell starts with, as in "+0.25 to +0.31", "<0.001" or "1,200 s".
function numberIn(cell) {
  if (cell.className === "text") return Number.NaN;
  const number = Number.parseFloat(cell.textContent.replace(/[,<>]/g, ""));
  return cell.textContent.startsWith("<") ? 0.999 * number : number;
}

// Cells with no number come last, whichever way the numbers go.
function compareCells(a, b, direction) {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (Number.isNaN(x) !== Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  return (
    direction * (x - y || (Number.isNaN(x) ? alphabet.compare(a.textContent, b.textContent) : 0))
  );
}

export function letSort(table) {
  const title = table.closest("section").querySelector("h2").textContent;
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const sort = () => {
    const { name, direction } = choices.sorts[title] ?? {};
    const column = headers.findIndex((header) => header.textContent === name);
    if (column < 0) return;
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const order = (a, b) => compareCells(a.cells[column], b.cells[column], direction);
    table.tBodies[0].append(...rows.toSorted(order));
  };
  for (const header of headers) {
    const name = header.textContent;
    const click = () => {
      const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      choose({ sorts: { ...choices.sorts, [title]: { name, direction } } });
      sort();
    };
    header.replaceChildren(html("button", { click, title: "Sort" }, name));
  }
  sort();
}
