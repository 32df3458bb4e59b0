"""`pipeyard publish`."""

from designer.accounts import audit
from designer.cli.output import FAILED, print_json, say, stop
from designer.publishing import publishing
from runtime import StartError
from runtime.documents.resources import label


def publish(note: str, roll_back: int | None, as_json: bool) -> None:
    by = audit.at_command_line()
    try:
        published = (
            publishing.roll_back(roll_back, by=by) if roll_back else publishing.publish(by=by, note=note)
        )
    except StartError as error:
        raise stop(str(error), FAILED, as_json) from None
    if roll_back:
        audit.write(by, "Roll back", f"to version {roll_back}")
    else:
        audit.write(by, "Publish", f"version {published['version']}")
    if as_json:
        print_json(published)
        return
    for each in published["changes"]:
        say(f"{each['change']:8}{label(each['kind'])} {each['name']}")
    say(f"Version {published['version']} is {'now' if published['changes'] else 'already'} in force.")
