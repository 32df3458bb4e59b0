import { Button, FileButton, Group, Text, Textarea } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconFiles, IconFolderOpen } from "@tabler/icons-react";
import { useState } from "react";
import { attempt } from "../ui/notify";
import { ImportReview } from "./ImportReview";
import { fetchPreview, type ImportPreview, upload } from "./uploads";

export { describeBroken } from "./uploads";

// React's types lack the attribute.
const WHOLE_FOLDER = { webkitdirectory: "" } as object;

export const pastedFile = (text: string) => new File([text], "pasted.json");

const mayBeImported = (file: File) =>
  /\.(json|platform)$/i.test(file.name) && !/\/(node_modules|\.git)\//.test(file.webkitRelativePath);

const isOneNewResource = ({ resources: [first, ...others], ...remarks }: ImportPreview) =>
  first?.action === "add" &&
  !first.lacks &&
  [others, ...Object.values(remarks)].every((each) => !each.length);

/** Shows what an import would do and asks first, unless there is nothing to tell. */
export function importFiles(files: File[]) {
  return attempt("Nothing was imported", async () => {
    const preview = await fetchPreview(files, {});
    modals.closeAll();
    if (isOneNewResource(preview)) return upload(files, {}, false);
    modals.open({ title: "Import", size: "xl", children: <ImportReview files={files} first={preview} /> });
  });
}

export const askToImport = () => modals.open({ title: "Import", size: "lg", children: <ImportForm /> });

function ImportForm() {
  const [text, setText] = useState("");
  return (
    <>
      <Text size="sm" mb="sm">
        Bring in Data Factory or Synapse JSON files, an ARM template with the files that come with it, a
        Fabric pipeline, or a zip of any of these. You can also drop or paste them on any page.
      </Text>
      <Group gap="xs">
        <FileButton multiple accept=".json,.zip" onChange={(files) => files.length && importFiles(files)}>
          {(props) => (
            <Button {...props} data-autofocus leftSection={<IconFiles size={15} />}>
              Choose files
            </Button>
          )}
        </FileButton>
        <FileButton
          multiple
          inputProps={WHOLE_FOLDER}
          onChange={(files) => importFiles(files.filter(mayBeImported))}
        >
          {(props) => (
            <Button {...props} variant="default" leftSection={<IconFolderOpen size={15} />}>
              Choose a folder
            </Button>
          )}
        </FileButton>
      </Group>
      <Textarea
        my="sm"
        label="Or paste JSON"
        rows={8}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.currentTarget.value)}
      />
      <Button variant="default" disabled={!text.trim()} onClick={() => importFiles([pastedFile(text)])}>
        Import the pasted JSON
      </Button>
    </>
  );
}
