import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { folder, middleOf, open, read, TDLAB, TINY, tdlab, write } from "./sandbox.js";

const PAGE = "plots/two/report.html";
write("two.toml", `${TINY}seeds = 3\nsweep.learner.lambda = [0.1, 0.9]`);
tdlab("run", "two.toml");

const count = (page, selector) => page.locator(`.chart ${selector}`).count();
const ticks = (page, axis) => page.locator(`.chart text.${axis}`).allTextContents();
const dots = (page, line) => page.locator(".chart .mean").nth(line).locator("circle");

for (const width of [1280, 390]) {
  for (const javaScriptEnabled of [true, false]) {
    test(`the answer and the curves fill the first screen at ${width}, scripts ${javaScriptEnabled}`, async () => {
      const page = await open(PAGE, { viewport: { width, height: 760 }, javaScriptEnabled });
      assert.match(await page.locator(".answer strong").innerText(), /^\d\.\d{3} points a game/);
      const curves = page.locator(".chart > svg, figure svg").locator("visible=true").first();
      const box = await curves.boundingBox();
      assert.ok(box.y + box.height <= 760 && box.width > 0.85 * width, JSON.stringify(box));
      for (const text of await page.locator("svg text").locator("visible=true").all()) {
        const { width: across, height } = await text.boundingBox();
        assert.ok(Math.max(across, height) >= 12, await text.textContent());
      }
      for (const cell of await page.locator("td, p").locator("visible=true").all()) {
        const { x, width: own } = await cell.boundingBox();
        assert.ok(x + own <= width, await cell.textContent());
      }
    });
  }
}

test("checkpoints at doublings open on a logarithmic axis", async () => {
  tdlab("run", "two.toml", "--set", "name=log", "--set", "evaluation.spacing=log");
  const page = await open("plots/log/report.html");
  assert.ok(await page.getByLabel("Log axis").isChecked());
  const [at20, at40, at80] = await Promise.all((await dots(page, 0).all()).map(middleOf));
  assert.ok(Math.abs(at80[0] - 2 * at40[0] + at20[0]) < 1);
});

test("hovering gives the numbers of curves.csv", async () => {
  const page = await open(PAGE);
  await page.mouse.move(...(await middleOf(dots(page, 0).nth(1))));
  const tip = await page.locator(".tip").innerText();
  assert.match(tip, /^After 40 games/);
  const rows = read("plots/two/curves.csv")
    .split("\n")
    .map((row) => row.split(","));
  const points = rows.filter((row) => row[2] === "points/pubeval" && row[3] === "40");
  assert.equal(points.length, 2);
  for (const [label, , , , , seeds, ...figures] of points) {
    const [mean, low, high] = figures.map((it) => (it < 0 ? "" : "+") + Number(it).toFixed(3));
    assert.ok(tip.includes(`${label}: ${mean} (${low} to ${high}, ${seeds} seeds`), tip);
  }
});

test("curves are hidden, singled out and split into seeds", async () => {
  const page = await open(PAGE);
  const colours = () =>
    page
      .locator(".chart .mean polyline")
      .evaluateAll((all) => all.map((it) => it.getAttribute("stroke")));
  await page.getByLabel("lambda=0.1").uncheck();
  assert.deepEqual(await colours(), ["#d55e00"]);
  await page.getByRole("button", { name: "only" }).first().click();
  assert.deepEqual(await colours(), ["#0072b2"]);
  await page.getByLabel("Each seed").check();
  assert.deepEqual([await count(page, ".seed"), await count(page, ".band")], [3, 0]);
  await page.getByRole("button", { name: "all", exact: true }).click();
  assert.equal(await count(page, ".seed"), 6);
});

test("the metric and the axis change, and the end is zoomed in on", async () => {
  const page = await open(PAGE);
  await page.getByLabel("Metric").selectOption("win_rate/pubeval");
  for (const tick of await ticks(page, "y")) assert.match(tick, /^[\d.]+%$/);
  await page.getByLabel("Log axis").check();
  const [at20, at40, , at80] = await Promise.all((await dots(page, 0).all()).map(middleOf));
  assert.ok(Math.abs(at80[0] - 2 * at40[0] + at20[0]) < 1);
  await page.getByLabel("Log axis").uncheck();
  await page.getByRole("button", { name: "Zoom in on the end" }).click();
  const zoomed = (await ticks(page, "x")).map(Number);
  assert.ok(zoomed[0] >= 40 && zoomed.at(-1) === 80, zoomed);
  await page.getByRole("button", { name: "Zoom out" }).click();
  await page.mouse.move(300, 400);
  await page.mouse.down();
  await page.mouse.move(700, 400);
  await page.mouse.up();
  assert.ok((await ticks(page, "x")).every((tick) => tick > 10 && tick < 50));
  await page.getByLabel("Axis", { exact: true }).selectOption({ label: "by CPU time" });
  assert.ok((await ticks(page, "x")).every((tick) => tick < 10));
});

test("a click on a checkpoint shows the game that its command opens", async () => {
  const page = await open(PAGE);
  await page.mouse.click(...(await middleOf(dots(page, 0).nth(2))));
  const command = await page.locator(".player .command").innerText();
  const [, file] = command.match(/^tdlab view '(.*\/games\/0000000060-1\.json)'$/);
  const { moves } = tdlab("show", file).games[0];
  for (const turn of [0, 1, 2]) {
    assert.equal(await page.locator(".candidates strong").innerText(), moves[2 * turn + 1]);
    assert.match(await page.locator(".played").innerText(), /^1\s.*[+-]\d\.\d{3}\s+[\d.]+%/);
    assert.ok((await page.locator(".board circle:is(.piece, .moved)").count()) >= 28);
    await page.keyboard.press("ArrowRight");
  }
  await page.getByRole("button", { name: "End", exact: true }).click();
  assert.match(await page.locator(".candidates").innerText(), /Result: (White|Black) won/);
});

test("in a sweep of hundreds, tables sort and any curve is found by its settings", async () => {
  const alphas = Array.from({ length: 20 }, (_, at) => (at + 1) / 100);
  const lambdas = Array.from({ length: 10 }, (_, at) => at / 10);
  const sweep = `[sweep.learner]\nalpha = [${alphas}]\nlambda = [${lambdas}]`;
  write("many.toml", `${TINY.replace("80", "20")}output.recorded_games = 1\n${sweep}`);
  tdlab("run", "many.toml");
  const page = await open("plots/many/report.html");
  assert.equal(await count(page, ".mean"), 200);
  await page.getByLabel("lambda", { exact: true }).selectOption("0.3");
  assert.equal(await count(page, ".mean"), 20);
  await page.getByLabel("Find by label").fill("alpha=0.17");
  assert.match(await page.locator(".legend").innerText(), /^\s*\d+\. alpha=0.17, lambda=0.3\s*$/);

  const table = page.locator(".rows").first();
  await table.getByRole("button", { name: "Mean" }).click();
  const means = (await table.locator("[data-column=Mean]").allTextContents()).map(Number);
  assert.ok(means[0] < means[199] && means.every((mean, at) => at === 0 || means[at - 1] <= mean));
});

test("the tuning runs show their rungs, and what was dropped", async () => {
  const tuning = "confirm = { tune = 'learner.alpha', seeds = [7], rungs = [20, 40], keep = 0.5 }";
  write("halved.toml", `${TINY}${tuning}\nsweep.learner.alpha = [0.01, 0.03, 0.1, 0.3]`);
  tdlab("run", "halved.toml");
  const page = await open("plots/halved/report.html");
  await page.getByLabel("Runs").selectOption({ label: "Tuning runs" });
  assert.deepEqual([await count(page, ".rung"), await count(page, ".dropped")], [2, 3]);
});

test("users' text stays text", async () => {
  const label = '</script><img src=x onerror=alert(1)> `a` "b" &amp; <!--';
  const variants = `[[variants]]\nlabel = '${label}'\n[[variants]]\nlearner.alpha = 0.2`;
  write("odd.toml", `name = "<b>$(a) 'c'"\n${TINY}${variants}`);
  tdlab("run", "odd.toml");
  const page = await open("plots/<b>$(a) 'c'/report.html");
  await page.getByRole("button", { name: "only" }).first().click();
  await page.mouse.click(...(await middleOf(dots(page, 0).first())));
  await page.locator(".player").waitFor();
  await page.mouse.move(...(await middleOf(dots(page, 0).last())));
  for (const place of [".answer", ".legend", ".tip", "#game h2", ".rows >> nth=0"]) {
    assert.ok((await page.locator(place).textContent()).includes(label), place);
  }
  assert.equal(await page.locator("img, b").count(), 0);

  write("odd.pgn", `[White "${label.replaceAll('"', "")}"]\n1. e4 e5 2. Ke2 *`);
  tdlab("show", "odd.pgn", "--out", "odd.html");
  const game = await open("odd.html");
  assert.match(await game.locator(".candidates").innerText(), /<img src=x .* plays e4/);
});

test("it follows an experiment to its verdict, and keeps the reader's choices", async () => {
  write("live.toml", `${TINY}seeds = 2\nsweep.learner.lambda = [0.1, 0.9]`);
  tdlab("run", "live.toml", "--only", "0");
  const watcher = spawn(TDLAB, ["report", "live.toml", "--watch"], {
    cwd: folder,
    timeout: 120_000,
  });
  const ending = once(watcher, "exit");
  while (!existsSync(join(folder, "plots/live/report.html")) && watcher.exitCode === null)
    await sleep(50);
  const page = await open("plots/live/report.html");
  assert.match(await page.locator(".answer").innerText(), /no verdict/);
  await page.getByLabel("Metric").selectOption("td_error");
  await page.getByLabel("Each seed").check();
  await page.getByRole("button", { name: "Watch a game" }).click();
  await page.getByRole("button", { name: "Next", exact: true }).click();

  tdlab("run", "live.toml", "--only", "1-3");
  await page.locator(".answer strong").waitFor({ timeout: 60_000 });
  assert.match(await page.locator(".candidates").innerText(), /^Turn 2 /);
  assert.equal(await page.getByLabel("Metric").inputValue(), "td_error");
  assert.equal(await count(page, ".seed"), 4);
  assert.deepEqual(await ending, [0, null]);
});
