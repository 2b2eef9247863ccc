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
async function withPage(words, use, device = { viewport: { width: 1400, height: 900 } }) {
  const file = path.join(folder, "page.html");
  fs.rmSync(file, { force: true });
  const { stderr } = tgc("view", ...words, "-o", file);
  assert.ok(fs.existsSync(file), stderr);
  const address = pathToFileURL(file).href;
  const page = await browser.newPage(device);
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

/** The cells of the row with this heading, each with `*` if it is marked as changed. */
function tableRow(page, heading) {
  const row = page.locator("#registers tr", { has: page.locator("th", { hasText: new RegExp(`^${heading}$`) }) });
  return row.locator("td").evaluateAll((cells) => cells.map((cell) => cell.textContent + (cell.matches(".changed") ? "*" : "")).join(" "));
}

/** Goes to the next step that ends on a line with this text. */
const goToLine = (page, text) => page.locator("#source > div", { hasText: text }).click();

/** Sweeps the pointer over a canvas, and collects the different tooltips. */
function tooltipsOf(canvas, across, down) {
  const sweep = (canvas, [across, down]) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const { PointerEvent } = canvas.ownerDocument.defaultView;
    const said = new Set();
    for (let y = 8; y < height; y += down) {
      for (let x = 0; x < width; x += across) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + y }));
        said.add(canvas.ownerDocument.getElementById("tooltip").textContent);
      }
    }
    return [...said].filter(Boolean).sort();
  };
  return canvas.evaluate(sweep, [across, down]);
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

test("a shuffle is drawn when its last lane has come, and the others wait until then", async () => {
  const source = `@kernel
def k(a):
    t = threadIdx.x
    if t < 8:
        a[t] = shfl_xor_sync(-1, t, 16)
    else:
        a[t] = shfl_xor_sync(-1, -t, 16)
k[1, 32](zeros(32, int32))
`;
  await withPage([program("shuffle.tk", source)], async (page) => {
    const stepUntil = async (selector, pattern) => {
      for (let left = 10; !pattern.test(await page.textContent(selector)); left--) {
        assert.ok(left > 0, `${selector} never matches ${pattern}`);
        await page.keyboard.press("ArrowRight");
      }
    };
    await stepUntil("#mask-legend", /8at a warp operation/);
    assert.equal(await page.textContent("#shuffle-summary"), "none in this step");
    await stepUntil("#shuffle-summary", /warp 0/);
    await page.locator("#exchange").hover({ position: { x: 44, y: 100 } });
    assert.equal(await page.textContent("#tooltip"), "thread 0: lane 0 reads lane 16");
  });
  await withPage([SORT], async (page) => assert.ok(await page.locator("#shuffle").isHidden()));
});

test("a race leads to both of its accesses, and a cell to its users", async () => {
  await withPage([path.join(ROOT, "examples/bugs/missing_barrier.tk")], async (page) => {
    const race = page.locator(".finding", { hasText: "data-race" }).first();
    for (const line of ["tile[t] = a[t]", "a[t] = tile[7 - t]"]) {
      await race.locator(".message").click();
      assert.equal((await page.textContent("#source .current code")).trim(), line);
      assert.match(await page.textContent("#cell h3"), /^tile\[\d\]/);
    }
    assert.equal(await tableRow(page, "t"), "0 1 2 3 4 5 6 7");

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

test("a chart labels its planes with their indices, and invents no digits", async () => {
  const file = program("deep.tk", "@kernel\ndef deep(a, big):\n    a[1, 0, 1, 0] = 7\n    big[0] -= uint64(1)\n");
  await withPage([file, "--arg", "a=zeros((2,1,2,2),float16)", "--arg", "big=zeros(2,uint64)"], async (page) => {
    const labels = await page.locator("#arrays canvas").evaluateAll((canvases) => {
      const drawn = [];
      for (const canvas of canvases) canvas.getContext("2d").fillText = (text) => drawn.push(text);
      const { KeyboardEvent, requestAnimationFrame } = canvases[0].ownerDocument.defaultView;
      canvases[0].dispatchEvent(new KeyboardEvent("keydown", { key: "End", bubbles: true }));
      return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => resolve(drawn))));
    });
    for (const label of ["[0,0,:,:]", "[1,0,:,:]", "1.84e+19"]) assert.ok(labels.includes(label), `${label} in ${labels}`);
    assert.deepEqual(await shownValues(page, 1), ["18446744073709551615", "0"]);
  });
});

test("markup in a program stays text", async () => {
  const comment = "# </script><script>console.log(1)</script> <!-- <img src=x> {{film}} {{player}} &amp;";
  const file = program("<b>&.tk", `${comment}\n${fs.readFileSync(SORT, "utf8")}`);
  await withPage([file], async (page) => {
    assert.equal(await page.textContent("#source code"), comment);
    assert.match(await page.textContent("#subtitle"), /<b>&\.tk/);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 3]);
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
    assert.match(await page.textContent("#cell .history"), /times: read by thread .* not shown/);
    await page.fill("#scrubber", "100");
    for (const place of [0, 5, -1]) {
      const entry = page.locator("#cell .history button").nth(place);
      const named = /step ([\d,]+):/.exec(await entry.textContent())[1];
      await entry.click();
      assert.equal(await stepOf(page), Number(named.replaceAll(",", "")));
    }
  });
});

test("inside VS Code the page takes the editor's theme", async () => {
  await withPage([SORT], async (page) => {
    assert.equal(await page.getAttribute("html", "data-theme"), "light");
    await page.locator("body").evaluate((body) => (body.dataset.vscodeThemeKind = "vscode-dark"));
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  });
});

const TRANSPOSE = `@kernel
def transpose(a: float32[:, :], b: float32[:, :]):
    tile = shared.array((32, 32), float32)
    x = threadIdx.x
    y = threadIdx.y
    tile[y, x] = a[x, y]
    syncthreads()
    b[y, x] = tile[x, y]

transpose[1, (32, 32)](ones((32, 32), float32), zeros((32, 32), float32))
`;

test("a line and a cell say how their accesses coalesce or conflict", async () => {
  await withPage([program("transpose.tk", TRANSPOSE)], async (page) => {
    const said = async (target, position) => {
      await target.hover({ position });
      return (await page.isVisible("#tooltip")) ? (await page.textContent("#tooltip")).split("\n") : [];
    };
    const line = (number) => said(page.locator("#source > div").nth(number - 1));
    assert.deepEqual(await line(6), ["read of a: a warp touches 32 sectors, where 4 would do", "write of tile: no bank conflict"]);
    assert.deepEqual(await line(7), []);
    assert.deepEqual(await line(8), ["read of tile: 32-way bank conflict", "write of b: coalesced, 4 sectors for a warp"]);
    const cell = await said(page.locator("#arrays canvas").nth(2), { x: 60, y: 60 });
    assert.deepEqual(cell.slice(2).sort(), ["read on line 8: 32-way bank conflict", "written on line 6: no bank conflict"]);
  });
});

const shownBlocks = (page) => tooltipsOf(page.locator("#cores"), 16, 20);

const fill = (blocks, length) => program("fill.tk", `@kernel\ndef fill(a: int32[:]):\n    a[blockIdx.x * 8 + threadIdx.x] = 1\n\nfill[${blocks}, 8](zeros(${length}, int32))\n`);

test("blocks take turns on the cores of the chosen machine", async () => {
  await withPage([fill(4, 32), "--machine", "tiny", "--block", "2"], async (page) => {
    const blocks = await shownBlocks(page);
    assert.deepEqual(blocks.map((text) => text.split("\n")[0]), ["block 0 on core 0", "block 1 on core 1", "block 2 on core 0", "block 3 on core 1"]);
    assert.deepEqual(blocks.map((text) => text.endsWith("this page shows it")), [false, false, true, false]);
    assert.match(await page.textContent("#cores-summary"), /cycles on tiny · a core holds 1 block/);
    assert.equal(await page.locator("#warp option").count(), 2);
  });
});

test("only a launch with float operations is drawn under the roofline", async () => {
  const scale = program("scale.tk", "@kernel\ndef scale(a):\n    a[grid(1)] *= 3\n\nscale[2, 32](zeros(64, float32))\n");
  await withPage([scale, "--block", "0"], async (page) => {
    assert.match(await page.textContent("#roofline-summary"), /^64 float operations · 512 bytes moved · .* bound by memory.* give -O1/);
    assert.ok(await page.isVisible("#roofline"));
  });
  await withPage([fill(4, 32), "--block", "0", "-O1"], async (page) => {
    assert.match(await page.textContent("#roofline-summary"), /^0 float operations.*%$/);
    assert.ok(await page.isHidden("#roofline"));
  });
});

test("the shown block is found among very many", async () => {
  await withPage([fill(17_000, 136_000), "--machine", "tiny", "--block", "16900"], async (page) => {
    assert.match(await page.textContent("#cores-summary"), /are not drawn/);
    await page.selectOption("#cores-zoom", "near");
    assert.match((await shownBlocks(page)).join(), /^block 16,900 .*this page shows it$/s);
  });
});

test("a launch that faults shows the blocks up to the fault", async () => {
  await withPage([fill(6, 28), "--machine", "tiny"], async (page) => {
    assert.match(await page.textContent("#cores-summary"), /the run stopped in this launch/);
    const blocks = await shownBlocks(page);
    assert.equal(blocks.length, 4);
    assert.match(blocks[3], /^block 3 .*stopped before it finished\nthis page shows it$/s);
  });
});

test("the page fits a side panel", async () => {
  await withPage([path.join(ROOT, "examples/bugs/missing_barrier.tk")], async (page) => {
    await page.setViewportSize({ width: 320, height: 700 });
    assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 320);
  });
});

const kernel = (body, launch) => program("k.tk", `@kernel\ndef k(a):\n    t = threadIdx.x\n${body.map((line) => `    ${line}\n`).join("")}${launch}\n`);

test("a split is marked only on the row of a warp that splits", async () => {
  const marks = async (page) => {
    const lines = (await tooltipsOf(page.locator("#timeline"), 40, 30)).flatMap((text) => text.split("\n").slice(2));
    return [...new Set(lines)].sort();
  };
  const below = (limit) => kernel([`if t < ${limit}:`, "    a[t] = 1", "a[t] += 1"], "k[1, 64](zeros(64, int32))");
  await withPage([below(32)], async (page) => assert.deepEqual(await marks(page), []));
  await withPage([below(40)], async (page) => assert.deepEqual(await marks(page), ["warp 1 reconverges", "warp 1 splits"]));
});

const CALL = `def half(v):
    return v * 0.5

@kernel
def k(a):
    t = threadIdx.x
    if t < 2:
        y = t + 7
        a[t] = half(y)
    if t == 0:
        a[t] += y

k[1, 3](zeros(3, float32))
`;

test("variables are shown by name, and registers on request", async () => {
  await withPage([program("call.tk", CALL)], async (page) => {
    await goToLine(page, "y = t + 7");
    assert.equal(await tableRow(page, "y"), "7* 8* ·");
    await goToLine(page, "def half");
    assert.deepEqual([await tableRow(page, "t"), await tableRow(page, "v in half")], ["0 1 2", "7* 8* ·"]);
    await page.keyboard.press("r");
    assert.match(await tableRow(page, "R0 +v"), /^7\* 8\* \d+$/);
    await page.keyboard.press("r");
    await goToLine(page, "a[t] += y");
    assert.deepEqual([await tableRow(page, "y"), await tableRow(page, "v in half")], ["7 8 ·", "· · ·"]);
  });
});

test("unwritten memory is shown as such, and the tooltip follows the step", async () => {
  await withPage([kernel(["a[t] = 0"], "k[1, 1](empty(2, int32))")], async (page) => {
    await page.locator("#arrays canvas").hover({ position: { x: 20, y: 40 } });
    assert.match(await page.textContent("#tooltip"), /^a\[0\] is unwritten/);
    await page.keyboard.press("End");
    assert.match(await page.textContent("#tooltip"), /^a\[0\] = 0/);
    await page.locator("#arrays canvas").hover({ position: { x: 84, y: 40 } });
    assert.match(await page.textContent("#tooltip"), /^a\[1\] is unwritten/);
  });
});

test("every cell of a deep array can be pointed at", async () => {
  await withPage([kernel(["a[0, 0, t] = 1"], "k[1, 2](zeros((5, 2, 3), int32))")], async (page) => {
    const cells = (await tooltipsOf(page.locator("#arrays canvas"), 20, 20)).map((text) => text.split(" = ")[0]);
    assert.deepEqual([cells.length, cells[0], cells[29]], [30, "a[0, 0, 0]", "a[4, 1, 2]"]);
  });
});

test("a race card has all that the terminal says, and asks for the other block", async () => {
  await withPage([kernel(["a[0] = a[0] + 1"], "k[2, 1](zeros(1, int32))")], async (page) => {
    assert.match(await page.textContent(".finding"), /block 0 writes it.*block 1 reads it.*line 5: in this launch.*note: .*help: /);
    const asked = await page.locator(".finding .moment", { hasText: "in block 0" }).evaluate(
      (button) =>
        new Promise((resolve) => {
          button.ownerDocument.addEventListener("tgc-open", ({ detail }) => resolve(detail));
          button.click();
        }),
    );
    assert.deepEqual(asked, { launch: 0, block: 0, finding: 0, moment: 0 });
  });
});

test("a race in the part of an array that is cut off leads to its cell", async () => {
  await withPage([kernel(["a[t] = 1", "a[99999] = t"], "k[1, 2](zeros(100000, int32))")], async (page) => {
    await page.click("#alarm");
    assert.match(await page.textContent("#cell h3"), /^a\[99999\] = /);
  });
});

test("Space works the focused control, and otherwise plays", async () => {
  await withPage([SORT], async (page) => {
    await page.focus("#forward");
    await page.keyboard.press("Space");
    assert.deepEqual([await stepOf(page), await page.getAttribute("#play", "aria-pressed")], [1, "false"]);
    await page.locator("#forward").blur();
    await page.keyboard.press("Space");
    assert.equal(await page.getAttribute("#play", "aria-pressed"), "true");
  });
});

test("at 1280 by 720, source, variables, memory and mask are in view together", async () => {
  const fits = async (page) => {
    for (const part of ["#source", "#holdings", "#arrays figure:last-child", "#mask"]) {
      const { y, height } = await page.locator(part).boundingBox();
      assert.ok(height > 30 && y + height <= 720, `${part} lies at ${y}, and is ${height} high`);
    }
  };
  for (const file of [path.join(ROOT, "examples/bugs/missing_barrier.tk"), program("transpose.tk", TRANSPOSE)]) {
    await withPage([file], fits, { viewport: { width: 1280, height: 720 } });
  }
});

test("on a tablet every control is large enough for a finger", async () => {
  const measure = async (page) => {
    await page.tap("#alarm");
    const sizes = await page.locator(":is(button, select, input):visible").evaluateAll((all) => all.map((it) => [it.id || it.className, it.offsetWidth, it.offsetHeight]));
    assert.deepEqual(sizes.filter(([, width, height]) => Math.min(width, height) < 44), []);
  };
  await withPage([path.join(ROOT, "examples/bugs/missing_barrier.tk")], measure, { viewport: { width: 820, height: 1180 }, hasTouch: true });
});

test("a float keeps the digits before its point, and threads that have skipped to the end are on no line", async () => {
  const source = "@kernel\ndef k(a):\n    v = a[grid(1)] + 1\n    if grid(1) == 0:\n        a[0] = v\n\nk[1, 2](full(2, 123100, float32))\n";
  await withPage([program("digits.tk", source)], async (page) => {
    while (!(await page.locator("#source .current", { hasText: "a[0] = v" }).count())) await page.keyboard.press("ArrowRight");
    assert.match(await page.textContent("#registers"), /123101\.0/);
    assert.deepEqual((await page.locator("#source .who").allTextContents()).filter(Boolean), ["1 ■"]);
  });
});
