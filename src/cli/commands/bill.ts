import { basename, join } from "node:path";
import { Command } from "commander";
import { DEFAULT_BUDGET, DEFAULT_TAIL_BUDGET } from "../../contracts/define-workflow.js";
import { type Bill, type BillSettings, billOf, type OnProgress, type Remark } from "../../evals/bill/bill.js";
import { pageOf } from "../../evals/bill/page.js";
import { plotOf } from "../../evals/bill/plot.js";
import { answerOf, notesOf, tablesOf } from "../../evals/bill/wording.js";
import { names, prices } from "../eval/flags.js";
import { save } from "../files.js";
import { readConversations } from "../read-conversations.js";
import { showTable } from "../show/table.js";
import { bold, dim, inline, type JsonFlag, printJson } from "../terminal.js";
import { wholeNumber } from "../whole-number.js";

type BillFlags = JsonFlag & Omit<BillSettings, "writes"> & { writes?: string[]; out: string };

const IDS_SHOWN = 3;

export const billCommand = new Command("bill")
  .description("show what recorded conversations cost, and what they would cost on Baton, with no model")
  .argument("<logs>", "recorded conversations, as JSON or JSON Lines")
  .option("--join <counts>", "play so many conversations as one session, such as 1,5,20", counts, [1])
  .option("--writes <tools>", "the tools that change something (default: all are played as reads)", names)
  .option("--budget <tokens>", "the ceiling on the role's packet", wholeNumber, DEFAULT_BUDGET)
  .option("--tail-budget <tokens>", "the ceiling on its tail, or 0 for none", zeroOrMore, DEFAULT_TAIL_BUDGET)
  .option("--prices <in,cached,out>", "for a million tokens, to give the bill in money", prices)
  .option("--limit <conversations>", "play only so many for each --join, evenly spaced", wholeNumber)
  .option("--out <folder>", "where the page and the plot go", "reports")
  .action(async (file: string, { json, out, writes = [], ...settings }: BillFlags) => {
    const conversations = await readConversations(file);
    const bill = await billOf(conversations, basename(file), { ...settings, writes }, showProgress);
    if (json) printJson({ answer: answerOf(bill), ...bill });
    else console.log(show(bill));

    const [page, plot] = [join(out, "bill.html"), join(out, "bill.svg")];
    await save(page, await pageOf(bill));
    await save(plot, plotOf(bill));
    if (!json) console.log(`\nPage: ${page}. Plot: ${plot}.`);
  });

function show(bill: Bill): string {
  return [
    bold(answerOf(bill).join("\n")),
    ...tablesOf(bill).map(showTable),
    showRemarks("Skipped", bill.skipped),
    showRemarks("Adjusted, on both sides", bill.adjusted),
    dim(notesOf(bill).join("\n")),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function showRemarks(title: string, remarks: readonly Remark[]): string {
  const lines = remarks.map(({ reason, ids }) => {
    const more = ids.length > IDS_SHOWN ? `, and ${ids.length - IDS_SHOWN} more on the page` : "";
    return inline(
      `${String(ids.length).padStart(5)}  ${reason} (${ids.slice(0, IDS_SHOWN).join(", ")}${more})`,
    );
  });
  return lines.length > 0 ? [bold(title), ...lines].join("\n") : "";
}

function showProgress({ join, done, wanted }: Parameters<OnProgress>[0]): void {
  if (!process.stderr.isTTY) return;
  process.stderr.clearLine(0);
  if (done < wanted) process.stderr.write(`Playing session ${done + 1} of ${wanted}, at --join ${join}\r`);
}

function counts(text: string): number[] {
  return names(text)
    .map(wholeNumber)
    .sort((a, b) => a - b);
}

function zeroOrMore(text: string): number {
  return text === "0" ? 0 : wholeNumber(text);
}
