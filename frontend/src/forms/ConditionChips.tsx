import { Chip, Group, Text } from "@mantine/core";
import { CONDITION_LOOKS } from "../canvas/conditions";
import { CONDITIONS, type Condition } from "../pipeline/graph";

interface Props {
  /** The activity that is waited for. */
  on: string;
  conditions: Condition[];
  onChange: (conditions: Condition[]) => void;
}

export function ConditionChips({ on, conditions, onChange }: Props) {
  return (
    <Group gap={4} h={28} miw={0} wrap="nowrap" role="group" aria-label={`Conditions on ${on}`}>
      <Text size="xs" flex={1} truncate title={on}>
        {on}
      </Text>
      <Chip.Group multiple value={conditions} onChange={(all) => onChange(all as Condition[])}>
        {CONDITIONS.map((condition) => (
          <Chip key={condition} value={condition} variant="outline" color={CONDITION_LOOKS[condition].color}>
            {CONDITION_LOOKS[condition].label}
          </Chip>
        ))}
      </Chip.Group>
    </Group>
  );
}
