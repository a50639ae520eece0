/** What models were sent, and how much of it their providers cached. */
export const TOKEN_TALLIES = `
  ALTER TABLE baton.tally_rows
    ADD COLUMN model_calls        integer,
    ADD COLUMN input_tokens       double precision,
    ADD COLUMN reported_tokens    double precision,
    ADD COLUMN cached_tokens      double precision,
    ADD COLUMN cache_write_tokens double precision;
`;
