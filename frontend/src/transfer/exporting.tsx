import { Alert, Loader, Radio, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { DialogForm } from "../ui/DialogForm";
import { afterSaving } from "../workspace/saving";
import { Lines } from "./Section";

/** A pipeline, or with no query the whole factory. */
type Selection = { pipeline?: string; references?: boolean };

/** Saves to the user's downloads. */
export async function download(
  query: Selection,
  route: "/api/export/" | "/api/export/arm/" = "/api/export/",
) {
  const { data, response } = await afterSaving(() => api.GET(route, { params: { query }, parseAs: "blob" }));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(data as Blob);
  link.download = fileName(response.headers.get("Content-Disposition") ?? "");
  link.click();
  URL.revokeObjectURL(link.href);
}

function fileName(disposition: string) {
  const [, encoded, quoted] = disposition.match(/filename\*=utf-8''(.+)|filename="(.+)"/i) ?? [];
  return encoded ? decodeURIComponent(encoded) : (quoted ?? "");
}

export const askToExport = () =>
  modals.open({ title: "Export the factory", size: "lg", children: <ExportForm /> });

export function askToExportArm(pipeline: string) {
  const query = { pipeline, references: true };
  modals.open({
    title: `Export ${pipeline} as an ARM template`,
    size: "lg",
    children: (
      <DialogForm action="Export" onSubmit={() => download(query, "/api/export/arm/")}>
        <Text size="sm">The template has the pipeline and all that it refers to.</Text>
        <ArmSummary query={query} />
      </DialogForm>
    ),
  });
}

function ExportForm() {
  const [format, setFormat] = useState("files");
  const isArm = format === "arm";
  return (
    <DialogForm action="Export" onSubmit={() => download({}, isArm ? "/api/export/arm/" : "/api/export/")}>
      <Radio.Group aria-label="Format" value={format} onChange={setFormat}>
        <Stack gap="sm">
          <Radio
            data-autofocus
            size="xs"
            value="files"
            label="The files as they are"
            description="A zip in ADF's git layout, with any password that is written in them."
          />
          <Radio
            size="xs"
            value="arm"
            label="ARM template"
            description="To deploy to Azure, with a parameters file. Secrets become parameters."
          />
        </Stack>
      </Radio.Group>
      {isArm && <ArmSummary query={{}} />}
    </DialogForm>
  );
}

function ArmSummary({ query }: { query: Selection }) {
  const { data, error } = useQuery({
    queryKey: ["armExport", query],
    queryFn: () => afterSaving(() => body(api.GET("/api/export/arm/preview/", { params: { query } }))),
    gcTime: 0,
  });
  if (error) return <Alert color="red">{error.message}</Alert>;
  if (!data) return <Loader size="sm" aria-label="Loading" />;
  return (
    <>
      <Lines title="Files" lines={data.files} />
      <Lines title="Secrets to give when you deploy" lines={data.secrets} />
      <Lines title="Before you deploy" lines={data.warnings} />
    </>
  );
}
