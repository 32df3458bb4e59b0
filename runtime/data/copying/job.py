"""All that the parts of one Copy share."""

from dataclasses import dataclass, field

from runtime.access.assignment import Assignment
from runtime.data.copying.logs import Logs
from runtime.data.copying.progress import Progress
from runtime.data.copying.tolerance import Tolerance
from runtime.data.options import CopySource, Sink
from runtime.data.translator import Translator


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    reading: CopySource
    writing: Sink
    translator: Translator
    tolerance: Tolerance
    progress: Progress
    logs: Logs
    unmatched_paths: set[str] = field(default_factory=set)
    """Those of the mapping that left a column of some sink all null."""

    @property
    def is_move(self) -> bool:
        return self.reading.store_settings.delete_files_after_completion
