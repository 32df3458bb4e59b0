"""Pipelines from six public repositories, run unedited on stand-ins."""

import json
import shutil

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from runtime import Factory
from tests.builders import attempts, write_json
from tests.runtime.data.workbench import read_files, write_files
from tests.shared import CORPUS, needs_corpus

pytestmark = needs_corpus


class Published:
    """A copy of a factory, with an environment that keeps it on this machine."""

    def __init__(self, root, original, **environment):
        self.root = shutil.copytree(CORPUS / original, root / "factory", copy_function=shutil.copyfile)
        self.root.chmod(0o755)
        self.data = self.root / "data"
        self.data.mkdir(exist_ok=True)
        write_json(self.root / ".pipeyard/environments/local.json", environment)

    def run(self, name, **parameters):
        run = Factory.open(self.root).run(name, parameters)
        assert run["status"] == "Succeeded", run["message"]
        return run

    def sql(self, database, statements):
        with duckdb.connect() as connection:
            connection.execute(f"ATTACH '{self.data / database}' AS stand_in; USE stand_in")
            return connection.execute(statements).fetchall()


def test_rest_to_json_with_a_key_from_the_vault(tmp_path, server, monkeypatch):
    monkeypatch.setenv("PIPEYARD_SECRET_ALPHA_VANTAGE_API_KEY", "demo-key-123")
    services = {"AzureDataLakeStorage1": "data/lake", "AlphaVantage": server.url}
    factory = Published(tmp_path, "ebressot+file-checker-adf/datafactory", linkedServices=services)
    write_files(factory.data, {"lake/files/File_List.csv": "Function,Symbol\r\nDAILY,ABC\r\nWEEKLY,XYZ\r\n"})
    prices = {"Meta Data": {"Zone": "US/Eastern"}, "Series": {"2024-01-02": {"open": "0101.50"}}}
    server.replies = [(200, {"Content-Type": "application/json"}, prices)] * 2

    run = factory.run("Copy_Alpha_Vantage_to_ADLS")

    assert sorted(request.path for request in server.requests) == [
        "/query?function=DAILY&symbol=ABC&apikey=demo-key-123",
        "/query?function=WEEKLY&symbol=XYZ&apikey=demo-key-123",
    ]
    written = {path.parent: path.read_text() for path in factory.data.rglob("????-??-??.json")}
    assert {str(folder.relative_to(factory.data)): json.loads(text) for folder, text in written.items()} == {
        "lake/files/DAILY/ABC": prices,
        "lake/files/WEEKLY/XYZ": prices,
    }
    assert "demo-key" not in json.dumps(run)


def test_tables_listed_in_a_table_go_to_text_and_a_failure_is_logged(tmp_path):
    services = {
        "ls_sql_mipins": "duckdb:data/source.duckdb",
        "ls_odw_sql_mipins": "duckdb:data/audit.duckdb",
        "ls_storage": "data/lake",
    }
    factory = Published(
        tmp_path, "Planning-Inspectorate+odw-synapse-workspace/workspace", linkedServices=services
    )
    factory.sql(
        "source.duckdb",
        """CREATE SCHEMA odw; CREATE SCHEMA live;
        CREATE TABLE odw.load_tables AS FROM (VALUES
            ('live', 'Appeals', 'raw', 'cases', 'appeals'), ('live', 'Gone', 'raw', 'cases', 'gone')
        ) AS rows(SchemaName, TableName, LandingContainer, LandingFolder, Filename);
        CREATE TABLE live.appeals (Ref VARCHAR, Fee DECIMAL(9, 2), Note VARCHAR);
        INSERT INTO live.appeals VALUES ('007', 12.50, ''), ('008', NULL, NULL)""",
    )
    factory.sql(
        "audit.duckdb",
        """CREATE SCHEMA audit; CREATE TABLE audit.SynapseLogging (TableName VARCHAR, Flag VARCHAR);
        INSERT INTO audit.SynapseLogging VALUES ('Stale', 'Error')""",
    )

    run = factory.run("pln_copy_mipins")

    assert sorted(each["status"] for each in attempts(run, "Copy tables to ODW_csv")) == [
        "Failed",
        "Succeeded",
    ]
    assert read_files(factory.data / "lake/raw") == {
        "archive/cases/appeals.csv": 'Ref,Fee,Note§"007",12.50,""§"008",,§'
    }
    assert factory.sql("audit.duckdb", "FROM audit.SynapseLogging") == [("Gone", "Error")]


def test_parquet_to_sql_with_procedures_and_a_log_table(tmp_path):
    factory = Published(
        tmp_path,
        "SkillsFundingAgency+das-data-factory",
        linkedServices={
            "datamgmt_staging_dbconnectionstring": "duckdb:data/mart.duckdb",
            "googlecloud_connection": "data/google",
        },
        procedures={"dbo.GenerateRunId": "sql/run_id.sql", "dbo.ImportGASessionDataToPL": "sql/present.sql"},
    )
    write_files(
        factory.root,
        {
            "sql/run_id.sql": "INSERT INTO Mgmt.Log_RunId (RunId) SELECT ISNULL(MAX(RunId), 0) + 1 FROM Mgmt.Log_RunId",
            "sql/present.sql": "INSERT INTO Sessions SELECT @RunId, COUNT(*) FROM [Stg].[GA_SessionDataDetail]",
        },
    )
    opened = Factory.open(factory.root).folder.snapshot()
    [copy] = [
        each
        for each in opened.get("pipeline", "ImportGAData").properties["activities"]
        if each["type"] == "Copy"
    ]
    mappings = copy["typeProperties"]["translator"]["mappings"]
    values = {"String": ["007", None], "Int64": [1, 0]}
    columns = {
        each["source"]["name"]: values[each["source"]["type"]]
        for each in mappings
        if "type" in each["source"]
    }
    bucket = "das-at-databucket" if opened.name == "das-at-dfac-df" else "Unknown"
    (factory.data / "google" / bucket / "gadata").mkdir(parents=True)
    pq.write_table(pa.table(columns), factory.data / "google" / bucket / "gadata/day1.parquet")
    types = {"String": "VARCHAR", "Int16": "SMALLINT"}
    staged = ", ".join(f"{each['sink']['name']} {types[each['sink']['type']]}" for each in mappings)
    factory.sql(
        "mart.duckdb",
        f"""CREATE SCHEMA mgmt; CREATE SCHEMA stg; CREATE SEQUENCE ids;
        CREATE TABLE mgmt.Log_RunId AS SELECT 41 AS RunId;
        CREATE TABLE mgmt.Log_Execution_Results (
            LogId INT DEFAULT nextval('ids'), RunId INT, StepNo VARCHAR, StoredProcedureName VARCHAR,
            ADFTaskType VARCHAR, StartDateTime TIMESTAMP, EndDateTime TIMESTAMP, Execution_Status INT,
            FullJobStatus VARCHAR);
        CREATE TABLE stg.GA_SessionDataDetail ({staged});
        CREATE TABLE Sessions (RunId INT, Total INT)""",
    )

    factory.run("ImportGAData")

    assert factory.sql(
        "mart.duckdb", "SELECT ClientId, ESFATokenFLag, FileName FROM stg.GA_SessionDataDetail"
    ) == [
        ("007", 1, "day1.parquet"),
        (None, 0, "day1.parquet"),
    ]
    logged = (
        "FROM mgmt.Log_Execution_Results SELECT RunId, Execution_Status, FullJobStatus, EndDateTime NOTNULL"
    )
    assert factory.sql("mart.duckdb", logged) == [(42, 1, "Pending", True)]
    assert factory.sql("mart.duckdb", "FROM Sessions") == [(42, 2)]


def test_excel_to_text_with_logging_through_a_function(tmp_path, server, monkeypatch):
    monkeypatch.setenv("PIPEYARD_SECRET_ADSGFCOREFUNCTIONAPPKEY", "function-key")
    services = {
        "GenericBlobStorage_IRA": "data/blob",
        "AzureFunctionAdsGoFastDataLakeAccelFunApp": server.url,
    }
    original = "microsoft+azure-data-services-go-fast-codebase/solution/DataFactory/ADF"
    factory = Published(tmp_path, original, linkedServices=services)
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Stock")
    for row in (["Code", "Name"], ["007", "Kettle, steel"], ["008", None]):
        sheet.append(row)
    (factory.data / "blob/landing/in").mkdir(parents=True)
    book.save(factory.data / "blob/landing/in/stock.xlsx")
    server.replies = [(200, {}, {"ok": True})] * 2
    place = {
        "Type": "Azure Blob",
        "StorageAccountName": "",
        "StorageAccountContainer": "landing",
        "FirstRowAsHeader": True,
    }
    task = {
        "TaskInstanceId": 1,
        "ExecutionUid": "a",
        "DegreeOfCopyParallelism": 1,
        "Source": place | {"RelativePath": "in/", "DataFileName": "stock.xlsx", "SheetName": "Stock"},
        "Target": place | {"RelativePath": "out/", "DataFileName": "stock.csv"},
    }

    factory.run("AZ_Storage_Excel_AZ_Storage_CSV_IRA", TaskObject=task)

    assert read_files(factory.data / "blob/landing/out") == {
        "stock.csv": 'Code,Name\r\n"007","Kettle, steel"\r\n"008",\r\n'
    }
    assert [request.path for request in server.requests] == ["/api/Log"] * 2
    logged = [json.loads(request.body) for request in server.requests]
    assert {each["Status"]: each.get("RowsInserted") for each in logged} == {"Started": None, "Complete": "2"}


def test_files_land_from_urls(tmp_path, server):
    factory = Published(
        tmp_path,
        "microsoft+OpenEduAnalytics/framework/synapse",
        linkedServices={"LS_DataLake": "data/lake", "LS_HTTP": server.url},
    )
    server.replies = [(200, {}, "id,name\n1,Zoë\n")] * 3

    factory.run("1_land_contoso_v0p2")

    entities = ["studentattendance", "students", "studentsectionmark"]
    assert sorted(request.path.split("/")[-2] for request in server.requests) == entities
    landed = read_files(factory.data / "lake/oea/dev/stage1/Transactional/contoso/v0.1")
    assert {path.split("/")[0]: text for path, text in landed.items()} == dict.fromkeys(
        entities, "id,name\n1,Zoë\n"
    )


def test_text_loses_its_header(tmp_path):
    original = "Azure-Samples+modern-data-warehouse-dataops/archive/single_tech_samples/purview_iac/adf"
    factory = Published(tmp_path, original, linkedServices={"DataLakeStorage": "data/lake"})
    write_files(
        factory.data, {"lake/datalake/dropzone/Customers.csv": '\ufeffid,name\r\n01,"Ng, ""Jo"""\r\n'}
    )

    factory.run("IngestCustomerData")

    assert read_files(factory.data / "lake/datalake/bronze") == {"Customer.csv": '"01","Ng, \\"Jo\\""\r\n'}
