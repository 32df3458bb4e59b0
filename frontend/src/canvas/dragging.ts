/** Dragging an activity type from the palette. */

import type { DragEvent } from "react";
import type { ActivityType, Catalog } from "../api/types";

const FORMAT = "application/x-pipeyard-activity";

export function startDrag(event: DragEvent, type: ActivityType) {
  event.dataTransfer.setData(FORMAT, type.type);
  event.dataTransfer.effectAllowed = "copy";
}

export const isTypeDrag = (event: DragEvent) => event.dataTransfer.types.includes(FORMAT);

export const droppedType = (event: DragEvent, catalog: Catalog) =>
  catalog.activities.find((each) => each.type === event.dataTransfer.getData(FORMAT));
