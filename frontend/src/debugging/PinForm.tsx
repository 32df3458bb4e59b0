import { SegmentedControl, Text, Textarea, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useState } from "react";
import { CodeEditor } from "../json/CodeEditor";
import { DialogForm } from "../ui/DialogForm";
import { attempt } from "../ui/notify";
import { type PinKey, typePin, wholePin } from "./pins";
import type { Pin } from "./types";

const ABOVE_DRAWERS = 250;

export function askToPin(key: PinKey, outcome?: "Fail") {
  return attempt("Cannot read the pin", async () => {
    const pin = await wholePin(key);
    modals.open({
      title: `Pin ${pin?.activityName ?? key.activity}`,
      size: "lg",
      zIndex: ABOVE_DRAWERS,
      children: <PinForm {...key} pin={pin} fails={outcome === "Fail" || pin?.message != null} />,
    });
  });
}

function PinForm({ pipeline, activity, pin, fails: failsAtFirst }: PinKey & { pin?: Pin; fails: boolean }) {
  const [fails, setFails] = useState(failsAtFirst);
  const [outputText, setOutputText] = useState(pin?.outputText ?? "{}");
  const [message, setMessage] = useState(pin?.message ?? "Pinned to fail.");
  const [errorCode, setErrorCode] = useState(pin?.errorCode ?? "Pinned");
  const save = () => typePin({ pipeline, activity, outputText, ...(fails && { message, errorCode }) });

  return (
    <DialogForm action="Pin" onSubmit={save}>
      <Text size="xs" c="dimmed">
        In the studio's debug runs it ends this way without running. The factory's files do not change.
      </Text>
      <SegmentedControl
        aria-label="How it ends"
        data={["Succeed", "Fail"]}
        value={fails ? "Fail" : "Succeed"}
        onChange={(chosen) => setFails(chosen === "Fail")}
      />
      {fails && (
        <>
          <Textarea
            autosize
            maxRows={6}
            label="Message"
            value={message}
            onChange={(event) => setMessage(event.currentTarget.value)}
          />
          <TextInput
            label="Error code"
            value={errorCode}
            onChange={(event) => setErrorCode(event.currentTarget.value)}
          />
        </>
      )}
      <div>
        <Text size="xs" fw={600} mb={2}>
          Output
        </Text>
        <CodeEditor isJson label="Pinned output" text={outputText} onChange={setOutputText} />
      </div>
      {pin?.masked && (
        <Text size="xs">Secure values were not kept. Put made-up ones in place of the asterisks.</Text>
      )}
    </DialogForm>
  );
}
