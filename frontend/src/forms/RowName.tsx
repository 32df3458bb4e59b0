import { NameInput } from "../ui/NameInput";
import { steady } from "../ui/steady";

export const RowName = steady(({ name, onRename }: { name: string; onRename: (name: string) => unknown }) => (
  <NameInput aria-label={`Name of ${name}`} name={name} onRename={onRename} />
));
