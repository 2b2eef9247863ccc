// The compiler's stages, and the profile.

import { element } from "../dom";
import type { Program, Stage } from "../protocol";
import { listing, READERS } from "./listing";
import type { Pane } from "./pane";

export async function stage({ engine, body }: Pane, program: Program, stage: Stage): Promise<void> {
  // The last text stays until the next has come, so that it does not blink at each key.
  const text = await engine.ask(program, { ask: "stage", stage }).catch((error: unknown) => {
    body.replaceChildren();
    throw error;
  });
  if (stage !== "graph") return body.replaceChildren(listing(text, READERS[stage], program.main));
  const picture = new DOMParser().parseFromString(text, "text/html").querySelector("svg");
  // They would show Graphviz's own names for the blocks.
  for (const title of picture?.querySelectorAll("title") ?? []) title.remove();
  body.replaceChildren(picture ?? "");
}

export async function profile({ engine, body }: Pane, program: Program): Promise<void> {
  body.replaceChildren();
  const { text, finished } = await engine.ask(program, { ask: "profile" });
  engine.close();
  if (!finished) body.append(element("p", { className: "verdict bad" }, "An error ended the run, and the figures stop where it did."));
  body.append(listing(text, READERS.profile, program.main));
}
