// How does a script use real VS Code? It installs the extension in a throwaway code-server on loopback, and drives that
// with Chromium. `code-server` and `chromium` come from PATH. The extension is $TGC_VSIX or else tgc.vsix, with `tgc` inside.

import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const EXTENSION = path.join(import.meta.dirname, "..");
const VSIX = path.resolve(process.env.TGC_VSIX ?? path.join(EXTENSION, "tgc.vsix"));
const EVIDENCE = path.join(EXTENSION, "test-results");

/** Only a failure waits this long, and a busy machine is slow. */
const PATIENCE_MS = Number(process.env.TGC_PATIENCE_MS ?? 90_000);

const QUIET_SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "json.schemaDownload.enable": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  // A canvas has no text to read.
  "terminal.integrated.gpuAcceleration": "off",
};

export class Workbench {
  #home = fs.mkdtempSync(path.join(os.tmpdir(), "tgc-editor-"));
  #server;
  #browser;
  #hasFailed = false;
  #stopServer = () => {
    // The launcher is a shell script, so its whole process group has to go.
    if (this.#server?.exitCode === null) process.kill(-this.#server.pid, "SIGKILL");
    this.#server = undefined;
  };

  folder = path.join(this.#home, "kernels");

  /** `files` maps each name in the open folder to its text, and `extensions` lists other .vsix files. Always call `close`. */
  async start({ files, settings = {}, machineSettings = {}, extensions = [], isTrusted = true, pageOptions = {} }) {
    for (const [name, text] of Object.entries(files)) this.#write(`kernels/${name}`, text);
    this.#write("data/User/settings.json", JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
    this.configure(machineSettings);
    const address = await this.#startServer([VSIX, ...extensions], isTrusted);
    this.#browser = await chromium.launch({
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
    });
    this.page = await this.#browser.newPage({ viewport: { width: 1400, height: 850 }, ...pageOptions });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(`${address}?folder=${this.folder}`);
  }

  async close() {
    this.#stopServer();
    await this.#browser?.close();
    fs.rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A test that builds on those before it. A failure keeps a screenshot and the logs, and skips the rest. */
  step(name, action) {
    test(name, async (context) => {
      if (this.#hasFailed) return context.skip("an earlier step failed");
      try {
        await action();
      } catch (error) {
        this.#hasFailed = true;
        const folder = path.join(EVIDENCE, path.parse(process.argv[1]).name);
        fs.rmSync(folder, { recursive: true, force: true });
        fs.cpSync(`${this.#home}/data/logs`, `${folder}/logs`, { recursive: true });
        await this.page?.screenshot({ path: `${folder}/screen.png` });
        throw error;
      }
    });
  }

  configure(settings) {
    this.#write("data/Machine/settings.json", JSON.stringify(settings));
  }

  /** The text of the Output panel's `tgc` channel. */
  readLog() {
    const logs = `${this.#home}/data/logs`;
    const files = fs.readdirSync(logs, { recursive: true }).filter((file) => path.basename(file) === "tgc.log");
    return files.map((file) => fs.readFileSync(path.join(logs, file), "utf8")).join("");
  }

  /** The visible elements that match, and that hold `text` if it is given. */
  find(selector, text) {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true });
  }

  async see(selector, text) {
    const element = this.find(selector, text).first();
    await element.waitFor();
    return element;
  }

  async seeNo(selector, text) {
    await this.find(selector, text).first().waitFor({ state: "hidden" });
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async open(name) {
    await this.page.getByRole("treeitem", { name }).first().dblclick();
    await this.see(".tab.active", name);
    await this.see(".editor-instance .monaco-editor.focused");
  }

  async command(name) {
    await this.press("F1");
    await (await this.see(".quick-input-box input")).fill(`>${name}`);
    await this.pick(name);
  }

  async pick(label) {
    await (await this.see(".quick-input-list .monaco-list-row", label)).click();
  }

  /** Puts the cursor in the first editor; both numbers count from 1. */
  async goTo(line, column) {
    await this.command("View: Focus First Editor Group");
    await this.press("Control+G");
    await (await this.see(".quick-input-box input")).fill(`:${line}:${column}`);
    await this.pick(`line ${line}`);
    await this.see(".statusbar-item", `Ln ${line}, Col ${column}`);
  }

  /** The hover at a place, once it holds `text`. */
  async hover(line, column, text) {
    await this.goTo(line, column);
    return this.#openUntil(() => this.command("Show or Focus Hover"), ".monaco-hover", text);
  }

  async quickFix(line, column, title) {
    await this.goTo(line, column);
    await this.#openUntil(() => this.press("Control+."), ".action-widget .monaco-list-row.focused", title);
    await this.press("Enter");
  }

  /** A pop-up keeps the answer that it opened with, which may be from before the background run ended. */
  async #openUntil(open, selector, text) {
    const deadline = Date.now() + PATIENCE_MS;
    const element = this.find(selector, text).first();
    for (;;) {
      await open();
      try {
        await element.waitFor({ timeout: 5000 });
        return element;
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await this.press("Escape");
      }
    }
  }

  async #startServer(extensions, isTrusted) {
    const home = this.#home;
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
    const common = [
      ...["--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`],
      ...["--disable-telemetry", "--disable-update-check"],
    ];
    execFileSync("code-server", [...common, ...extensions.flatMap((file) => ["--install-extension", file])], { env });
    const serving = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-proxy"];
    if (isTrusted) serving.push("--disable-workspace-trust");
    const server = spawn("code-server", [...common, ...serving], { env, detached: true, stdio: ["ignore", "pipe", 2] });
    this.#server = server;
    process.once("exit", this.#stopServer);
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    const listening = new Promise((resolve) => {
      createInterface(server.stdout).on("line", (line) => {
        const match = /listening on (http:\S+)/.exec(line);
        if (match) resolve(match[1]);
      });
    });
    const address = await Promise.race([listening, sleep(PATIENCE_MS, undefined, { ref: false })]);
    if (!address) throw new Error("code-server did not start");
    return address;
  }

  #write(name, text) {
    const file = path.join(this.#home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
}
