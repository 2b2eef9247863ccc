// A program in an address: `#name=NAME&program=TEXT`, with the text deflated and in base64url.
// A browser never sends the fragment to the server.

import { type File, isProgramName, SIZE_LIMIT } from "./workspace";

export async function linkTo({ name, text }: File): Promise<string> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const program = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#${new URLSearchParams({ name, program }).toString()}`, location.href).href;
}

/** `undefined` for a fragment that names no program. */
export async function fileIn(fragment: string): Promise<File | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const [name, program] = [fields.get("name") ?? "", fields.get("program")];
  if (program === null) return undefined;
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > SIZE_LIMIT) output.error();
      else output.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(program.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
    return { name: isProgramName(name) ? name : "linked.tk", text };
  } catch {
    throw new Error(size > SIZE_LIMIT ? "This link's program is over the limit of 4 MiB." : "This link is damaged, or was cut short. Ask for it again.");
  }
}
