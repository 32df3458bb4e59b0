/** A spot is where a problem or a hit is: a resource, and perhaps an activity and a field. */

import type { Hit, ResourceId } from "../api/types";
import { formatPlace } from "../pipeline/place";
import { resourceUrl } from "../shell/routes";

export type Spot = Pick<Hit, "resource" | "activity" | "field">;

const UNSPOKEN = ["properties", "typeProperties"];

export function resourceOf(spot: Pick<Spot, "resource">): ResourceId {
  const [kind = "", ...name] = spot.resource.split("/");
  return { kind, name: name.join("/") };
}

export function urlOf(spot: Spot) {
  const place = { selected: spot.activity ? [spot.activity] : [], field: spot.field?.join(".") };
  return resourceUrl(resourceOf(spot)) + formatPlace(place);
}

/** Within its resource, such as `Load › source.sqlReaderQuery`. */
export function describe({ activity, field }: Spot) {
  const steps = (field ?? []).filter((step) => !UNSPOKEN.includes(step)).join(".");
  return [activity, steps.replace(/\.(value|referenceName|\d+\.activity)$/, "")].filter(Boolean).join(" › ");
}
