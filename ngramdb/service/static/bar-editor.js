// Puts picks into a field. The service says what each one replaces, and which keys get a space after it.
//
// A place is the text `before` and `after` a caret, how much was `typed` there, and whether a pick came last
// (`picked`). A pick belongs to the place where it was asked for. Typing goes on while its answer is awaited.

export class Editor {
  #field;
  #waiting = []; // the places of picks that have yet to land, oldest first
  #landing = Promise.resolve();
  #last = null; // the latest pick, until the next key settles the space after it
  #run = { start: 0, after: null }; // where the present run of typing began, and the text that follows it
  #composing = null; // while an input method composes, a promise of its end

  constructor(field) {
    this.#field = field;
    const { element } = field;
    element.addEventListener("beforeinput", () => this.place); // notes where a run of typing begins
    element.addEventListener("input", ({ isComposing }) => isComposing || this.#settleSpace());
    element.addEventListener("compositionstart", () => {
      this.#composing = new Promise((resolve) => element.addEventListener("compositionend", resolve, { once: true }));
    });
    element.addEventListener("compositionend", () => {
      this.#composing = null;
      this.#settleSpace();
    });
  }

  /** Whether the text is as it will stay: no pick is on its way. */
  get isSettled() {
    return !this.#waiting.length;
  }

  /** Where the user is now, or null if no word can go there. */
  get place() {
    const caret = this.#field.caret;
    if (!caret) return null;
    const { before, after } = caret, last = this.#last;
    if (after !== this.#run.after || before.length < this.#run.start) this.#run = { start: before.length, after };
    if (last && after !== last.after) this.#last = null;
    return { before, after, typed: before.length - this.#run.start, picked: before === this.#last?.before };
  }

  /** The suggestion as the field can take it: without its space if need be, or not at all. */
  fitted(suggestion) {
    const { before, after, insert, space } = suggestion.edit;
    const spare = this.#field.room + before.length + after.length - insert.length;
    return spare < 0 ? null : { ...suggestion, edit: { ...suggestion.edit, space: space.slice(0, spare) } };
  }

  /** Take a suggestion that was found for the present place. */
  pickNow(suggestion) {
    const { element } = this.#field;
    if (this.#composing) element.blur(); // commits what is being composed
    element.focus();
    if (this.place) this.#land(this.place, suggestion);
  }

  /** Take the suggestion, if any, that `find` will give for the present place. Picks land in order. */
  pickLater(find) {
    const place = this.place;
    this.#last = null;
    this.#waiting.push(place);
    this.#landing = this.#landing.then(async () => {
      const suggestion = await find(place);
      await this.#composing;
      this.#waiting.shift();
      if (suggestion) this.#land(place, suggestion);
      if (this.isSettled) this.#field.emit("settled");
    });
  }

  #land(place, suggestion) {
    const field = this.#field, typed = field.typedAt(place), edit = this.fitted(suggestion)?.edit;
    if (typed === null || !edit || !field.isEditable) return; // the user has changed the word meanwhile
    const start = place.before.length - edit.before.length, after = place.after.slice(edit.after.length);
    const followed = this.#waiting.length ? this.#waiting[0].before.slice(place.before.length) : typed;
    const text = edit.insert + (followed ? spaceBefore(followed, edit) : edit.space);
    const before = place.before.slice(0, start) + text;
    for (const later of this.#waiting.filter((each) => each.before.startsWith(place.before) && each.after === place.after)) {
      Object.assign(later, { before: before + later.before.slice(place.before.length), after, picked: later.before === place.before });
    }
    this.#last = typed || this.#waiting.length ? null : { before, after, edit };
    this.#run = { start, after };
    field.replace(start, field.element.value.length - after.length, text + typed);
    const saved = Math.max(0, [...text].length - [...edit.before].length - [...edit.after].length - 1);
    this.#field.emit("pick", { suggestion, saved, start, end: start + edit.insert.length });
  }

  /** The first key after a pick takes its space away, or brings in one that was held back. */
  #settleSpace() {
    const last = this.#last, typed = last && this.#field.typedAt(last);
    if (typed === "") return;
    this.#last = null;
    if (!typed) return;
    const { before, edit } = last, space = spaceBefore(typed, edit);
    if (space === edit.space || space.length > this.#field.room + edit.space.length) return;
    this.#field.replace(before.length - edit.space.length, before.length + typed.length, space + typed);
  }
}

const spaceBefore = (typed, { closers }) => (closers === null || closers.includes(typed[0]) ? "" : " ");
