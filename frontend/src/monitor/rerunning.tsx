import { modals } from "@mantine/modals";
import { ApiError, api, body } from "../api/client";
import type { components } from "../api/schema";
import type { Run } from "../api/types";
import { ParametersForm } from "../forms/ParametersForm";
import { asText, listAt } from "../json/json";
import { DialogForm } from "../ui/DialogForm";
import { afterSaving } from "../workspace/saving";

type NewRerun = components["schemas"]["NewRerun"];

/** Starts a rerun, after asking for what the server needs first: secure values, or leave to write again. */
export async function rerun(runId: string, request: NewRerun, onStarted: (run: Run) => void): Promise<void> {
  const again = (answer: Partial<NewRerun>) => rerun(runId, { ...request, ...answer }, onStarted);
  const params = { path: { id: runId } };
  try {
    onStarted(await afterSaving(() => body(api.POST("/api/runs/{id}/rerun/", { params, body: request }))));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const secure = listAt(error.body, ["secureParameters"]).map(asText);
    if (secure.length) {
      const declarations = Object.fromEntries(secure.map((name) => [name, { type: "SecureString" }]));
      return ask("Secure values are not kept", (done) => (
        <ParametersForm
          action="Rerun"
          owner={{ kind: "run", name: runId }}
          declarations={declarations}
          onSubmit={(parameters) => again({ parameters }).then(done)}
        />
      ));
    }
    if (!listAt(error.body, ["repeatedWrites"]).length) throw error;
    return ask("Repeat finished writes?", (done) => (
      <DialogForm action="Repeat them" onSubmit={() => again({ repeatWrites: true }).then(done)}>
        {error.message}
      </DialogForm>
    ));
  }
}

/** Settles only once answered, so that a dialog does not close the one that follows it. */
const ask = (title: string, form: (done: () => void) => React.ReactNode) =>
  new Promise<void>((done) => modals.open({ title, children: form(done) }));
