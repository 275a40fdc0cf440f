// The service as it is now. Its health is asked for every few seconds, so the page follows a restart.
import { call } from "./api.js";
import { kept } from "./page-common.js";

const POLL_MS = 2000;

/** Fires `change` when the health, the problem or the token's standing changes, and `healthy` at each good check. */
class Connection extends EventTarget {
  /** The latest reply from /healthz. */
  health = null;
  /** Why the service does not answer, or "". */
  problem = "";
  token = kept.get("token") ?? "";
  /** Why the last token was dropped, or "". */
  refusal = "";
  #turn = 0; #polling; #announced;

  get isTrusted() {
    return Boolean(this.health?.trusted);
  }

  /** A call with the token. If that is refused or the service is gone, the page learns of it at once. */
  call(route, request) {
    return call(route, { ...request, token: this.token }).catch((error) => {
      if (error.status === 0 || error.status === 401) this.check({ afterFailure: true });
      throw error;
    });
  }

  useToken(token) {
    Object.assign(this, { token, refusal: "" });
    kept.set("token", token);
    return this.check();
  }

  /** A check that a failure prompted does not fire `healthy`, or the failed call would be tried again without a pause. */
  async check({ afterFailure = false } = {}) {
    const turn = ++this.#turn;
    clearTimeout(this.#polling);
    const outcome = await call("healthz", { token: this.token }).then((health) => ({ health }), (error) => ({ error }));
    if (turn !== this.#turn) return;
    if (outcome.error?.status === 401 && this.token) {
      Object.assign(this, { token: "", refusal: outcome.error.message });
      kept.set("token", "");
      await this.check({ afterFailure });
      return;
    }
    this.health = outcome.health ?? this.health;
    this.problem = outcome.error?.message ?? "";
    this.#polling = setTimeout(() => document.hidden || this.check(), POLL_MS);
    const state = JSON.stringify([this.health, this.problem, this.token, this.refusal]);
    if (state !== this.#announced) this.dispatchEvent(new Event("change"));
    this.#announced = state;
    if (!this.problem && !afterFailure) this.dispatchEvent(new Event("healthy"));
  }
}

export const connection = new Connection();
document.addEventListener("visibilitychange", () => document.hidden || connection.check());
