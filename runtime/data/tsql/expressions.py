"""Translates expressions and conditions. A node that is not named here is refused."""

from dataclasses import replace
from decimal import Decimal

from sqlglot import exp

from runtime.data.tsql import aggregates, arithmetic, comparing, conversions, dates, functions, text, types
from runtime.data.tsql.errors import ScriptError, TranslationError
from runtime.data.tsql.scope import Scope
from runtime.data.tsql.syntax import name_of, only, refusal
from runtime.data.tsql.writer import Constant, Value

_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}
_COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}


def value(node: exp.Expr, scope: Scope) -> Value:
    writer = scope.writer
    if scope.groups and (grouped := scope.groups.get(scope.signature(node))):
        return grouped
    match node:
        case exp.Paren():
            return value(node.this, scope)
        case exp.Column(this=exp.Identifier()):
            return scope.column(node)
        case exp.Parameter():
            return scope.variable(name_of(node))
        case exp.Null():
            return writer.constant(None)
        case exp.National() | exp.Literal(is_string=True):
            return writer.constant(node.name)
        case exp.Literal():
            return writer.constant(_number(node.name))
        case exp.Neg(this=exp.Literal(is_string=False)):
            return writer.constant(_number("-" + node.this.name))
        case exp.Neg():
            return _negated(value(node.this, scope), scope)
        case exp.HexString():
            return writer.constant(bytes.fromhex(node.name.zfill(len(node.name) + len(node.name) % 2)))
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div() | exp.Mod():
            operands = value(node.left, scope), value(node.right, scope)
            return arithmetic.calculate(writer, _ARITHMETIC[type(node)], *operands)
        case exp.Case():
            return _case(node, scope)
        case exp.Cast():
            only(node, "this", "to", "safe")
            return _cast(node, node.this, node.to, scope)
        case exp.Convert() if node.expression:
            return _cast(node, node.expression, node.this, scope)
        case exp.CurrentTimestamp():
            return functions.call(scope, "GETDATE", [])
        case exp.Anonymous():
            return _call(node, scope)
        case exp.WithinGroup(this=exp.Anonymous()) if node.this.name.upper() == "STRING_AGG":
            return _string_agg(node.this, node.expression, scope)
        case exp.Window(this=exp.Anonymous()):
            return _window(node, scope)
        case exp.Subquery():
            return _scalar_query(node, scope)
    raise refusal(node)


def condition(node: exp.Expr, scope: Scope) -> str:
    writer = scope.writer
    match node:
        case exp.Paren():
            return condition(node.this, scope)
        case exp.And() | exp.Or():
            return "(" + f" {node.key.upper()} ".join(condition(each, scope) for each in node.flatten()) + ")"
        case exp.Not():
            return f"(NOT {condition(node.this, scope)})"
        case exp.EQ() | exp.NEQ() | exp.LT() | exp.LTE() | exp.GT() | exp.GTE():
            operands = value(node.left, scope), value(node.right, scope)
            return comparing.compare(writer, _COMPARISONS[type(node)], *operands)
        case exp.Is(expression=exp.Null()):
            return f"({value(node.this, scope).sql} IS {_not(node)}NULL)"
        case exp.Between():
            only(node, "this", "low", "high")
            tested, low, high = (value(node.args[key], scope) for key in ("this", "low", "high"))
            is_from_low = comparing.compare(writer, ">=", tested, low)
            return f"({is_from_low} AND {comparing.compare(writer, '<=', tested, high)})"
        case exp.In():
            return _in(node, scope)
        case exp.Like():
            return _like(node, None, scope)
        case exp.Escape(this=exp.Like()):
            return _like(
                node.this, functions.known(value(node.expression, scope), "An escape character"), scope
            )
        case exp.Exists():
            return f"EXISTS ({scope.select(node.this, scope).sql()})"
    raise refusal(node)


def ordering(node: exp.Expr | None, scope: Scope) -> list[tuple[Value, bool]]:
    terms = [
        (value(term.this, scope), bool(term.args.get("desc"))) for term in (node.expressions if node else [])
    ]
    return [term for term in terms if not isinstance(term[0], Constant)]


def _not(node: exp.Expr) -> str:
    return "NOT " if node.args.get("negate") else ""


def _number(digits: str) -> int | float | Decimal:
    if "e" in digits.lower():
        return float(digits)
    # A whole number too large for int is a decimal, and divides like one.
    return Decimal(digits) if "." in digits or abs(int(digits)) >= 2**31 else int(digits)


def _negated(number: Value, scope: Scope) -> Value:
    if number.kind not in (types.Kind.NULL, *types.NUMBERS):
        raise ScriptError(f"Operand data type {number.type.name} is invalid for the minus operator.")
    return Value(f"(-{number.sql})", number.type)


def _case(node: exp.Case, scope: Scope) -> Value:
    def test(when: exp.Expr) -> str:
        if node.this is None:
            return condition(when, scope)
        return comparing.compare(scope.writer, "=", value(node.this, scope), value(when, scope))

    branches = node.args["ifs"]
    results = [branch.args["true"] for branch in branches] + [node.args.get("default") or exp.Null()]
    return _choice([test(branch.this) for branch in branches], results, scope)


def _choice(tests: list[str], results: list[exp.Expr], scope: Scope) -> Value:
    *chosen, otherwise = conversions.unify(scope.writer, [value(result, scope) for result in results])
    branches = " ".join(f"WHEN {test} THEN {result.sql}" for test, result in zip(tests, chosen, strict=True))
    return Value(f"CASE {branches} ELSE {otherwise.sql} END", otherwise.type)


def _cast(node: exp.Expr, operand: exp.Expr, type_node: exp.Expr, scope: Scope) -> Value:
    writer, source, target = scope.writer, value(operand, scope), types.declared(type_node, default_length=30)
    style = functions.known(value(node.args["style"], scope), "A style") if node.args.get("style") else None
    if style is None and node.args.get("style"):
        return writer.constant(None, target)
    convert = conversions.attempt if node.args.get("safe") else conversions.convert
    return convert(writer, source, target, style)


def _call(node: exp.Anonymous, scope: Scope) -> Value:
    name, arguments = node.name.upper(), node.expressions
    if name in aggregates.AGGREGATES:
        return _aggregate(node, replace(scope, groups=None), over="")
    if name == "STRING_AGG":
        return _string_agg(node, None, scope)
    if name == "IIF" and len(arguments) == 3:
        return _choice([condition(arguments[0], scope)], arguments[1:], scope)
    if name in functions.TAKE_A_DATE_PART and arguments:
        arguments = [exp.Literal.string(dates.unit_named(arguments[0].name)), *arguments[1:]]
    return functions.call(scope, name, [value(argument, scope) for argument in arguments])


def _aggregate(node: exp.Anonymous, scope: Scope, over: str) -> Value:
    arguments = node.expressions
    is_distinct = bool(arguments) and isinstance(arguments[0], exp.Distinct)
    if len(operands := arguments[0].expressions if is_distinct else arguments) != 1:
        raise ScriptError(f"{node.name.upper()} takes one argument.")
    operand = None if isinstance(operands[0], exp.Star) else value(operands[0], scope)
    return aggregates.aggregate(scope.writer, node.name.upper(), operand, is_distinct, over)


def _string_agg(node: exp.Anonymous, order: exp.Expr | None, scope: Scope) -> Value:
    if len(node.expressions) != 2:
        raise ScriptError("STRING_AGG takes two arguments.")
    rows = replace(scope, groups=None)
    joined, separator = (value(argument, rows) for argument in node.expressions)
    return aggregates.joined(scope, joined, separator, ordering(order, rows))


def _window(node: exp.Window, scope: Scope) -> Value:
    only(node, "this", "partition_by", "order", "spec", "over")
    writer, name = scope.writer, node.this.name.upper()
    keys = [comparing.key(writer, value(each, scope)) for each in node.args.get("partition_by") or []]
    order = comparing.order_by(writer, ordering(node.args.get("order"), scope))
    frame = ""
    if spec := node.args.get("spec"):
        if spec.find(exp.Column, exp.Parameter):
            raise refusal(spec)
        frame = spec.sql()
    over = f" OVER ({'PARTITION BY ' if keys else ''}{', '.join(keys)} {order} {frame})"
    if name in aggregates.AGGREGATES:
        return _aggregate(node.this, scope, over)
    return aggregates.positional(writer, name, [value(each, scope) for each in node.this.expressions], over)


def _in(node: exp.In, scope: Scope) -> str:
    only(node, "this", "expressions", "query")
    writer, tested = scope.writer, value(node.this, scope)
    if query := node.args.get("query"):
        rows = scope.select(query, scope).derived()
        tested, member = conversions.unify(writer, [tested, rows.only_value()])
        members = replace(rows, values=[Value(comparing.key(writer, member), member.type)]).sql()
        return f"({comparing.key(writer, tested)} IN ({members}))"
    tested, *listed = conversions.unify(writer, [tested, *(value(each, scope) for each in node.expressions)])
    is_known = all(isinstance(each, Constant) for each in listed)
    sought = writer.constant("".join(str(each.value) for each in listed if isinstance(each, Constant)))
    key = comparing.key(writer, tested, sought if is_known else None)
    return f"({key} IN ({', '.join(comparing.key(writer, each) for each in listed)}))"


def _like(node: exp.Like, escape: str | None, scope: Scope) -> str:
    writer, sides = scope.writer, [(each, value(each, scope)) for each in (node.left, node.right)]
    tested, pattern = (conversions.convert(writer, each, types.TEXT) for _, each in sides)
    sql = text.like(writer, tested, pattern, escape)
    # Trailing spaces count only if either side is Unicode.
    if all(isinstance(side, exp.Literal) or each.type.name in ("char", "varchar") for side, each in sides):
        trimmed = Value(writer.spell("RTRIM", tested.sql), types.TEXT)
        sql = f"({sql} OR {text.like(writer, trimmed, pattern, escape)})"
    return f"({_not(node)}{sql})"


def _scalar_query(node: exp.Subquery, scope: Scope) -> Value:
    if xml := node.this.args.get("for_"):
        return _xml_concatenation(node.this, xml, scope)
    rows = scope.select(node, scope)
    result = rows.only_value()
    if isinstance(result, Constant) and not (rows.clauses or rows.limit):
        return result
    if scope.writer.dialect == "sqlite":  # It would take the first of several rows.
        rows = rows.derived()
        single = Value(f"MIN({rows.only_value().sql})", result.type)
        rows = replace(
            rows, values=[scope.writer.unless("COUNT(*) > 1", "Subquery returned more than 1 value", single)]
        )
    return Value(f"({rows.sql()})", result.type)


def _xml_concatenation(query: exp.Expr, xml: exp.Expr, scope: Scope) -> Value:
    """`(SELECT ',' + name FROM ... FOR XML PATH(''))`, which is how text was joined before STRING_AGG."""
    plain = query.copy()
    plain.set("for_", None)
    rows = scope.select(plain, scope)
    options = xml.sql("tsql").upper().replace(" ", "")
    if options != "FORXMLPATH('')" or rows.names not in ([""], ["text()"]):
        raise TranslationError("FOR XML or FOR JSON, other than to join text")
    rows = rows.derived(keep_order=True)
    piece = conversions.convert(scope.writer, rows.only_value(), types.TEXT).sql
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#x0D;")):
        piece = f"REPLACE({piece}, '{character}', '{entity}')"
    joined = aggregates.joined(scope, Value(piece, types.TEXT), scope.writer.constant(""), rows.order)
    return Value(f"({replace(rows, values=[joined], order=[]).sql()})", types.TEXT)
