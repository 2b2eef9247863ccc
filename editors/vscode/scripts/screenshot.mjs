// Takes the README's picture of a hover in real VS Code: `npm run package -- PATH/TO/tgc && npm run screenshot`.

import path from "node:path";
import { EXTENSION, Workbench } from "../test/workbench.mjs";

const PROGRAM = `@kernel
def total(a):
    t = threadIdx.x
    for level in range(3):
        stride = 4 >> level
        syncthreads()
        if t < stride:
            partial = a[t] + a[t + stride]
            a[t] = partial

total[1, 8](arange(8, dtype=int32))
`;
const MARGIN = 16;

const code = new Workbench();
try {
  await code.start({
    files: { "total.tk": PROGRAM },
    settings: { "editor.hover.above": false, "editor.lightbulb.enabled": "off", "breadcrumbs.enabled": false },
    // A hover taller than a quarter of the editor would scroll.
    pageOptions: { deviceScaleFactor: 1.5, viewport: { width: 1400, height: 1500 } },
  });
  await code.open("total.tk");
  await code.see(".codelens-decoration", "Run");
  const hover = await (await code.hover(9, 22, /4\s+6\s+8\s+10/)).boundingBox();
  const { x, y } = await (await code.see(".editor-group-container")).boundingBox();
  await code.page.screenshot({
    path: path.join(EXTENSION, "../../docs/images/hover.png"),
    clip: { x, y, width: hover.x + hover.width + MARGIN - x, height: hover.y + hover.height + MARGIN - y },
  });
} finally {
  await code.close();
}
