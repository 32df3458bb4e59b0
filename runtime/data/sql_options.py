"""What an activity says about reading from a database, and writing to one."""

from typing import Annotated, Literal

from pydantic import Field

from runtime.access.options import Options
from runtime.data.databases.parameters import Parameters, ProcedureCall
from runtime.documents.declarations import AnyCase, Form, TimeSpan

_SHOWN, _CODE = Form(family="database"), Form("code", family="database")
# Azure's connectors call the query by three names, and only those for SQL Server take procedures.
_TAKE_ROWS = ("AzureSqlTable", "SqlServerTable", "AmazonRdsForSqlServerTable", "AzureSqlMITable")
_SQL_SERVERS = (*_TAKE_ROWS, "AzureSqlDWTable", "WarehouseTable")
_ORACLES = ("OracleTable", "AmazonRdsForOracleTable")
_Query = Annotated[
    str, Field(title="Query", description="With no query or procedure, the whole table is read.")
]
IsolationLevel = Literal["", "ReadCommitted", "ReadUncommitted", "RepeatableRead", "Serializable", "Snapshot"]


class _Queries(Options):
    sql_reader_query: Annotated[_Query, Form("code", family="database", types=_SQL_SERVERS)] = ""
    query: Annotated[_Query, Form("code", family="database", not_for=_SQL_SERVERS + _ORACLES)] = ""
    oracle_reader_query: Annotated[_Query, Form("code", family="database", types=_ORACLES)] = ""
    sql_reader_stored_procedure_name: Annotated[str, Form(family="database", types=_SQL_SERVERS)] = Field(
        default="", title="Stored procedure"
    )


class SqlSource(ProcedureCall, _Queries):
    stored_procedure_parameters: Annotated[Parameters, Form(family="database", types=_SQL_SERVERS)] = {}
    query_timeout: Annotated[TimeSpan, Form("text", family="database")] = Field(
        default="00:00:00",
        validate_default=True,
        title="Query timeout",
        description="How long to wait for the first rows, such as 02:00:00. Zero is no limit.",
    )
    isolation_level: Annotated[IsolationLevel, AnyCase, Form(family="database", types=_SQL_SERVERS)] = Field(
        default="", title="Isolation level"
    )

    @property
    def sql(self) -> str:
        return self.sql_reader_query or self.oracle_reader_query or self.query


class UpsertSettings(Options):
    keys: Annotated[list[str], _SHOWN] = Field(
        default=[], title="Key columns", description="With none, the primary key."
    )


class _Writes(Options):
    unsupported = {
        "sliceIdentifierColumnName": "Use a preCopyScript.",
        "sqlWriterCleanupScript": "Use a preCopyScript.",
    }

    table_option: Annotated[Literal["none", "autoCreate"], AnyCase, _SHOWN] = Field(
        default="none", title="Table option", description="autoCreate makes the table if it is missing."
    )
    pre_copy_script: Annotated[str, _CODE] = Field(
        default="", title="Pre-copy script", description="Runs first, and is undone if the copy fails."
    )
    write_behavior: Annotated[Literal["insert", "upsert"], AnyCase, _SHOWN] = Field(
        default="insert", title="Write behavior", description="An upsert updates the rows whose keys match."
    )
    upsert_settings: Annotated[UpsertSettings, _SHOWN] = Field(default_factory=UpsertSettings, title="Upsert")
    write_method: str = ""
    """What the PostgreSQL connector calls its write behavior."""
    sql_writer_stored_procedure_name: Annotated[str, Form(family="database", types=_TAKE_ROWS)] = Field(
        default="",
        title="Stored procedure",
        description="Takes the rows in place of the table. Needs a stand-in.",
    )
    stored_procedure_table_type_parameter_name: Annotated[str, Form(family="database", types=_TAKE_ROWS)] = (
        Field(
            default="", title="Table type parameter name", description="The procedure's READONLY parameter."
        )
    )


class SqlSink(ProcedureCall, _Writes):
    stored_procedure_parameters: Annotated[Parameters, Form(family="database", types=_TAKE_ROWS)] = {}

    @property
    def is_upsert(self) -> bool:
        return "upsert" in (self.write_behavior, self.write_method.lower())
