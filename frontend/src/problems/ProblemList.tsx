import { Link } from "wouter";
import type { Problem, ResourceId } from "../api/types";
import { resourceOf, urlOf } from "../search/spots";
import { keyOf } from "../workspace/store";
import { isError, ProblemIcon } from "./ProblemIcon";
import classes from "./problems.module.css";

export const problemsOf = (resource: ResourceId, problems: Problem[] = []) =>
  problems.filter((problem) => keyOf(resourceOf(problem)) === keyOf(resource));

function titleOf(problem: Problem, within?: ResourceId) {
  const resource = resourceOf(problem);
  if (!problem.activity) return resource.name;
  return within && keyOf(within) === keyOf(resource)
    ? problem.activity
    : `${resource.name} › ${problem.activity}`;
}

/** Errors first, then what is said least often, so that repeats bury nothing. Each is a link to its place. */
export function ProblemList({ problems, within }: { problems: Problem[]; within?: ResourceId }) {
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  const byMessage = Map.groupBy(problems, (problem) => problem.message);
  const repeats = ({ message }: Problem) => byMessage.get(message)?.length ?? 0;
  return (
    <ul className={classes.list} aria-label="Problems">
      {[...distinct]
        .sort(
          ([, one], [, other]) =>
            Number(isError(other)) - Number(isError(one)) || repeats(one) - repeats(other),
        )
        .map(([key, problem]) => (
          <li key={key}>
            <Link href={urlOf(problem)}>
              <ProblemIcon problems={[problem]} />
              <div>
                <b>{titleOf(problem, within)}</b>
                <div>{problem.message}</div>
                {!problem.activity && <code>{problem.path}</code>}
              </div>
            </Link>
          </li>
        ))}
    </ul>
  );
}
