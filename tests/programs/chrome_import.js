/* Says what the trace engine of Chrome's developer tools makes of a file. */
import {analyzeTrace} from "@paulirish/trace_engine/analyze-trace.mjs";

const {Renderer, Flows} = (await analyzeTrace(process.argv[2])).parsedTrace.data;
const nodes = [...Renderer.entryToNode.values()].filter(({entry}) => entry.ph === "X");
console.log(
  JSON.stringify({
    slices: nodes.map(({entry, parent}) => [parent?.entry.name ?? "", entry.name]),
    flows: Flows.flows.map((flow) => flow.map(({pid}) => pid)),
  }),
);
