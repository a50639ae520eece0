import { retailSimulation } from "./tasks.js";

export default retailSimulation(process.env.RETAIL_DATA ?? ".");
