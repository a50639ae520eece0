import CliTable from "cli-table3";
import type { Table } from "../../evals/report/layout.js";
import { bold, dim, inline } from "../terminal.js";

/** The first column names each row, and the others hold figures. */
export function showTable({ title, note, head, rows }: Table): string {
  const table = new CliTable({
    head,
    colAligns: head.map((_, column) => (column === 0 ? "left" : "right")),
    style: { head: [], border: [], compact: true },
  });
  table.push(...rows.map((row) => row.map(inline)));
  return [bold(inline(title)), ...(note ? [dim(inline(note))] : []), table].join("\n");
}
