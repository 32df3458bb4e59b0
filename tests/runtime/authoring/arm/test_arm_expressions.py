import re

import pytest

from runtime.documents.text import DocumentError
from tests.runtime.authoring.arm.templates import described, descriptions_in, read, template

VARIABLES = {
    "one": {"a": {"x": 1, "y": 2}, "list": [1, 2]},
    "two": {"a": {"y": 3}, "list": [3]},
    "dogs": [{"name": "Evie", "age": 5}, {"name": "Kira", "age": 2}],
    "copy": [{"name": "disks", "count": 2, "input": "[concat('d', copyIndex('disks', 1))]"}],
    "self": "[variables('self')]",
}
FUNCTIONS = [
    {
        "namespace": "own",
        "members": {
            "twice": {
                "parameters": [{"name": "text", "type": "string"}],
                "output": {"type": "string", "value": "[concat(parameters('text'), parameters('text'))]"},
            },
            "forever": {"output": {"value": "[own.forever()]"}},
        },
    }
]
AGE = "lambdaVariables('d').age"


def value_of(text, **variables):
    whole = template(described("P", text), variables=VARIABLES | variables, functions=FUNCTIONS)
    return descriptions_in(read(whole))["P"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[dbo].[t]", "[dbo].[t]"),
        ("[dbo].t", "[dbo].t"),
        ("[[dbo].t", "[[dbo].t"),
        ("[concat('[', 'it''s', ']')]", "[it's]"),
        ("[ CONCAT(\n'a',\n 1 ) ]", "a1"),
        ("[concat(createArray(1), createArray(2))]", [1, 2]),
        ("[VARIABLES('ONE').A['x']]", 1),
        ("[variables('disks')]", ["d1", "d2"]),
        ("[own.twice('ab')]", "abab"),
        ("[format('{0}, {1}. {{{2:N0}}} {0,4}', 'Hi', true(), 8175133)]", "Hi, True. {8,175,133}   Hi"),
        ("[if(and(true, not(false())), 'yes', div(1, 0))]", "yes"),
        ("[or(equals('a', 'A'), greater(1, 2))]", False),
        ("[coalesce(null(), json('null'), 'x')]", "x"),
        ("[createArray(add(1, 2), sub(1, 2), mul(2, 3), div(-7, 2), mod(7, 3))]", [3, -1, 6, -3, 1]),
        ("[createArray(min(range(2, 3)), max(1, 5), int('4'), bool('True'))]", [2, 5, 4, True]),
        ("[split('a,b;c', createArray(',', ';'))]", ["a", "b", "c"]),
        ("[join(split('a-b', '-'), '+')]", "a+b"),
        ("[concat(substring('one two', 4, 3), substring('a', 1), padLeft(7, 3, '0'))]", "two007"),
        ("[createArray(take('abc', -1), skip('abc', 9), first('abc'), last(range(1, 3)))]", ["", "", "a", 3]),
        ("[createArray(indexOf('abCd', 'cD'), lastIndexOf(createArray(1, 2, 1), 1))]", [2, 2]),
        ("[createArray(contains('One', 'o'), contains(variables('one'), 'LIST'))]", [False, True]),
        (
            "[createArray(startsWith('abc', 'A'), empty(createArray()), length(variables('one')))]",
            [True, True, 2],
        ),
        ("[toUpper(trim(replace(' a-b ', '-', '')))]", "AB"),
        ("[union(variables('one'), variables('two'))]", {"a": {"x": 1, "y": 3}, "list": [3]}),
        ("[shallowMerge(createArray(variables('one'), variables('two'))).a]", {"y": 3}),
        ("[union(createArray(1, 2), array(2), array(createArray(3)))]", [1, 2, 3]),
        ("[intersection(range(1, 3), range(2, 3))]", [2, 3]),
        ("[items(createObject('b', 1, 'a', 2))]", [{"key": "a", "value": 2}, {"key": "b", "value": 1}]),
        ("[flatten(createArray(range(1, 2), createArray()))]", [1, 2]),
        ("[createArray(tryGet(variables('one'), 'b', 'c'))]", [None]),
        ("[string(variables('two'))]", '{"a":{"y":3},"list":[3]}'),
        ("[base64('one, two, three')]", "b25lLCB0d28sIHRocmVl"),
        ("[base64ToJson(base64('{''one'': ''a''}'))]", {"one": "a"}),
        ("[dataUri('Hello')]", "data:text/plain;charset=utf8;base64,SGVsbG8="),
        ("[uriComponent('a b/c')]", "a%20b%2Fc"),
        ("[uri('http://host.test/first', 'x.sh')]", "http://host.test/x.sh"),
        ("[uri('http://host.test/first/', '/x.sh')]", "http://host.test/first/x.sh"),
        ("[uri('http://host.test', 'x.sh')]", "http://host.test/x.sh"),
        ("[dateTimeAdd('2020-04-07 14:53:14Z', '-P1Y2DT1H')]", "2019-04-05T13:53:14Z"),
        ("[dateTimeFromEpoch(1683040573)]", "2023-05-02T15:16:13Z"),
        ("[dateTimeToEpoch('2023-05-02T15:16:13Z')]", 1683040573),
        (
            "[resourceId('s', 'g', 'A.B/c/d', 'x', 'y')]",
            "/subscriptions/s/resourceGroups/g/providers/A.B/c/x/d/y",
        ),
        ("[subscriptionResourceId('s', 'A.B/c', 'x')]", "/subscriptions/s/providers/A.B/c/x"),
        (f"[map(variables('dogs'), lambda('d', 'i', add({AGE}, lambdaVariables('i'))))]", [5, 3]),
        (f"[filter(variables('dogs'), lambda('d', less({AGE}, 3)))[0].name]", "Kira"),
        (f"[reduce(variables('dogs'), 1, lambda('t', 'd', add(lambdaVariables('t'), {AGE})))]", 8),
        (f"[sort(variables('dogs'), lambda('d', 'e', less({AGE}, lambdaVariables('e').age)))[0].age]", 2),
        (
            f"[toObject(variables('dogs'), lambda('d', lambdaVariables('d').name), lambda('d', {AGE})).kira]",
            2,
        ),
    ],
)
def test_an_expression_has_its_documented_value(text, expected):
    assert value_of(text) == expected


def test_the_present_has_arms_own_format():
    assert re.fullmatch(r"20\d{6}T\d{6}Z", value_of("[utcNow()]"))


def test_a_guid_follows_from_its_arguments():
    assert value_of("[guid('a', 'b')]") == value_of("[guid('a-b')]") != value_of("[guid('b', 'a')]")


def test_keys_are_evaluated_and_a_null_result_leaves_its_property_out():
    written = {"[concat('a', 'b')]": 1, "[[c]": 2, "gone": "[null()]", "kept": None, "copy": [{"name": "x"}]}
    assert value_of(written) == {"ab": 1, "[c]": 2, "kept": None, "copy": [{"name": "x"}]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[dbo].[t]", r"must start with \[\["),
        ("[concat('a']", "expected"),
        ("[]", "expected"),
        ("[conact('a')]", 'Did you mean "concat"'),
        ("[variables('dosg')]", 'Did you mean "dogs"'),
        ("[variables('self')]", "refers to itself"),
        ("[variables('dogs')[2]]", "index 2"),
        ("[length(1)]", r"length\(\) cannot take"),
        ("[toLower(1, 2)]", "takes 1 argument"),
        ("[add('a', 'b')]", r"add\(\) cannot take"),
        ("[mul('a', 999999999999)]", r"mul\(\) cannot take"),
        ("[lambda('x', 1)]", "lambda"),
        ("[if('true', 1, 2)]", "must be a Boolean"),
        ("[copyIndex()]", "outside its loop"),
        ("[own.forever()]", "too deeply"),
        (f"[{'not(' * 70}true{')' * 70}]", "limit of 64 levels"),
        (f"[concat('{'a' * 25_000}')]", "limit of 24,576"),
        ("[padLeft('a', 999999999999)]", "limit"),
        ({"copy": [{"name": "x", "count": 801, "input": 1}]}, "0 to 800"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_expression_is_refused_with_its_place_and_cause(text, cause):
    with pytest.raises(DocumentError, match=rf"(?s)template\.json, resource 1: .*{cause}"):
        value_of(text)


@pytest.mark.parametrize("doubling", ["concat", "createArray"])
def test_a_value_that_doubles_at_each_step_meets_the_size_limit(doubling):
    steps = {f"v{n + 1}": f"[{doubling}(variables('v{n}'), variables('v{n}'))]" for n in range(40)}
    with pytest.raises(DocumentError, match="limit of 16 MB"):
        value_of("[variables('v40')]", v0="ha", **steps)


def test_loops_in_loops_meet_the_limit_on_work(monkeypatch):
    monkeypatch.setattr("runtime.authoring.arm.evaluation.MAX_WORK", 2**20)
    written = 1
    for _ in range(4):
        written = {"copy": [{"name": "x", "count": 800, "input": written}]}
    with pytest.raises(DocumentError, match="1 MB in all"):
        value_of(written)
