import { IconListSearch } from "@tabler/icons-react";
import { showUsages, type Used } from "../shell/panes";
import { IconButton } from "../ui/IconButton";

export function UsagesButton(used: Used) {
  return (
    <IconButton
      label={`Where is ${used.name} used?`}
      icon={IconListSearch}
      onClick={() => showUsages(used)}
    />
  );
}
