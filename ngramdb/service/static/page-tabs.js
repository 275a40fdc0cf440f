// The Type, Generate and Search tabs.
import { $, kept } from "./page-common.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

export function openTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  kept.set("tab", chosen.id);
}

tabs.forEach((tab, at) => {
  tab.addEventListener("click", () => openTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (to === undefined) return;
    openTab(tabs.at(to));
    tabs.at(to).focus();
  });
});

openTab($(kept.get("tab")) ?? tabs[0]);
