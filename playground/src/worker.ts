// A worker is first sent the compiled module, and then one request at a time.

import { instantiate } from "./module";
import type { Reply, Request, WorkerMessage } from "./protocol";

/** Graphviz takes minutes over a much larger graph, and nobody could read it. */
const LONGEST_GRAPH = 400_000;

let started: ReturnType<typeof instantiate>;
const send = (message: WorkerMessage) => postMessage(message);

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  if (data instanceof WebAssembly.Module) started = instantiate(data, (printed) => send({ printed }));
  else reply(data).then(send, (error: unknown) => send({ crash: `The browser stopped tgc: ${String(error)}.` }));
};

async function reply(request: Request): Promise<Reply> {
  const reply = (await started)(request);
  const isGraph = request.question.ask === "stage" && request.question.stage === "graph";
  return isGraph && "answer" in reply ? draw(reply.answer as string) : reply;
}

async function draw(dot: string): Promise<Reply> {
  if (dot.length > LONGEST_GRAPH) return { refusal: "This graph is too large to draw here. `tgc build --emit cfg` gives it to Graphviz." };
  // Graphviz is a large download, so it waits until a graph is wanted.
  const graphviz = await (await import("@viz-js/viz")).instance();
  // With no fonts to measure, it knows the widths of only a few by name.
  const measurable = dot.replaceAll('[fontname="monospace"', '[fontname="Courier"');
  return { answer: graphviz.renderString(measurable, { format: "svg_inline", graphAttributes: { bgcolor: "transparent" } }) };
}
