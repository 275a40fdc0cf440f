// The bar's mode for a search box: whole entries in a list below the field, with the keys and roles of a combobox.
import { SLOW_SECONDS, call, wellFormed } from "./api.js";
import { Field } from "./bar-field.js";
import { drawEach, floatBelow, make, setText } from "./dom.js";

let boxes = 0;

export class SearchBox {
  #field; #options;
  #entries = [];
  #active = -1; // the entry that Enter takes
  #isWanted = false; // whether the user has asked for the list since it last closed
  #isAsking = false;
  #answered = null; // the text that the entries are for
  #list = Object.assign(make("ul", "ngramdb-entries"), { id: `ngramdb-entries-${++boxes}`, hidden: true });
  #problem = make("small", "ngramdb-problem");
  #popup = make("div", "ngramdb-box", this.#list, this.#problem);

  /** `options` is a function that gives the present ones. */
  constructor(element, options) {
    this.#field = new Field(element);
    this.#options = options;
    const roles = { role: "combobox", "aria-autocomplete": "list", "aria-expanded": false, "aria-controls": this.#list.id, autocomplete: "off" };
    for (const [name, value] of Object.entries(roles)) element.setAttribute(name, value);
    this.#list.setAttribute("role", "listbox");
    this.#list.setAttribute("aria-label", "Suggestions");
    (element.closest("label") ?? element).after(this.#popup); // inside a label, the list would join the field's name
    element.addEventListener("input", () => this.#open(element.value !== ""));
    element.addEventListener("blur", () => this.#open(false));
    element.addEventListener("keydown", (event) => this.#onKey(event));
    this.#popup.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the field
    this.#list.addEventListener("click", ({ target }) => {
      const entry = this.#entries[[...this.#list.children].indexOf(target.closest("li"))];
      if (!entry) return;
      this.#pick(entry);
      element.form?.requestSubmit();
    });
  }

  refresh() {
    this.#answered = null;
    this.#open(this.#isWanted);
  }

  #open(isWanted) {
    this.#isWanted = isWanted && this.#field.isEditable && this.#field.element.matches(":focus");
    this.#active = -1;
    if (this.#isWanted) this.#ask();
    else this.#show([], null);
    this.#draw();
  }

  /** One request at a time, and then one for the latest text, so that a quick typist fills no queue. */
  async #ask() {
    const { element } = this.#field;
    if (this.#isAsking) return;
    this.#isAsking = true;
    while (this.#isWanted && this.#answered !== element.value) {
      const text = element.value, { token, ...options } = this.#options();
      const request = { body: { ...options, text: wellFormed(text) }, token, seconds: SLOW_SECONDS };
      const { suggestions = [], error } = await call("v1/complete", request).catch((error) => ({ error }));
      if (!this.#isWanted || text !== element.value) continue;
      const plain = suggestions.filter(({ word }) => word.length - text.length <= this.#field.room);
      this.#show(plain, text);
      if (!error) this.#field.emit("suggestions", { plain });
      else if (this.#field.emit("error", error)) setText(this.#problem, `No suggestions: ${error.message}`);
    }
    this.#isAsking = false;
  }

  #show(entries, text) {
    this.#entries = entries;
    this.#answered = text;
    this.#active = -1;
    setText(this.#problem, "");
    this.#draw();
  }

  #draw() {
    const { element } = this.#field, list = this.#list;
    drawEach(list, this.#entries, () => Object.assign(make("li"), { dir: "auto" }), (item, { word }, at) => {
      item.id = `${list.id}-${at}`;
      item.setAttribute("role", "option");
      item.setAttribute("aria-selected", at === this.#active);
      setText(item, word);
    });
    list.hidden = !this.#entries.length;
    element.setAttribute("aria-expanded", !list.hidden);
    const active = list.children[this.#active];
    if (active) element.setAttribute("aria-activedescendant", active.id);
    else element.removeAttribute("aria-activedescendant");
    this.#popup.style.minWidth = `${element.offsetWidth}px`;
    floatBelow(this.#popup, element);
    active?.scrollIntoView({ block: "nearest" });
  }

  #onKey(event) {
    const { key, isComposing, keyCode, ctrlKey, metaKey, shiftKey } = event, size = this.#entries.length;
    if (isComposing || keyCode === 229 || ctrlKey || metaKey || shiftKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step) {
      event.preventDefault();
      if (!size) return this.#open(true);
      this.#active = ((this.#active + 1 + step + size + 1) % (size + 1)) - 1; // by way of the typed text
      this.#draw();
    } else if (key === "Enter") {
      if (this.#active >= 0) this.#pick(this.#entries[this.#active]);
      this.#open(false); // and the form is sent, as ever
    } else if (key === "Escape") {
      if (size) event.preventDefault(); // a `search` input would be emptied
      this.#open(false);
    } else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) {
      this.#active = -1;
      this.#draw();
    }
  }

  #pick(suggestion) {
    const field = this.#field, typed = field.element.value, { word } = suggestion;
    field.replace(0, typed.length, word);
    this.#open(false);
    field.emit("pick", { suggestion, saved: Math.max(0, [...word].length - [...typed].length - 1), start: 0, end: word.length });
  }
}
