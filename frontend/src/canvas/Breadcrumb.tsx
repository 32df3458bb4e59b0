import { IconChevronRight } from "@tabler/icons-react";
import { Fragment } from "react";
import { branchTitle, trail } from "../pipeline/graph";
import { openBranch } from "../pipeline/place";
import { useView } from "../pipeline/view";
import classes from "./canvas.module.css";
import { dropsInto } from "./dropTargets";

export function Breadcrumb() {
  const { name, branch } = useView();
  const branches = trail(branch);

  return (
    <nav aria-label="Breadcrumb" className={classes.breadcrumb}>
      {branches.slice(0, -1).map((each) => (
        <Fragment key={each.path.join()}>
          <button type="button" onClick={() => openBranch(each)} {...dropsInto(each)}>
            {branchTitle(each, name)}
          </button>
          <IconChevronRight size={14} />
        </Fragment>
      ))}
      <h1 aria-current="location">{branchTitle(branch, name)}</h1>
    </nav>
  );
}
