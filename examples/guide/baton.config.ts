import { standIn } from "./workflows/bikes/stand-in.js";
import { bikesTeam } from "./workflows/bikes/team.js";
import { bikes } from "./workflows/bikes/workflow.js";

export default {
  workflows: [
    { ...bikes, standIn },
    { ...bikesTeam, standIn },
  ],
};
