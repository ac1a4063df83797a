// The public HTTP API, and nothing else. Failures become errors whose message is fit to show.

import { toParameters } from "./addresses.js";

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Fires "change" when this page has altered the library, so that remembered answers can be dropped. */
export const library = new EventTarget();

async function request(path, options) {
  let response;
  try {
    response = await fetch(`/api${path}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError("The server does not answer. Is “memex serve” still running?", 0);
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(detail ?? `The server failed (${response.status}). Its log says why.`, response.status);
}

async function read(response) {
  return response.status === 204 ? null : response.json();
}

function toForm(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value].flat()) if (each !== undefined && each !== null) form.append(name, each);
  }
  return form;
}

async function alter(path, options) {
  try {
    return await request(path, options);
  } finally {
    library.dispatchEvent(new Event("change"));
  }
}

export async function get(path, query = {}, signal = undefined) {
  return read(await request(`${path}?${toParameters(query)}`, { signal }));
}

const MOST_LISTED = 1000;

/** For people and places, whose lists and histories the API otherwise cuts short. */
export const getInFull = (path, signal = undefined) => get(path, { limit: MOST_LISTED }, signal);

export async function send(method, path, body = undefined) {
  const json = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return read(await alter(path, { method, ...json }));
}

export async function search(fields, signal) {
  return read(await request("/search", { method: "POST", body: toForm(fields), signal }));
}

/** Resolves to whether the photo was new to the library. */
export async function upload(image) {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const response = await alter("/frames", { method: "POST", body: toForm({ image, timezone }) });
  return response.status === 201;
}

export const thumbnailOf = (id) => `/api/frames/${id}/thumbnail`;

export const imageOf = (id, side) => `/api/frames/${id}/image${side ? `?side=${side}` : ""}`;

export const faceOf = (id) => `/api/faces/${id}/thumbnail`;
