import { Button } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import type { Run } from "../api/types";
import { attempt } from "../ui/notify";
import { openInEditor } from "./opening";

export function OpenInEditor({ run }: { run: Run }) {
  return (
    <Button
      variant="default"
      title="The pipeline as it is now, with this run's data"
      leftSection={<IconPencil size={14} />}
      onClick={() => attempt("Cannot open the run", () => openInEditor(run))}
    >
      Open in editor
    </Button>
  );
}
