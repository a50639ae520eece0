/** A policy's version is any text, so the one that ran first counts as the older. */
export const VERSIONS = `
  CREATE TABLE baton.versions (
    workflow text NOT NULL,
    versions text NOT NULL,
    position bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (workflow, versions)
  );

  INSERT INTO baton.versions (workflow, versions)
  SELECT workflow, versions FROM baton.sessions WHERE versions IS NOT NULL
  GROUP BY workflow, versions ORDER BY max(updated_at);
`;
