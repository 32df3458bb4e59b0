import { Group, Text } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { appendAt, asText, at, listAt, type Path, setAt } from "../json/json";
import { unusedName } from "../json/names";
import { branchId } from "../pipeline/graph";
import { openBranch } from "../pipeline/place";
import { useSelected } from "../pipeline/view";
import { IconButton } from "../ui/IconButton";
import { NameInput } from "../ui/NameInput";
import { Part } from "./Part";
import { Rows } from "./Rows";
import type { WidgetProps } from "./widget";

function BranchSummary({ path }: { path: Path }) {
  const branch = useSelected().branches.find((each) => each.id === branchId(path));
  if (!branch) return null;
  return (
    <Group gap={6} wrap="nowrap" miw={0}>
      <IconButton
        variant="default"
        label={`Edit ${branch.label}`}
        icon={IconPencil}
        onClick={() => openBranch(branch)}
      />
      <Text size="xs" c="dimmed" truncate>
        {branch.activities.map((each) => each.key).join(", ") || "No activities"}
      </Text>
    </Group>
  );
}

export const ActivitiesWidget = ({ field }: WidgetProps) => <BranchSummary path={field.path} />;

export function CasesWidget({ field, value, onChange }: WidgetProps) {
  const cases = listAt(value, []);
  const values = cases.map((each) => asText(at(each, ["value"])));
  return (
    <Rows
      noun="case"
      items={values}
      columns="1fr 2fr"
      nameOf={(text) => text}
      onAdd={() => onChange(appendAt(cases, [], { value: unusedName("Case", values), activities: [] }))}
      onRemove={(_, index) => onChange(cases.toSpliced(index, 1))}
    >
      {(text, index) => (
        <Part at={[index]}>
          <NameInput
            aria-label={`Case ${index + 1}`}
            name={text}
            onRename={(newText) => onChange(setAt(cases, [index, "value"], newText))}
          />
          <BranchSummary path={[...field.path, index, "activities"]} />
        </Part>
      )}
    </Rows>
  );
}
