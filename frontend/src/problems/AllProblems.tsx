import { Checkbox, Group } from "@mantine/core";
import { useMemo, useState } from "react";
import { matches } from "../json/names";
import { SpotList } from "../search/SpotList";
import classes from "../search/search.module.css";
import { enterListByArrow } from "../shell/arrows";
import { Pending } from "../ui/Pending";
import { SearchInput } from "../ui/SearchInput";
import { isError, ProblemIcon } from "./ProblemIcon";
import { useProblems } from "./useProblems";

const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** The problems of the whole factory. Resources with errors come first. */
export function AllProblems() {
  const { data, error } = useProblems();
  const [filter, setFilter] = useState("");
  const [shows, setShows] = useState({ errors: true, warnings: true });
  const { errors, warnings, shown } = useMemo(() => {
    const found = (data ?? []).filter((each) =>
      matches(filter, each.message, each.resource, each.activity, each.code),
    );
    const [errors, warnings] = [found.filter(isError), found.filter((each) => !isError(each))];
    return {
      errors,
      warnings,
      shown: [...(shows.errors ? errors : []), ...(shows.warnings ? warnings : [])],
    };
  }, [data, filter, shows]);

  return (
    <>
      <SearchInput
        m={8}
        label="Filter problems"
        value={filter}
        onChange={setFilter}
        onKeyDown={enterListByArrow}
      />
      {!data || error ? (
        <Pending error={error} />
      ) : data.length ? (
        <>
          <Group mx={10} mb={6} gap="4px 10px">
            <Checkbox
              size="xs"
              label={counted(errors.length, "error")}
              checked={shows.errors}
              onChange={() => setShows({ ...shows, errors: !shows.errors })}
            />
            <Checkbox
              size="xs"
              label={counted(warnings.length, "warning")}
              checked={shows.warnings}
              onChange={() => setShows({ ...shows, warnings: !shows.warnings })}
            />
          </Group>
          <SpotList
            label="Problems of the factory"
            spots={shown}
            sign={(problem) => <ProblemIcon problems={[problem]} size={14} />}
          >
            {(problem) => problem.message}
          </SpotList>
        </>
      ) : (
        <p className={classes.note}>The factory has no problems.</p>
      )}
    </>
  );
}
