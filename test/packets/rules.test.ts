import { afterEach, describe, expect, test } from "vitest";
import { createArtifact } from "../../src/contracts/artifact.js";
import { takeApart } from "../../src/packets/material.js";
import { rank } from "../../src/packets/rank.js";
import { renderFact } from "../../src/packets/render-facts.js";
import { renderRecord } from "../../src/packets/render-records.js";
import { RULES } from "../../src/packets/rules.js";
import { assistant, call, compile, fact, memoryOf, NOW, smallTalk, tool, user } from "./sessions.js";

const packet = (history, request) => compile(history, request).text;

/** Whether the item that holds `first` is ranked, and ahead of the one that holds `second`. */
function ranksBefore(first, second, history, { facts, ...request } = {}) {
  const memory = memoryOf(history, facts);
  const { live } = takeApart(memory, NOW);
  const lines = rank(live, { memory, goal: "", tools: [], budget: 800, ...request }).map((item) =>
    item.kind ? (item.text ?? renderRecord(item)) : renderFact(item),
  );
  const [a, b] = [first, second].map((words) => lines.findIndex((line) => line.includes(words)));
  return a >= 0 && (b < 0 || a < b);
}

const rows = (count, row) => Array.from({ length: count }, (_, at) => row(at));
const bikes = call("list_bikes", {}, [
  { bikeId: "BK-7001", frame: "steel tourer" },
  { bikeId: "BK-7002", frame: "carbon racer" },
]);
const rental = (id, lines) => call("get_rental", { rental: id }, { lines });
const later = [user("Hello."), user("Good morning.")];
const hire = { tools: [tool("hire", "bikeId")] };

/** One model-written case for each rule. It gives `true` if the packet is as it should be. */
const CASES = {
  newestMessage: () => ranksBefore("Tomorrow", "BK-7002", [bikes, user("Tomorrow. The carbon racer.")], hire),
  goalInUsersWords: () =>
    ranksBefore("saddle", "BK-7002", [user("Lower the saddle on my carbon racer."), bikes, ...later], {
      ...hire,
      goal: "Lower the saddle of the carbon racer.",
    }),
  standingNeeds: () =>
    packet([user("I have a latex allergy."), ...smallTalk(12), user("Book a massage.")]).includes("latex"),
  facts: () =>
    ranksBefore("gold", "BK-7002", [bikes, user("The carbon racer.")], { facts: [fact("tier", "gold")] }),
  wholeProposal: () =>
    ranksBefore(
      "deposit",
      "frame=",
      [bikes, assistant("The carbon racer? The deposit is kept."), user("Yes.")],
      hire,
    ),

  backgroundWords: () => {
    const chat = rows(12, (at) =>
      user(`Harbour ferry ${["north", "south", "east"][at % 3]}${"x".repeat(at)}.`),
    );
    return !packet([...chat, user("Renew my permit.")], { goal: "Harbour ferry permit" }).includes("ferry");
  },
  reachBack: () =>
    packet([user("The boiler is leaking."), assistant("Oh dear."), user("Hurry!")]).includes("boiler"),
  knownWords: () =>
    packet([user("I want a carbon racer."), ...later, bikes, user("Reserve BK-7002.")]).includes(
      "want a carbon",
    ),

  saidAgain: () =>
    packet([user("The saddle broke."), user("The saddle broke."), user("Hello.")], { goal: "Saddle" }).match(
      /broke/g,
    ).length === 1,
  latestExchange: () =>
    ranksBefore("Helmet", "Locks", [user("Locks included."), assistant("Helmet too?"), user("Hmm.")], {
      goal: "Locks included",
    }),
  onTopic: () => packet([user("The saddle broke."), ...later], { goal: "Mend the saddle" }).includes("broke"),
  userChoice: () =>
    packet([user("I would like the wide brown leather saddle."), ...later], {
      goal: "Fit a saddle",
    }).includes("leather"),
  olderTalk: () =>
    ranksBefore("purple", "red", [user("Saddle red."), ...later, user("Saddle purple."), user("Hello.")], {
      goal: "Saddle",
    }),

  listedOnly: () =>
    ranksBefore(
      "frame=carbon",
      "frame=steel",
      [bikes, assistant("We have:\n- a steel tourer"), user("The carbon racer.")],
      { goal: "Hire a bike" },
    ),
  bareNumbers: () =>
    !packet(
      [
        call("stock", {}, [
          { part: "PT-4410", left: 12 },
          { part: "PT-4411", left: 7 },
        ]),
        ...later,
        user("Sorry, 12."),
      ],
      { goal: "Check stock" },
    ).includes("PT-"),
  sideLookUp: () =>
    !packet([
      user("I am ana@example.com."),
      call("newsletter", { to: "ana@example.com" }, { sent: "weekly" }),
      ...later,
      user("Mend my saddle."),
    ]).includes("weekly"),
  justFetched: () => packet([user("What is free?"), bikes]).includes("BK-7001"),
  otherRolesWork: () => {
    const fields = { id: "h1.1", version: 1, kind: "tool_result", name: "audit", args: "{}", position: 1 };
    const artifacts = [
      createArtifact({ ...fields, content: '{"books":"balanced"}', author: "auditor", observedAt: NOW }),
    ];
    const sent = (receiver) =>
      packet([user("Mend my saddle.")], { artifacts, receiver }).includes("balanced");
    return sent("auditor") && !sent("mechanic");
  },
  foundId: () =>
    packet([call("identify", { name: "Ana" }, "MB-2040"), ...later, user("Move me to Ely.")]).includes(
      "MB-2040",
    ),
  lookedUpByRecord: () =>
    packet([
      call("get_member", { member: "MB-2040" }, { wallets: [{ id: "WL-8801" }] }),
      call("get_rental", { rental: "RT-500" }, { member: "MB-2040" }),
      ...later,
      user("Extend RT-500."),
    ]).includes("WL-8801"),
  refinedSearch: () => {
    const search = (day, train) =>
      call("search", { to: "Ely", day }, [{ train, kind: day === "monday" ? "early express" : "stopper" }]);
    return ranksBefore("TR-2002", "TR-1001", [
      search("monday", "TR-1001"),
      user("An early express, but a day later."),
      search("tuesday", "TR-2002"),
    ]);
  },
  manyResults: () =>
    ranksBefore("LN-1002", "LN-2001", [
      rental("RT-100", [{ id: "LN-1001" }, { id: "LN-1002", note: "long" }]),
      rental("RT-200", [{ id: "LN-2001" }]),
      user("Extend RT-100 and RT-200."),
    ]),
  allProposed: () =>
    ranksBefore("LN-2001", "LN-1002", [
      rental("RT-100", [{ id: "LN-1001" }, { id: "LN-1002", note: "long" }]),
      rental("RT-200", [{ id: "LN-2001" }]),
      assistant("Shall I extend RT-100 and RT-200?"),
      user("Yes."),
    ]),
  passedOver: () =>
    ranksBefore("LN-3001", "LN-1001", [
      user("Extend each rental that is due."),
      ...[1, 2, 3].map((at) => rental(`RT-${at}00`, [{ id: `LN-${at}001` }])),
      call("extend", { rental: "RT-200" }, "done"),
    ]),

  shortList: () =>
    packet(
      [
        rental("RT-100", [{ id: "LN-1001" }, { id: "LN-1002" }]),
        user("Extend RT-100."),
        ...later,
        user("Hello."),
      ],
      { goal: "Extend the rental" },
    ).includes("LN-1002"),
  choiceMade: () => {
    const fleet = rows(12, (at) => ({ id: `BK-${7000 + at}`, frame: at === 5 ? "carbon racer" : "tourer" }));
    return (
      packet([call("list", {}, fleet), user("The carbon racer.")])
        .match(/BK-\d+/g)
        .join() === "BK-7005"
    );
  },
  ownFields: () =>
    packet([
      call("get_rental", { rental: "RT-100" }, { total: 84, lines: [{ id: "LN-1001" }] }),
      user("Extend RT-100."),
    ]).includes("total=84"),
  fitsNoParameter: () =>
    ranksBefore(
      "BK-7001",
      "NT-1",
      [
        call("get", { rental: "RT-100" }, { notes: [{ ref: "NT-1001" }] }),
        assistant("BK-7001 is out on RT-100."),
        user("Hello."),
        user("Extend RT-100."),
      ],
      hire,
    ),
  noIdentifier: () =>
    ranksBefore("WL-8801", "chess", [
      call("get", { member: "MB-2040" }, { clubs: [{ name: "chess" }], wallets: [{ id: "WL-8801" }] }),
      user("I am MB-2040."),
    ]),
  bestForParameter: () => packet([bikes, ...later, user("Any will do.")], hire).includes("BK-7001"),
  alreadyDone: () =>
    packet([call("hire", { day: "monday" }, "booked"), ...later, user("Again.")], hire).includes(
      "hire(day=monday): booked",
    ),

  nothingNew: () =>
    ranksBefore(
      "LN-1002",
      "id=LN-1001",
      [
        call("get", { rental: "RT-100" }, { a: [{ id: "LN-1001" }], b: [{ id: "LN-1002", note: "due" }] }),
        user("Extend RT-100, with LN-1001."),
      ],
      { tools: [tool("extend", "id")] },
    ),
  newIdentifier: () =>
    ranksBefore("BK-7002", "Helmet", [
      assistant("Helmet, gloves, pump, bell. Shall it be the one that is marked BK-7002?"),
      user("Hmm."),
    ]),
  shorterFirst: () =>
    ranksBefore("BK-7002", "BK-7001", [
      user("What is free?"),
      call("list", {}, [{ id: "BK-7001", note: "scratched on the left side" }, { id: "BK-7002" }]),
    ]),
};

const weights = { ...RULES };
afterEach(() => Object.assign(RULES, weights));

describe.each(Object.keys(RULES))("the case for %s", (name) => {
  test("passes", () => expect(CASES[name]()).toBe(true));

  test("fails with the rule switched off", () => {
    RULES[name] = 0;
    expect(CASES[name]()).toBe(false);
  });
});
