import { Kbd } from "@mantine/core";
import { modals } from "@mantine/modals";
import layout from "../ui/layout.module.css";
import classes from "./commands.module.css";
import { shortcutsOf } from "./keys";
import { COMMAND_IDS, COMMANDS } from "./table";

export const showKeys = () => modals.open({ title: "Keyboard shortcuts", size: 920, children: <KeyList /> });

function KeyList() {
  const groups = Map.groupBy(
    COMMAND_IDS.filter((id) => COMMANDS[id].keys),
    (id) => COMMANDS[id].group,
  );
  return (
    <div className={classes.keys}>
      {[...groups].map(([group, ids]) => (
        <div key={group}>
          <h3 className={layout.caption}>{group}</h3>
          <dl>
            {ids.map((id) => (
              <div key={id}>
                <dt>{COMMANDS[id].label}</dt>
                {shortcutsOf(id).map((keys) => (
                  <dd key={keys}>
                    <Kbd size="xs">{keys}</Kbd>
                  </dd>
                ))}
              </div>
            ))}
          </dl>
        </div>
      ))}
    </div>
  );
}
