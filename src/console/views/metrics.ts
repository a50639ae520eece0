import { html } from "hono/html";
import type { Prices } from "../../evals/run/prices.js";
import type { Figures } from "../../ledger/metrics/breakdown.js";
import { formatMetric } from "../../ledger/metrics/format-metric.js";
import { METRIC_NAMES, METRICS, type MetricName } from "../../ledger/metrics/metrics.js";
import { Period } from "../../ledger/metrics/periods.js";
import type { Metrics } from "../../runtime/metrics.js";
import type { Access } from "../access.js";
import { labelled, type Option, select } from "../forms/controls.js";
import { billCard } from "./bill.js";
import type { Page } from "./layout.js";
import { dayFilters, filter, heading, optionsOf, workflowFilter } from "./listing.js";
import { type Content, nothing, notice, table } from "./parts.js";
import { plot } from "./plot.js";
import { capitalised, counted, figure } from "./text.js";

export function metricsPage(access: Access, metrics: Metrics): Page {
  const { query, totals, byPeriod } = metrics;
  const roles = new Set(access.workflows.flatMap((workflow) => [...workflow.roles.keys()]));
  const filters = [
    workflowFilter(access, query.workflow),
    filter(
      "Role",
      "role",
      [...roles].map((role): Option => [role, role]),
      query.role,
    ),
    ...dayFilters(query),
    labelled("By", select("period", optionsOf(Period.options), query.period)),
  ];
  const summary = [
    counted(totals.runs, "ended run"),
    counted(totals.handoffs, "handoff"),
    counted(totals.questions, "question"),
  ];
  const body = html`${heading("Metrics", summary.join(", "), filters)}
  ${byPeriod.length > 0 ? report(metrics, access.prices) : nothing("No data.")}`;
  return { title: "Metrics", section: "Metrics", body };
}

function report(metrics: Metrics, prices: Prices | undefined): Content {
  const { query, warnings, bySize, byWorkflow, byRole, byPeriod } = metrics;
  const sizes = bySize.map((band) => [
    band.below === null
      ? `${figure(band.from)} or more`
      : `${figure(band.from)} to ${figure(band.below - 1)}`,
    figure(band.handoffs),
    bar("acceptance", band),
    bar("handoffSuccess", band),
  ]);
  const sizeHead = ["Tokens", "Handoffs", METRICS.acceptance.label, METRICS.handoffSuccess.label];
  return [
    warnings.map(({ message }) => notice("warn", message)),
    billCard(metrics.totals, prices),
    html`<div class="tiles">${METRIC_NAMES.map((name) => tile(name, metrics))}</div>`,
    sizes.length > 0 && titled("Packet size against acceptance", sizeHead, sizes),
    breakdown("workflow", byWorkflow, ({ workflow }) => workflow),
    breakdown("role", byRole, ({ workflow, role }) => html`${role} <span class="quiet">${workflow}</span>`),
    breakdown(query.period, byPeriod.toReversed(), ({ start }) => start),
  ];
}

const hasData = ({ values }: Figures) => Object.values(values).some((value) => value !== null);

/** The count behind a rate, such as "11 of 12". */
function countOf(name: MetricName, { values, samples }: Figures): string | false {
  const value = values[name];
  const isRate = METRICS[name].unit === "rate" && value !== null;
  return isRate && `${figure(Math.round(value * samples[name]))} of ${figure(samples[name])}`;
}

function shown(name: MetricName, { values }: Figures): Content {
  const text = formatMetric(values[name], METRICS[name].unit);
  return values[name] === null ? html`<span class="quiet">${text}</span>` : text;
}

function withCount(name: MetricName, figures: Figures): Content {
  const count = countOf(name, figures);
  return [shown(name, figures), count && html` <small>${count}</small>`];
}

function tile(name: MetricName, { totals, byPeriod }: Metrics): Content {
  const metric = METRICS[name];
  const points = byPeriod.map(({ start, values }) => ({ label: start, value: values[name] }));
  const hasValue = totals.values[name] !== null;
  return html`<section class="card tile">
    <h2>${metric.label}</h2>
    <p>
      <b>${shown(name, totals)}</b>
      ${hasValue && html`<small>${countOf(name, totals) || counted(totals.samples[name], "sample")}, ${metric.better} is better</small>`}
    </p>
    ${hasValue && plot(points, metric)}
    <small>${metric.definition}</small>
  </section>`;
}

function bar(name: MetricName, figures: Figures): Content {
  const rate = figures.values[name];
  return html`${rate !== null && html`<progress value="${rate}" aria-hidden="true"></progress>`} ${withCount(name, figures)}`;
}

function breakdown<Row extends Figures>(by: string, all: Row[], nameOf: (row: Row) => Content): Content {
  const rows = all.filter(hasData);
  const names = METRIC_NAMES.filter((name) => rows.some(({ values }) => values[name] !== null));
  const cells = rows.map((row) => [nameOf(row), ...names.map((name) => withCount(name, row))]);
  return (
    rows.length > 0 &&
    titled(`By ${by}`, [capitalised(by), ...names.map((name) => METRICS[name].label)], cells)
  );
}

function titled(title: string, head: Content[], rows: Content[][]): Content {
  return html`<h2>${title}</h2>${table(title, head, rows)}`;
}
