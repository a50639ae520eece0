import { PostgresStore } from "@langchain/langgraph-checkpoint-postgres/store";
import { onTestFinished } from "vitest";
import { freshDatabaseUrl } from "../fixtures/databases.js";
import { remembersCustomers } from "./store-behaviour.js";

remembersCustomers(async () => {
  const store = PostgresStore.fromConnString(await freshDatabaseUrl());
  onTestFinished(() => store.stop());
  return store;
});
