/* The tabs under the timeline. Only the one in front is filled. */
import {appendButton, byId, linkByArrows} from "./dom.js";
import {showFindings} from "./findings.js";
import {counted, exactSeconds, formatTime} from "./format.js";
import {showMatrix} from "./matrix.js";
import {showProfile, showRanks} from "./profile.js";
import {change, state} from "./state.js";
import {gap} from "./trace.js";
import {showCallTree, showFlameGraph} from "./tree.js";

const PANELS = [
  {key: "findings", title: "Findings", ids: ["findings"], show: showFindings},
  {key: "profile", title: "Profile", ids: ["profile"], show: showProfile},
  {key: "tree", title: "Call tree", ids: ["tree-controls", "tree"], show: showCallTree},
  {key: "flame", title: "Flame graph", ids: ["tree-controls", "flame"], show: showFlameGraph},
  {key: "messages", title: "Messages", ids: ["messages-panel"], show: showMatrix},
  {key: "ranks", title: "Ranks", ids: ["by-rank"], show: showRanks},
];

/** @param {import("./figures.js").Figures} figures */
function scopeOf({from, to, chosen, isWholeRun, isEstimate, usesTotals}) {
  const range = `${formatTime(to - from)} from ${exactSeconds(from)} s`;
  return [
    `${isWholeRun ? "Whole run" : range}, ${counted(chosen.size, "rank")}`,
    !usesTotals && gap && gap.from < to && gap.to > from && "without the gap",
    isEstimate && "≈ marks estimates",
  ]
    .filter(Boolean)
    .join("; ");
}

/** @param {import("./figures.js").Figures} figures */
export function showPanel(figures) {
  const front = PANELS.find(({key}) => key === state.panel) ?? PANELS[0];
  for (const panel of PANELS) {
    Object.assign(byId(`tab-${panel.key}`), {
      ariaSelected: `${panel === front}`,
      tabIndex: panel === front ? 0 : -1,
    });
    for (const id of panel.ids) byId(id).hidden = !front.ids.includes(id);
  }
  byId("scope").title = byId("scope").textContent = scopeOf(figures);
  front.show(figures);
}

export function connectPanels() {
  linkByArrows(
    PANELS.map(({key, title}) =>
      Object.assign(
        appendButton(byId("tabs"), title, () => change({panel: key})),
        {id: `tab-${key}`, role: "tab"},
      ),
    ),
  );
  byId("enlarge").addEventListener("click", () =>
    change({enlarged: state.enlarged === "on" ? "off" : "on"}),
  );
}
