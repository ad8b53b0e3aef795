// Calls to the server. The token, if there is one, lasts as long as the browser's tab.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => sessionStorage.getItem("token") !== null;

export async function request(path, { headers = {}, ...options } = {}) {
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem("token")}`;
  let response;
  try {
    response = await fetch(path, { headers, ...options });
  } catch {
    throw new ApiError("the server cannot be reached. Is it still running?");
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("token-needed"));
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(problem.detail ?? `the server answered with status ${response.status}`, response.status);
}

export const get = async (path) => (await request(path)).json();

export async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}

export async function upload(content, options, signal) {
  return (await request(`read?${new URLSearchParams(options)}`, { method: "POST", body: content, signal })).json();
}
