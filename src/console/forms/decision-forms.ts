import { html } from "hono/html";
import { DECISIONS, type DecisionType } from "../../contracts/decision.js";
import { type Escalation, labelOf, partiesTo, type ShownEffect } from "../../contracts/escalation.js";
import { words } from "../../ledger/replay/wording.js";
import { type Content, notice } from "../views/parts.js";
import { capitalised, inPlainWords } from "../views/text.js";
import { control, controls, labelled, type Option, radios, select, textarea } from "./controls.js";
import { type DecisionFields, fieldsBySchema } from "./decision-fields.js";
import { type EditPreview, previewCard } from "./edit-preview.js";
import { shownIn } from "./fields.js";

interface FormInput {
  escalation: Escalation;
  fields: DecisionFields;
  typed: URLSearchParams;
  preview?: EditPreview;
}

/** What sets one decision's form apart. Every form also takes a reason and a rating. */
interface Form {
  title: string;
  /** What will follow from it. */
  about: string;
  body?: Content;
  /** Its button's words, if they are not the title. */
  submit?: string;
  /** These stand in place of the one button, and of the reason. */
  buttons?: Content;
  requiresReason?: boolean;
}

const GRANTS = { read: "Look up with", decide: "Propose", edit: "Write the draft" };
const HAPPENED = { yes: "It went through", no: "It did not" };

const called = (effect: ShownEffect) => (effect.label ? `“${effect.label}”` : effect.name);

function approve({ escalation: { effect } }: FormInput): Form {
  if (!effect) return { title: "Try again", about: "The work goes on from the step that stopped." };
  if (effect.twoApprovers && !effect.firstApprover)
    return {
      title: "Approve",
      about: "Yours is the first of two approvals. Nothing runs until a colleague gives theirs.",
    };
  const first = effect.firstApprover ? `${effect.firstApprover} has approved it. With your approval, ` : "";
  return { title: "Approve", about: `${first}${called(effect)} runs once, exactly as it is shown.` };
}

function edit({ escalation: { effect }, fields, typed, preview }: FormInput): Form {
  const isWhole = effect?.arguments.every(({ name }) => fields.args.some(({ path }) => path[0] === name));
  const about = `You check your changes before anything runs. ${isWhole ? "" : "To change anything else, reject it and say what to ask for instead."}`;
  const body = html`<input type="hidden" name="previewed" value="${preview?.digest}" />
    <div class="pairs">${controls(fields.args, typed)}</div>
    ${preview && previewCard(preview)}`;
  return {
    title: "Edit",
    about,
    body,
    submit: preview && !preview.beyond ? "Approve with changes" : "Check the changes",
  };
}

function reject({ escalation: { effect } }: FormInput): Form {
  if (!effect)
    return {
      title: "Give up",
      about: "This request is dropped, and the user is told so.",
      requiresReason: true,
    };
  return { title: "Reject", about: `${called(effect)} does not run.`, requiresReason: true };
}

function answer({ escalation, fields, typed }: FormInput): Form {
  if (escalation.reason === "in_doubt") {
    const body = html`<fieldset>
      <legend>What did you find?</legend>
      ${radios("happened", Object.entries(HAPPENED), typed.get("happened"), true)}
    </fieldset>`;
    const about = "Your answer only records what happened. It does not run it again, or undo it.";
    return { title: "Answer", about, body, submit: "Record it" };
  }
  const facts = fields.facts.flatMap(({ label, fields: own }) => controls(own, typed, label));
  const correcting = folded("Correct or add a detail", facts, hasAny(typed, "facts"));
  const text = textarea("text", typed.get("text"));
  const parties = partiesTo(escalation);
  if (parties.length === 0) {
    const about = "The assistant goes on with your words. The user does not see them.";
    return { title: "Answer", about, body: [labelled("Your answer", text), correcting] };
  }

  const sides = parties.map(
    ({ role, ruling }) => html`<button name="side" value="${role}" class="side">
      ${ruling} <small>${inPlainWords(role)} is right</small>
    </button>`,
  );
  // Enter in a field presses a form's first button, which must not rule for a side.
  const buttons = html`<button hidden disabled></button>${sides}<button class="small">Neither: send only my note or details</button>`;
  const about = "A ruling approves nothing. Whatever needs approval comes to the inbox next.";
  return { title: "Rule on it", about, body: [labelled("Note (optional)", text), correcting], buttons };
}

function takeOver({ escalation: { effect, assignment }, fields, typed }: FormInput): Form {
  const roles = fields.roles.map((role): Option => [role, inPlainWords(role)]);
  const grants = fields.grants.map(
    ({ kind, name }): Option => [`${kind}:${name}`, `${GRANTS[kind]} ${name}`],
  );
  const choose = (name: string, options: Option[]) => select(name, [["", "–"], ...options], typed.get(name));
  const steering = [
    labelled("Step that comes next", choose("next", roles)),
    fields.constraints.map((field) =>
      labelled(
        "Rules for the assistant",
        control(field, typed.get(field.name) ?? shownIn(field)),
        "One a line. They hold for the rest of this conversation",
      ),
    ),
    grants.length > 0 && labelled("Also allow it to", choose("grant", grants), "For its next step only"),
  ];
  const notRun = fields.proposes.map((each) => `“${labelOf(each)}”`).join(" or ");
  const supplying = fields.result.length > 0 && [
    notRun &&
      notice(
        "warn",
        html`<p><b>No ${notRun} is made or sent.</b> This only records an answer, whatever that says.</p>`,
      ),
    controls(fields.result, typed),
  ];
  const body = [
    labelled(
      "Write to the user yourself",
      textarea("reply", typed.get("reply")),
      "They get exactly these words. The work ends there, unless you choose a next step",
    ),
    folded(
      "Tell the assistant how to go on",
      steering,
      hasAny(typed, "next") || hasAny(typed, "grant") || hasAny(typed, "constraints"),
    ),
    folded(
      `Answer for the “${inPlainWords(assignment?.role ?? "")}” step`,
      supplying || [],
      hasAny(typed, "result"),
    ),
  ];
  const about = `You step in for the assistant${effect ? `, and ${called(effect)} does not run` : ""}. Do one or more of these.`;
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

/** The kinds that have forms of their own, since those depend on the question and its workflow. */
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
