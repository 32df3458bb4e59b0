import { Group, Text } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import { me } from "./me";

export function ReadOnlyNote() {
  return (
    <Group gap={4} px={10} wrap="nowrap" flex="none" c="dimmed">
      <IconLock size={14} />
      <Text size="xs" title={`Your role is ${me.role}. It takes an author to edit.`}>
        Read-only
      </Text>
    </Group>
  );
}
