// Does the page work in a real browser? Each test records a program with `tgc view` and uses the page as a person would.
// `chromium` comes from PATH, `tgc` from $TGC or else the debug build, and Playwright from the VS Code extension's packages.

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
const SORT = path.join(ROOT, "examples/odd_even_sort.tk");
const { chromium } = createRequire(path.join(ROOT, "editors/vscode/package.json"))("playwright-core");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tgc-page-"));
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"],
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

const tgc = (...words) => spawnSync(TGC, words, { encoding: "utf8" });
const run = (...words) => JSON.parse(tgc("run", "--json", ...words).stdout);

function program(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

/** Records a program and hands its page to `use`. Any console message, error or request fails the test. */
async function withPage(words, use) {
  const file = path.join(folder, "page.html");
  fs.rmSync(file, { force: true });
  const { stderr } = tgc("view", ...words, "-o", file);
  assert.ok(fs.existsSync(file), stderr);
  const address = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("request", (request) => request.url() === address || troubles.push(request.url()));
  try {
    await page.goto(address);
    await page.locator("#position", { hasText: "step" }).waitFor();
    await use(page, file);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

const stepOf = async (page) => Number(/[\d,]+/.exec(await page.textContent("#position"))[0].replaceAll(",", ""));

/** Sweeps the pointer along an array's bars, and collects what the tooltips say. */
function shownValues(page, array = 0) {
  return page.locator("#arrays canvas").nth(array).evaluate((canvas) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    const { PointerEvent } = canvas.ownerDocument.defaultView;
    const tooltip = canvas.ownerDocument.getElementById("tooltip");
    const values = [];
    for (let x = 2; x < width; x += 12) {
      canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + 30 }));
      const match = tooltip.hidden ? null : /\[(\d+)\] = (\S+)/.exec(tooltip.textContent);
      if (match) values[Number(match[1])] = match[2];
    }
    return values;
  });
}

/** The table is only filled while it is in sight. */
async function registerRow(page, variable) {
  await page.locator("#registers").scrollIntoViewIfNeeded();
  const row = page.locator("#registers tr", { has: page.locator("th", { hasText: new RegExp(` ${variable}$`) }) }).first();
  await row.waitFor();
  return row.locator("td").allTextContents();
}

test("the sort plays and scrubs, and shows the values of the run", async () => {
  const [unsorted, sorted] = run(SORT).output.match(/\[[^\]]*\]/g).map((list) => list.match(/\d+/g));
  await withPage([SORT], async (page) => {
    assert.deepEqual(await shownValues(page), unsorted);
    await page.click("#play");
    await page.locator("#position", { hasText: /step +([3-9]|\d\d+) of/ }).waitFor();
    await page.keyboard.press("Space");
    assert.equal(await page.getAttribute("#play", "aria-pressed"), "false");
    const paused = await stepOf(page);
    await page.keyboard.press("ArrowLeft");
    assert.equal(await stepOf(page), paused - 1);

    const picture = () => page.locator("#arrays canvas").evaluate((canvas) => canvas.toDataURL());
    await page.fill("#scrubber", "45");
    const [early, earlyPicture] = [await shownValues(page), await picture()];
    assert.notDeepEqual(early, unsorted);
    await page.keyboard.press("End");
    assert.deepEqual(await shownValues(page), sorted);
    assert.notEqual(await picture(), earlyPicture);
    assert.match(await page.textContent("#mask-legend"), /16finished/);
    await page.fill("#scrubber", "45");
    assert.deepEqual([await shownValues(page), await picture()], [early, earlyPicture]);

    const shown = new Set([earlyPicture]);
    for (const style of ["heatmap", "counts"]) {
      await page.selectOption("#style", style);
      shown.add(await picture());
    }
    await page.selectOption("#style", "auto");
    await page.keyboard.press("t");
    assert.equal(shown.add(await picture()).size, 4);
  });
});

test("a race leads to both of its accesses, and a cell to its users", async () => {
  await withPage([path.join(ROOT, "examples/bugs/missing_barrier.tk")], async (page) => {
    const race = page.locator(".finding", { hasText: "data-race" }).first();
    for (const line of ["tile[t] = a[t]", "a[t] = tile[7 - t]"]) {
      await race.locator(".message").click();
      assert.equal((await page.textContent("#source .current code")).trim(), line);
      assert.match(await page.textContent("#cell h3"), /^tile\[\d\]/);
    }
    assert.deepEqual(await registerRow(page, "t"), ["0", "1", "2", "3", "4", "5", "6", "7"]);

    await page.locator("#arrays figure", { hasText: /^tile/ }).locator("canvas").click({ position: { x: 10, y: 30 } });
    assert.equal(await page.textContent("#cell h3"), "tile[0] = 0");
    assert.match(await page.textContent("#cell .history"), /written by thread 0 on line 6.*read by thread 7 on line 7/);
    await page.click("#cell .writes");
    assert.match(await page.textContent("#source .current"), /8 ■6 +tile\[t\] = a\[t\]/);
  });
});

test("wide and negative numbers keep their value", async () => {
  const file = program("wide.tk", "@kernel\ndef wide(a: int64[:], b: float64[:], c: float32[:]):\n    t = threadIdx.x\n    a[t] *= -5000000000\n    b[t] /= -3\n    c[t] /= 4\n");
  const words = [file, "--threads", "3", ...["a", "b", "c"].flatMap((name) => ["--arg", `${name}=[1,-2,5]`])];
  const { arrays } = run(...words);
  await withPage(words, async (page) => {
    await page.keyboard.press("End");
    for (const [index, name] of ["a", "b", "c"].entries()) assert.deepEqual((await shownValues(page, index)).map(Number), arrays[name]);
  });
});

test("markup in a program stays text", async () => {
  const comment = "# </script><script>console.log(1)</script> <!-- <img src=x> {{film}} {{player}} &amp;";
  const file = program("<b>&.tk", `${comment}\n${fs.readFileSync(SORT, "utf8")}`);
  await withPage([file], async (page) => {
    assert.equal(await page.textContent("#source code"), comment);
    assert.match(await page.textContent("#subtitle"), /<b>&\.tk/);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
  });
});

test("a sort by 512 threads is sampled, says so, and stays small", async () => {
  const file = program("large.tk", fs.readFileSync(SORT, "utf8").replace(/^N = \d+/m, "N = 1024"));
  await withPage([file], async (page, written) => {
    assert.ok(fs.statSync(written).size < 10e6);
    assert.match(await page.textContent("#notice"), /steps/);
    await page.keyboard.press("End");
    const values = (await shownValues(page)).filter(Boolean).map(Number);
    assert.ok(values.length > 30);
    assert.deepEqual(values, values.toSorted((left, right) => left - right));
    await page.locator("#arrays canvas").click();
    assert.match(await page.textContent("#cell .history"), /times: read by thread/);
  });
});

test("inside VS Code the page takes the editor's theme", async () => {
  await withPage([SORT], async (page) => {
    assert.equal(await page.getAttribute("html", "data-theme"), "light");
    await page.locator("body").evaluate((body) => (body.dataset.vscodeThemeKind = "vscode-dark"));
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  });
});
