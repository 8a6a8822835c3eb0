// Stepping through one game: its board, the chances so far, and the candidates of each turn.

import { choices, choose } from "./choices.js";
import { data, dot, html, svg, written } from "./dom.js";

const POINTS = { decimals: 3, isSigned: true };
const CHANCE = { decimals: 1, isShare: true };

let unpacking;

async function unpack() {
  const text = atob(document.getElementById("replays").textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(stream).text()).trimEnd().split("\n");
  return { pieces: JSON.parse(lines.pop()), lines };
}

function candidateOf([rank, text, value, win, winsGammon, losesGammon, isShallow]) {
  return { rank, text, value, win, winsGammon, losesGammon, isShallow };
}

function hasBlunder(turn) {
  return turn.isBlunder || turn.isOfferBlunder;
}

// Each turn gets its board in full, as pieces of SVG. tdlab has escaped any text in them.
async function replayNumbered(number) {
  unpacking ??= unpack();
  const { pieces, lines } = await unpacking;
  const replay = JSON.parse(lines[number]);
  let shapes = [];
  for (const turn of replay.turns) {
    const [opening, first, last, ...between] = turn.board;
    const ending = shapes.slice(shapes.length - last);
    shapes = [...shapes.slice(0, first), ...between.map((at) => pieces[at]), ...ending];
    const candidates = turn.choices?.map(candidateOf);
    Object.assign(turn, { opening: pieces[opening], shapes, candidates });
  }
  return replay;
}

// The pieces that the last move has brought to their places are ringed.
function boardOf(turn, before) {
  const earlier = new Set((before ?? turn).shapes);
  const marked = (shape) =>
    earlier.has(shape) ? shape : shape.replace("class='piece'", "class='moved'");
  return `${turn.opening}${turn.shapes.map(marked).join("")}</svg>`;
}

function firstSidesChance({ candidates, played, side }) {
  const chance = candidates?.[played]?.win ?? null;
  return side === 0 || chance === null ? chance : 1 - chance;
}

function chancesOf(turns, cursor) {
  const known = turns
    .map((turn, at) => [at, firstSidesChance(turn)])
    .filter(([, it]) => it !== null);
  if (known.length === 0) return null;
  const last = turns.length - 1;
  const blunder = (turn, at) =>
    hasBlunder(turn) && svg("path", { d: `M${at} 1V0.8`, stroke: "#b3261e", "stroke-width": 2 });
  const points = known.map(([at, chance]) => `${at},${1 - chance}`).join(" ");
  const what = data.game.hasDraws ? "Expected score" : "Chance to win";
  return [
    html(
      "p",
      { class: "note" },
      `${what} of ${data.game.sides[0]} after each move, from 0 to 100%`,
    ),
    svg(
      "svg",
      { class: "chances", viewBox: `0 0 ${last} 1`, preserveAspectRatio: "none" },
      svg("path", { d: `M0 0.5H${last}`, stroke: "#dde1e8" }),
      svg("polyline", { points, fill: "none", stroke: "#596273", "stroke-width": 2 }),
      turns.map(blunder),
      cursor,
    ),
  ];
}

function candidatesOf(turn, judge) {
  const [best] = turn.candidates;
  const names = ["Value"];
  if (best.win !== null) names.push(data.game.hasDraws ? "Score" : "Wins");
  if (best.winsGammon !== null) names.push("Wins gammon", "Loses gammon");
  const row = ({ rank, text, value, win, winsGammon, losesGammon, isShallow }, at) => {
    const chances = [win, winsGammon, losesGammon];
    const figures = chances.slice(0, names.length - 1).map((chance) => written(chance, CHANCE));
    figures.unshift((isShallow ? "≈" : "") + written(value, POINTS));
    return html(
      "tr",
      { class: at === turn.played && "played" },
      html("td", {}, String(rank)),
      html("td", { class: "text" }, text),
      figures.map((figure) => html("td", { class: "number" }, figure)),
    );
  };
  const header = html(
    "tr",
    {},
    html("th"),
    html("th", {}, "Move"),
    names.map((name) => html("th", { class: "number" }, name)),
  );
  return [
    html("table", {}, header, turn.candidates.map(row)),
    html(
      "p",
      { class: "note" },
      `For the side that moves, as judged by ${judge}. The move played is marked.`,
    ),
  ];
}

function accountOf(replay, at) {
  const turn = replay.turns[at];
  const events = turn.events.length > 0 ? `(${turn.events.join(", ")}) ` : "";
  if (turn.move === undefined) {
    return [html("p", {}, events, html("strong", {}, `Result: ${replay.result}.`))];
  }
  const { sides, colours } = data.game;
  const mover =
    sides[turn.side] + (replay.players?.[turn.side] ? ` (${replay.players[turn.side]})` : "");
  const blunder = (is) => (is ? html("span", { class: "blunder" }, " This is a blunder.") : null);
  // An offer that was made is the other side's, and this turn answers it.
  const offerer = sides[turn.isAnswer ? 1 - turn.side : turn.side];
  const offer = [`Before that, for ${offerer}: ${turn.offer}.`, blunder(turn.isOfferBlunder)];
  return [
    html(
      "p",
      {},
      `Turn ${at + 1} of ${replay.turns.length - 1}. ${events}`,
      dot(colours[turn.side]),
      `${mover} plays `,
      html("strong", {}, turn.move),
      turn.isRandom ? ", at random." : ".",
      blunder(turn.isBlunder),
    ),
    turn.offer ? html("p", {}, offer) : "",
    ...(turn.candidates ? candidatesOf(turn, replay.judge) : []),
  ];
}

export function commandLine(command) {
  return html("code", { class: "command" }, command);
}

// An element that shows a replay, at the turn that the reader had reached.
export async function playerOf(number) {
  const replay = await replayNumbered(number);
  const { turns } = replay;
  const last = turns.length - 1;
  const board = html("div", { class: "board" });
  const account = html("div", { class: "candidates", "aria-live": "polite" });
  const cursor = svg("path", { stroke: "#1c2330" });
  const input = () => go(Number(slider.value));
  const slider = html("input", { type: "range", max: last, "aria-label": "Turn", input });
  let at = 0;
  let timer = null;

  function go(wanted) {
    at = Math.max(0, Math.min(last, wanted));
    choose({ turn: at });
    slider.value = at;
    cursor.setAttribute("d", `M${at} 0V1`);
    board.innerHTML = boardOf(turns[at], turns[at - 1]);
    account.replaceChildren(...accountOf(replay, at));
  }

  function playOrPause() {
    const step = () => (at === last || !player.isConnected ? playOrPause() : go(at + 1));
    clearInterval(timer);
    // A game of very many turns, such as a rally, goes faster.
    timer = timer ? null : setInterval(step, last > 300 ? 25 : 700);
    play.textContent = timer ? "Pause" : "Play";
    if (timer && at === last) go(0);
  }

  const play = html("button", { click: playOrPause }, "Play");
  const button = (name, to) => html("button", { click: () => go(to()) }, name);
  const keydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && event.target !== slider) go(at + step);
  };
  const blunderAfter = (from) => turns.findIndex((turn, place) => place > from && hasBlunder(turn));
  const nextBlunder = () => (blunderAfter(at) < 0 ? blunderAfter(-1) : blunderAfter(at));
  const player = html(
    "div",
    { class: "player", tabindex: -1, keydown },
    html(
      "div",
      {},
      board,
      html(
        "div",
        { class: "controls" },
        button("Start", () => 0),
        button("Back", () => at - 1),
        play,
        button("Next", () => at + 1),
        button("End", () => last),
        blunderAfter(-1) >= 0 && button("Next blunder", nextBlunder),
      ),
      slider,
      html("p", { class: "note" }, "Rings mark the pieces that the turn before has moved."),
    ),
    html(
      "div",
      {},
      account,
      chancesOf(turns, cursor),
      replay.notes.map((note) => html("p", { class: "warning" }, note)),
      html("p", { class: "note" }, "This very game in 3D:"),
      commandLine(replay.command),
    ),
  );
  go(choices.turn ?? 0);
  return player;
}
