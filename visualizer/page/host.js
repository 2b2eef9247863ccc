// Who shows this page? In VS Code and in the playground a host does, which records the blocks that the page lacks.
// ../../docs/whole-run.md lists the messages.

/** @import { FilmData } from "./film.js" */
/** @typedef {{tgc?: string, theme?: string, launch?: number, block?: number, page?: string, message?: string}} HostMessage */

/** VS Code puts this in a webview. @type {{postMessage(message: object): void} | undefined} */
const editorApi = Reflect.get(globalThis, "acquireVsCodeApi")?.();

/** Whether the page has a tab of its own, with an address and a history that a person can use. */
export const standsAlone = !editorApi && parent === window;

export class Host {
  isPresent = false;
  /** @type {string | undefined} */ theme;
  /** @type {Set<(message: HostMessage) => void>} */ #awaiting = new Set();
  #onChange;

  /** @param {() => void} onChange Called when a host appears, and when its theme changes. */
  constructor(onChange) {
    this.#onChange = onChange;
    if (standsAlone) return;
    addEventListener("message", (event) => {
      // VS Code hides the frame around a webview, which alone shares its origin.
      if (editorApi ? event.origin === origin : event.source === parent) this.#hear(event.data ?? {});
    });
    this.#post({ tgc: "ready" });
  }

  /** @param {number} launch @param {number} block @returns {Promise<FilmData>} */
  async record(launch, block) {
    /** @type {string} */
    const text = await new Promise((resolve, reject) => {
      /** @param {HostMessage} answer */
      const hear = (answer) => {
        if (answer.launch !== launch || answer.block !== block) return;
        this.#awaiting.delete(hear);
        if (answer.tgc === "recorded") resolve(String(answer.page));
        else reject(new Error(answer.message));
      };
      this.#awaiting.add(hear);
      this.#post({ tgc: "record", launch, block });
    });
    const page = new DOMParser().parseFromString(text, "text/html");
    const film = page.getElementById("film")?.textContent;
    if (!film) throw new Error("what came back is not a recording");
    return JSON.parse(film);
  }

  /** @param {object} message */
  #post(message) {
    if (editorApi) editorApi.postMessage(message);
    else parent.postMessage(message, "*");
  }

  /** @param {HostMessage} message */
  #hear(message) {
    if (message.tgc === "host") {
      [this.isPresent, this.theme] = [true, message.theme];
      this.#onChange();
    } else if (message.tgc === "recorded" || message.tgc === "failed") {
      for (const hear of this.#awaiting) hear(message);
    }
  }
}
