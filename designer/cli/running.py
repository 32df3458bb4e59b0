"""`pipeyard run`."""

import concurrent.futures
import signal

from designer.cli.output import RefusalError, note, print_json
from designer.cli.progress import Progress
from designer.factory import current_factory
from designer.runs import history
from designer.runs.host import current_host
from runtime import StartError
from runtime.engine.ports import JournalError
from runtime.engine.records import RunStatus
from runtime.expressions import Json

_REFRESH = 0.1


def run(pipeline: str, parameters: dict[str, Json], as_json: bool) -> RunStatus:
    host = current_host()
    try:
        run_id = host.start(current_factory().prepare(pipeline, parameters)).result()["runId"]
    except (StartError, JournalError) as error:
        raise RefusalError(error) from None

    def cancel(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one does not wait.
        host.cancel(run_id)

    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP"):
            signal.signal(number, cancel)
    # Child runs that nobody waits for live in this process too.
    idle = host.idle()
    try:
        if not as_json:
            with Progress(run_id) as progress:
                while not concurrent.futures.wait([idle], _REFRESH).done:
                    progress.refresh()
        if failure := idle.exception():
            note(str(failure))
    finally:
        host.stop().result()  # Showing progress fails if standard output closes.
    ended = history.run(run_id)
    if as_json:
        print_json({**ended, "activityRuns": list(history.all_activity_runs(run_id))})
    return ended["status"]
