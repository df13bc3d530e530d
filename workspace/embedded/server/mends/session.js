// Who is signed in, the server's clock, and our own requests to the server.

import { app, patch, withMethod } from "./argilla.js";
import { element } from "./dom.js";

const WHY_SIGNED_OUT = "workspace.why-signed-out";
const NO_REASON_GIVEN = "Could not validate credentials";

let clockAhead = 0;
let latest = 0;
let isLeaving = false;

/** Names the person that this page was opened by. The server refuses a request if the login is now someone else's. */
export const pageUserHeader = (user = app.$auth.user?.id) => (user ? { "X-Workspace-User": user } : {});

/** Milliseconds by the server's clock, and later at every call. */
export function now() {
  latest = Math.max(latest + 1, Date.now() + clockAhead);
  return latest;
}

export function setClock(serverTime) {
  if (serverTime) clockAhead = Number(serverTime) - Date.now();
}

/** Resolves to the status, which is 0 if no reply came, and the body. */
export async function ask(method, path, { body, headers, timeout = 20_000 } = {}) {
  const login = { Authorization: app.$auth.strategy.token.get(), ...pageUserHeader() };
  try {
    const reply = await fetch(`/api/v1${path}`, {
      method,
      headers: { "Content-Type": "application/json", ...login, ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeout),
    });
    // A Wi-Fi portal can answer in the server's place.
    if (reply.ok && !reply.headers.has("x-workspace-time")) return { status: 0 };
    const data = await reply.json().catch(() => null);
    leaveIfSignedOut(reply.status, data);
    return { status: reply.status, ok: reply.ok, data };
  } catch {
    return { status: 0 };
  }
}

/** Reloading leads to the sign-in page, and from there back to this one. */
export function leaveIfSignedOut(status, data) {
  if ((status !== 401 && status !== 412) || location.pathname.startsWith("/sign-in")) return false;
  if (isLeaving) return true;
  isLeaving = true;
  if (status === 401) {
    const reason = data?.detail?.params?.detail ?? NO_REASON_GIVEN;
    sessionStorage.setItem(WHY_SIGNED_OUT, reason === NO_REASON_GIVEN ? "Your sign-in has ended." : reason);
    app.$auth.strategy.token.reset();
  }
  location.reload();
  return true;
}

export function explainSignOut() {
  patch(withMethod("onLoginUser"), {
    mounted() {
      const reason = sessionStorage.getItem(WHY_SIGNED_OUT);
      if (!reason) return;
      const kept = "Answers that were not yet saved are kept in this browser, and are sent when you sign in again.";
      const message = element("p", { className: "ws-signed-out", role: "alert" }, `${reason} ${kept}`);
      this.$el.querySelector("form").prepend(message);
    },
    destroyed: () => sessionStorage.removeItem(WHY_SIGNED_OUT),
  });
}
