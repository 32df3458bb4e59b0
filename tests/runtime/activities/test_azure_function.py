import pytest

from tests.runtime.access.server import serve
from tests.runtime.data.workbench import Workbench, failure, output, reference


def call(root, url, environment=None, **settings):
    bench = Workbench(root)
    properties = {"type": "AzureFunction", "typeProperties": {"functionAppUrl": url, **settings}}
    bench.services, bench.environment = [{"name": "App", "properties": properties}], environment
    beside = {"linkedServiceName": reference("App", "LinkedService")}
    return bench.run(
        "AzureFunctionActivity", {}, beside, functionName="Sum/2?a=b", method="POST", body={"n": 1}
    )


def test_the_key_goes_in_a_header_and_a_202_is_the_answer(tmp_path, server):
    server.replies = [(202, {"Location": "/status"}, {"id": 7, "echo": "the-key"})]
    result = output(
        call(tmp_path, f"{server.url}/", functionKey={"type": "SecureString", "value": "the-key"})
    )
    assert (result["id"], result["echo"]) == (7, "**********")
    [sent] = server.requests
    assert (sent.path, sent.body, sent.headers["X-Functions-Key"]) == ("/api/Sum/2?a=b", '{"n":1}', "the-key")


@pytest.mark.parametrize(("reply", "code"), [((200, {}, [1]), "3603"), ((500, {}, {}), "3608")])
def test_a_bad_answer_has_adfs_code(tmp_path, server, reply, code):
    server.replies = [reply]
    assert call(tmp_path, server.url)["error"]["errorCode"] == code


def test_so_has_an_app_that_is_not_there(tmp_path):
    with serve() as server:
        pass
    assert call(tmp_path, server.url)["error"]["errorCode"] == "3610"


@pytest.mark.parametrize("settings", [{"encryptedCredential": "x"}, {"authentication": "MSI"}])
def test_what_only_azure_can_open_needs_a_stand_in(tmp_path, server, settings):
    assert "only Azure can use" in failure(call(tmp_path, server.url, **settings))
    output(call(tmp_path, "https://api.example", {"linkedServices": {"App": server.url}}, **settings))
    assert [each.headers["X-Functions-Key"] for each in server.requests] == [None]
