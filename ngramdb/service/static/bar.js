// The suggestion bar: follows the caret, asks the service, and turns keys and clicks into picks.
import { SLOW_SECONDS, call, wellFormed } from "./api.js";
import { Buttons } from "./bar-buttons.js";
import { Editor } from "./bar-editor.js";
import { Field } from "./bar-field.js";
import { numberOf } from "./bar-keys.js";

// Only the end of a long text is sent. Its start moves in steps, so that a semantic model's cache lasts.
const STEP = 2000;
const AFTER_CARET = 256;
// Nobody has aimed at a word this soon after it appeared.
const REACTION_MS = 120;
// Words for an older text stay this long, so that the bar does not flicker at each key.
const STALE_MS = 400;
const EXTRA_WORDS = 3;

export class Bar {
  #field; #editor; #buttons; #options;
  #asked = {}; // the latest question: its `key`, its `answer` to come, and when that was shown (`shownAt`)
  #refining = Promise.resolve();
  #clearing;
  #isTyping = false; // whether the user has typed or picked since the field took the focus
  #tabLeaves = false;

  /** `options` is a function that gives the present ones. */
  constructor(element, options) {
    this.#options = options;
    this.#field = new Field(element);
    this.#editor = new Editor(this.#field);
    this.#buttons = new Buttons(element, ({ word }) => this.#pick((words) => words.find((each) => each.word === word)));
    for (const type of ["input", "selectionchange", "select", "keyup", "pointerup", "focus", "ngramdb:pick"]) {
      element.addEventListener(type, () => this.#follow());
    }
    element.addEventListener("input", () => (this.#isTyping = element.matches(":focus")));
    // A window that loses the focus keeps its active element, and its user comes back to type on.
    element.addEventListener("blur", () => (this.#isTyping &&= document.activeElement === element));
    element.addEventListener("keydown", (event) => this.#onKey(event));
    this.refresh();
  }

  /** Whether no pick is on its way. `ngramdb:settled` tells when the last one has landed. */
  get isSettled() {
    return this.#editor.isSettled;
  }

  refresh() {
    this.#asked = {};
    this.#follow();
  }

  async #follow() {
    const place = this.#editor.place, question = place && questionAt(place), key = JSON.stringify(question);
    if (key === this.#asked.key) return;
    const asked = (this.#asked = { key, question });
    if (!question) {
      this.#clear();
      return;
    }
    this.#clearing ??= setTimeout(() => this.#clear(), STALE_MS);
    asked.answer = this.#ask(question);
    try {
      const plain = await asked.answer;
      if (asked !== this.#asked) return;
      this.#show(plain);
      asked.shownAt = performance.now();
      this.#field.emit("suggestions", { plain });
      if (this.#options().semantic) this.#refine(asked, plain);
    } catch (error) {
      if (asked !== this.#asked) return;
      this.#clear();
      if (this.#field.emit("error", error)) this.#buttons.showProblem(error.message);
    }
  }

  async #ask(question, semantic = false) {
    const { token, ...options } = this.#options();
    const request = { body: { ...options, ...question, semantic }, token, ...(semantic && { seconds: SLOW_SECONDS }) };
    const { suggestions } = await call("v1/edits", request);
    return suggestions.filter((each) => this.#editor.fitted(each));
  }

  /** One at a time, and only the latest, so that a quick typist does not fill the service's queue. */
  #refine(asked, plain) {
    this.#refining = this.#refining.then(async () => {
      const refined = asked === this.#asked && (await this.#ask(asked.question, true));
      if (asked !== this.#asked) return;
      const isNew = (each) => !plain.some(({ word }) => word === each.word);
      // Once the user may be reaching for a word, all stay where they are, and new ones join at the end.
      const staysPut = this.#buttons.isAimedAt || performance.now() - asked.shownAt > REACTION_MS;
      this.#show(staysPut ? [...plain, ...refined.filter(isNew).slice(0, EXTRA_WORDS)] : refined, isNew);
      this.#field.emit("suggestions", { plain, refined });
    }).catch((error) => asked === this.#asked && this.#field.emit("error", error));
  }

  #show(words, isByMeaning) {
    clearTimeout(this.#clearing);
    this.#clearing = null;
    this.#buttons.show(words, isByMeaning);
  }

  #clear() {
    this.#show([]);
    this.#field.emit("cleared");
  }

  #onKey(event) {
    if (event.isComposing || event.keyCode === 229) return; // the input method's keys
    const isTab = event.key === "Tab", tabLeaves = this.#tabLeaves || !this.#isTyping || this.#field.selected;
    this.#tabLeaves = event.key === "Escape";
    if (this.#tabLeaves) this.#buttons.setTabStops(true);
    const number = numberOf(event);
    if (!number || (isTab && tabLeaves)) return;
    this.#follow();
    if (!this.#asked.question) return;
    // In a text area, Tab stays even with no word to take, or the keys after it would go to another control.
    const keepsKey = isTab && this.#field.element.localName === "textarea";
    if (this.#isAnswered && !this.#buttons.words[number - 1] && !keepsKey) return;
    event.preventDefault();
    this.#pick((words) => words[number - 1]);
  }

  /** Whether the words on show are those for the present place. */
  get #isAnswered() {
    return this.isSettled && this.#asked.shownAt !== undefined;
  }

  /** Words that were found for another place are never inserted. `choose` takes one of the right ones. */
  #pick(choose) {
    this.#follow();
    const { key, answer } = this.#asked;
    if (!answer) return;
    if (this.#isAnswered) {
      const suggestion = choose(this.#buttons.words);
      if (suggestion) this.#editor.pickNow(suggestion);
      return;
    }
    this.#editor.pickLater((place) => {
      const question = questionAt(place); // an earlier pick may have changed it
      return (JSON.stringify(question) === key ? answer : this.#ask(question)).then(choose, () => null);
    });
  }
}

/** What /v1/edits needs to know of a place. */
function questionAt({ before, after, typed, picked }) {
  const start = Math.max(0, Math.floor(before.length / STEP) - 1) * STEP;
  return {
    text: wellFormed(before.slice(start)),
    after: wellFormed(after.slice(0, AFTER_CARET)),
    typed: after ? [...before.slice(Math.max(start, before.length - typed))].length : 0,
    picked,
  };
}
