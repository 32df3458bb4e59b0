"""Expected values follow the rules and examples in Microsoft's T-SQL reference."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from runtime.data import tsql
from tests.runtime.data.tsql.stand_in import DRIVER_ERRORS

ROW = """
CREATE TABLE Sample (Seven int, Zero int, Nothing int, Name nvarchar(20), Padded nvarchar(20), Digits varchar(20),
    Accented nvarchar(20), Missing nvarchar(20), Price decimal(10,2), Ratio float, Flag bit, Day date,
    Moment datetime2, DayText varchar(30))
INSERT Sample VALUES (7, 0, NULL, 'Bicycle', 'ab  ', '042', N'École', NULL, 12.75, 2.7, 1, '20240131',
    '2024-02-29T13:05:09.123456', '2024-03-05')
"""

EVERYWHERE = [
    ("3 / 2", 1),
    ("-Seven / 2", -3),
    ("-Seven % 4", -3),
    ("Seven / 2e0", 3.5),
    ("1 + 2 * Seven - 1", 14),
    ("'1' + '2'", "12"),
    ("'1' + 2", 3),
    ("Digits + Digits", "042042"),
    ("Name + Missing", None),
    ("Name + NULL", None),
    ("Flag + 1", 2),
    ("CAST(Ratio AS int)", 2),
    ("CAST(-Price AS int)", -12),
    ("CAST(10.6496 AS int)", 10),
    ("CAST('' AS int)", 0),
    ("CAST(CAST(10.3496847 AS money) AS float)", 10.3497),
    ("CAST(CAST(Price AS money) AS int)", 13),
    ("CAST(Name AS varchar(3))", "Bic"),
    ("CAST(Name AS char(9)) + '|'", "Bicycle  |"),
    ("LEN(CAST(REPLICATE('x', 40) AS varchar))", 30),
    ("CAST(Seven AS varchar(5)) + '%'", "7%"),
    ("CAST(Flag AS varchar)", "1"),
    ("CAST(Seven * 100 AS varchar(2))", "*"),
    ("CAST(-Seven * 10 AS char(2)) + CAST(Seven AS char(2))", "* 7 "),
    ("CAST(DATEDIFF(day, Day, Moment) AS varchar(1))", "*"),
    ("CAST(Nothing AS varchar(1))", None),
    ("CONVERT(varchar, Moment, NULL)", None),
    ("TRY_CAST('1.5' AS int)", None),
    ("TRY_CONVERT(int, '15')", 15),
    ("ISNULL(Nothing, 2.7)", 2),
    ("ISNULL(CAST(Missing AS varchar(2)), 'abc')", "ab"),
    ("COALESCE(Missing, NULL, Name)", "Bicycle"),
    ("NULLIF(Name, 'BICYCLE')", None),
    ("IIF(Seven > 5, 'big', 'small')", "big"),
    ("CASE Name WHEN 'bicycle' THEN 1 END", 1),
    ("LEN(Padded)", 2),
    ("LEN(Accented)", 5),
    ("LEFT(Name, 2) + RIGHT(Name, 3) + RIGHT(Name, 0)", "Bicle"),
    ("SUBSTRING('abcdef', 2, 3)", "bcd"),
    ("SUBSTRING(Name, 0, 3)", "Bi"),
    ("SUBSTRING(Name, -5, 3)", ""),
    ("SUBSTRING(Name, Nothing, 3)", None),
    ("CHARINDEX('CYC', Name)", 3),
    ("CHARINDEX('is', 'This is a string', 4)", 6),
    ("CHARINDEX('', Name)", 0),
    ("STUFF('abcdef', 2, 3, 'ijklmn')", "aijklmnef"),
    ("STUFF(Name, 9, 1, 'x')", None),
    ("REPLACE(Digits, '0', '\\')", "\\42"),
    ("TRIM(Padded) + LTRIM('  c') + SPACE(1) + CHAR(65) + NCHAR(248)", "abc Aø"),
    ("UPPER(Name) + LOWER(Name)", "BICYCLEbicycle"),
    ("CONCAT('Happy ', Missing, 11, '/', Seven)", "Happy 11/7"),
    ("CONCAT_WS(', ', 'a', Missing, Seven)", "a, 7"),
    ("QUOTENAME('abc[]def')", "[abc[]]def]"),
    ("QUOTENAME(Name, '''')", "'Bicycle'"),
    ("ABS(-Seven) + FLOOR(Ratio) + CEILING(Ratio)", 12),
    ("YEAR(Moment) * 10000 + MONTH(Moment) * 100 + DAY(Moment)", 20240229),
    ("YEAR(0)", 1900),
    ("DATEPART(week, '2007-04-21')", 16),
    ("DATEPART(weekday, '2007-04-21')", 7),
    ("DATEPART(dy, '2007-10-30')", 303),
    ("DATEPART(quarter, '2007-10-30')", 4),
    ("DATEPART(ms, Moment)", 123),
    ("DATENAME(weekday, '2007-10-30') + DATENAME(month, Day)", "TuesdayJanuary"),
    *[
        (f"DATEDIFF({unit}, '2005-12-31 23:59:59.999999', '2006-01-01 00:00:00')", 1)
        for unit in ("year", "quarter", "month", "day", "week", "hour", "minute", "second", "ms")
    ],
    ("DATEDIFF(day, Moment, Day)", -29),
    ("DATEDIFF(week, '2024-01-07', '2024-01-13')", 0),
    ("CONVERT(varchar, DATEADD(month, 1, Day))", "2024-02-29"),
    ("CONVERT(varchar, DATEADD(year, -1, Moment), 120)", "2023-02-28 13:05:09"),
    ("CONVERT(varchar, DATEADD(hour, 1.9, Moment), 108)", "14:05:09"),
    ("CONVERT(varchar, DATEADD(month, DATEDIFF(month, 0, Moment), 0), 121)", "2024-02-01 00:00:00.000"),
    ("CONVERT(varchar, DATETRUNC(quarter, Moment), 23)", "2024-01-01"),
    ("CAST(DATETRUNC(month, '2021-12-08') AS varchar)", "2021-12-01 00:00:00.0000000"),
    ("CONVERT(varchar, DATEADD(day, 365, '2000-01-01 01:01:01.111'), 121)", "2000-12-31 01:01:01.110"),
    ("DATEPART(ms, CAST(CAST('1968-10-23 12:45:37.1249' AS datetime2) AS datetime))", 123),
    ("CONVERT(varchar, EOMONTH(Day, 1), 112)", "20240229"),
    ("CONVERT(varchar, DATEFROMPARTS(2010, 12, 31), 103)", "31/12/2010"),
    ("CONVERT(varchar(10), Moment, 120)", "2024-02-29"),
    *[
        (f"CONVERT(varchar, CAST('2006-12-30 00:38:54.840' AS datetime), {style})", text)
        for styles, text in {
            (0, 100): "Dec 30 2006 12:38AM",
            (1,): "12/30/06",
            (101,): "12/30/2006",
            (102,): "2006.12.30",
            (104,): "30.12.2006",
            (105,): "30-12-2006",
            (6,): "30 Dec 06",
            (107,): "Dec 30, 2006",
            (8, 24): "00:38:54",
            (110,): "12-30-2006",
            (111,): "2006/12/30",
            (12,): "061230",
            (21, 25): "2006-12-30 00:38:54.840",
            (126,): "2006-12-30T00:38:54.840",
        }.items()
        for style in styles
    ],
    ("CONVERT(varchar, Moment, 126)", "2024-02-29T13:05:09.1234560"),
    ("CONVERT(varchar, CAST('2024-01-05' AS datetime), 126)", "2024-01-05T00:00:00"),
    ("CAST(CAST('2024-01-05 13:07' AS datetime) - 1 AS varchar)", "Jan  4 2024  1:07PM"),
    ("CONVERT(varchar, CAST('01/01/1998 23:59:59.999' AS datetime), 121)", "1998-01-02 00:00:00.000"),
    ("CONVERT(varchar, CAST('01/01/1998 23:59:59.995' AS datetime), 121)", "1998-01-01 23:59:59.997"),
    ("CONVERT(varchar, CAST('01/01/1998 23:59:59.991' AS datetime), 121)", "1998-01-01 23:59:59.990"),
    ("CAST(CAST(Moment AS time) AS varchar)", "13:05:09.1234560"),
    ("CAST(CAST('1/2/2024' AS date) AS varchar)", "2024-01-02"),
    ("CAST(CAST('2024-01-02T23:00:00-05:00' AS date) AS varchar)", "2024-01-02"),
    ("FORMAT(Moment, 'yyyy_dd_MM hh:mm tt \"on\" ddd')", "2024_29_02 01:05 PM on Thu"),
]
NOT_ON_SQLITE = [
    ("CAST(1 AS money) / 3", Decimal("0.3333")),
    ("2.0 / 3", Decimal("0.666666")),
    ("Price / Seven", Decimal("1.8214285714285")),
    ("Price * 1.1 + 0.005", Decimal("14.030")),
    ("2147483649 / 2", Decimal("1073741824.500000")),
    ("CAST(1234567890123456789.25 AS decimal(21,2)) / 3", Decimal("411522630041152263.083333")),
    ("CAST(Price AS decimal(5,1))", Decimal("12.8")),
    ("ROUND(123.9995, 3)", Decimal("124.0000")),
    ("ROUND(748.58, -1)", Decimal("750.00")),
    ("ROUND(748.58, -4)", Decimal(0)),
    ("ROUND(CAST(748.58 AS decimal(6,2)), -3)", Decimal(1000)),
    ("ROUND(CAST(255 AS tinyint), -1) + ROUND(CAST(32767 AS smallint), -1)", 33030),
    ("ROUND(CAST(9007199254740993 AS bigint), 0)", 9007199254740993),
    ("ROUND(-2.5, 0)", Decimal(-3)),
    ("CAST(-Price AS numeric)", Decimal(-13)),
    ("CAST(0.0000009 AS decimal(30,10)) * CAST(1 AS decimal(30,10))", Decimal("0.000001")),
    ("CAST(Price AS varchar)", "12.75"),
    ("Digits + Seven", 49),
    ("REVERSE(Name)", "elcyciB"),
    ("DATEDIFF(day, Day, DayText)", 34),
    ("CONVERT(varchar, CONVERT(date, '05/03/2024', 103))", "2024-03-05"),
    ("CONVERT(varchar, CAST(Moment AS datetime2(1)), 121)", "2024-02-29 13:05:09.1"),
    ("DATEPART(ms, DATEADD(ms, 900, Moment))", 23),
    ("DATEPART(ms, CAST(DATEADD(mcs, 1400, Moment) AS datetime))", 123),
    ("DATEPART(ms, CAST(DATEADD(ms, 2, Moment) AS datetime))", 127),
    ("CONVERT(varchar, DATEADD(ms, -1, '20240102'), 121)", "2024-01-02 00:00:00.000"),
    ("CONVERT(varchar, DATEADD(ms, -2, CAST(Day AS datetime)), 121)", "2024-01-30 23:59:59.997"),
    ("CONVERT(varchar, DATEADD(ms, 600, CAST(Moment AS datetime2(0))), 121)", "2024-02-29 13:05:10"),
]
TRUE = [
    "Name = 'BICYCLE'",
    "Padded = 'AB'",
    "Name <> 'Bícycle'",
    "Name > 'apple' AND Name < 'cat'",
    "Name BETWEEN 'a' AND 'c'",
    "Name IN ('x', 'bicycle ')",
    "Name NOT IN ('x', 'y')",
    "Name IN (SELECT 'BICYCLE')",
    "Seven IN ('7', 8)",
    "Name LIKE 'bi%'",
    "Name LIKE '[a-c]_[^a-b]%'",
    "Name NOT LIKE 'b.%'",
    "CAST(Name AS char(9)) LIKE '%cycle' AND 'ab  ' LIKE 'ab' AND 'ab' NOT LIKE 'ab '",
    "CAST(Name AS nchar(9)) NOT LIKE '%cycle' AND 'ab ' NOT LIKE N'ab' AND Padded NOT LIKE 'ab'",
    "Name LIKE LEFT(Name, 2) + '%'",
    "'5% a\\b' LIKE '5!% a\\b' ESCAPE '!'",
    "'a' + CHAR(10) + 'b' LIKE 'a%b'",
    "Missing IS NULL AND Name IS NOT NULL",
    "Flag = 1 AND Flag = 'true' AND Flag <> 0",
    "Price > 12.7 AND Price = 12.750 AND Price < 100",
    "Day = '20240131' AND Day < Moment",
    "Moment = '2024-02-29T13:05:09.123456Z'",
    "Moment > '2024-02-29 13:05:09.123455'",
    "Moment < CAST('2024-02-29 09:00 -05:00' AS datetimeoffset)",
    "CAST(Moment AS date) = '2024-02-29'",
    "Seven = 1 AND Zero = 1 OR NOT Seven = 2",
]
FAILING = [
    ("Seven / Zero", "(?i)divi.* by zero"),
    ("Seven % 0", "(?i)divi.* by zero"),
    ("CAST('abc' AS int)", "not a valid int"),
    ("CAST(300 AS tinyint)", "not a valid tinyint"),
    ("CAST('2023-02-29' AS date)", "not a valid date"),
    ("CAST(Name AS int)", "text.* to int"),
    ("CAST(Name AS date)", "text.* to date"),
    ("CAST(Seven * 100 AS nvarchar(2))", "overflow"),
    ("CAST(CAST(Seven * 100 AS bigint) AS varchar(2))", "overflow"),
    ("DATEADD(mcs, 1, GETDATE())", "not supported by DATEADD for data type datetime"),
    ("DATEADD(day, 1, CAST(Moment AS time))", "not supported by DATEADD for data type time"),
    ("LEFT(Name, Zero - 1)", "Invalid length"),
    ("DATEFROMPARTS(2023, 2, 29)", "Cannot construct"),
    ("(SELECT 1 UNION SELECT 2)", "(?i)more than (1|one)"),
    ("Nmae", "Invalid column name 'Nmae' in dbo.[Ss]ample"),
    ("@unset", "Must declare"),
]
REFUSED = [
    ("SOUNDEX(Name)", "SOUNDEX"),
    ("Name COLLATE Latin1_General_BIN", "COLLATE"),
    ("Moment AT TIME ZONE 'UTC'", "AT TIME ZONE"),
    ("CAST(Ratio AS varchar)", "float to varchar"),
    ("FORMAT(Price, 'C')", "FORMAT"),
    ("CONVERT(varchar, Moment, 131)", "style 131"),
    ("CAST(Name AS xml)", "XML"),
    ("CONVERT(int)", "CONVERT"),
    ("DATEADD(second, 10, CAST('2024-01-02' AS smalldatetime))", "smalldatetime"),
    ("@@VERSION", "@@VERSION"),
    ("ROUND(Price, 1, 1)", "ROUND with 3"),
    ("1" + " + 1" * 3000, "nested"),
]


@pytest.fixture(scope="module", autouse=True)
def sample(database):
    database.run(ROW)


@pytest.mark.parametrize(("expression", "expected"), EVERYWHERE)
def test_an_expression_has_the_value_that_it_has_in_sql_server(database, expression, expected):
    database.check(f"SELECT {expression} FROM Sample", [(expected,)])


@pytest.mark.parametrize(("expression", "expected"), NOT_ON_SQLITE)
def test_sqlite_refuses_what_it_would_get_wrong(database, expression, expected):
    database.check(f"SELECT {expression} FROM Sample", [(expected,)], refused_by=["sqlite"])


@pytest.mark.parametrize("condition", TRUE)
def test_a_condition_holds_and_its_opposite_does_not(database, condition):
    database.check(f"SELECT IIF({condition}, 1, 0), IIF(NOT ({condition}), 1, 0) FROM Sample", [(1, 0)])


@pytest.mark.parametrize(("expression", "message"), FAILING)
def test_what_fails_in_sql_server_fails(database, expression, message):
    with pytest.raises((tsql.ScriptError, tsql.TranslationError, *DRIVER_ERRORS), match=message):
        database.run(f"SELECT {expression} FROM Sample")


@pytest.mark.parametrize(("expression", "construct"), REFUSED, ids=[construct for _, construct in REFUSED])
def test_a_refusal_names_the_construct_and_a_way_out(database, expression, construct):
    with pytest.raises(tsql.TranslationError, match=f"{construct}.*map the linked service to a SQL Server"):
        database.run(f"SELECT {expression} FROM Sample")


def test_letters_beyond_ascii_have_case_except_on_sqlite_which_says_so(database):
    query = "SELECT UPPER(Accented) FROM Sample WHERE Accented = N'éCOLE'"
    if database.dialect == "sqlite":
        with pytest.raises(DRIVER_ERRORS, match="ASCII letters only"):
            database.run(query)
    else:
        assert database.run(query) == [("ÉCOLE",)]


def test_rounding_past_a_decimals_digits_overflows(database):
    with pytest.raises(
        (tsql.TranslationError, *DRIVER_ERRORS), match=r"(?i)overflow|out of range|Exact decimal"
    ):
        database.run("SELECT ROUND(748.58, -3)")


def test_replace_ignores_case(database):
    database.check(
        "SELECT REPLACE('a.C a.c abc', 'A.c', '\\1')", [("\\1 \\1 abc",)], refused_by=["sqlite", "mysql"]
    )


def test_try_cast_of_a_column_gives_null_for_bad_text(database):
    query = (
        "SELECT TRY_CAST(Name AS int), TRY_CAST(Digits AS int), TRY_CAST(Digits + '.5' AS int) FROM Sample"
    )
    database.check(query, [(None, 42, None)], refused_by=["sqlite"])


def test_the_clock_is_utc(database):
    before = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    ((text,),) = database.run("SELECT CONVERT(varchar, GETDATE(), 120)")
    assert before <= datetime.fromisoformat(text) <= datetime.now(UTC).replace(tzinfo=None)
