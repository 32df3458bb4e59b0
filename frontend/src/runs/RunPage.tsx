export { RunPage } from "../monitor/RunPage";
