import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";

/** A file of JSON lines that other processes add to. Each line is parsed once, however long the run. */
export class Journal {
  bySession = new Map();
  offset = 0;

  constructor(name) {
    this.path = join(process.env.BATON_DATA_DIR, `${name}.jsonl`);
  }

  of(sessionId) {
    this.catchUp();
    return this.bySession.get(sessionId) ?? [];
  }

  all() {
    this.catchUp();
    return [...this.bySession.values()].flat();
  }

  catchUp() {
    const file = openSync(this.path, "a+");
    const added = Buffer.alloc(fstatSync(file).size - this.offset);
    readSync(file, added, { position: this.offset });
    closeSync(file);
    this.offset += added.lastIndexOf("\n") + 1;
    for (const line of added.toString().split("\n").slice(0, -1)) {
      const entry = JSON.parse(line);
      this.bySession.set(entry.sessionId, [...(this.bySession.get(entry.sessionId) ?? []), entry]);
    }
  }
}
