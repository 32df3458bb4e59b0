import { Checkbox, Group, NativeSelect } from "@mantine/core";
import { useMemo, useState } from "react";
import type { Problem } from "../api/types";
import { matches } from "../json/names";
import { SpotList } from "../search/SpotList";
import classes from "../search/search.module.css";
import { enterListByArrow } from "../shell/arrows";
import { counted } from "../ui/figures";
import { Pending } from "../ui/Pending";
import { SearchInput } from "../ui/SearchInput";
import { isError, ProblemIcon } from "./ProblemIcon";
import { useProblems } from "./useProblems";

/** A thousand of one kind would bury the rest. The chosen kind stays when its last problem is mended. */
function kindsOf(problems: Problem[], chosen: string) {
  const byCode = Map.groupBy(problems, (problem) => problem.code);
  const codes = [...new Set([...byCode.keys(), chosen])].filter(Boolean).sort();
  const option = (code: string) => ({
    value: code,
    label: `${code} (${(byCode.get(code) ?? []).length.toLocaleString()})`,
  });
  return [{ value: "", label: "All kinds" }, ...codes.map(option)];
}

/** The problems of the whole factory. Resources with errors come first. */
export function AllProblems() {
  const { data, error } = useProblems();
  const [filter, setFilter] = useState("");
  const [code, setCode] = useState("");
  const kinds = useMemo(() => kindsOf(data ?? [], code), [data, code]);
  const [shows, setShows] = useState({ errors: true, warnings: true });
  const { errors, warnings, shown } = useMemo(() => {
    const found = (data ?? []).filter(
      (each) =>
        (!code || each.code === code) &&
        matches(filter, each.message, each.resource, each.activity, each.code),
    );
    const [errors, warnings] = [found.filter(isError), found.filter((each) => !isError(each))];
    return {
      errors,
      warnings,
      shown: [...(shows.errors ? errors : []), ...(shows.warnings ? warnings : [])],
    };
  }, [data, filter, code, shows]);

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
          <NativeSelect
            mx={8}
            mb={8}
            aria-label="Kind of problem"
            data={kinds}
            value={code}
            onChange={(event) => setCode(event.currentTarget.value)}
          />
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
