"""A factory whose failure lies deep: in iteration 37 of a loop, in a child, in a branch of the child's own loop."""

from tests.builders import activity, execute, expression, fail, for_each, pipeline, set_variable, wait

_IS_BAD = expression("@and(equals(pipeline().parameters.order, 37), equals(item(), 2))")
_CHECK = activity(
    "Check", "IfCondition", expression=_IS_BAD, ifTrueActivities=[fail("Refuse", "No <b>stock</b>")]
)

PIPELINES = [
    pipeline(
        "Orders",
        [
            wait("Prepare"),
            for_each(
                "Each order",
                "@range(1, 40)",
                [execute("Ship", "Shipping", order=expression("@item()"))],
                ["Prepare"],
            ),
            wait("Report", after=["Each order"]),
            fail("Handled"),
            wait("Handler", after={"Handled": "Failed"}),
        ],
    ),
    pipeline("Shipping", [for_each("Each line", "@range(1, 3)", [_CHECK])], {"order": "Int"}),
    pipeline("Slow", [wait("First", 0.2), wait("Second", 600, ["First"])]),
    pipeline("Long", [for_each("Each", "@range(0, pipeline().parameters.n)", [wait("Step")])], {"n": "Int"}),
    pipeline(
        "Secret",
        [set_variable("Keep", "v", "@pipeline().parameters.key")],
        {"key": "SecureString"},
        {"v": "String"},
    ),
]


def start(server, name, wait=60, **parameters):
    reply = server.api.post(f"/api/runs/?wait={wait}", json={"pipeline": name, "parameters": parameters})
    return reply.raise_for_status().json()["runId"]
