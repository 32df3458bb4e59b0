import { Alert, Button, Code } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { useFactory } from "../api/queries";
import { at, isObject, type Json, type JsonObject, type Path, textAt } from "../json/json";
import { sameName } from "../json/names";
import { may } from "../people/me";
import { findReferenced, referenceAt } from "./fields";
import type { Subject } from "./widget";

function typesIn(value: Json | undefined, path: Path = []): [Path, string][] {
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, child]): [Path, string][] =>
    key === "type" && typeof child === "string" ? [[path, child]] : typesIn(child, [...path, key]),
  );
}

/** Says when an activity's source or sink is still of the type that its dataset once had, and mends it. */
export function Retyping({ subject: { definition, fields, setReference } }: { subject: Subject }) {
  const { resources } = useFactory();
  const references = fields.filter((field) => field.referenceKind === "dataset");
  const datasets = references.map(({ path }) =>
    findReferenced(resources, "dataset", referenceAt(definition, path)),
  );
  const written = typesIn(definition).filter(([, type]) => /(Source|Sink|Settings)$/.test(type));
  const { data } = useQuery({
    queryKey: ["connector types", datasets, written],
    queryFn: () => body(api.POST("/api/catalog/complete/", { body: { activity: definition as JsonObject } })),
    enabled: may("author") && datasets.some(Boolean) && written.length > 0,
    gcTime: 0,
  });
  const stale = written
    .map(([path, type]) => ({ path, type, wanted: data ? textAt(data.activity, [...path, "type"]) : type }))
    .filter(({ type, wanted }) => wanted && !sameName(type, wanted));
  const [reference] = references;
  if (!stale.length || !reference) return null;

  return (
    <Alert color="yellow" p="xs" fz="xs" role="status" aria-label="Settings of another type">
      {stale.map(({ path, type, wanted }) => (
        <div key={`${path}`}>
          <Code>{path.slice(1).join(".")}</Code> is of type {type}, but the dataset calls for {wanted}.
        </div>
      ))}
      <Button
        mt={6}
        variant="default"
        onClick={() => setReference(reference.path, at(definition, reference.path))}
      >
        Match the dataset
      </Button>
    </Alert>
  );
}
