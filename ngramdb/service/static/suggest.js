// The suggestion bar. To put one under any text area:
//
//   <script src="http://127.0.0.1:8000/static/suggest.js"></script>
//   <script>ngramdb.attach(document.querySelector("textarea"))</script>
(() => {
  "use strict";

  const SCRIPT = document.currentScript.src;
  const MAC = /Mac|iPhone|iPad/.test(navigator.platform);
  // Only the end of a long text is sent. Its start moves in steps, so that a semantic model's cache lasts.
  const STEP = 2000;
  // Nobody has aimed at a word this soon after it appeared.
  const REACTION_MS = 120;
  const EXTRA_WORDS = 3;
  const SPEAK_AFTER_MS = 600;

  function make(tag, className = "", text = "") {
    return Object.assign(document.createElement(tag), { className, textContent: text });
  }

  /** POST `body` as JSON, or GET without one. A refusal throws the service's own message. */
  async function call(route, body, token) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    if (body) headers["content-type"] = "application/json";
    const request = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) };
    const response = await fetch(new URL(`../${route}`, SCRIPT), request).catch(() => {
      throw new Error("the service cannot be reached; check that ngramdb serve is running");
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.detail);
    return reply;
  }

  class Bar {
    #field; #list; #speech; #speaking;
    #place = null; // the text before the caret, which the words on show are for or are about to be
    #turn = 0; // counts requests: only the latest one's reply is used
    #ready = Promise.resolve();
    #words = []; #shownAt = 0; #shownTurn = 0;
    #refining = Promise.resolve();
    #joiner = null; #spaceAt = -1;
    #tabLeaves = false; #composing = false; #pointing = false;

    /** `options` go to /v1/complete, apart from `token`. Change them, then call `refresh`. */
    constructor(field, options) {
      this.options = options;
      this.#field = field;
      this.#list = make("div", "ngramdb-bar");
      this.#list.setAttribute("role", "group");
      this.#list.setAttribute("aria-label", "Suggestions");
      this.#speech = make("div", "ngramdb-speech");
      this.#speech.setAttribute("aria-live", "polite");
      field.after(this.#list, this.#speech);
      field.setAttribute("aria-autocomplete", "list");

      for (const type of ["input", "selectionchange", "keyup", "pointerup", "focus"]) {
        field.addEventListener(type, () => this.#follow());
      }
      field.addEventListener("keydown", (event) => this.#onKey(event));
      field.addEventListener("beforeinput", (event) => this.#onPunctuation(event));
      field.addEventListener("compositionstart", () => (this.#composing = true));
      field.addEventListener("compositionend", () => (this.#composing = false));
      this.#list.addEventListener("pointerenter", () => (this.#pointing = true));
      this.#list.addEventListener("pointerleave", () => (this.#pointing = false));
      // Keeps the focus in the field, and a phone's keyboard open.
      this.#list.addEventListener("mousedown", (event) => event.preventDefault());
      this.refresh();
    }

    refresh() {
      this.#place = null;
      this.#follow();
    }

    #follow() {
      const { value, selectionStart } = this.#field;
      const start = Math.max(0, Math.floor(selectionStart / STEP) - 1) * STEP;
      const place = value.slice(start, selectionStart);
      if (place === this.#place) return;
      this.#place = place;
      this.#ready = this.#ask(place.replace(/\p{Surrogate}/gu, "\ufffd"), ++this.#turn);
    }

    async #ask(text, turn) {
      const { token, semantic, ...options } = this.options;
      const complete = async (more) => (await call("v1/complete", { ...options, ...more, text }, token)).suggestions;
      const attempt = (work) => work().catch((error) => turn === this.#turn && this.#emit("error", error));
      let plain = [];
      await attempt(async () => {
        this.#joiner ??= (await call("healthz")).tokens === "char" ? "" : " ";
        plain = await complete();
        if (turn === this.#turn) this.#emit("suggestions", { plain });
      });
      if (turn !== this.#turn) return;
      this.#show(plain);
      this.#shownAt = performance.now();
      this.#shownTurn = turn;
      if (!semantic) return;
      // One at a time, and only the latest, so that a quick typist does not fill the service's queue.
      this.#refining = this.#refining.then(() => attempt(async () => {
        const refined = turn === this.#turn && (await complete({ semantic }));
        if (turn === this.#turn) this.#refine(plain, refined);
      }));
    }

    /** Once the user may be reaching for a word, all stay where they are, and new ones join at the end. */
    #refine(plain, refined) {
      const isNew = (each) => !plain.some(({ word }) => word === each.word);
      const aiming = this.#pointing || this.#list.contains(document.activeElement);
      if (aiming || performance.now() - this.#shownAt > REACTION_MS) {
        for (const each of refined.filter(isNew).slice(0, EXTRA_WORDS)) this.#add(each, true);
      } else {
        this.#show(refined, isNew);
      }
      this.#emit("suggestions", { plain, refined });
    }

    #show(words, isNew = () => false) {
      this.#words = [];
      this.#list.replaceChildren();
      for (const each of words) this.#add(each, isNew(each));
      this.#speak();
    }

    #add(suggestion, byMeaning) {
      const number = this.#words.push(suggestion);
      const button = make("button", byMeaning ? "ngramdb-meaning" : "");
      button.type = "button";
      if (number <= 9) {
        button.appendChild(make("kbd", "", number)).setAttribute("aria-hidden", "true");
        button.setAttribute("aria-keyshortcuts", `${MAC ? "Control" : "Alt"}+${number}`);
      }
      button.append(make("bdi", "", label(suggestion.word)));
      button.addEventListener("click", () => this.#pick((each) => each.word === suggestion.word));
      this.#list.append(button);
      this.#speak();
    }

    /** A screen reader hears the words after a pause, and not over the echo of each key. */
    #speak() {
      clearTimeout(this.#speaking);
      this.#speaking = setTimeout(() => {
        if (document.activeElement !== this.#field) return;
        this.#speech.textContent = this.#words.map(({ word }, at) => `${at + 1} ${label(word)}`).join(", ");
      }, SPEAK_AFTER_MS);
    }

    #onKey(event) {
      if (event.isComposing || event.keyCode === 229) return; // the input method's keys
      const { key, code, altKey, ctrlKey, metaKey, shiftKey } = event;
      const leaves = this.#tabLeaves;
      this.#tabLeaves = key === "Escape";
      if (metaKey || shiftKey) return;
      let number = 0;
      if (key === "Tab" && !leaves && !altKey && !ctrlKey) number = 1;
      // Option and AltGr (Ctrl with Alt) type characters.
      else if (altKey ? !ctrlKey && !MAC : ctrlKey) number = Number(/^Digit(\d)$/.exec(code)?.[1] ?? 0);
      if (!number || (this.#shownTurn === this.#turn && !this.#words[number - 1])) return;
      event.preventDefault();
      this.#pick((_, at) => at === number - 1);
    }

    /** Words that were found for an older text are never inserted: the pick waits for the reply under way. */
    async #pick(isWanted) {
      this.#follow();
      const place = this.#place;
      while (this.#shownTurn !== this.#turn) await this.#ready;
      const suggestion = place === this.#place && this.#words.find(isWanted);
      if (suggestion) this.#insert(suggestion);
    }

    #insert(suggestion) {
      const field = this.#field, joiner = this.#joiner, { word, replaces } = suggestion;
      if (this.#composing) field.blur(); // commits what is being composed
      field.focus();
      const start = field.selectionStart - replaces.length;
      let end = field.selectionEnd;
      if (replaces) end += /^(?:['’-]?[\p{L}\p{N}\p{M}])*/u.exec(field.value.slice(end))[0].length;
      const before = field.value.slice(Math.max(0, start - 2), start), next = field.value.charAt(end);
      const opening = replaces || /(?:^|[\s(\[{“‘«¿¡]|(?:^|\s)["'])$/.test(before) ? "" : joiner;
      const closing = /[.,;:!?)\]}”]/.test(next) ? "" : joiner;
      if (closing && next === closing) end += 1;
      const text = opening + word + closing;
      this.#replace(start, end, text);
      this.#spaceAt = closing && !next ? field.selectionStart : -1;
      this.#emit("pick", { suggestion, saved: Math.max(0, [...text].length - [...replaces].length - 1) });
    }

    /** Punctuation typed straight after a pick goes before the space that the pick added. */
    #onPunctuation(event) {
      const at = this.#spaceAt, field = this.#field;
      this.#spaceAt = -1;
      if (at !== field.selectionStart || event.inputType !== "insertText" || !/^[.,;:!?]$/.test(event.data)) return;
      field.setSelectionRange(at - 1, at);
    }

    #replace(start, end, text) {
      const field = this.#field;
      field.setSelectionRange(start, end);
      // Nothing but this command puts an edit into the browser's own undo history.
      if (document.execCommand("insertText", false, text)) return;
      field.setRangeText(text, start, end, "end");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }

    #emit(name, detail) {
      this.#field.dispatchEvent(new CustomEvent(`ngramdb:${name}`, { detail }));
    }
  }

  /** A character store can suggest a space. */
  function label(word) {
    return word.trim() ? word : "␣";
  }

  const style = Object.assign(make("link"), { rel: "stylesheet", href: new URL("suggest.css", SCRIPT) });
  document.head.prepend(style);

  window.ngramdb = { attach: (field, options = {}) => new Bar(field, options), call, make, label, mac: MAC };
})();
