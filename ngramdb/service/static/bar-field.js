// A text area or an input, edited as its user would: undo works, and the caret stays in view.

export class Field {
  #carets = new Map(); // for each range that was replaced, where the caret was

  constructor(element) {
    this.element = element;
    element.addEventListener("input", ({ inputType }) => inputType === "historyUndo" && this.#restoreCaret());
  }

  /** Types such as `email` hide their caret from scripts, and a password is sent nowhere. */
  get isEditable() {
    const { readOnly, disabled, selectionStart, type } = this.element;
    return !readOnly && !disabled && selectionStart !== null && type !== "password";
  }

  get selected() {
    const { value, selectionStart, selectionEnd } = this.element;
    return value.slice(selectionStart, selectionEnd);
  }

  /** The text on each side of the caret. A selected word has it at its end. A longer selection has none. */
  get caret() {
    const { value, selectionStart } = this.element, word = this.selected.trimEnd();
    if (!this.isEditable || /\s/.test(word) || (!word && this.selected)) return null;
    const at = selectionStart + word.length;
    return { before: value.slice(0, at), after: value.slice(at) };
  }

  /** How many more characters the field takes. */
  get room() {
    const { maxLength, value } = this.element;
    return maxLength < 0 ? Infinity : maxLength - value.length;
  }

  /** What has been typed at an earlier caret, or null if the text has changed in some other way. */
  typedAt({ before, after }) {
    const { value } = this.element;
    const isIntact = value.length >= before.length + after.length && value.startsWith(before) && value.endsWith(after);
    return isIntact ? value.slice(before.length, value.length - after.length) : null;
  }

  /** One undo step. A caret in the range goes to the end of `text`, and one elsewhere keeps its place. */
  replace(start, end, text) {
    const { element } = this, { selectionStart, selectionEnd } = element;
    const isAway = selectionEnd < start || selectionStart > end;
    const moved = (at) => (at < start ? at : at + text.length - (end - start));
    this.#carets.set(`${start} ${end}`, selectionEnd);
    endUndoStep();
    element.setSelectionRange(start, end);
    // Nothing but this command puts an edit into the browser's undo history. It acts wherever the focus is.
    if (!element.matches(":focus") || !document.execCommand("insertText", false, text)) {
      element.setRangeText(text, start, end, "end");
      element.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertReplacementText" }));
    }
    endUndoStep();
    if (isAway) element.setSelectionRange(moved(selectionStart), moved(selectionEnd));
    else this.#scrollToCaret();
  }

  /** Returns false if a listener called `preventDefault`. */
  emit(name, detail) {
    return this.element.dispatchEvent(new CustomEvent(`ngramdb:${name}`, { detail, cancelable: true }));
  }

  /** Undo selects what it brings back, and the next key would then erase that. */
  #restoreCaret() {
    const { element } = this, caret = this.#carets.get(`${element.selectionStart} ${element.selectionEnd}`);
    if (caret !== undefined) element.setSelectionRange(caret, caret);
  }

  /** No browser tells where a field's caret is drawn, so a copy that ends at the caret is measured. */
  #scrollToCaret() {
    const { element } = this, { scrollHeight, clientHeight, scrollWidth, clientWidth } = element;
    if (scrollHeight <= clientHeight && scrollWidth <= clientWidth) return;
    const copy = document.createElement(element.localName), style = getComputedStyle(element);
    for (const name of style) copy.style.setProperty(name, style.getPropertyValue(name));
    Object.assign(copy.style, {
      position: "fixed", visibility: "hidden", overflow: "hidden", boxSizing: "border-box", border: "none",
      width: `${clientWidth}px`, height: `${clientHeight}px`,
    });
    copy.value = element.value.slice(0, element.selectionEnd);
    document.body.append(copy);
    element.scrollTop = Math.max(element.scrollTop, copy.scrollHeight - clientHeight);
    const across = Math.max(Math.abs(element.scrollLeft), copy.scrollWidth - clientWidth);
    element.scrollLeft = style.direction === "rtl" ? -across : across;
    copy.remove();
  }
}

/** Or Chromium would undo a pick along with the typing around it. See dom.js. */
function endUndoStep() {
  document.body.appendChild(new Comment()).remove();
}
