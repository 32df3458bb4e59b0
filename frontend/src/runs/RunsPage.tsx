export { RunsPage } from "../monitor/RunsPage";
