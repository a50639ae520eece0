import { TABLES } from "./migrations/1-tables.js";
import { REQUESTS } from "./migrations/2-requests.js";
import { TALLIES } from "./migrations/3-tallies.js";
import { TOKEN_TALLIES } from "./migrations/4-token-tallies.js";
import { ATTACHMENTS } from "./migrations/5-attachments.js";
import { VERSIONS } from "./migrations/6-versions.js";
import { DIGESTS } from "./migrations/7-digests.js";
import { LISTINGS } from "./migrations/8-listings.js";

/**
 * The storage format is the number of these that have run. Never edit one that was released: add another.
 *
 * Text from outside stands in `json` columns, which keep what they are given. `text` and `jsonb` refuse
 * NUL and cannot hold a lone surrogate. Times that a hash covers are `text`, for the same exactness.
 */
export const MIGRATIONS = [
  TABLES,
  REQUESTS,
  TALLIES,
  TOKEN_TALLIES,
  ATTACHMENTS,
  VERSIONS,
  DIGESTS,
  LISTINGS,
];
