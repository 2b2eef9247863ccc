// Can one move between the whole run, its launches and its blocks, in a real browser? The set-up is that of test.mjs.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const ROOT = path.join(import.meta.dirname, "../..");
const TGC = path.resolve(process.env.TGC ?? path.join(ROOT, "target/debug/tgc"));
const { chromium } = createRequire(path.join(ROOT, "editors/vscode/package.json"))("playwright-core");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tgc-overview-"));
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"],
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

const TWO_PASSES = `
@kernel
def partial_sums(values, sums):
    if threadIdx.x == 0:
        total = 0
        for k in range(4):
            total += values[4 * blockIdx.x + k]
        sums[blockIdx.x] = total

values = arange(16, dtype=int32)
sums = empty(4, int32)
total = zeros(1, int32)
partial_sums[4, 2](values, sums)
partial_sums[1, 2](sums, total)
`;

const RACE_OF_BLOCKS = `
@kernel
def add(out):
    if blockIdx.x >= 2:
        out[0] = blockIdx.x

add[4, 1](zeros(1, int32))
`;

let pages = 0;

/** Gives the path of the page. */
function record(source, ...flags) {
  const [program, page] = ["tk", "html"].map((extension) => path.join(folder, `${pages}.${extension}`));
  pages++;
  fs.writeFileSync(program, source);
  const { stderr } = spawnSync(TGC, ["view", program, ...flags, "-o", page], { encoding: "utf8" });
  assert.ok(fs.existsSync(page), stderr);
  return page;
}

/** Any console message or error fails the test. */
async function withTab(file, fragment, use) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.setDefaultTimeout(20_000);
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.stack));
  try {
    await page.goto(pathToFileURL(file).href + fragment);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

const see = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();

/** Points at one of `count` equal parts along the top of a canvas. */
async function pointAt(page, canvas, index, count) {
  const { width } = await canvas.boundingBox();
  const position = { x: (width * (index + 0.5)) / count, y: 4 };
  await canvas.hover({ position });
  return { tooltip: await page.locator("#tooltip").textContent(), click: () => canvas.click({ position }) };
}

const arrayOf = (page, index) => page.locator("#gallery canvas").nth(index);
const clickBlock = (page, block) => page.locator("#grid").click({ position: { x: 44 * block + 20, y: 20 } });

test("the arrays fill in block by block and launch by launch", async () => {
  await withTab(record(TWO_PASSES), "", async (page) => {
    await page.click("#to-run");
    await see(page, "#position", "launch 1, 1 of 1 block");
    assert.match((await pointAt(page, arrayOf(page, 2), 0, 1)).tooltip, /^total\[0\] = 120\nwritten by block 0 of launch 1/);
    await see(page, "#gallery figcaption", /^sumsas values/);

    await page.click("#restart");
    await see(page, "#position", "launch 0, 0 of 4 blocks");
    assert.match((await pointAt(page, arrayOf(page, 1), 1, 4)).tooltip, /^sums\[1\] is unwritten\nto be written by block 1/);
    for (let block = 0; block < 2; block++) await page.keyboard.press("ArrowRight");
    await see(page, "#tooltip", "sums[1] = 22");
    assert.match((await pointAt(page, arrayOf(page, 1), 2, 4)).tooltip, /is unwritten/);
    assert.equal((await pointAt(page, arrayOf(page, 0), 5, 16)).tooltip, "values[5] = 5\nfrom the host");
    await page.click("#play");
    await see(page, "#position", "launch 1, 1 of 1 block");
  });
});

test("a block, an element and the choosers lead to steps, and Back returns", async () => {
  await withTab(record(TWO_PASSES, "--whole-run"), "", async (page) => {
    await page.locator("#launches button").first().click();
    await see(page, "#position", "launch 0, 4 of 4 blocks");
    await clickBlock(page, 2);
    await see(page, "#subtitle", "launch 0 · block 2");
    await page.keyboard.press("End");
    await see(page, "#cores-summary", "cycles");

    await page.goBack();
    await see(page, "#position", "launch 0, 4 of 4 blocks");
    await (await pointAt(page, arrayOf(page, 1), 3, 4)).click();
    await see(page, "#subtitle", "launch 0 · block 3");
    await see(page, "#cell h3", "sums[3]");

    await page.fill("#block", "1");
    await page.keyboard.press("Enter");
    await see(page, "#subtitle", "launch 0 · block 1");
    await page.selectOption("#launch", "1");
    await see(page, "#subtitle", "launch 1 · 2 threads");
    await page.click("#forward");
    await page.keyboard.press("ArrowRight");
    await see(page, "#position", /step\s+2 of/);
  });
});

test("the address keeps the view, the launch, the block and the step", async () => {
  const file = record(TWO_PASSES);
  await withTab(file, "#view=block&launch=0&block=3&step=4", async (page) => {
    await see(page, "#subtitle", "launch 0 · block 3");
    await see(page, "#position", /step\s+4 of/);
    await page.keyboard.press("ArrowRight");
    await page.waitForURL(/#view=block&launch=0&block=3&step=5$/);
    await page.reload();
    await see(page, "#position", /step\s+5 of/);
    await page.goto(`${pathToFileURL(file).href}#view=run&launch=0&step=2`);
    await see(page, "#position", "launch 0, 2 of 4 blocks");
  });
  await withTab(file, "#launch=7&block=<b>&step=-1", async (page) => {
    await see(page, "#status", "does not hold block 0 of launch 7");
    await see(page, "#subtitle", "launch 0 · block 0");
  });
});

test("a race leads to its access in the other block", async () => {
  await withTab(record(RACE_OF_BLOCKS), "#view=run", async (page) => {
    await page.click("#alarm");
    await see(page, "#subtitle", "block 3");
    await page.locator(".finding .moment").first().click();
    await see(page, "#subtitle", "block 2");
    await see(page, ".finding .now", "writes it");
  });
});

test("a page says how to get a block that it lacks", async () => {
  await withTab(record(TWO_PASSES, "--one-block"), "#view=run&launch=0", async (page) => {
    await see(page, "#grid-summary", "this page holds 1");
    await clickBlock(page, 2);
    await see(page, "#status", "--launch 0 --block 2");
    await see(page, "#position", "launch 0, 4 of 4 blocks");
  });
});

test("in a sandboxed frame, its host records blocks and sets the theme", async () => {
  const text = (...flags) => fs.readFileSync(record(TWO_PASSES, "--one-block", ...flags), "utf8");
  const host = path.join(folder, "host.html");
  fs.writeFileSync(host, '<!doctype html><link rel="icon" href="data:,"><iframe sandbox="allow-scripts" width="800" height="680"></iframe>');
  await withTab(host, "", async (tab) => {
    await tab.locator("iframe").evaluate((frame, [first, other]) => {
      frame.ownerDocument.defaultView.addEventListener("message", ({ data: { tgc, launch, block }, source }) => {
        const recorded = block === 2 ? { tgc: "recorded", page: other } : { tgc: "failed", message: "Out of film." };
        source.postMessage(tgc === "ready" ? { tgc: "host", theme: "dark" } : { ...recorded, launch, block }, "*");
      });
      frame.srcdoc = first;
    }, [text(), text("--launch", "0", "--block", "2")]);
    const page = tab.frameLocator("iframe");
    await page.locator('html[data-theme="dark"]').waitFor();
    // Only the host is heeded, and not the page's own window.
    await page.locator("html").evaluate((root) => root.ownerDocument.defaultView.postMessage({ tgc: "host", theme: "light" }, "*"));

    await page.locator("#to-run").click();
    await page.locator("#launches button").first().click();
    await clickBlock(page, 1);
    await see(page, "#status", "Cannot show block 1 of launch 0. Out of film.");
    await clickBlock(page, 2);
    await see(page, "#subtitle", "launch 0 · block 2");
    await page.locator("#forward").click();
    await see(page, "#position", /step\s+1 of/);
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  });
});
