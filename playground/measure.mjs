// Measures the built site, and takes the README's picture of it: `node measure.mjs [PICTURE.png]`.

import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { openSite, ROOT, SITE, write } from "./test/site.mjs";

const { browser, address, close } = await openSite();
const quantile = (times, share) => Math.round(times.sort((a, b) => a - b)[Math.floor(share * (times.length - 1))]);

const size = (names) => (names.reduce((sum, name) => sum + zlib.gzipSync(fs.readFileSync(path.join(SITE, name))).length, 0) / 1e6).toFixed(2);
const names = fs.readdirSync(SITE);
console.log(`gzipped: ${size(names.filter((it) => !it.startsWith("viz")))} MB, and ${size(names.filter((it) => it.startsWith("viz")))} MB more for the graph`);

const loads = [];
for (let visit = 0; visit < 5; visit++) {
  const page = await browser.newPage();
  await page.goto(address);
  loads.push(await (await page.waitForFunction(() => document.querySelector(".cm-lintRange-error") && performance.now())).jsonValue());
  await page.close();
}
console.log(`until the race is underlined, with an empty cache: ${quantile(loads, 0.5)} ms`);

const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.goto(address);
if (process.argv[2]) {
  await page.locator(".fix").first().waitFor();
  await page.getByRole("tab", { name: "Compiler" }).click();
  await page.getByRole("tab", { name: "Assembly" }).click();
  await page.locator(".listing", { hasText: "HALT" }).waitFor();
  await page.locator(".cm-line", { hasText: "7 - t" }).click({ position: { x: 400, y: 8 } });
  await page.screenshot({ path: process.argv[2] });
  await page.getByRole("tab", { name: "Output" }).click();
}
for (const file of ["playground/src/first.tk", "examples/tiled_matmul.tk"]) {
  await write(page, fs.readFileSync(path.join(ROOT, file), "utf8"));
  const delays = [];
  for (let key = 0; key < 40; key++) {
    await page.waitForTimeout(250);
    await page.evaluate(() => addEventListener("keydown", ({ timeStamp }) => (window.pressed = timeStamp), { once: true, capture: true }));
    await page.keyboard.press(key % 2 ? "Backspace" : "?");
    const delay = (isWrong) => document.querySelector("#problems").textContent.includes("syntax") === isWrong && performance.now() - window.pressed;
    delays.push(await (await page.waitForFunction(delay, key % 2 === 0)).jsonValue());
  }
  console.log(`from a key to its findings in ${file}: ${quantile(delays, 0.5)} ms, and ${quantile(delays, 0.95)} ms at the 95th percentile`);
}
await close();
