"""Generated pipelines, broken and cancelled at random, and run again until they succeed."""

import asyncio
import itertools
import random
from collections import Counter

import pytest

from runtime import debugging
from runtime.access.errors import ActivityError
from runtime.testing.clock import VirtualLoop
from tests.builders import activity, append, execute, expression, for_each, pipeline, until, web, write_json

ITEMS = 2


def branch(name, body, after=()):
    return activity(name, "IfCondition", after, expression=expression("@true"), ifTrueActivities=body)


class Model:
    """Knows the writes that a whole run makes. Each has a path of its own."""

    def __init__(self, seed):
        self.chance, self.names, self.pipelines = random.Random(seed), itertools.count(), []
        self.writes = set()
        self.pipeline("P", [""], 3)

    def pipeline(self, name, places, depth):
        variables = {}
        steps = self.graph("@{pipeline().parameters.at}", places, depth, variables, looped=False)
        self.pipelines.insert(0, pipeline(name, steps, {"at": ("String", "")}, variables))

    def graph(self, at, places, depth, variables, *, looped):
        steps = []
        for _ in range(self.chance.randint(1, 3)):
            after = [each["name"] for each in steps if self.chance.random() < 0.6]
            steps.append(self.step(after, at, places, depth, variables, looped=looped))
        if self.chance.random() < 0.3:
            handler, failed = f"h{next(self.names)}", steps[-1]["name"]
            steps += [
                web(handler, "http://127.0.0.1/alert", {failed: "Failed"}),
                activity(f"{handler} end", "Wait", [failed], waitTimeInSeconds=0),
            ]
        return steps

    def step(self, after, at, places, depth, variables, *, looped):
        name = f"a{next(self.names)}"
        containers = ["if", "child", "detached"] + ([] if looped else ["each", "until"])
        inner = [f"{place}.{index}" for place in places for index in range(ITEMS)]
        match self.chance.choice(["write", "write", "read", "token"] + (containers if depth else [])):
            case "write":
                self.writes.update(f"{name}/{place}" for place in places)
                policy = {"retry": self.chance.randint(0, 1)}
                url = f"http://127.0.0.1/{name}/{at}"
                return web(name, url, after, policy, method="POST", body="@{guid()} @{utcnow()}")
            case "read" | "token" as kind:
                return web(name, f"http://127.0.0.1/{kind}", after, {"secureOutput": kind == "token"})
            case "if":
                return branch(name, self.graph(at, places, depth - 1, variables, looped=looped), after)
            case "each":
                body = self.graph(f"{at}.@{{item()}}", inner, depth - 1, variables, looped=True)
                return for_each(
                    name, f"@range(0, {ITEMS})", body, after, isSequential=self.chance.random() < 0.5
                )
            case "until":
                variables[name], passes = "Array", f"length(variables('{name}'))"
                body = self.graph(f"{at}.@{{{passes}}}", inner, depth - 1, variables, looped=True)
                body = [branch(f"{name} pass", body), append(f"{name} count", name, 1, [f"{name} pass"])]
                has_failed = f"equals(activity('{name} pass').Status, 'Failed')"
                return until(name, f"@or({has_failed}, equals({passes}, {ITEMS}))", body, after)
            case kind:
                self.pipeline(f"child {name}", places, depth - 1)
                return execute(name, f"child {name}", after, wait=kind == "child", at=at)


@pytest.mark.parametrize("seed", range(60))
def test_every_write_is_made_exactly_once(bench, seed):
    model, made = Model(seed), Counter()
    chance = model.chance
    write_json(bench.root / ".pipeyard/settings.json", {"limits": "relaxed"})

    async def play(earlier, trouble):
        broken = {}

        async def dispatch(call, assignment):
            path = call.url.removeprefix("http://127.0.0.1/")
            await asyncio.sleep(1 + chance.random())
            if chance.random() < trouble / 4:
                bench.engine.cancel(run.record.id)
                await asyncio.sleep(1)
            if (
                broken.setdefault(assignment.activity_name, chance.random() < trouble)
                and chance.random() < 0.7
            ):
                raise ActivityError("Refused")
            made[path] += 1
            return {}

        def steer(launch):
            if earlier is None:
                return launch
            return debugging.rerun(launch, earlier, bench.journal.load, "failure", "", repeat_writes=False)

        run = bench.start(*model.pipelines, dispatch=dispatch, steer=steer)
        await bench.engine.idle()
        return run.record

    record = None
    for trouble in 0.2, 0.4, 0.4, 0.2, 0:
        with asyncio.Runner(loop_factory=lambda: VirtualLoop(0)) as runner:
            record = runner.run(play(record, trouble))
    assert record.status == "Succeeded", record.message
    assert {path: count for path, count in made.items() if "/" in path} == dict.fromkeys(model.writes, 1)
