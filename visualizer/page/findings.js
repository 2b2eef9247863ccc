// What went wrong? Each finding lists its moments, such as the two accesses of a race, and a click goes to them.

import { byId, counted, element, reveal, withCommas } from "./dom.js";

/** @import { Label, Moment } from "./film.js" */
/** @import { Player } from "./player.js" */

/** Messages quote code in backticks. @param {string} text */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

/** Goes to one moment of a finding, if it is in the player's film.
 * @param {Player} player @param {number} finding @param {number} moment */
export function showMoment(player, finding, moment) {
  const { frame, thread, cell } = player.film.data.findings[finding].moments[moment];
  if (frame !== null) player.show({ frame, thread, cell });
}

/** @param {Label} label */
const placed = ({ line, text }) => [line ? `line ${line}: ` : "", ...withCode(text)];

/** @param {Player} player */
export function findingsPanel(player) {
  const { findings, steps } = player.film.data;
  /** @type {{moment: Moment, button: HTMLElement}[]} */
  const jumps = [];
  /** @param {Moment} moment */
  const isShown = ({ frame, thread }) => frame === player.view.frame && thread === player.view.thread;
  /** A moment outside this film is for whoever holds the other blocks. @param {number} finding @param {number} moment */
  const visit = (finding, moment) => {
    const { frame, launch, block } = findings[finding].moments[moment];
    if (frame !== null) showMoment(player, finding, moment);
    else document.dispatchEvent(new CustomEvent("tgc-open", { detail: { launch, block, finding, moment } }));
  };

  const headlines = findings.map(({ severity, code, line, message, labels, notes, help, moments }, finding) => {
    const headline = element("button", "message", ...withCode(message));
    headline.addEventListener("click", () => {
      const current = moments.findIndex(isShown);
      const next = current >= 0 ? (current + 1) % moments.length : Math.max(0, moments.findIndex(({ frame }) => frame !== null));
      if (moments.length > 0) visit(finding, next);
    });
    const card = element("div", "finding", element("small", "", `${severity}: ${code}${line ? `, line ${line}` : ""}`), headline);
    moments.forEach((moment, index) => {
      const when = moment.frame === null ? `in block ${withCommas(moment.block)}` : `step ${withCommas(steps[moment.frame])}`;
      const button = element("button", "moment", element("span", "", ...placed(moment)), element("span", "when", `${when} →`));
      button.addEventListener("click", () => visit(finding, index));
      jumps.push({ moment, button });
      card.append(button);
    });
    const isSaid = (/** @type {Label} */ label) => moments.some(({ line, text }) => line === label.line && text === label.text);
    for (const label of labels) if (!isSaid(label)) card.append(element("p", "label", ...placed(label)));
    for (const note of notes) card.append(element("p", "", element("b", "", "note: "), ...withCode(note)));
    if (help) card.append(element("p", "", element("b", "", "help: "), ...withCode(help)));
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
    for (const { moment, button } of jumps) {
      if (isShown(moment) && !button.classList.contains("now")) reveal(byId("findings"), button);
      button.classList.toggle("now", isShown(moment));
    }
  };
}
