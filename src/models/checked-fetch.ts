import { parseJson } from "../contracts/json.js";

/** The statuses that belong to errors which name their kind and no number. */
const STATUSES: [RegExp, number][] = [
  [/rate_limit|insufficient_quota/, 429],
  [/authentication|invalid_api_key/, 401],
  [/invalid_request|invalid_prompt|context_length|content_filter/, 400],
];

/** The HTTP status that an error inside a body or a stream stands for. */
export function statusOf(error: unknown): number {
  const { code, status, type } = Object(error);
  const given = [code, status].map(Number).find((number) => number >= 400 && number < 600);
  return given ?? STATUSES.find(([kind]) => kind.test(`${code} ${type}`))?.[1] ?? 502;
}

/** Some gateways put an error inside a 200. This `fetch` gives it its status, so that a client throws it. */
export const checkedFetch: typeof fetch = async (input, init) => {
  const response = await fetch(input, init);
  if (!response.ok || !response.headers.get("content-type")?.includes("application/json")) return response;
  const text = await response.text();
  const body = Object(parseJson(text));
  const error = body.error || body.choices?.[0]?.error;
  const { headers, status } = response;
  return error
    ? new Response(JSON.stringify({ error }), { headers, status: statusOf(error) })
    : new Response(text, { headers, status });
};
