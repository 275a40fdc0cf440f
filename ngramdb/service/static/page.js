// Joins the page's parts to the suggestion bar and the service.
import { Bar } from "./bar.js";
import { MAC } from "./bar-keys.js";
import { setText } from "./dom.js";
import { clearChart, drawChart } from "./page-chart.js";
import { $, sentence } from "./page-common.js";
import { connection } from "./page-connection.js";
import { watchDraft, watchLines } from "./page-draft.js";
import "./page-generate.js";
import { watchLearned } from "./page-learned.js";
import { outbox } from "./page-outbox.js";
import { applySettings } from "./page-settings.js";
import "./page-tabs.js";
import { connect } from "./page-token.js";

const INDEX_NOTICES = {
  rebuilding: "The store was edited, and its index is being rebuilt. Until then, suggestions come from the old one.",
  stale: "The index is stale: suggestions come from the store as it was. The service's log says why.",
};

const text = $("text");
let options = applySettings();
let barProblem = "";
watchDraft();
const bar = new Bar(text, () => options);

function followSettings() {
  options = applySettings();
  bar.refresh();
}

function notify(element, message) {
  setText(element, message);
  element.hidden = !message;
}

function showProblem() {
  const { problem } = connection;
  notify($("problem"), problem ? `${sentence(problem)}. The page will reconnect by itself.` : sentence(barProblem));
}

text.addEventListener("ngramdb:suggestions", ({ detail }) => {
  drawChart(detail, $("method").selectedOptions[0].text);
  barProblem = "";
  showProblem();
});
text.addEventListener("ngramdb:cleared", clearChart);
text.addEventListener("ngramdb:error", (event) => {
  event.preventDefault();
  barProblem = event.detail.message;
  showProblem();
  if (event.detail.status === 401) connection.check({ afterFailure: true });
});

connection.addEventListener("change", () => {
  const { health } = connection;
  if (health) setText($("about"), `Next-word prediction from ${health.tokens === "char" ? "character" : "word"} ${health.order}-grams`);
  notify($("index"), INDEX_NOTICES[health?.index] ?? "");
  showProblem();
  followSettings();
});
connection.addEventListener("healthy", () => barProblem && bar.refresh());
for (const id of ["method", "filter", "semantic", "learning"]) $(id).addEventListener("change", followSettings);

watchLines(bar, (line) => {
  if ($("learning").checked) outbox.add(line);
  return $("learning").checked;
});
watchLearned(() => bar.refresh());

if (MAC) setText($("modifier"), "Ctrl");
connect();
