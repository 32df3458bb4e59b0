import { useDebouncedCallback } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Answers, fetchPreview, type ImportPreview } from "./uploads";

/** An import's preview, fetched again as its questions are answered. */
export function usePreview(files: File[], first: ImportPreview) {
  const [answers, setAnswers] = useState<Answers>({});
  const [shown, setShown] = useState({ preview: first, answers, asked: first.questions });
  const request = useMutation({ mutationFn: (sent: Answers) => fetchPreview(files, sent), gcTime: 0 });

  const show = (preview: ImportPreview, sent: Answers) =>
    setShown(({ asked }) => {
      // A field stays where it first appeared, or it would move away while it is typed in.
      const added = preview.questions.filter(({ name }) => !asked.some((each) => each.name === name));
      return { preview, answers: sent, asked: [...asked, ...added] };
    });
  // Only the latest call's onSuccess runs.
  const refresh = useDebouncedCallback((sent: Answers) => request.mutate(sent, { onSuccess: show }), 250);

  function answer(name: string, text: string) {
    const next = Object.fromEntries(Object.entries({ ...answers, [name]: text }).filter(([, each]) => each));
    setAnswers(next);
    refresh(next);
  }

  return { ...shown, answers, answer, isCurrent: shown.answers === answers, error: request.error };
}
