import { api, body } from "../api/client";
import { useCommand } from "../commands/useCommand";
import { useView } from "../pipeline/view";
import { attempt } from "../ui/notify";
import { openDialog } from "./dialog";
import { ExtractForm } from "./ExtractForm";
import { RunOnlyIfForm } from "./RunOnlyIfForm";
import { RunWhenAnyForm } from "./RunWhenAnyForm";
import { subjectOf } from "./subject";
import { WrapForm } from "./WrapForm";

/** Supplies the refactoring commands. It belongs inside the pipeline editor's contexts. */
export function Refactorings() {
  const { name, branch, selected, positions } = useView();
  const [first] = selected;
  const names = selected.map((activity) => activity.name);
  const subject = () => subjectOf(name, branch, names, positions);
  const title = names.length === 1 ? names[0] : `${names.length} activities`;

  async function wrap() {
    const wrappers = await body(api.GET("/api/refactor/containers/"));
    openDialog(`Wrap ${title} in a container`, <WrapForm subject={subject()} wrappers={wrappers} />);
  }
  const extract = () => openDialog(`Extract ${title} to a pipeline`, <ExtractForm subject={subject()} />);
  const runOnlyIf = () => openDialog(`Run ${title} only if…`, <RunOnlyIfForm subject={subject()} />);
  const runWhenAny = () =>
    first &&
    openDialog(`Run ${title} when any of these…`, <RunWhenAnyForm subject={subject()} activity={first} />);

  useCommand("wrap", () => attempt("Cannot wrap", wrap), names.length > 0);
  useCommand("extract", extract, names.length > 0);
  useCommand("runWhenAny", runWhenAny, names.length === 1);
  useCommand("runOnlyIf", runOnlyIf, names.length === 1);
  return null;
}
