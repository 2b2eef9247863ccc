// tgc in a worker of its own. WebAssembly cannot be interrupted, so to stop it is to end the worker,
// and the next question starts another.

import type { Answers, Program, Question, WorkerMessage } from "./protocol";

/** The answer is no longer wanted. */
export class Stopped extends Error {}

interface Pending {
  request: { program: Program; question: Question };
  print: (text: string) => void;
  resolve: (answer: never) => void;
  reject: (error: Error) => void;
}

// Not compiled as a stream, which would need the server to know the file's type.
const compiled = fetch(new URL("tgc.wasm", import.meta.url)).then(async (response) => {
  if (!response.ok) throw new Error(`tgc.wasm could not be loaded (${response.status}).`);
  return WebAssembly.compile(await response.arrayBuffer());
});

export class Engine {
  private worker: Worker | undefined;
  /** The first is being answered. */
  private queue: Pending[] = [];

  async ask<Asked extends Question>(program: Program, question: Asked, print: (text: string) => void = () => {}): Promise<Answers[Asked["ask"]]> {
    return new Promise((resolve, reject) => {
      if (this.queue.push({ request: { program, question }, print, resolve, reject }) === 1) void this.sendNext();
    });
  }

  /** Drops every question that is still open. */
  stop(): void {
    if (this.queue.length > 0) this.close();
  }

  /** The same, and it also gives back the memory of an idle worker. */
  close(): void {
    this.endWorker();
    for (const { reject } of this.queue.splice(0)) reject(new Stopped("Stopped."));
  }

  private async sendNext(): Promise<void> {
    const next = this.queue[0];
    const module = await compiled.catch((error: unknown) => String(error));
    if (!next || next !== this.queue[0]) return;
    if (typeof module === "string") return this.receive({ refusal: module });
    this.worker ??= this.startWorker(module);
    this.worker.postMessage(next.request);
  }

  private startWorker(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => worker === this.worker && this.receive(data);
    worker.onerror = () => worker === this.worker && this.receive({ crash: "The browser could not keep tgc's worker running." });
    worker.postMessage(module);
    return worker;
  }

  private endWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }

  private receive(message: WorkerMessage): void {
    if ("printed" in message) return this.queue[0]?.print(message.printed);
    const pending = this.queue.shift();
    if ("answer" in message) pending?.resolve(message.answer as never);
    else if ("refusal" in message) pending?.reject(new Error(message.refusal));
    else {
      this.endWorker();
      pending?.reject(new Error(`${message.crash}\ntgc has been restarted, and your files are safe.`));
    }
    void this.sendNext();
  }
}
