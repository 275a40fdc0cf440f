// Calls to the service. A failure says its likely cause, and the remedy.

const ROOT = new URL("..", import.meta.url);
const QUICK_SECONDS = 5;
/** A little over the service's own limit for a slow request, which then explains itself. */
export const SLOW_SECONDS = 35;

export class ServiceError extends Error {
  /** `status` is that of the service's refusal, or 0 if the service itself did not answer. */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** POST `body` as JSON, or GET without one. `signal` cancels the call, which then throws the signal's reason. */
export async function call(route, { body, token, seconds = QUICK_SECONDS, signal } = {}) {
  if (token && !/^[!-~]+$/.test(token)) {
    throw new ServiceError("that token holds a space, a curly quote or another character that no token has; copy it again", 401);
  }
  const headers = { ...(token && { authorization: `Bearer ${token}` }), ...(body && { "content-type": "application/json" }) };
  const limit = AbortSignal.timeout(1000 * seconds);
  let response, text;
  try {
    response = await fetch(new URL(route, ROOT), {
      method: body ? "POST" : "GET",
      headers,
      body: body && toJson(body),
      signal: signal ? AbortSignal.any([signal, limit]) : limit,
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    if (limit.aborted) throw new ServiceError(`the service did not answer within ${seconds} seconds; check that it is not stopped or overloaded`);
    throw new ServiceError(await whyUnreachable());
  }
  const reply = fromJson(text);
  if (response.ok && reply) return reply;
  if (typeof reply?.detail === "string") throw new ServiceError(reply.detail, response.status);
  throw new ServiceError(`a proxy answered in the service's place, with status ${response.status}; check that ngramdb serve is running behind it`);
}

/** A browser hides why another site's reply was withheld. Any site may read the static files, so they tell. */
async function whyUnreachable() {
  const probe = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(1000 * QUICK_SECONDS) };
  const isUp = ROOT.origin !== location.origin && (await fetch(import.meta.url, probe).then(({ ok }) => ok, () => false));
  return isUp
    ? `the service does not allow this site; start it with: ngramdb serve --allow-origin ${location.origin}`
    : "the service cannot be reached; check that ngramdb serve is running";
}

/** The service refuses half of a surrogate pair. */
export const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, "\ufffd");

/** A BigInt is written as a number, with every digit. */
function toJson(body) {
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  return `{${fields.map(([name, value]) => `"${name}":${typeof value === "bigint" ? value : JSON.stringify(value)}`)}}`;
}

function fromJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
