export const LISTINGS = `
  -- What lists show of each session, and the terms that find it. It holds content, so \`forget\` deletes its row.
  CREATE TABLE baton.listings (
    session_id text PRIMARY KEY,
    events     integer NOT NULL, -- how much of the session it was drawn from
    listing    json NOT NULL,
    terms      tsvector NOT NULL
  );
  CREATE INDEX listings_by_term ON baton.listings USING gin (terms);

  ALTER TABLE baton.tally_rows ADD COLUMN output_tokens double precision, ADD COLUMN precondition integer;
`;
