import pytest

from runtime.expressions import ExpressionError, compile_expression, evaluate
from tests.runtime.expressions.helpers import assert_gives, error_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("me@example.com", "me@example.com"),
        ("@", "@"),
        ("@@{1} @{2}", "@{1} @{2}"),
        ("a @@{1} @{2} @@", "a @{1} 2 @@"),
        (" @add(1, 1)", " @add(1, 1)"),
        ("@{7}", "7"),
        ("@{ '}' }}", "}}"),
        ("@ ADD ( 1 , 2e0 )", 3.0),
        ("@'it''s \\n'", "it's \\n"),
        ("@-007", -7),
        ("@.5", 0.5),
        ("@NULL", None),
        ("@pipeline().Parameters. REGION", "west"),
        ("@pipeline().parameters.rows[sub(2, 1)]['ID']", 2),
        ("@pipeline().parameters.rows?[-1]", None),
        ("@pipeline().parameters.settings?.gone?.deeper", None),
        ("@pipeline().parameters.settings['a-b']", 1),
        ('@json(\'{"Ab": 1, "ab": 2}\').ab', 2),
    ],
)
def test_a_string_is_read_as_adf_reads_it(text, expected):
    assert_gives(text, expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('@concat("a")', "Strings take single quotes"),
        ("@1 + 2", "There are no operators"),
        ("@concat(@item())", "Only the start of an expression takes @"),
        ("@item() and more", "write it as @{...}"),
        ("@item().a-b", "['my-name']"),
        ("@item().['a']", "expected a property name"),
        ("@'open", "no closing quote"),
        ("@{item()", 'expected "}", but the expression ends'),
        ("@handle", "written @@"),
        ("@9223372036854775808", "does not fit in 64 bits"),
        ("@pipeline().parameters.unset", 'the parameter "unset" was given no value and has no default.'),
        ("@pipeline().parameters.regoin", 'no parameter "regoin". Did you mean "region"?'),
        ("@pipeline().globalParameters.x", 'no global parameter "x". Available: "stage".'),
        ("@pipeline().parameters.rows[2]", "index 2 is outside the array, whose length is 2"),
        ("@pipeline().parameters.rows[true]", "not Boolean"),
        ("@pipeline().parameters.region?.x", "of type String"),
        ("@pipeline().parameters.settings?.gone.deeper", 'property "deeper" of null'),
        ("@pipeline().parameters.settings.none?[1.5]", "not Float"),
    ],
)
def test_an_error_names_its_cause(text, cause):
    assert cause in str(error_of(text))


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("a @{if(true, 1, concta(1))}", 16, 'no function "concta". Did you mean "concat"?'),
        ("@if(true, 1, add(1))", 13, "add(left, right) takes 2 arguments, not 1."),
        ("@concat()", 1, "concat(first, ...) takes at least 1 argument, not 0."),
        ("@guid(1, 2)", 1, "guid(format?) takes 0 to 1 arguments, not 2."),
        ("@add(1;2)", 6, """expected "," or ")" at character 7, but found ';'."""),
        ("a\ud800", 1, "the text holds half of a surrogate pair."),
    ],
)
def test_compiling_finds_a_fault_and_its_place(text, position, message):
    with pytest.raises(ExpressionError) as raised:
        compile_expression(text)
    assert (str(raised.value), raised.value.position, raised.value.expression) == (message, position, text)


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("@concat(div(1, 0))", 8, "div(): cannot divide by zero."),
        ("@concat(add(1, true))", 15, "add(): argument 2 (right) must be Integer or Float, not Boolean."),
        ("@concat(item().nmae)", 14, 'no property "nmae". Did you mean "name"?'),
    ],
)
def test_an_evaluation_error_points_at_the_innermost_cause(text, position, message):
    error = error_of(text)
    assert (str(error), error.position, error.expression, error.path) == (message, position, text, ())


@pytest.mark.parametrize(("text", "literal"), [("a", True), ("@@a", True), ("a@@{b}", True), ("@1", False)])
def test_text_without_an_expression_is_literal(text, literal):
    assert compile_expression(text).is_literal is literal


def test_a_parameter_is_not_evaluated_again():
    assert evaluate("@{pipeline().parameters.p}", {"p": "@{add(1, 2)}"}) == "@{add(1, 2)}"
