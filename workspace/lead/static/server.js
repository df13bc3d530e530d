// Requests to the lead's data routes, with the login that Argilla's UI keeps in this browser.

const TOKEN = "auth._token.local";
// mends/lead.js brings the browser back here.
const AFTER_SIGN_IN = "workspace.after-sign-in";
const NO_REPLY = "The server does not answer. What you see may be out of date.";

/** Resolves to the reply, whose status is 0 if none came. With a `body`, it is an action. */
export async function ask(path, body) {
  const headers = { Authorization: localStorage.getItem(TOKEN) ?? "" };
  const options = body ? { method: "POST", body: JSON.stringify(body), headers } : { headers };
  try {
    const reply = await fetch(`/lead/data${path}`, options);
    if (reply.status === 401) signIn();
    const content = await reply.json();
    return { status: reply.status, ...(Array.isArray(content) ? { datasets: content } : content) };
  } catch {
    return { status: 0, message: NO_REPLY };
  }
}

function signIn() {
  sessionStorage.setItem(AFTER_SIGN_IN, location.search);
  location.assign("/sign-in");
}
