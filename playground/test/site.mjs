// Serves the built site under a path of its own, as the plainest file server would, and opens it in Chromium.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

export const ROOT = path.join(import.meta.dirname, "../..");
export const SITE = path.resolve(process.env.TGC_PLAYGROUND ?? path.join(ROOT, "playground/dist"));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export async function openSite(flags = []) {
  const server = http.createServer(({ url }, response) => {
    const name = /^\/some\/course\/([\w.-]*)$/.exec(url)?.[1];
    const file = name === undefined ? "" : path.join(SITE, name || "index.html");
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    fs.createReadStream(file).pipe(response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", ...flags],
  });
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { browser, address: `http://127.0.0.1:${server.address().port}/some/course/`, close };
}

/** Replaces the editor's text, as pasting would. */
export async function write(page, text) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Moves the pointer onto the first `word` of a line of the editor. */
export async function pointAt(page, lineText, word) {
  const place = await page.locator(".cm-line", { hasText: lineText }).first().evaluate((line, word) => {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode().data.trim() !== word);
    const range = new Range();
    range.selectNode(walker.currentNode);
    return range.getBoundingClientRect().toJSON();
  }, word);
  await page.mouse.move(place.x + place.width / 2, place.y + place.height / 2, { steps: 2 });
}
