// Does the playground work in a real browser? Each test starts as a new visitor, and uses the page as a person would.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import zlib from "node:zlib";
import { openSite, pointAt, ROOT, SITE, write } from "./site.mjs";

const site = await openSite();
after(site.close);

/** Any error on the page, or any request for something outside the site, fails the test. */
async function visit(use, { browser, address } = site, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const troubles = [];
  context.on("weberror", (error) => troubles.push(error.error().stack));
  context.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  context.on("request", (request) => request.url().startsWith(address) || /^(data|blob):/.test(request.url()) || troubles.push(request.url()));
  const page = await context.newPage();
  try {
    await page.goto(address);
    await see(page, "#problems", "data-race");
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(troubles, []);
  }
}

const see = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const press = (page, name) => page.getByRole("button", { name }).click();
const tab = (page, name) => page.getByRole("tab", { name, exact: true }).click();
const files = (page) => page.locator("#file option").allTextContents();
const example = (name) => fs.readFileSync(path.join(ROOT, "examples", name), "utf8");
const linkTo = (name, text) => `${site.address}#${new URLSearchParams({ name, program: zlib.deflateSync(text).toString("base64url") })}`;

async function openExample(page, title) {
  await press(page, "Examples and exercises");
  await page.locator(".card b").getByText(title, { exact: true }).click();
}

test("the race is underlined, and its quick fix cures it", () =>
  visit(async (page) => {
    assert.equal((await page.locator(".cm-lintRange-error").allTextContents()).join(""), "tile[7 - t]");
    await page.locator(".fix.primary").click();
    await see(page, "#problems", "No problems");
    await see(page, ".cm-content", /tile\[t\] = a\[t\]\s+syncthreads\(\)/);
    await page.keyboard.press("Control+Enter");
    await see(page, "#output", /\[70 60 50 40 30 20 10 +0\]\s*Finished with no errors/);
  }));

test("a hover has each thread's value, from the pointer or the keyboard", () =>
  visit(async (page) => {
    await pointAt(page, "t = threadIdx.x", "t");
    await see(page, ".cm-tooltip-hover", "int32");
    await write(page, "@kernel\ndef k(a):\n    a[grid(1)] = 1\n    square = grid(1) ** 2\n    a[grid(1)] = square\nk[1, 6](zeros(6))");
    for (const key of ["ArrowUp", "End", "ArrowLeft", "Control+i"]) await page.keyboard.press(key);
    await see(page, ".cm-tooltip-hover", /0\s+1\s+4\s+9\s+16\s+25/);
  }));

test("completion, snippets and signatures come from tgc, also in assembly", () =>
  visit(async (page) => {
    await write(page, "@kernel\ndef k(a):\n    atomic");
    await page.keyboard.type(".");
    await page.locator(".cm-tooltip-autocomplete li", { hasText: /^add/ }).click();
    await page.keyboard.type("(");
    await see(page, ".signature", "add(");
    await openExample(page, "Classic sort");
    await press(page, "Run");
    await see(page, "#output", "ok = [1]");
    await write(page, "FROB R0\n");
    await see(page, "#problems .error", "FROB");
    await page.keyboard.type("loo");
    await page.locator(".cm-tooltip-autocomplete li", { hasText: "loop" }).click();
    await see(page, ".cm-content", "ADD R0, R0, 1");
  }));

test("an exercise fails, and passes once it is solved", () =>
  visit(async (page) => {
    await openExample(page, "5. Reverse");
    await press(page, "Check");
    await see(page, "#output", "Not yet: 0 of");
    await write(page, example("course/solutions/ex05_reverse.tk"));
    await press(page, "Run again");
    await see(page, "#output", "Solved");
    await openExample(page, "5. Reverse");
    await see(page, ".cm-content", "tile");
  }));

test("the site holds no solution, and is under 3 MB compressed", () => {
  const loaded = fs.readdirSync(SITE).filter((name) => !name.startsWith("viz")).map((name) => fs.readFileSync(path.join(SITE, name)));
  assert.ok(loaded.reduce((sum, bytes) => sum + zlib.gzipSync(bytes).length, 0) < 3e6);
  const main = fs.readFileSync(path.join(SITE, "main.js"), "utf8");
  const kernelOf = (file) => /def reverse_blocks.*\n(.*)/.exec(example(file))[1].trim();
  assert.ok(main.includes(kernelOf("course/exercises/ex05_reverse.tk")));
  assert.ok(!main.includes(kernelOf("course/solutions/ex05_reverse.tk")));
});

test("Stop ends an endless run, and the page works all the while", () =>
  visit(async (page) => {
    await write(page, 'print("started")\n@kernel\ndef spin(a):\n    while a[grid(1)] != 0.5:\n        a[grid(1)] += 1\nspin[64, 1024](zeros(65536))\n');
    await press(page, "Run");
    await see(page, "#output", "started");
    await see(page, "#problems", "first part of a long run");
    await write(page, "print(oops)\n");
    await see(page, "#problems", "oops");
    await press(page, "Stop");
    await see(page, "#output", /started\s*Stopped/);
    await write(page, "print(6 * 7)\n");
    await press(page, "Run again");
    await see(page, "#output", "42");
  }));

test("after running out of memory it says so, and recovers", async (context) => {
  const small = await openSite(["--js-flags=--wasm-max-mem-pages=1024"]);
  context.after(small.close);
  await visit(async (page) => {
    await write(page, "print(zeros(50_000_000).sum())\n");
    await press(page, "▶ Run");
    await see(page, "#output", /error\[limit\].*more than this machine can give/);
    await write(page, "@kernel\ndef k(a):\n    a[0] = 1\na = zeros(1)\nfor i in range(1_000_000):\n    k[1, 1](a)\n");
    await press(page, "▶ Run");
    await see(page, "#output", /needs more memory.*restarted/s);
    await write(page, "print(6 * 7)\n");
    await press(page, "▶ Run");
    await see(page, "#output", "42");
  }, small);
});

test("a link carries a program, and following one loses nothing", () =>
  visit(async (page) => {
    await write(page, 'print("shared é😀")\n');
    await press(page, "Share");
    const link = await page.inputValue("#address");
    await press(page, "Close");
    await write(page, 'print("typed later")\n');
    await page.goto(link);
    await see(page, ".cm-content", "shared é😀");
    await openExample(page, "Missing guard");
    await see(page, "#problems", "out-of-bounds");
    await press(page, "Show the fix");
    await see(page, "#problems", "No problems");
    await page.reload();
    await see(page, "#problems", "No problems");
    assert.deepEqual(await files(page), ["first.tk", "first_2.tk", "missing_guard.tk", "missing_guard_fixed.tk"]);
    await page.selectOption("#file", "first.tk");
    await see(page, ".cm-content", "typed later");
    await page.goto(link.slice(0, -6));
    await see(page, "#notice", "damaged");
    await page.goto(linkTo("a.tk", " ".repeat(5 << 20)));
    await see(page, "#notice", "over the limit");
  }));

test("a file survives being renamed when the storage has no room for two", () =>
  visit(async (page) => {
    await write(page, `# kept ${"-".repeat(3000)}`);
    await page.evaluate(() => {
      for (let size = 1 << 23; size >= 512; size /= 2) {
        try {
          localStorage.setItem(String(size), "x".repeat(size));
        } catch {
          // A smaller one may fit.
        }
      }
    });
    page.once("dialog", (dialog) => dialog.accept("other.tk"));
    await press(page, "Rename");
    await page.reload();
    await see(page, ".cm-content", "# kept");
    assert.deepEqual(await files(page), ["other.tk"]);
  }));

test("text from a link stays text", () =>
  visit(async (page) => {
    const markup = "<img src=x onerror=alert(1)>";
    await page.goto(linkTo(`${markup}.tk`, `@kernel\ndef k(a):\n    """${markup} ![](x) </script>"""\n    print("${markup}")\nk[1, 1](zeros(1))\nassert False, "${markup}"\n`));
    await see(page, "#problems", markup);
    await pointAt(page, "k[1, 1]", "k");
    await see(page, ".cm-tooltip-hover", "k(");
    assert.equal(await page.locator("img[src=x]").count(), 0);
    await press(page, "▶ Run");
    await see(page, "#output .printed", markup);
    await tab(page, "Compiler");
    await tab(page, "Graph");
    await see(page, "#compiler svg", markup);
    assert.equal(await page.locator("img[src=x]").count(), 0);
  }));

test("files are opened as they were saved, and saved again", () =>
  visit(async (page) => {
    const file = (name, buffer) => ({ name, mimeType: "text/plain", buffer });
    await page.setInputFiles("#picker", [
      file("library.tk", Buffer.from("\ufeffANSWER = 42\r\n", "utf16le")),
      file("notes.docx", Buffer.from("PK")),
      file("main.tk", Buffer.from('\ufefffrom library import ANSWER\r\nprint("é", ANSWER)\r\n')),
    ]);
    await see(page, ".cm-content", "from library");
    await see(page, "#notice", "notes.docx cannot be opened");
    await press(page, "Run");
    await see(page, "#output", "é 42");
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
    assert.equal(download.suggestedFilename(), "main.tk");
    assert.equal(fs.readFileSync(await download.path(), "utf8"), 'from library import ANSWER\nprint("é", ANSWER)\n');
  }));

test("pointing at a line marks what it became in every stage", () =>
  visit(async (page) => {
    await tab(page, "Compiler");
    const stages = { Tokens: "7:5", Tree: "Assign", Types: "tile[t]: int32", IR: "store", Uniformity: "all", Graph: "store", Assembly: "STORE shared" };
    for (const [stage, text] of Object.entries(stages)) {
      await tab(page, stage);
      await pointAt(page, "tile[t] = a[t]", "tile");
      await see(page, "#compiler .pointed", text);
      if (stage !== "Graph") assert.doesNotMatch((await page.locator("#compiler .pointed").allTextContents()).join(), /7 - t|STORE global|threadIdx/);
    }
    await see(page, "#compiler", "MUL");
    await page.setViewportSize({ width: 1280, height: 500 });
    await pointAt(page, "@kernel", "kernel");
    const overhang = () => page.locator("#compiler .line7").first().evaluate((row) => row.getBoundingClientRect().bottom - row.closest(".pane").getBoundingClientRect().bottom);
    await page.locator("#compiler").evaluate((pane, by) => pane.scrollBy(0, by), (await overhang()) - 10);
    assert.ok((await overhang()) > 5);
    await page.locator(".cm-line", { hasText: "tile[t] = a[t]" }).hover();
    assert.ok((await overhang()) < 0, "a row of which only the edge shows is brought into view");
    await write(page, "@kernel\ndef k(a):\n    x = 6\n    a[0] = x * 7\nk[1, 1](zeros(1, int32))\n");
    await page.selectOption("#level", "1");
    await see(page, "#compiler", /STORE.*42/);
    await tab(page, "Profile");
    await pointAt(page, "a[0] = x * 7", "x");
    await see(page, "#profile .pointed", "x * 7");
  }));

test("the recording records any block on demand", () =>
  visit(async (page) => {
    await openExample(page, "Reduction");
    await tab(page, "Recording");
    const recording = page.frameLocator("#recording iframe");
    await see(recording, "#title", "add_up");
    await recording.locator("#block").fill("11");
    await page.keyboard.press("Enter");
    await see(recording, "#subtitle", "block 11");
    await recording.locator("#to-run").click();
    await recording.locator("#launches button").first().click();
    const { width } = await recording.locator("#grid").boundingBox();
    await recording.locator("#grid").dblclick({ position: { x: (width * 3.5) / 8, y: 10 } });
    await see(recording, "#subtitle", "block 3 ");
  }));

test("on a tablet nothing overflows, and every control is large enough to touch", () =>
  visit(
    async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 768);
      const heights = await page.locator(":is(header, .bar) :is(button, select):visible").evaluateAll((all) => all.map((it) => it.offsetHeight));
      assert.ok(heights.length > 10 && Math.min(...heights) >= 44);
      await page.locator(".fix.primary").tap();
      await see(page, "#problems", "No problems");
    },
    site,
    { viewport: { width: 768, height: 1024 }, hasTouch: true, isMobile: true },
  ));
