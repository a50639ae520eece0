/** The bytes of pictures and files. Everything else holds only a reference to them. */
export const ATTACHMENTS = `
  CREATE TABLE baton.attachments (
    session_id text NOT NULL,
    hash       text NOT NULL,
    bytes      bytea NOT NULL,
    PRIMARY KEY (session_id, hash)
  );
`;
