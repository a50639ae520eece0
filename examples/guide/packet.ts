import { packHistory } from "baton";

const history = [
  { role: "user", content: "Hello! Which cycle path would you suggest for a sunny afternoon?" },
  { role: "assistant", content: "The canal path is flat, and there is a bakery halfway." },
  { role: "user", content: "We hired the tandem on booking BK-2041, and brought it back yesterday." },
  { role: "assistant", content: "I hope that you enjoyed it." },
  { role: "user", content: "Do you sell helmets in children's sizes?" },
  { role: "assistant", content: "We do, in three colours." },
  { role: "user", content: "Good to know. What are your winter opening hours?" },
  { role: "assistant", content: "Ten to four, except on Mondays." },
  { role: "user", content: "Please refund the deposit for the tandem." },
];

export const packet = packHistory(history, { goal: "Refund the deposit of a booking.", budget: 200 });
