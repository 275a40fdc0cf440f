// Lines on their way to be learned. Each stays here, and on show, until the service has it or the user drops it.
import { SLOW_SECONDS } from "./api.js";
import { setText } from "./dom.js";
import { $, kept, lines } from "./page-common.js";
import { connection } from "./page-connection.js";

const QUOTED = 30;
/** With these, the line itself is at fault, and sending it again would not help. */
const FINAL = [413, 422];

/** Fires `learned` when lines have been stored. */
class Outbox extends EventTarget {
  // Each has its `text`, whether it may have been stored already (`isInDoubt`), and any final `refusal`.
  #lines = kept.get("outbox") ?? [];
  #problem = ""; #isSending = false;

  constructor() {
    super();
    connection.addEventListener("healthy", () => this.#send());
    connection.addEventListener("change", () => this.#show());
    $("discard").addEventListener("click", () => this.discard());
  }

  add(text) {
    this.#lines.push({ text });
    setText($("status"), "");
    this.#show();
    this.#send();
  }

  discard() {
    this.#lines = [];
    this.#problem = "";
    this.#show();
  }

  async #send() {
    if (this.#isSending || connection.problem || !connection.isTrusted) return;
    this.#isSending = true;
    let stored = 0, line;
    while ((line = this.#lines.find(({ refusal }) => !refusal))) {
      try {
        await this.#store(line);
        this.#lines = this.#lines.filter((each) => each !== line);
        this.#problem = "";
        stored += 1;
      } catch (error) {
        if (!FINAL.includes(error.status)) {
          this.#problem = error.message;
          break;
        }
        line.refusal = error.message.replace(/^text: .*?(\d+) characters$/, (_, most) =>
          `a line can have up to ${Number(most).toLocaleString("en")} characters; break it up`);
      }
    }
    this.#isSending = false;
    this.#show();
    if (!stored) return;
    setText($("status"), stored === 1 ? "Learned that line." : `Learned ${lines(stored)}.`);
    this.dispatchEvent(new Event("learned"));
  }

  /** A request whose reply was lost may have done its work, and the line is then the newest phrase. */
  async #store(line) {
    const call = (route, body) => connection.call(route, { body, seconds: SLOW_SECONDS });
    if (line.isInDoubt) {
      const { total } = await call("v1/learned?limit=1");
      const { phrases } = await call(`v1/learned?offset=${Math.max(0, total - 1)}&limit=1`);
      if (phrases[0] === line.text) return;
    }
    line.isInDoubt = true;
    kept.set("outbox", this.#lines);
    await call("v1/learn", { text: line.text }).catch((error) => {
      line.isInDoubt = !error.status || error.status >= 500;
      throw error;
    });
  }

  #show() {
    kept.set("outbox", this.#lines);
    const refused = this.#lines.filter(({ refusal }) => refusal), waiting = this.#lines.length - refused.length;
    const obstacle = connection.problem || (connection.isTrusted ? this.#problem : "learning needs the service's token");
    const notices = refused.map(({ text, refusal }) => `Not learned: “${text.slice(0, QUOTED)}${text.length > QUOTED ? "…" : ""}”, as ${refusal}.`);
    if (waiting && obstacle) notices.push(`Not learned yet: ${lines(waiting)}, as ${obstacle.split(";")[0]}. The page will try again.`);
    setText($("unlearned-text"), notices.join("\n"));
    $("unlearned").hidden = !notices.length;
  }
}

export const outbox = new Outbox();
