// Calls to the API. Addresses are relative, so the console also works under a proxy's path.

const KEY = "sectorwire-token";
const ROLES = ["reader", "editor", "operator"];

export const session = {
  user: null,
  get token() { return sessionStorage.getItem(KEY); },
  set token(value) {
    this.user = null;
    if (value) sessionStorage.setItem(KEY, value);
    else sessionStorage.removeItem(KEY);
  },
  may(role) { return ROLES.indexOf(this.user.role) >= ROLES.indexOf(role); },
};

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function call(path, options = {}) {
  const headers = { authorization: `Bearer ${encodeURIComponent(session.token)}`, "content-type": "application/json" };
  const response = await fetch(`api/v1/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal(0, "The daemon does not answer: check that it is running.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ error: `The daemon answered with status ${response.status}.` }));
  throw new Refusal(response.status, problem.error);
}

export const given = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));
export const get = (path, query = {}) => call(`${path}?${given(query)}`);
export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });
export const link = (view, query) => `#${view}?${given(query)}`;
