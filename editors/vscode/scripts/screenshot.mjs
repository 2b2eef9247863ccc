// Takes the README's picture of a hover in real VS Code: `npm run package && npm run screenshot`.

import path from "node:path";
import { EXTENSION, Workbench } from "../test/workbench.mjs";

const PROGRAM = `@kernel
def reverse(a):
    tile = shared.array(8, int32)
    t = threadIdx.x
    tile[t] = a[t]
    mirror = 7 - t
    a[t] = tile[mirror]

reverse[1, 8](arange(8, dtype=int32))
`;
const MARGIN = 16;

const code = new Workbench();
try {
  await code.start({
    files: { "reverse.tk": PROGRAM },
    settings: { "editor.hover.above": false, "editor.lightbulb.enabled": "off", "breadcrumbs.enabled": false },
    pageOptions: { deviceScaleFactor: 1.5 },
  });
  await code.open("reverse.tk");
  await code.see(".squiggly-error");
  await code.see(".codelens-decoration", "Run");
  const hover = await (await code.hover(6, 7, /7\s+6\s+5\s+4/)).boundingBox();
  const { x, y } = await (await code.see(".editor-group-container")).boundingBox();
  await code.page.screenshot({
    path: path.join(EXTENSION, "../../docs/images/hover.png"),
    clip: { x, y, width: hover.x + hover.width + MARGIN - x, height: hover.y + hover.height + MARGIN - y },
  });
} finally {
  await code.close();
}
