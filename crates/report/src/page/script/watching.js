// Choosing the game to watch: one of a list, or one that a checkpoint on a curve has played.

import { choices, choose } from "./choices.js";
import { data, dot, html, least, menu, thousands } from "./dom.js";
import { commandLine, playerOf } from "./player.js";

const panel = document.getElementById("game");

export async function showListedGame() {
  const number = Math.min(choices.number ?? 0, data.titles.length - 1);
  const pick = (chosen) => {
    choose({ number: chosen, turn: 0 });
    showListedGame();
  };
  const games = menu("Game", [...data.titles.entries()], number, pick);
  const player = await playerOf(number);
  panel.replaceChildren(data.titles.length > 1 ? games : "", player);
  player.focus({ preventScroll: true });
}

// Tuning and confirming runs may share a label.
export function idOf(curve) {
  return (curve.isTuning ? "tuning: " : "") + curve.label;
}

// Why a checkpoint has no game here, and how to get one.
function excuse(runs, games) {
  const keeper = runs.find((run) => run.kept.includes(games));
  const which = `the checkpoint after ${thousands(games)} games`;
  if (!keeper) return html("p", { class: "warning" }, `The run's folder has not kept ${which}.`);
  const file = `${String(games).padStart(10, "0")}.safetensors`;
  return html(
    "p",
    { class: "warning" },
    `This page has no game of ${which}. This command writes one:`,
    commandLine(`${keeper.show}/checkpoints/${file} --out game.html`),
  );
}

// Without a seed, the most typical one that has a game stands for the curve.
export async function showChosenGame() {
  const { id, seed, games } = choices.game ?? {};
  const curve = data.curves.find((own) => idOf(own) === id);
  if (!curve) return panel.replaceChildren();
  const runs = curve.runs.filter((run) => !seed || run.seed === seed);
  const replays = runs.flatMap((run) => run.replays.map(([at, number]) => ({ run, at, number })));
  const shown = least(replays, ({ at }) => Math.abs(at - games));
  const run = shown?.run ?? runs[0] ?? curve.runs[0];
  // More seeds may come in while the game is being read.
  if (shown) choose({ game: { id, seed: run.seed, games } });

  const seeds = curve.runs.map((own) => [own.seed, `seed ${own.seed}`]).sort((a, b) => a[0] - b[0]);
  const stops = [...new Set([...run.kept, ...run.replays.map(([at]) => at), shown?.at ?? games])];
  const checkpoints = stops.sort((a, b) => a - b).map((at) => [at, `after ${thousands(at)} games`]);
  const close = () => {
    choose({ game: null });
    showChosenGame();
  };
  const player = shown ? await playerOf(shown.number) : "";
  panel.replaceChildren(
    html("h2", {}, dot(curve.colour), `${curve.label} plays itself`),
    html(
      "div",
      { class: "controls" },
      menu("Seed", seeds, run.seed, (other) => watch(curve, other, shown?.at ?? games)),
      menu("Checkpoint", checkpoints, shown?.at ?? games, (other) => watch(curve, run.seed, other)),
      html("button", { click: close }, "Close"),
    ),
    shown?.at === games ? "" : excuse(runs, games),
    shown && shown.at !== games
      ? html("p", {}, `Here is the nearest, after ${thousands(shown.at)} games.`)
      : "",
    player,
  );
}

export async function watch(curve, seed, games) {
  choose({ game: { id: idOf(curve), seed, games }, turn: 0 });
  await showChosenGame();
  panel.querySelector(".player")?.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}
