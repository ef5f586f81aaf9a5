/* Draws the timeline. All times are nanoseconds from the start of the page's range. */
/* exported Timeline */
"use strict";

const LABEL_WIDTH = 130;
const AXIS_HEIGHT = 24;
const LANE_HEIGHT = 16;
const RATE_HEIGHT = 22;
const ROW_GAP = 8;
const FIELDS = 5;

function formatTime(ns) {
  const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([s]) => ns >= s) || [1, "ns"];
  return `${Number((ns / scale).toPrecision(3))} ${unit}`;
}

/* MPI is in reds; other regions avoid them. */
function colorOf(name, isMpi) {
  let hash = 7;
  for (const letter of name) hash = (Math.imul(hash, 16777619) ^ letter.codePointAt(0)) >>> 0;
  return isMpi ? `hsl(${(350 + hash % 35) % 360} 75% ${62 + hash % 11}%)` :
    `hsl(${70 + hash % 220} 48% ${62 + hash % 13}%)`;
}

function firstEndingAfter(lane, time) {
  let low = 0;
  let high = lane.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lane[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Timeline {
  constructor(canvas, data) {
    Object.assign(this, {canvas, data, from: 0, to: data.length, scroll: 0, showsMessages: true});
    this.regions = [];
    for (let i = 0; i < data.regions.length; i += 2) {
      const name = data.regions[i];
      this.regions.push({name, color: colorOf(name, data.regions[i + 1]), visits: 0, dim: false});
    }
    this.rows = data.rows.map((row) => ({...row, lanes: this.lanesOf(row.blocks)}));
    this.showCounter(data.counters.length > 0 ? 0 : -1);
  }

  lanesOf(blocks) {
    const lanes = [[]];
    for (let i = 0; i < blocks.length; i += FIELDS) {
      const [depth, start, length, index, count] = blocks.slice(i, i + FIELDS);
      while (lanes.length <= depth) lanes.push([]);
      lanes[depth].push({start, end: start + length, region: this.regions[index], count});
      this.regions[index].visits += count;
    }
    return lanes;
  }

  showCounter(counter) {
    this.counter = counter;
    this.peak = Number.MIN_VALUE;
    this.contentHeight = 0;
    for (const row of this.rows) {
      row.rate = row.rates[counter] || [];
      this.peak = row.rate.reduce((peak, value) => Math.max(peak, Math.abs(value)), this.peak);
      row.top = this.contentHeight;
      row.height = row.lanes.length * LANE_HEIGHT + (row.rate.length > 0 ? RATE_HEIGHT : 0);
      this.contentHeight += Math.max(row.height, 2 * LANE_HEIGHT) + ROW_GAP;
    }
  }

  /* Dims the regions that do not match, and returns the number of visits to those that do. */
  search(text) {
    const wanted = text.toLowerCase();
    for (const region of this.regions) region.dim = !region.name.toLowerCase().includes(wanted);
    return this.regions.reduce((sum, region) => sum + (region.dim ? 0 : region.visits), 0);
  }

  get pixelsPerNs() {
    return (this.canvas.clientWidth - LABEL_WIDTH) / (this.to - this.from);
  }

  timeAt(x) {
    return this.from + (x - LABEL_WIDTH) / this.pixelsPerNs;
  }

  setRange(from, span) {
    const kept = Math.min(Math.max(span, 20), this.data.length);
    this.from = Math.min(Math.max(from, 0), this.data.length - kept);
    this.to = this.from + kept;
  }

  zoom(factor, x) {
    const pivot = this.timeAt(Math.max(x, LABEL_WIDTH));
    this.setRange(pivot - (pivot - this.from) * factor, (this.to - this.from) * factor);
  }

  pan(dx, dy) {
    this.setRange(this.from + dx / this.pixelsPerNs, this.to - this.from);
    const hidden = this.contentHeight + AXIS_HEIGHT - this.canvas.clientHeight;
    this.scroll = Math.max(Math.min(this.scroll + dy, hidden), 0);
  }

  topOf(row) {
    return AXIS_HEIGHT + row.top - this.scroll;
  }

  draw() {
    const {canvas} = this;
    const width = canvas.clientWidth;
    const height = Math.min(this.contentHeight + AXIS_HEIGHT, Math.round(window.innerHeight * 0.7));
    canvas.style.height = `${height}px`;
    canvas.width = width * window.devicePixelRatio;
    canvas.height = height * window.devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(window.devicePixelRatio, window.devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";

    const scale = this.pixelsPerNs;
    const xOf = (time) => LABEL_WIDTH + (time - this.from) * scale;
    const visible = this.rows.filter((row) => this.topOf(row) + row.height > 0 && this.topOf(row) < height);
    for (const row of visible) {
      row.lanes.forEach((lane, depth) =>
        this.drawLane(pen, lane, this.topOf(row) + depth * LANE_HEIGHT, xOf, scale));
      this.drawRate(pen, row, xOf, width);
    }
    if (this.showsMessages) this.drawMessages(pen, xOf);
    this.drawFrame(pen, visible, xOf, width, height);
  }

  /* After a block, skips to the next pixel, so the work is bounded by the canvas's width. */
  drawLane(pen, lane, y, xOf, scale) {
    for (let i = firstEndingAfter(lane, this.from); i < lane.length && lane[i].start <= this.to;) {
      const block = lane[i];
      const left = xOf(Math.max(block.start, this.from));
      const length = xOf(Math.min(block.end, this.to)) - left;
      pen.fillStyle = block.region.dim ? "#e9ecf0" : block.region.color;
      pen.fillRect(left, y, length > 4 ? length - 1 : Math.max(length, 1), LANE_HEIGHT - 1);
      if (length > 36) {
        pen.fillStyle = "#1c2430";
        pen.fillText(block.region.name.slice(0, length / 7), left + 3, y + LANE_HEIGHT / 2, length - 6);
      }
      i = Math.max(i + 1, firstEndingAfter(lane, block.start + 1 / scale));
    }
  }

  drawRate(pen, row, xOf, width) {
    const bottom = this.topOf(row) + row.height;
    const binLength = this.data.length / row.rate.length;
    pen.fillStyle = "#8d9bb0";
    pen.beginPath();
    for (let bin = Math.floor(this.from / binLength); bin < row.rate.length && bin * binLength < this.to; bin++) {
      const left = Math.max(xOf(bin * binLength), 0);
      const level = (RATE_HEIGHT - 2) * Math.abs(row.rate[bin]) / this.peak;
      pen.rect(left, bottom - level, Math.min(xOf((bin + 1) * binLength), width) - left, level);
    }
    pen.fill();
  }

  messageEnds(index, xOf) {
    const [from, to, sent, received] = this.data.messages.slice(index, index + 4);
    const yOf = (row) => this.topOf(row) + (row.lanes.length - 0.5) * LANE_HEIGHT;
    return [xOf(sent), yOf(this.rows[from]), xOf(received), yOf(this.rows[to])];
  }

  /* The messages in view, thinned out where there are too many to tell apart. */
  messagesInView() {
    const {messages} = this.data;
    const found = [];
    for (let i = 0; i < messages.length; i += FIELDS) {
      if (messages[i + 3] >= this.from && messages[i + 2] <= this.to) found.push(i);
    }
    const stride = Math.ceil(found.length / 600);
    return found.filter((_, position) => position % stride === 0);
  }

  drawMessages(pen, xOf) {
    this.drawnMessages = this.messagesInView();
    pen.strokeStyle = `rgba(28, 36, 48, ${this.drawnMessages.length > 100 ? 0.3 : 0.8})`;
    for (const index of this.drawnMessages) {
      const [x0, y0, x1, y1] = this.messageEnds(index, xOf);
      const angle = Math.atan2(y1 - y0, x1 - x0);
      pen.beginPath();
      pen.moveTo(x0, y0);
      for (const turn of [-0.45, 0.45]) {
        pen.lineTo(x1, y1);
        pen.lineTo(x1 - 6 * Math.cos(angle + turn), y1 - 6 * Math.sin(angle + turn));
      }
      pen.stroke();
    }
  }

  drawFrame(pen, rows, xOf, width, height) {
    pen.fillStyle = "#f4f6f9";
    pen.fillRect(0, 0, LABEL_WIDTH, height);
    pen.fillStyle = "#1c2430";
    for (const row of rows) {
      pen.fillText(row.process, 6, this.topOf(row) + 8, LABEL_WIDTH - 10);
      pen.fillText(row.thread, 6, this.topOf(row) + 22, LABEL_WIDTH - 10);
    }
    pen.fillStyle = "#f4f6f9";
    pen.fillRect(0, 0, width, AXIS_HEIGHT - 2);
    pen.fillStyle = "#1c2430";
    const rough = 110 / this.pixelsPerNs;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
    const {offset} = this.data;
    for (let time = Math.ceil((this.from + offset) / step) * step; time <= this.to + offset; time += step) {
      pen.fillRect(xOf(time - offset), 4, 1, AXIS_HEIGHT - 6);
      pen.fillText(`${(time / 1e9).toFixed(decimals)} s`, xOf(time - offset) + 4, 11);
    }
  }

  describeMessageAt(x, y) {
    const xOf = (time) => LABEL_WIDTH + (time - this.from) * this.pixelsPerNs;
    const index = (this.showsMessages ? this.drawnMessages : []).find((candidate) => {
      const [x0, y0, x1, y1] = this.messageEnds(candidate, xOf);
      return (y - y0) * (y - y1) < 0 && Math.abs(x0 + (x1 - x0) * (y - y0) / (y1 - y0) - x) < 3;
    });
    if (index === undefined) return "";
    const [from, to, sent, received, bytes] = this.data.messages.slice(index, index + FIELDS);
    return `${bytes} bytes from ${this.rows[from].process} to ${this.rows[to].process}\n` +
      `received ${formatTime(received - sent)} later`;
  }

  describeAt(x, y) {
    const row = this.rows.find((r) => y >= this.topOf(r) && y < this.topOf(r) + r.height);
    if (x < LABEL_WIDTH || y < AXIS_HEIGHT) return "";
    const time = this.timeAt(x);
    const slack = 1 / this.pixelsPerNs;
    const lane = row && row.lanes[Math.floor((y - this.topOf(row)) / LANE_HEIGHT)];
    const block = lane && lane[firstEndingAfter(lane, time - slack)];
    const lines = [];
    if (block && block.start <= time + slack) {
      lines.push(block.count > 1 ? `${block.count} short visits, mostly ${block.region.name}` : block.region.name);
      lines.push(`${formatTime(block.end - block.start)}, from ${((block.start + this.data.offset) / 1e9).toFixed(6)} s`);
    }
    const value = row && row.rate[Math.floor(time / this.data.length * row.rate.length)];
    if (typeof value === "number") {
      const counter = this.data.counters[this.counter];
      lines.push(`${counter.name}: ${value.toLocaleString("en")}${counter.isRate ? " per second" : ""}`);
    }
    return [...lines, this.describeMessageAt(x, y)].join("\n").trim();
  }
}
