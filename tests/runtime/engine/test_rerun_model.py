"""Generated pipelines, broken and cancelled at random, and run again until they succeed."""

import asyncio
import itertools
import random
from collections import Counter

import pytest

from runtime import debugging
from runtime.access.errors import ActivityError
from runtime.testing.clock import VirtualLoop
from tests.builders import (
    activity,
    append,
    execute,
    expression,
    for_each,
    pipeline,
    until,
    wait,
    web,
    write_json,
)

ITEMS = 2


def branch(name, body, after=()):
    return activity(name, "IfCondition", after, expression=expression("@true"), ifTrueActivities=body)


class Model:
    """Knows the writes that a whole run makes, each with a path of its own, and which writes come before each.

    `places` maps each combination of iterations to the sets of writes that lie before it.
    """

    def __init__(self, seed):
        self.chance, self.names, self.pipelines = random.Random(seed), itertools.count(), []
        self.writes, self.editable = {}, []
        self.pipeline("P", {"": []}, 3, set())

    def pipeline(self, name, places, depth, inside):
        own = {"name": name, "variables": {}}
        steps = self.graph("@{pipeline().parameters.at}", places, depth, own, inside)
        self.pipelines.insert(0, pipeline(name, steps, {"at": ("String", "")}, own["variables"]))

    def graph(self, at, places, depth, own, inside):
        """Adds to `inside` the names of the writes that it waits for."""
        steps, upto = [], {}
        for _ in range(self.chance.randint(1, 3)):
            after = [each for each in upto if self.chance.random() < 0.6]
            before, within = set().union(*(upto[each] for each in after)), set()
            here = {place: [*sets, before] for place, sets in places.items()}
            steps.append(self.step(after, at, here, depth, own, within))
            upto[steps[-1]["name"]] = before | within
            inside |= within
        if self.chance.random() < 0.3:
            last = steps[-1]["name"]
            steps += [web(f"{last} alert", after={last: "Failed"}), wait(f"{last} end", after=[last])]
        return steps

    def step(self, after, at, places, depth, own, inside):
        name = f"a{next(self.names)}"
        containers = ["if", "child", "detached"] + ([] if "." in at.partition("}")[2] else ["each", "until"])
        kind = self.chance.choice(["write", "write", "read", "token"] + (containers if depth else []))
        rounds = {
            f"{place}.{index}": [*sets, inside] if index and kind == "until" else sets
            for place, sets in places.items()
            for index in range(ITEMS)
        }
        match kind:
            case "write":
                inside.add(name)
                self.writes |= {f"{name}/{place}": [{name}, *sets] for place, sets in places.items()}
                url, policy = f"http://127.0.0.1/{name}/{at}", {"retry": self.chance.randint(0, 1)}
                write = web(name, url, after, policy, method="POST", body="@{guid()} @{utcnow()}")
                self.editable += [write] if own["name"] == "P" else []
                return write
            case "read" | "token":
                return web(name, after=after, policy={"secureOutput": kind == "token"})
            case "if":
                return branch(name, self.graph(at, places, depth - 1, own, inside), after)
            case "each":
                body = self.graph(f"{at}.@{{item()}}", rounds, depth - 1, own, inside)
                return for_each(
                    name, f"@range(0, {ITEMS})", body, after, isSequential=self.chance.random() < 0.5
                )
            case "until":
                own["variables"][name], passes = "Array", f"length(variables('{name}'))"
                body = self.graph(f"{at}.@{{{passes}}}", rounds, depth - 1, own, inside)
                body = [branch(f"{name} pass", body), append(f"{name} count", name, 1, [f"{name} pass"])]
                has_failed = f"equals(activity('{name} pass').Status, 'Failed')"
                return until(name, f"@or({has_failed}, equals({passes}, {ITEMS}))", body, after)
        self.pipeline(f"child {name}", places, depth - 1, inside if kind == "child" else set())
        return execute(name, f"child {name}", after, wait=kind == "child", at=at)

    def once_from(self, name):
        return {path: 1 for path, sets in self.writes.items() if any(name in each for each in sets)}


class Player:
    def __init__(self, bench, model):
        self.bench, self.model, self.last = bench, model, None
        write_json(bench.root / ".pipeyard/settings.json", {"limits": "relaxed"})

    def play(self, *troubles, at=""):
        """One run for each chance of trouble, and how often they made each write."""
        self.made, self.at = Counter(), at
        for trouble in troubles:
            self.trouble = trouble
            with asyncio.Runner(loop_factory=lambda: VirtualLoop(0)) as runner:
                runner.run(self._run())
        assert self.last.status == "Succeeded", self.last.message
        return {path: count for path, count in self.made.items() if path}

    async def _run(self):
        self.last = self.bench.start(*self.model.pipelines, dispatch=self._answer, steer=self._steer).record
        await self.bench.engine.idle()

    def _steer(self, launch):
        start, load = "activity" if self.at else "failure", self.bench.journal.load
        return (
            debugging.rerun(launch, self.last, load, start, self.at, repeat_writes=False)
            if self.last
            else launch
        )

    async def _answer(self, call, assignment):
        chance = self.model.chance
        await asyncio.sleep(1 + chance.random())
        if chance.random() < self.trouble / 4:
            self.bench.engine.cancel(self.last.id)
            await asyncio.sleep(1)
        if chance.random() < self.trouble:
            raise ActivityError("Refused")
        self.made[call.url.removeprefix("http://127.0.0.1/")] += 1
        return {}


@pytest.mark.parametrize("seed", range(60))
def test_every_write_is_made_exactly_once_and_again_only_after_a_change(bench, seed):
    model = Model(seed)
    player = Player(bench, model)
    assert player.play(0.2, 0.4, 0.4, 0.2, 0) == dict.fromkeys(model.writes, 1)
    for write in model.editable[:2]:
        write["typeProperties"]["body"] += " edited"
        assert player.play(0.3, 0.3, 0) == model.once_from(write["name"])
        assert player.play(0, at=write["name"]) == model.once_from(write["name"])
