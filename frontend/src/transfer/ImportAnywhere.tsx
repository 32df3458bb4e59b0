import { EmptyState, Overlay } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconFileImport } from "@tabler/icons-react";
import { useState } from "react";
import { importFiles, pastedFile } from "./importing";

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** Imports files dropped on the window, and JSON or files pasted outside a text field. */
export function ImportAnywhere() {
  const [isHovering, setIsHovering] = useState(false);

  useWindowEvent("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    setIsHovering(true);
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget || setIsHovering(false));
  useWindowEvent("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    setIsHovering(false);
    importFiles([...(event.dataTransfer?.files ?? [])]);
  });
  useWindowEvent("paste", ({ target, clipboardData }: ClipboardEvent) => {
    if (!clipboardData || (target as Element).closest?.("input, textarea, [contenteditable]")) return;
    const text = clipboardData.getData("text");
    if (clipboardData.files.length) importFiles([...clipboardData.files]);
    else if (text.trimStart().startsWith("{")) importFiles([pastedFile(text)]);
  });

  if (!isHovering) return null;
  return (
    <Overlay fixed center zIndex={1000} bg="color-mix(in srgb, var(--surface) 90%, transparent)">
      <EmptyState
        size="lg"
        variant="light"
        icon={<IconFileImport />}
        title="Drop to import"
        description="JSON files, an ARM template or a zip"
      />
    </Overlay>
  );
}
