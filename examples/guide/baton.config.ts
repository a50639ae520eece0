import { bikesDesk } from "./workflows/bikes/desk.js";
import { deskStandIn } from "./workflows/bikes/desk-stand-in.js";
import { standIn } from "./workflows/bikes/stand-in.js";
import { bikesTeam } from "./workflows/bikes/team.js";
import { bikes } from "./workflows/bikes/workflow.js";

export default {
  workflows: [
    { ...bikes, standIn },
    { ...bikesTeam, standIn },
    { ...bikesDesk, standIn: deskStandIn },
  ],
};
