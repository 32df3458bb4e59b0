"""Random pipelines that are legal in ADF and free of races, so that every run of one gives the same results."""

import itertools

from tests.builders import (
    activity,
    append,
    expression,
    fail,
    for_each,
    pipeline,
    set_variable,
    until,
)

CONDITIONS = ["Succeeded", "Failed", "Completed", "Skipped"]
VARIABLES = {"text": ("String", "start"), "count": ("Integer", 3), "rows": ("Array", ["first"])}
PARAMETERS = {"failing": "Array", "go": "Bool", "the day": ("Int", 7)}
ALWAYS_READABLE = [
    "pipeline().parameters['the day']",
    "parameters('go')",
    "pipeline().RunId",
    "pipeline().Pipeline",
    "pipeline().TriggerType",
    "pipeline()?.TriggeredByPipelineName",
]
# Each fails where there is no such thing, as the output of what was skipped.
OF_AN_ACTIVITY = [
    "activity('{}').Status",
    "activity('{}').output",
    "activity('{}')?.output?.Value",
    "activity('{}')?.error?.errorCode",
    "body('{}')",
]


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.names = (f"a{number}" for number in itertools.count())
        self.fallible = []
        """Each of these fails if the parameter `failing` names it."""
        self.lists = []
        """Each list of activities with its container, in an order in which none depends on a later one."""
        self.document = pipeline("Main", self.graph(None, [], set(), []), PARAMETERS, VARIABLES)

    def arguments(self):
        count = min(len(self.fallible), self.rng.choice([0, 1, 1, 2, 3]))
        return {"failing": self.rng.sample(self.fallible, count), "go": self.rng.random() < 0.5}

    def graph(self, container, around, touched, readable):
        rng, graph, ancestors, users = self.rng, [], {}, {}
        for _ in range(rng.randint(1, 3) if around else rng.randint(3, 8)):
            name = next(self.names)
            near = [each["name"] for each in graph[-3:]]
            after = {
                each: self.conditions()
                for each in rng.sample(near, min(len(near), rng.choice([0, 1, 1, 1, 2])))
            }
            ancestors[name] = set(after).union(*(ancestors[each] for each in after))
            variables = set()
            made = self.activity(name, around, variables, readable + sorted(ancestors[name]))
            for other in [users[each] for each in sorted(variables) if each in users]:
                if other not in ancestors[name]:
                    after[other] = self.conditions()
                    ancestors[name] |= {other, *ancestors[other]}
            users |= dict.fromkeys(variables, name)
            touched |= variables
            made["dependsOn"] = [{"activity": on, "dependencyConditions": when} for on, when in after.items()]
            graph.append(made)
        self.lists.append((container, graph))
        return graph

    def conditions(self):
        return (
            ["Succeeded"]
            if self.rng.random() < 0.55
            else self.rng.sample(CONDITIONS, self.rng.choice([1, 1, 2]))
        )

    def activity(self, name, around, variables, readable):
        rng = self.rng
        kinds = ["work"] * 5 + ["set", "set", "count", "append", "fail", "inactive"]
        kinds += ["if", "switch"] * (not {"if", "switch"} & set(around)) + ["each", "each", "until"] * (
            not around
        )
        kind = rng.choice(kinds)

        def read(but=None):
            variable = rng.choice([each for each in VARIABLES if each != but])
            source = rng.choice(
                ["plain", "variable", *["result"] * 2 * bool(readable), *["item"] * ("each" in around)]
            )
            if source == "variable":
                variables.add(variable)
                return f"variables('{variable}')"
            if source == "result":
                return rng.choice(OF_AN_ACTIVITY).format(rng.choice(readable))
            return "item()" if source == "item" else rng.choice(ALWAYS_READABLE)

        def inner():
            return self.graph(name, [*around, kind], variables, readable)

        variables.update({"set": ["text"], "count": ["count"], "append": ["rows"]}.get(kind, []))
        match kind:
            case "work":
                self.fallible.append(name)
                risk = f"div(1, if(contains(pipeline().parameters.failing, '{name}'), 0, 1))"
                items = expression(f"@createArray({risk}, {read()})")
                return activity(name, "Filter", items=items, condition=expression("@not(equals(item(), 1))"))
            case "set":
                return set_variable(name, "text", f"{name} saw @{{{read('text')}}} and @{{{read('text')}}}")
            case "count":
                return set_variable(name, "count", expression(f"@length(string({read('count')}))"))
            case "append":
                return append(name, "rows", expression(f"@{read('rows')}"))
            case "fail":
                return fail(name)
            case "inactive":
                return fail(
                    name, state="Inactive", onInactiveMarkAs=rng.choice(["Succeeded", "Failed", "Skipped"])
                )
            case "if":
                test = expression("@pipeline().parameters.go")
                return activity(
                    name, "IfCondition", expression=test, ifTrueActivities=inner(), ifFalseActivities=inner()
                )
            case "switch":
                cases = [{"value": "True", "activities": inner()}]
                on = expression("@string(pipeline().parameters.go)")
                return activity(name, "Switch", on=on, cases=cases, defaultActivities=inner())
            case "each":
                body = inner()
                items = "@createArray('7', 8, json('{\"n\": 9}'))"
                return for_each(name, items, body, isSequential=bool(variables) or rng.random() < 0.5)
        body = inner()
        last = rng.choice(body)["name"]
        return until(name, rng.choice(["@true", f"@not(empty(activity('{last}').Status))"]), body)
