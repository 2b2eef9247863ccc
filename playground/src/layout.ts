// The theme, and the divider between the source and the results.

import { byId } from "./dom";
import { settings } from "./storage";

const system = matchMedia("(prefers-color-scheme: dark)");

export const theme = () => settings.entries.get("theme") ?? (system.matches ? "dark" : "light");

export function setUpTheme(changed: () => void): void {
  const apply = () => {
    document.documentElement.dataset.theme = theme();
    changed();
  };
  byId("theme").onclick = () => {
    settings.set("theme", theme() === "dark" ? "light" : "dark");
    apply();
  };
  system.onchange = apply;
  apply();
}

export function setUpDivider(): void {
  const divider = byId("divider");
  const move = (percent: number) => {
    divider.ariaValueNow = String(Math.round(Math.max(20, Math.min(75, percent))));
    byId("columns").style.setProperty("--source", `${divider.ariaValueNow}%`);
  };
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) => divider.hasPointerCapture(pointerId) && move((100 * clientX) / innerWidth);
  divider.onkeydown = ({ key }) => move(Number(divider.ariaValueNow) + (key === "ArrowLeft" ? -5 : key === "ArrowRight" ? 5 : 0));
}
