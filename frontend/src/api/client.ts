import createClient from "openapi-fetch";
import { type Json, textAt } from "../json/json";
import { currentUrl } from "../shell/routes";
import type { paths } from "./schema";

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly body: Json,
  ) {
    super(textAt(body, ["detail"]) || `The server answered with status ${status}.`);
  }
}

const tokenIn = (page: Document) => page.querySelector<HTMLMetaElement>("meta[name=csrf-token]")?.content;

let csrfToken: string | undefined;

/** Signing in from another tab replaces the token that this page came with. */
export async function renewCsrfToken() {
  const html = await (await fetch("/", { cache: "no-store" })).text();
  csrfToken = tokenIn(new DOMParser().parseFromString(html, "text/html"));
  return csrfToken ?? "";
}

async function send(request: Request) {
  request.headers.set("X-CSRFToken", csrfToken ?? tokenIn(document) ?? "");
  const response = await fetch(request.clone());
  if (response.status !== 403 || !(await response.clone().text()).includes("CSRF")) return response;
  request.headers.set("X-CSRFToken", await renewCsrfToken());
  return fetch(request);
}

export const api = createClient<paths>({ fetch: send });

api.use({
  async onResponse({ response }) {
    if (response.ok) return;
    const error = new ApiError(response.status, await response.json().catch(() => null));
    if (response.status === 401) location.assign(`/sign-in/?next=${encodeURIComponent(currentUrl())}`);
    throw error;
  },
  onError: () => new Error("The server cannot be reached."),
});

/** The body of a reply. The middleware above has already thrown for any failure. */
export async function body<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}
