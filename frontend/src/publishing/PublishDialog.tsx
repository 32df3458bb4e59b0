import { Anchor, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Link } from "wouter";
import { create } from "zustand";
import { api, body } from "../api/client";
import type { Problem } from "../api/types";
import { ProblemList } from "../problems/ProblemList";
import { manageUrl } from "../shell/routes";
import { DialogForm } from "../ui/DialogForm";
import { counted } from "../ui/figures";
import { notify } from "../ui/notify";
import { Pending } from "../ui/Pending";
import { DifferenceList } from "./DifferenceList";
import classes from "./publishing.module.css";
import { notePublished, useReview } from "./queries";

const MOST_ERRORS = 100;

// The note outlives the dialog, which closes for each look at a diff.
const useNote = create(() => "");
const close = () => modals.closeAll();

export const askToPublish = () => modals.open({ title: "Publish", size: "lg", children: <Review /> });

function Review() {
  const { data, error, refetch } = useReview();
  const note = useNote();
  if (!data) return <Pending error={error} />;
  const { version, changes, errors, digest } = data;

  async function publish() {
    const published = await body(api.POST("/api/publish/", { body: { note, digest } })).catch(
      async (refusal) => {
        await refetch();
        throw refusal;
      },
    );
    useNote.setState("", true);
    notePublished();
    notify(`Published version ${published.version}`, "Triggers and Trigger now run it from here on.");
  }

  if (!changes.length) {
    return (
      <Text size="sm">
        {version ? `Nothing has changed since version ${version}. ` : "There is nothing to publish yet. "}
        <Anchor inherit underline="always" component={Link} href={manageUrl("versions")} onClick={close}>
          See the published versions
        </Anchor>
      </Text>
    );
  }
  const listed = (
    <>
      <Text size="sm">
        {version
          ? `${counted(changes.length, "change")} since version ${version}. Open one to see what differs.`
          : "This is the first version. Triggers run only what is published, whatever you edit later."}
      </Text>
      <DifferenceList changes={changes} onFollow={close} />
    </>
  );
  if (errors.length) {
    return (
      <Stack gap="sm">
        <Errors errors={errors} />
        {listed}
      </Stack>
    );
  }
  return (
    <DialogForm action={`Publish version ${(version ?? 0) + 1}`} onSubmit={publish}>
      {listed}
      <TextInput
        autoFocus
        label="Note"
        placeholder="What is this version for?"
        value={note}
        onChange={(event) => useNote.setState(event.currentTarget.value, true)}
      />
    </DialogForm>
  );
}

function Errors({ errors }: { errors: Problem[] }) {
  return (
    <>
      <Text role="alert" size="sm" fw={600}>
        Fix {counted(errors.length, "error")} before you publish.
        {errors.length > MOST_ERRORS && ` These are the first ${MOST_ERRORS}.`}
      </Text>
      <div
        className={classes.errors}
        onClickCapture={({ target }) => (target as Element).closest("a") && close()}
      >
        <ProblemList problems={errors.slice(0, MOST_ERRORS)} />
      </div>
    </>
  );
}
