import { Button, Menu, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconCheck, IconChevronDown, IconPencil, IconPlus, IconStack2 } from "@tabler/icons-react";
import { useFactory } from "../api/queries";
import { unusedName } from "../json/names";
import { createResource } from "../resources/actions";
import { navigate, resourceUrl } from "../shell/routes";
import { NameForm } from "../ui/NameForm";
import { chooseEnvironment, environmentId, useEnvironment } from "./choice";

export function EnvironmentSwitcher() {
  const { environments } = useFactory();
  const active = useEnvironment();
  return (
    <Menu position="bottom-end" width={230}>
      <Menu.Target>
        <Button
          variant="subtle"
          color="gray"
          size="compact-xs"
          my="auto"
          flex="none"
          aria-label={active ? `Environment: ${active}` : undefined}
          leftSection={<IconStack2 size={15} />}
          rightSection={<IconChevronDown size={13} />}
        >
          {active ?? "No environment"}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {active ? "Run, validate and preview in" : "Linked services are used as they are written."}
        </Menu.Label>
        {environments.map((name) => (
          <Menu.Item
            key={name}
            aria-current={name === active}
            leftSection={<IconCheck size={15} opacity={name === active ? 1 : 0} />}
            onClick={() => chooseEnvironment(name)}
          >
            {name}
          </Menu.Item>
        ))}
        <Menu.Divider />
        {active && (
          <Menu.Item
            leftSection={<IconPencil size={15} />}
            onClick={() => navigate(resourceUrl(environmentId(active)))}
          >
            Edit {active}
          </Menu.Item>
        )}
        <Menu.Item leftSection={<IconPlus size={15} />} onClick={() => askToCreate(environments)}>
          New environment
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function askToCreate(taken: string[]) {
  async function create(name: string) {
    await createResource(environmentId(name), { linkedServices: {} });
    chooseEnvironment(name);
  }
  modals.open({
    title: "New environment",
    children: (
      <NameForm
        action="Create"
        initial={taken.length ? unusedName("environment", taken) : "local"}
        onSubmit={create}
      >
        <Text size="xs" c="dimmed">
          An environment puts stand-ins, such as local folders, in the place of linked services. One called
          local is used whenever no other is chosen.
        </Text>
      </NameForm>
    ),
  });
}
