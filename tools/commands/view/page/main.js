/* Connects the parts. The picture follows each change at once, and the figures when it has
 * settled. */
import {connectControls, showControls, showHeading, showMatches} from "./controls.js";
import {byId, hideTooltip} from "./dom.js";
import {Figures} from "./figures.js";
import {showLegend} from "./legend.js";
import {connectMatrix} from "./matrix.js";
import {connectMinimap, drawMinimap} from "./minimap.js";
import {connectPanels, showPanel} from "./panels.js";
import {showSelection} from "./selection.js";
import {currentExcerpt, fetchDetail} from "./source.js";
import {chosenRanks, followAddress, onChange, state} from "./state.js";
import {connectTimeline} from "./steering.js";
import {drawTimeline, redrawTimeline, timeline} from "./timeline.js";

const SETTLING_MS = 60;

let changeCount = 0;
let settlingTimer = 0;
let settling = Promise.resolve();

function currentFigures() {
  const [last, excerpt] = [timeline.figures, currentExcerpt()];
  const isCurrent =
    last?.excerpt === excerpt &&
    last.from === state.from &&
    last.to === state.to &&
    last.chosen === chosenRanks();
  return isCurrent ? last : new Figures(excerpt, state.from, state.to, chosenRanks());
}

/** @param {number} number The change that it is for. A later one makes it needless. */
async function settle(number) {
  if (number === changeCount) await fetchDetail();
  if (number === changeCount) await showSelection();
  if (number !== changeCount) return;
  const figures = (timeline.figures = currentFigures());
  drawTimeline();
  showLegend(figures);
  showMatches(figures);
  showPanel(figures);
  document.body.ariaBusy = "false";
}

/** @param {boolean} isGesture Then more changes are likely to follow. */
function refresh(isGesture) {
  const number = ++changeCount;
  document.body.ariaBusy = "true";
  hideTooltip();
  redrawTimeline();
  drawMinimap();
  clearTimeout(settlingTimer);
  const begin = () => {
    settling = settling.then(() => settle(number)).catch(reportError);
  };
  if (isGesture || !timeline.figures) settlingTimer = setTimeout(begin, SETTLING_MS);
  else begin();
}

showHeading();
connectControls();
connectTimeline();
connectMinimap();
connectMatrix();
connectPanels();
onChange(showControls);
onChange(refresh);
addEventListener("popstate", followAddress);
new ResizeObserver(() => refresh(true)).observe(byId("scroller"));
followAddress();
requestAnimationFrame(() => performance.mark("first picture"));
