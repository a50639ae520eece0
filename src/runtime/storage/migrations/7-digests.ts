export const DIGESTS = `
  -- Tells a message that is sent again from another one under the same idempotency key.
  ALTER TABLE baton.requests ADD COLUMN digest text;

  -- Earlier formats left these behind when a session was forgotten.
  UPDATE baton.claims SET args_digest = '', outcome = CASE WHEN outcome IS NOT NULL THEN '""'::json END
  WHERE session_id IN (SELECT id FROM baton.sessions WHERE dropped = 'forgotten');
  DELETE FROM baton.requests WHERE session_id IN (SELECT id FROM baton.sessions WHERE dropped = 'forgotten');
`;
