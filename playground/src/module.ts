// Calls the WebAssembly module, through the interface in `../engine/src/abi.rs`.

import type { Reply, Request } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  reserve: (length: number) => number;
  ask: () => void;
}

export async function instantiate(module: WebAssembly.Module, print: (text: string) => void): Promise<(request: Request) => Reply> {
  const heard = { reply: "", panic: "" };
  // An address past 2 GiB arrives as a negative number.
  const bytes = (start: number, length: number) => new Uint8Array(tgc.memory.buffer, start >>> 0, length);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const receive = (use: (text: string) => void) => (start: number, length: number) => use(decoder.decode(bytes(start, length)));
  const worker = {
    print: receive(print),
    reply: receive((text) => (heard.reply = text)),
    panic: receive((text) => (heard.panic = text)),
  };
  const tgc = (await WebAssembly.instantiate(module, { worker })).exports as unknown as Exports;
  return (request) => {
    try {
      const text = new TextEncoder().encode(JSON.stringify(request, (_, it: unknown) => (typeof it === "string" ? it.toWellFormed() : it)));
      bytes(tgc.reserve(text.length), text.length).set(text);
      tgc.ask();
      return JSON.parse(heard.reply) as Reply;
    } catch (error) {
      return { crash: explain(error, heard.panic) };
    }
  };
}

function explain(error: unknown, panic: string): string {
  if (panic) return `A bug in tgc stopped this: ${panic}`;
  // Rust traps without a word when an allocation fails.
  if (error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message)) return "This needs more memory than the browser gives.";
  return `The browser stopped tgc: ${String(error)}.`;
}
