// Starts the page. To add a panel, give it a section in page.html, a file in ../src/html/mod.rs and a place in the list below.
//
// The files are joined into one module, without their imports, so top-level names must differ between files.

import { cellPanel } from "./cell.js";
import { controlsPanel } from "./controls.js";
import { coresPanel } from "./cores.js";
import { byId } from "./dom.js";
import { exchangePanel } from "./exchange.js";
import { Film } from "./film.js";
import { findingsPanel } from "./findings.js";
import { assemblyPanel, sourcePanel } from "./listings.js";
import { maskPanel } from "./mask.js";
import { memoryPanel } from "./memory.js";
import { Player } from "./player.js";
import { registersPanel } from "./registers.js";
import { timelinePanel } from "./timeline.js";

const PANELS = [controlsPanel, memoryPanel, cellPanel, maskPanel, exchangePanel, timelinePanel, coresPanel, registersPanel, findingsPanel, sourcePanel, assemblyPanel];

async function start() {
  const film = await Film.unpack(JSON.parse(byId("film").textContent ?? ""));
  const { title, subtitle, notices } = film.data;
  document.title = `${title} · tgc view`;
  byId("title").textContent = title;
  byId("subtitle").textContent = subtitle;
  byId("notice").textContent = notices.join("\n");
  byId("notice").hidden = notices.length === 0;

  const player = new Player(film);
  for (const panel of PANELS) player.add(panel);
  // Drawing changes heights, and an observer may not cause that at once.
  new ResizeObserver(() => requestAnimationFrame(() => player.redraw())).observe(byId("arrays"));
  player.redraw();
}

await start();
