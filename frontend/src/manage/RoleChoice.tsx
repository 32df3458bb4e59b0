import { Radio, Stack } from "@mantine/core";
import { me, ROLES, type Role } from "../people/me";

/** Offers my own role and those below it. */
export function RoleChoice({ role, onChange }: { role: Role; onChange: (role: Role) => void }) {
  return (
    <Radio.Group size="xs" label="Role" value={role} onChange={(chosen) => onChange(chosen as Role)}>
      <Stack gap={6} mt={4}>
        {me.roles.map((each) => (
          <Radio key={each} size="xs" value={each} label={ROLES[each].label} description={ROLES[each].may} />
        ))}
      </Stack>
    </Radio.Group>
  );
}
