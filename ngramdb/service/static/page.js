// Joins the page's controls to the suggestion bar and the service.
import { describeChange, drawChart } from "./chart.js";

const { attach, make } = ngramdb;
const $ = (id) => document.getElementById(id);
const text = $("text");
const bar = attach(text);
const call = (route, body) => ngramdb.call(route, body, bar.options.token);

function complain(error) {
  const message = error?.message ?? "";
  $("problem").textContent = message.charAt(0).toUpperCase() + message.slice(1);
}

/** A listener whose failure is shown to the user. */
const reporting = (work) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  complain();
  await work(event).catch(complain);
};

// Tabs
const tabs = [...document.querySelectorAll("[role=tab]")];

function openTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus();
}

tabs.forEach((tab, at) => {
  tab.addEventListener("click", () => openTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (to !== undefined) openTab(tabs.at(to));
  });
});

// Typing
let saved = 0;

text.addEventListener("ngramdb:error", ({ detail }) => complain(detail));
text.addEventListener("ngramdb:suggestions", ({ detail }) => {
  complain();
  drawChart($("evidence"), detail);
  $("ranking").textContent = `Ranked by ${$("method").selectedOptions[0].text}${detail.refined ? " and meaning" : ""}`;
  $("changed").textContent = describeChange(detail);
});
text.addEventListener("ngramdb:pick", ({ detail }) => showSaved(saved + detail.saved));
text.addEventListener("input", () => showSaved(text.value ? saved : 0));

function showSaved(count) {
  saved = count;
  $("saved").textContent = saved;
  $("saved-share").textContent = saved ? `(${Math.min(100, Math.round((100 * saved) / text.value.length))}%)` : "";
}

if (ngramdb.mac) $("modifier").textContent = "Ctrl";

// Settings
let hasModel = false;

function applySettings() {
  // Meaning builds on Kneser-Ney alone.
  const method = $("method").value, semantic = $("semantic");
  semantic.disabled = !hasModel || method !== "kneser-ney";
  if (hasModel) $("semantic-help").textContent = semantic.disabled ? "Works with Kneser-Ney." : "A language model reads the whole text.";
  Object.assign(bar.options, { method, filter: $("filter").value, semantic: semantic.checked && !semantic.disabled });
  bar.refresh();
}

for (const id of ["method", "filter", "semantic"]) $(id).addEventListener("change", applySettings);

function showTrust(trusted) {
  for (const control of [$("learning"), ...$("forget").elements]) control.disabled = !trusted;
  if (!trusted) {
    $("learning").checked = false;
    $("token-field").hidden = false;
  }
}

async function useToken(token) {
  sessionStorage.removeItem("token");
  bar.options.token = "";
  showTrust(false);
  const { trusted } = await ngramdb.call("healthz", undefined, token);
  if (trusted) {
    bar.options.token = token;
    sessionStorage.setItem("token", token); // for a reload of this tab
    if (!$("token").value) $("token-field").hidden = true;
  }
  showTrust(trusted);
  $("status").textContent = trusted ? "Token accepted." : "Learning needs the token in the link that ngramdb serve printed.";
  bar.refresh();
}

/** The printed link holds the token in its fragment, which is taken out of the address bar. */
async function useTokenOfLink() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) history.replaceState(null, "", location.pathname + location.search);
  const token = linked ?? sessionStorage.getItem("token");
  if (token) await useToken(token);
}

$("token").addEventListener("change", reporting(() => useToken($("token").value.trim())));
addEventListener("hashchange", reporting(useTokenOfLink));

// Learning
text.addEventListener("input", async ({ inputType }) => {
  if (!$("learning").checked || inputType !== "insertLineBreak") return;
  const line = text.value.slice(0, text.selectionStart).split("\n").at(-2).trim();
  if (!line) return;
  await call("v1/learn", { text: line }).then(() => {
    $("status").textContent = "Learned that line.";
    bar.refresh();
  }, complain);
});

$("forget").addEventListener("submit", reporting(async () => {
  const { forgotten } = await call("v1/forget", { text: $("forget-text").value });
  $("status").textContent = forgotten ? `Erased from ${forgotten} learned line${forgotten > 1 ? "s" : ""}.` : "That was not learned.";
  $("forget").reset();
  bar.refresh();
}));

// Generating
let generation = 0;

$("generate").addEventListener("submit", reporting(async () => {
  const options = { filter: $("filter").value }, turn = ++generation;
  for (const input of $("generate").querySelectorAll("input")) {
    if (input.value) options[input.name] = { number: input.valueAsNumber, checkbox: input.checked }[input.type] ?? input.value;
  }
  const output = $("generated");
  output.setAttribute("aria-busy", true);
  const { texts } = await call("v1/generate", options).finally(() => output.removeAttribute("aria-busy"));
  if (turn === generation) output.replaceChildren(...texts.map((each) => Object.assign(make("li", "", each), { dir: "auto" })));
}));

// What this service offers
reporting(async () => {
  const health = await call("healthz");
  $("about").textContent = `Next-word prediction from ${health.tokens === "char" ? "character" : "word"} ${health.order}-grams`;
  $("filter").value = health.filter;
  $("generate").elements.order.max = health.order;
  $("semantic").checked = hasModel = health.semantic;
  showTrust(health.trusted);
  applySettings();
  await useTokenOfLink();
})();
