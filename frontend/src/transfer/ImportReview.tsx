import { Alert, Button, Group, NativeSelect, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import { kindOf } from "../resources/kinds";
import { keyOf } from "../workspace/store";
import { Lines, Section } from "./Section";
import classes from "./transfer.module.css";
import { describeBroken, type ImportPreview, upload } from "./uploads";
import { usePreview } from "./usePreview";

type Arrival = ImportPreview["resources"][number];
type Question = ImportPreview["questions"][number];

const HEADINGS: Record<Arrival["action"], string> = {
  replace: "Will be replaced",
  add: "Will be added",
  merge: "Will gain global parameters",
  keep: "The factory's own will be used",
  unchanged: "Already the same",
};

/** The dialog moves the focus only as it opens, and this may take the place of the choice of files. */
function focusFirst(form: HTMLFormElement | null) {
  form?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
}

/** What an import would do, which follows the values as they are typed. */
export function ImportReview({ files, first }: { files: File[]; first: ImportPreview }) {
  const { preview, asked, answers, answer, isCurrent, error } = usePreview(files, first);
  const arriving = (action: string) => preview.resources.filter((each) => each.action === action);
  const replaces = arriving("replace").length > 0;
  const hasChanges = replaces || arriving("add").length + arriving("merge").length > 0;
  const isReady = isCurrent && hasChanges && !preview.questions.some((each) => each.required);
  const submit = useMutation({
    mutationFn: () => upload(files, answers, replaces),
    onSuccess: () => modals.closeAll(),
  });
  const failure = error ?? submit.error;

  const fields = (title: string, required: boolean) => {
    const questions = asked.filter((each) => each.required === required);
    return (
      <Section title={title} count={questions.length} isOpen={required || questions.length <= 6}>
        <div className={classes.questions}>
          {questions.map((question) => (
            <Answer
              key={question.name}
              question={question}
              text={answers[question.name] ?? ""}
              onChange={(text) => answer(question.name, text)}
            />
          ))}
        </div>
      </Section>
    );
  };

  return (
    <form
      ref={focusFirst}
      onSubmit={(event) => {
        event.preventDefault();
        if (isReady) submit.mutate();
      }}
    >
      <Stack gap="sm">
        {fields("Values that the template needs", true)}
        {Object.entries(HEADINGS).map(([action, title]) => (
          <Section key={action} title={title} count={arriving(action).length} isOpen={action !== "unchanged"}>
            <ul>
              {arriving(action).map((arrival) => (
                <ArrivalRow key={keyOf(arrival)} arrival={arrival} />
              ))}
            </ul>
          </Section>
        ))}
        {fields("Values that you may set", false)}
        <Lines
          title="Activities that are kept but cannot run"
          lines={preview.activities.map(
            (each) => `${each.activity} (${each.type}) in ${each.pipeline}: ${each.reason}.`,
          )}
        />
        <Lines title="Files left out" lines={preview.skipped.map(describeBroken)} />
        <Lines title="Notes" lines={preview.notes} />
        {failure && (
          <Alert color="red" p="xs">
            {failure.message}
          </Alert>
        )}
        <Group gap="xs" className={classes.footer}>
          <Text size="xs" c="dimmed" flex={1}>
            {hintFor(preview, hasChanges)}
          </Text>
          <Button variant="default" onClick={() => modals.closeAll()}>
            Cancel
          </Button>
          <Button type="submit" data-autofocus disabled={!isReady} loading={submit.isPending}>
            {replaces ? "Import and replace" : "Import"}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function hintFor({ questions, resources }: ImportPreview, hasChanges: boolean) {
  if (questions.some((each) => each.required)) return "Fill in the values that the template needs.";
  if (!hasChanges) return "The factory has all of this already.";
  if (resources.some((each) => each.lacks))
    return "Fill in what is unconfigured later, or give it a stand-in.";
  return "Undo takes the whole import back.";
}

function ArrivalRow({ arrival: { kind, name, lacks } }: { arrival: Arrival }) {
  const { icon: Glyph, noun } = kindOf(kind);
  return (
    <li>
      <Glyph size={15} stroke={1.7} />
      <span>
        {name} <span className={classes.aside}>{noun}</span>
      </span>
      {lacks && (
        <span className={classes.lacks}>Unconfigured{lacks.length > 0 && `: no ${lacks.join(", ")}`}</span>
      )}
    </li>
  );
}

interface AnswerProps {
  question: Question;
  text: string;
  onChange: (text: string) => void;
}

function Answer({
  question: { name, description, secure, choices = [], value, required },
  text,
  onChange,
}: AnswerProps) {
  const props = {
    label: name,
    description,
    withAsterisk: required,
    "data-autofocus": required || undefined,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (choices.length)
    return <NativeSelect {...props} data={value ? choices : ["", ...choices]} value={text || value || ""} />;
  const placeholder = value ?? (required ? "" : "Not set");
  if (secure)
    return <PasswordInput {...props} autoComplete="new-password" placeholder={placeholder} value={text} />;
  return <TextInput {...props} spellCheck={false} placeholder={placeholder} value={text} />;
}
