import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Brief = Schemas["AttemptBrief"];
export type LoopCounts = Schemas["LoopCounts"];
export type RunQuestion = Schemas["RunQuestion"];
export type RunScreen = Schemas["RunScreen"];
export type TableWindow = Schemas["TableWindow"];

export type AttemptFilter = Omit<TableWindow, "first" | "size">;
