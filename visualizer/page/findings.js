// What went wrong? Each finding lists its moments, such as the two accesses of a race, and a click goes to them.

import { byId, counted, element, withCommas } from "./dom.js";

/** @import { Moment } from "./film.js" */
/** @import { Player } from "./player.js" */

/** Messages quote code in backticks. @param {string} text */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

/** Goes to one moment of a finding, if it is in the player's film.
 * @param {Player} player @param {number} finding @param {number} moment */
export function showMoment(player, finding, moment) {
  const { frame, thread, cell } = player.film.data.findings[finding].moments[moment];
  if (frame !== null) player.show({ frame, thread, cell });
}

/** @param {Player} player */
export function findingsPanel(player) {
  const { findings, steps } = player.film.data;
  /** @type {{moment: Moment, button: HTMLElement}[]} */
  const jumps = [];
  /** @param {Moment} moment */
  const visit = ({ frame, thread, cell }) => player.show({ frame: frame ?? undefined, thread, cell });
  /** @param {Moment} moment */
  const isShown = ({ frame, thread }) => frame === player.view.frame && thread === player.view.thread;

  const headlines = findings.map(({ severity, code, line, message, help, moments }) => {
    const headline = element("button", "message", ...withCode(message));
    const reachable = moments.filter((moment) => moment.frame !== null);
    headline.addEventListener("click", () => {
      if (reachable.length > 0) visit(reachable[(reachable.findIndex(isShown) + 1) % reachable.length]);
    });
    const card = element("div", "finding", element("small", "", `${severity}: ${code}${line ? `, line ${line}` : ""}`), headline);
    for (const moment of moments) {
      const text = [moment.line ? `line ${moment.line}: ` : "", ...withCode(moment.text)];
      if (moment.frame === null) {
        card.append(element("p", "", ...text));
        continue;
      }
      const button = element("button", "moment", `step ${withCommas(steps[moment.frame])}, `, ...text);
      button.addEventListener("click", () => visit(moment));
      jumps.push({ moment, button });
      card.append(button);
    }
    if (help) card.append(element("p", "", "help: ", ...withCode(help)));
    byId("findings").append(card);
    return headline;
  });

  byId("problems").hidden = byId("alarm").hidden = findings.length === 0;
  byId("alarm").textContent = `▼ ${counted(findings.length, "finding")}`;
  const showFirst = () => {
    headlines[0].focus();
    headlines[0].click();
  };
  byId("alarm").addEventListener("click", showFirst, { signal: player.signal });
  return () => {
    for (const { moment, button } of jumps) button.classList.toggle("now", isShown(moment));
  };
}
