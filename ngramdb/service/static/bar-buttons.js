// The row of buttons, and what a screen reader hears of it.
import { drawEach, floatBelow, label, make, setText } from "./dom.js";
import { shortcut } from "./bar-keys.js";

const SPEAK_AFTER_MS = 600;

export class Buttons {
  /** The suggestions on show. */
  words = [];
  #field; #speaking;
  #row = make("div", "ngramdb-words");
  #problem = make("small", "ngramdb-problem");
  #speech = make("div", "ngramdb-speech");
  #bar = make("div", "ngramdb-bar", this.#row, this.#problem, this.#speech);

  /** `onPick` gets the suggestion that was clicked. */
  constructor(field, onPick) {
    this.#field = field;
    this.#bar.setAttribute("role", "group");
    this.#bar.setAttribute("aria-label", "Suggestions");
    this.#speech.setAttribute("aria-live", "polite");
    field.after(this.#bar);
    field.setAttribute("aria-autocomplete", "list");
    field.addEventListener("focus", () => {
      this.setTabStops(false);
      this.#position();
    });
    // Keeps the focus in the field, and a phone's keyboard open.
    this.#bar.addEventListener("mousedown", (event) => event.preventDefault());
    this.#row.addEventListener("click", ({ target }) => {
      const word = this.words[[...this.#row.children].indexOf(target.closest("button"))];
      if (word) onPick(word);
    });
    this.#position();
  }

  /** Whether the user may be reaching for a word. */
  get isAimedAt() {
    return this.#row.matches(":hover, :focus-within");
  }

  /** Tab passes the buttons by, unless the user asks for them. */
  setTabStops(areStops) {
    for (const button of this.#row.children) button.tabIndex = areStops ? 0 : -1;
  }

  show(words, isByMeaning = () => false) {
    this.words = words;
    this.showProblem("");
    drawEach(this.#row, words, makeButton, (button, each, at) => {
      button.className = isByMeaning(each) ? "ngramdb-meaning" : "";
      if (at < 9) button.setAttribute("aria-keyshortcuts", shortcut(at + 1));
      setText(button.firstChild, at < 9 ? at + 1 : "");
      setText(button.lastChild, label(each.word));
    });
    this.#position();
    this.#speak();
  }

  showProblem(message) {
    setText(this.#problem, message && `No suggestions: ${message}`);
  }

  /** In a flex row or a grid, the bar would take a cell and stretch the field. There it floats below instead. */
  #position() {
    const bar = this.#bar;
    if (!bar.isConnected) return;
    const { display, flexDirection } = getComputedStyle(bar.parentElement ?? bar);
    const floats = display.includes("grid") || (display.includes("flex") && flexDirection.startsWith("row"));
    if (bar.classList.toggle("ngramdb-floating", floats)) floatBelow(bar, this.#field);
  }

  /** A screen reader hears the words after a pause, and not over the echo of each key. */
  #speak() {
    clearTimeout(this.#speaking);
    this.#speaking = setTimeout(() => {
      if (!this.#field.matches(":focus")) return;
      setText(this.#speech, this.words.map(({ word }, at) => `${at + 1} ${label(word)}`).join(", "));
    }, SPEAK_AFTER_MS);
  }
}

function makeButton() {
  const button = Object.assign(make("button", "", make("kbd"), make("bdi")), { type: "button", tabIndex: -1 });
  button.firstChild.setAttribute("aria-hidden", "true");
  return button;
}
