"""Each refactoring on published pipelines, judged by validating the folder that it leaves."""

import contextlib
import random
from collections import Counter

from runtime.authoring.refactoring.draft import Selection
from runtime.authoring.refactoring.extracting import extract
from runtime.authoring.refactoring.gates import run_only_if, run_when_any
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.authoring.refactoring.wrapping import CONTAINERS, wrap
from runtime.authoring.validation import problems_for
from runtime.documents.changes import apply, inverse
from runtime.documents.folder import Folder
from runtime.documents.pipelines import top_level, walk
from tests.shared import CORPUS, needs_corpus

PIPELINES_EACH = 2


def attempts(folder, pipeline, rng):
    nodes = list(walk(top_level(pipeline)))
    node = rng.choice(nodes)
    one = Selection(folder, pipeline.name, [node.name])
    pair = Selection(folder, pipeline.name, [node.name, *(each.activity for each in node.dependencies)])
    yield "wrap", lambda: wrap(rng.choice([one, pair]), rng.choice(CONTAINERS).type)
    yield "extract", lambda: extract(rng.choice([one, pair]), "Extracted part")
    yield "only if", lambda: run_only_if(one, "@equals(pipeline().TriggerType, 'Manual')")
    for join in [each for each in nodes if len(each.dependencies) > 1][:1]:
        any_of = {each.activity: each.conditions for each in join.dependencies}
        yield "when any", lambda: run_when_any(Selection(folder, pipeline.name, [join.name]), any_of)  # noqa: B023


def errors(folder, name):
    problems = problems_for(folder.snapshot_for(name), name)
    return Counter((each.code, each.activity) for each in problems if each.severity == "error")


@needs_corpus
def test_refactored_published_pipelines_have_no_new_errors(tmp_path):
    rng, tried, made = random.Random(1), Counter(), Counter()
    for index, home in enumerate(sorted(path.parent for path in CORPUS.rglob("pipeline") if path.is_dir())):
        snapshot = Folder(home).snapshot()
        pipelines = [each for each in snapshot.of_kind("pipeline") if top_level(each)]
        for pipeline in rng.sample(pipelines, min(PIPELINES_EACH, len(pipelines))):
            for resource in [*snapshot.closure(pipeline), *snapshot.of_kind("factory")]:
                copy = tmp_path / str(index) / resource.file
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(resource.content)
            folder = Folder(tmp_path / str(index))
            before = errors(folder, pipeline.name)
            for kind, refactor in attempts(folder, pipeline, rng):
                tried[kind] += 1
                with contextlib.suppress(RefusalError):
                    writes = apply(folder, refactor().changes)
                    assert errors(folder, pipeline.name) <= before, (home, pipeline.name, kind)
                    apply(folder, inverse(writes))
                    made[kind] += 1
    assert len(tried) == 4
    assert all(made[kind] >= tried[kind] / 3 for kind in tried)
