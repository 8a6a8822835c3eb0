// Sets going whatever this page has data for.

import { follow, returnToPlace } from "./choices.js";
import { data } from "./dom.js";
import { explore } from "./explorer.js";
import { letSort } from "./tables.js";
import { showChosenGame, showListedGame } from "./watching.js";

document.documentElement.classList.add("scripted");
if (data.following) follow(data.following);
for (const table of document.querySelectorAll(".rows table")) letSort(table);
if (data.titles) await showListedGame();
if (data.metrics?.length > 0) {
  explore();
  await showChosenGame();
}
returnToPlace();
