// A scratch folder in which to run tdlab, and a headless Chromium to open its pages in.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const TDLAB = resolve(process.env.TDLAB ?? "target/release/tdlab");
export const folder = mkdtempSync(join(tmpdir(), "tdlab-page-"));
export const TINY = `games = 80
network = { hidden = 8, outputs = "points" }
evaluation = { every = 20, games = 20, diagnostic_games = 2 }
`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
const troubles = [];

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
  assert.deepEqual(troubles, []);
});

export function tdlab(...words) {
  const options = { cwd: folder, stdio: "pipe", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(TDLAB, [...words, "--json"], options));
}

export function write(name, text) {
  writeFileSync(join(folder, name), text);
}

export function read(name) {
  return readFileSync(join(folder, name), "utf8");
}

// Any error, dialog, or request for another file fails the tests at their end.
export async function open(name, options = {}) {
  const url = pathToFileURL(join(folder, name)).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
  await page.goto(url);
  return page;
}

// The middle of an element, on the screen.
export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}
