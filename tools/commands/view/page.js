/* Fills the page and connects its controls. Names only ever become text, never markup. */
/* global Timeline, colorOf, formatTime */
"use strict";

const byId = (id) => document.getElementById(id);
const {report, matrix, timeline: timelineData} = JSON.parse(byId("trace").textContent);
const timeline = new Timeline(byId("timeline"), timelineData);

function append(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.append(text);
  return element;
}

let redrawPending = false;

function redraw() {
  if (redrawPending) return;
  redrawPending = true;
  requestAnimationFrame(() => {
    redrawPending = false;
    timeline.draw();
    const [from, to] = [timeline.from, timeline.to].map((ns) => ((ns + timelineData.offset) / 1e9).toFixed(6));
    byId("range").textContent = `--from ${from} --to ${to}`;
  });
}

function explainOnHover(element, describe) {
  const tooltip = byId("tooltip");
  element.addEventListener("mousemove", (event) => {
    tooltip.textContent = event.buttons ? "" : describe(event.offsetX, event.offsetY);
    tooltip.hidden = !tooltip.textContent;
    tooltip.style.left = `${Math.min(event.clientX + 14, window.innerWidth - tooltip.offsetWidth - 20)}px`;
    tooltip.style.top = `${event.clientY + 14}px`;
  });
  element.addEventListener("mouseleave", () => { tooltip.hidden = true; });
}

function search(text) {
  byId("search").value = text;
  const visits = timeline.search(text);
  byId("matches").textContent = text ? `${visits} visits` : "";
  redraw();
}

function showSummary() {
  document.title = byId("title").textContent = report.description || "OTF2 trace";
  for (const finding of report.findings) append(byId("findings"), "li", finding);
  byId("summary").textContent = report.summary.join(" ");
  for (const note of report.notes) append(byId("notes"), "li", note);
  byId("status").hidden = report.status.length === 0;
  byId("status").textContent = ["The job did not run to its end. When it was last seen:", ...report.status].join("\n");
  const omissions = [
    timelineData.resolution > 0 && `visits shorter than ${formatTime(timelineData.resolution)} are merged`,
    timelineData.messageStride > 1 && `one message in ${timelineData.messageStride} is drawn`,
    timelineData.hidesDepth > 0 && "the deepest regions are left out",
  ].filter(Boolean);
  byId("summarised").hidden = omissions.length === 0;
  byId("summarised").textContent = `This timeline is summarised: ${omissions.join(", ")}. For full ` +
    "detail, down to 32 levels, zoom in and give the --from and --to shown above to papitrace view.";
}

function formatDerived(value) {
  return value === null ? "-" : value.toLocaleString("en", {maximumSignificantDigits: 4});
}

function showProfile() {
  const counters = Object.keys((report.regions[0] || {counters: {}}).counters);
  const derived = Object.keys((report.regions[0] || {derived: {}}).derived);
  const heading = append(append(byId("profile"), "thead"), "tr");
  for (const title of ["Region", "Calls", "Inclusive", "Exclusive", "Most on a rank", ...counters, ...derived]) {
    append(heading, "th", title);
  }
  const body = append(byId("profile"), "tbody");
  const isStartOrEnd = ({name}) => /^MPI_(Init|Init_thread|Finalize)$/.test(name);
  const dominates = report.finding_details.some(({kind}) => kind === "start_up");
  const outside = append(body, "tr");
  const {seconds, per_rank: {max, max_rank: rank}} = report.outside_regions;
  const times = [formatTime(seconds * 1e9), formatTime(seconds * 1e9), `${formatTime(max * 1e9)} on ${rank}`];
  for (const text of ["(outside regions)", "-", ...times]) append(outside, "td", text);
  for (const region of report.regions.filter((one) => dominates || !isStartOrEnd(one))) {
    const row = append(body, "tr");
    if (region.exclusive_seconds >= seconds) outside.before(row);
    const cell = append(row, "td");
    const drawn = timeline.regions.find(({name}) => name === region.name);
    Object.assign(append(cell, "span"), {className: "swatch"}).style.background =
      drawn ? drawn.color : colorOf(region.name, false);
    cell.append(region.name);
    const busiest = region.per_rank.exclusive_seconds;
    for (const text of [
      region.calls.toLocaleString("en"),
      formatTime(region.inclusive_seconds * 1e9),
      formatTime(region.exclusive_seconds * 1e9),
      `${formatTime(busiest.max * 1e9)} on ${busiest.max_rank}`,
      ...counters.map((name) => Number(region.counters[name].exclusive).toLocaleString("en")),
      ...derived.map((name) => formatDerived(region.derived[name])),
    ]) append(row, "td", text);
    row.addEventListener("click", () => search(region.name));
  }
}

function showMatrix() {
  const {side, group, cells} = matrix;
  const canvas = byId("matrix");
  const margin = 22;
  const size = (canvas.width - margin) / side;
  const most = cells.reduce((peak, value, i) => i % 2 ? peak : Math.max(peak, value), 1);
  const pen = canvas.getContext("2d");
  byId("traffic").hidden = report.messages === 0;
  for (let cell = 0; cell < side * side; cell++) {
    pen.fillStyle = cells[2 * cell + 1] ? `hsl(215 65% ${85 - 55 * cells[2 * cell] / most}%)` : "#f4f6f9";
    const gap = size > 8 ? 1 : 0;
    pen.fillRect(margin + cell % side * size, margin + Math.floor(cell / side) * size, size - gap, size - gap);
  }
  Object.assign(pen, {fillStyle: "#1c2430", textAlign: "center", textBaseline: "middle"});
  for (let i = 0; i < side; i += Math.ceil(side / 8)) {
    pen.fillText(i * group, margin + (i + 0.5) * size, margin / 2);
    pen.fillText(i * group, margin / 2, margin + (i + 0.5) * size);
  }
  const ranks = (i) => group > 1 ? `ranks ${i * group}-${(i + 1) * group - 1}` : `rank ${i}`;
  explainOnHover(canvas, (x, y) => {
    const [from, to] = [y, x].map((position) => Math.floor((position - margin) / size));
    if (Math.min(from, to) < 0 || Math.max(from, to) >= side) return "";
    const [bytes, messages] = cells.slice(2 * (from * side + to));
    return `${ranks(from)} to ${ranks(to)}: ${messages} messages, ${bytes} bytes`;
  });
}

function showShape() {
  byId("course").hidden = !report.shape;
  if (!report.shape) return;
  const {mean} = report.shape;
  const activities = [
    ["compute", mean.compute_seconds, "#6f9fd8"],
    ["MPI", mean.mpi_seconds, "#d9534f"],
    ["I/O", mean.io_seconds, "#e8b339"],
  ];
  const canvas = byId("shape");
  const pen = canvas.getContext("2d");
  const width = canvas.width / mean.compute_seconds.length;
  mean.compute_seconds.forEach((_, bin) => {
    let top = canvas.height;
    for (const [, seconds, color] of activities) {
      const height = canvas.height * seconds[bin] / mean.bin_seconds;
      top -= height;
      pen.fillStyle = color;
      pen.fillRect(bin * width, top, width - 1, height);
    }
  });
  explainOnHover(canvas, (x) => {
    const bin = Math.min(Math.floor(x / width), mean.compute_seconds.length - 1);
    const shares = activities.map(([name, seconds]) => `${name} ${Math.round(100 * seconds[bin] / mean.bin_seconds)}%`);
    const memory = mean.resident_bytes[bin] ? [`${Math.round(mean.resident_bytes[bin] / 2 ** 20)} MiB resident`] : [];
    return `From ${formatTime(bin * mean.bin_seconds * 1e9)}: ${[...shares, ...memory].join(", ")}`;
  });
}

/* Beside a long gap both parts would be too narrow to see, so each gets a button. */
function offerParts() {
  if (!report.gap) return;
  const [from, to] = [report.gap.from_seconds, report.gap.to_seconds].map((s) => s * 1e9 - timelineData.offset);
  for (const [id, range] of [["beginning", [0, from]], ["end", [to, timelineData.length - to]]]) {
    byId(id).hidden = false;
    byId(id).addEventListener("click", () => {
      timeline.setRange(...range);
      redraw();
    });
  }
}

function connectControls() {
  const {canvas} = timeline;
  const on = (element, type, action) => element.addEventListener(type, (event) => {
    action(event);
    redraw();
  });
  timelineData.counters.forEach(({name}, index) => byId("counter").add(new Option(name, index)));
  byId("counter").add(new Option("none", -1));
  on(byId("counter"), "change", (event) => timeline.showCounter(Number(event.target.value)));
  on(byId("arrows"), "change", (event) => { timeline.showsMessages = event.target.checked; });
  on(byId("search"), "input", (event) => search(event.target.value));
  on(byId("reset"), "click", () => timeline.setRange(0, Infinity));
  on(window, "resize", () => timeline.pan(0, 0));
  on(canvas, "wheel", (event) => {
    event.preventDefault();
    timeline.pan(event.deltaX, 0);
    timeline.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.06 : 0.002)), event.offsetX);
  });
  on(canvas, "pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    timeline.pan(-event.movementX, -event.movementY);
    redraw();
  });
  on(canvas, "keydown", (event) => {
    const step = {ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -60], ArrowDown: [0, 60]}[event.key];
    const factor = {"+": 0.5, "=": 0.5, "-": 2}[event.key];
    if (step) timeline.pan(...step);
    if (factor) timeline.zoom(factor, canvas.clientWidth / 2);
    if (step || factor) event.preventDefault();
  });
  explainOnHover(canvas, (x, y) => timeline.describeAt(x, y));
}

showSummary();
showProfile();
showMatrix();
showShape();
offerParts();
connectControls();
timeline.draw();
redraw();
