import { html } from "hono/html";
import { DECISIONS, type DecisionType } from "../../contracts/decision.js";
import type { Escalation } from "../../contracts/escalation.js";
import { words } from "../../ledger/replay/wording.js";
import type { Content } from "../views/parts.js";
import { capitalised } from "../views/text.js";
import { control, controls, labelled, type Option, radios, select, textarea } from "./controls.js";
import { type DecisionFields, fieldsBySchema } from "./decision-fields.js";
import { shownIn } from "./fields.js";

interface FormInput {
  escalation: Escalation;
  fields: DecisionFields;
  typed: URLSearchParams;
}

/** What sets one decision's form apart. Every form also takes a reason and a rating. */
interface Form {
  title: string;
  /** What will follow from it. */
  about: string;
  body?: Content;
  /** Its button's words, if they are not the title. */
  submit?: string;
  requiresReason?: boolean;
}

const GRANTS = { read: "Call", decide: "Propose", edit: "Write the draft" };
const HAPPENED = { yes: "It took hold", no: "It did not" };

function approve({ escalation: { effect } }: FormInput): Form {
  if (!effect) return { title: "Approve to try again", about: "The run goes on from the step that stopped." };
  return { title: "Approve", about: `${effect.name} runs once, with exactly these arguments.` };
}

function edit({ escalation: { effect }, fields, typed }: FormInput): Form {
  const isWhole = effect?.arguments.every(({ name }) => fields.args.some(({ path }) => path[0] === name));
  const about = isWhole
    ? "It runs with your changes, and the ledger keeps both versions."
    : "It runs with your changes. For any other, reject it and say what to ask for instead.";
  const body = html`<div class="pairs">${controls(fields.args, typed)}</div>`;
  return { title: "Edit", about, body, submit: "Approve with changes" };
}

function reject({ escalation: { effect } }: FormInput): Form {
  if (!effect)
    return {
      title: "Reject to give up",
      about: "This work is dropped, and the user is told so.",
      requiresReason: true,
    };
  return { title: "Reject", about: `${effect.name} does not run.`, requiresReason: true };
}

function answer({ escalation: { reason }, fields, typed }: FormInput): Form {
  if (reason === "in_doubt") {
    const body = html`<fieldset>
      <legend>What happened?</legend>
      ${radios("happened", Object.entries(HAPPENED), typed.get("happened"), true)}
    </fieldset>`;
    return { title: "Answer", about: "Either way, this does not run it again.", body };
  }
  const facts = fields.facts.flatMap(({ key, fields: own }) => controls(own, typed, key));
  const body = [
    labelled(reason === "conflict" ? "Your ruling" : "Your answer", textarea("text", typed.get("text"))),
    folded("Confirm facts", facts, hasAny(typed, "facts")),
  ];
  return { title: "Answer", about: DECISIONS.answer.about, body };
}

function takeOver({ escalation: { effect, assignment }, fields, typed }: FormInput): Form {
  const roles = fields.roles.map((role): Option => [role, role]);
  const grants = fields.grants.map(
    ({ kind, name }): Option => [`${kind}:${name}`, `${GRANTS[kind]} ${name}`],
  );
  const choose = (name: string, options: Option[]) => select(name, [["", "–"], ...options], typed.get(name));
  const body = [
    labelled(
      "Reply to the user",
      textarea("reply", typed.get("reply")),
      "It ends the turn, unless a role is next",
    ),
    labelled("Next role", choose("next", roles)),
    fields.constraints.map((field) =>
      labelled(
        "Constraints",
        control(field, typed.get(field.name) ?? shownIn(field)),
        "One a line. They bind every later handoff",
      ),
    ),
    grants.length > 0 && labelled("Grant", choose("grant", grants), "One more authority, for one handoff"),
    folded(
      `Supply the result of ${assignment?.role}`,
      controls(fields.result, typed),
      hasAny(typed, "result"),
    ),
  ];
  const about = `${effect ? `${effect.name} does not run. ` : ""}Fill in one or more of these.`;
  return { title: "Take over", about, body };
}

function hasAny(typed: URLSearchParams, prefix: string): boolean {
  return [...typed].some(([name, text]) => name.startsWith(prefix) && text !== "");
}

function folded(title: string, fields: Content[], isOpen: boolean): Content {
  return (
    fields.length > 0 &&
    html`<details ${isOpen && "open"}><summary>${title}</summary><div class="stack">${fields}</div></details>`
  );
}

/** The kinds whose forms are written by hand, since they depend on the question and its workflow. */
const OVERRIDES: Partial<Record<DecisionType, (input: FormInput) => Form>> = {
  approve,
  edit,
  reject,
  answer,
  take_over: takeOver,
};

export function formFor(type: DecisionType, input: FormInput): Form {
  return (
    OVERRIDES[type]?.(input) ?? {
      title: capitalised(words(type)),
      about: DECISIONS[type].about,
      body: controls(fieldsBySchema(type), input.typed),
    }
  );
}
