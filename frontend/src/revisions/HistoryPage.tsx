import type { ResourceId } from "../api/types";
import layout from "../ui/layout.module.css";

export function HistoryPage({ resource }: { resource: ResourceId }) {
  return (
    <div className={layout.toolbar}>
      <h1>History of {resource.name}</h1>
    </div>
  );
}
