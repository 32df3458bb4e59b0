"""Import and export."""

import io
import json
import zipfile

import pytest

from runtime.authoring import unpacking
from runtime.authoring.exporting import export_files, write_folder, zip_of
from runtime.authoring.importing import ConflictError, import_changes, open_folder
from runtime.authoring.sources import read_path, read_uploads
from runtime.documents.changes import apply
from runtime.documents.folder import Folder
from runtime.documents.text import DocumentError
from tests.builders import execute, pipeline, wait, write_factory, write_json
from tests.runtime.documents import older_shapes
from tests.runtime.documents.files import files_in

ODD_BYTES = b'\xef\xbb\xbf{ "name" : "Odd",\r\n  "properties": { "activities": [ ], "x": 1.50 } }\r\n'
ENVIRONMENT = ".pipeyard/environments/local.json"
ARM = {"$schema": "https://example.test/2015-01-01/deploymentTemplate.json#", "resources": []}


def factory_file(name="Shop", **values):
    declared = {key: {"type": "int", "value": value} for key, value in values.items()}
    return {"name": name, "properties": {"globalParameters": declared}, "location": "here"}


@pytest.fixture
def shop(tmp_path):
    root = write_factory(
        tmp_path / "repository/adf",
        pipeline("Main", [execute("Call", "Weblogs"), wait("Rest", "@pipeline().globalParameters.PAUSE")]),
        older_shapes.PIPELINE,
        dataset=older_shapes.DATASETS,
        linkedService=older_shapes.SERVICES,
        factory=[factory_file(pause=1, other=2)],
        notebook=[{"name": "Notes", "properties": {"cells": []}}],
        environment={},
    )
    (root / "pipeline/Odd.json").write_bytes(ODD_BYTES)
    for name in ("Main", "Odd"):
        write_json(root / f".pipeyard/layout/{name}.json", {"positions": {}})
    return Folder(root)


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "empty").mkdir()
    return Folder(tmp_path / "empty")


def portable(folder):
    return {file: content for file, content in files_in(folder.root).items() if file != ENVIRONMENT}


def bring(folder, bundle, **options):
    apply(folder, import_changes(folder, bundle, **options))
    return files_in(folder.root)


def upload(*documents):
    return read_uploads(
        [(f"{index}.json", json.dumps(each).encode()) for index, each in enumerate(documents)]
    )


def test_a_factory_below_a_top_folder_is_imported_byte_for_byte(shop, empty):
    write_json(shop.root.parent / "package.json", {"name": "tools"})
    bundle = read_path(shop.root.parent)
    assert bring(empty, bundle) == portable(shop)
    assert [skipped.file for skipped in bundle.skipped] == [ENVIRONMENT]
    assert import_changes(empty, bundle) == []


@pytest.mark.parametrize("top", ["", "repository-main/adf/", "factory/", "pipeline/", "adf\\"])
def test_a_zip_is_imported_byte_for_byte(shop, empty, top):
    files = export_files(shop) | {"publish_config.json": b"{}"}
    members = {(top + file).replace("/", top[-1:] or "/"): content for file, content in files.items()}
    members[f"__MACOSX/{top}pipeline/._Main.json"] = b"\0"
    assert bring(empty, read_uploads([("shop.zip", zip_of(members))])) == portable(shop)


def test_loose_files_are_sorted_by_their_content(shop, empty):
    expected = {file: content for file, content in portable(shop).items() if not file.startswith(".")}
    uploads = [(f"Download ({index}).txt", content) for index, content in enumerate(expected.values())]
    assert bring(empty, read_uploads(uploads)) == expected


def test_a_dropped_folder_brings_its_layouts(shop, empty):
    uploads = [(f"adf/{file}", content) for file, content in files_in(shop.root).items()]
    assert bring(empty, read_uploads(uploads)) == portable(shop)


def test_one_kinds_folder_or_one_file_can_be_imported(shop):
    assert {each.key for each in read_path(shop.root / "dataset").resources} == {
        ("dataset", "raw"),
        ("dataset", "staged"),
    }
    assert [each.content for each in read_path(shop.root / "pipeline/Odd.json").resources] == [ODD_BYTES]


def test_subfolders_are_kept_and_a_stray_resource_is_put_in_its_place(tmp_path, empty):
    write_json(tmp_path / "from/Pipeline/daily/A.json", pipeline("A", []))
    write_json(tmp_path / "from/stray.json", older_shapes.DATASETS[0])
    assert sorted(bring(empty, read_path(tmp_path / "from"))) == ["dataset/Raw.json", "pipeline/daily/A.json"]


def test_a_broken_file_is_skipped_with_its_line_and_the_rest_comes(shop, empty):
    expected = portable(shop)
    (shop.root / "pipeline/Bad.json").write_text("{\n\n nonsense")
    bundle = read_path(shop.root)
    assert (bundle.skipped[0].file, bundle.skipped[0].line) == ("pipeline/Bad.json", 3)
    assert bring(empty, bundle) == expected
    assert export_files(shop)["pipeline/Bad.json"] == (shop.root / "pipeline/Bad.json").read_bytes()


def test_nothing_is_overwritten_unless_asked(shop):
    bundle = upload(pipeline("ODD", []), pipeline("New", []))
    with pytest.raises(ConflictError) as caught:
        import_changes(shop, bundle)
    assert caught.value.conflicts == [("pipeline", "Odd")]
    after = bring(shop, bundle, overwrite=True)
    assert json.loads(after["pipeline/Odd.json"]) == pipeline("ODD", [])
    assert "pipeline/New.json" in after


def test_settings_environments_and_positions_already_there_stay(shop, empty):
    bring(empty, read_path(shop.root))
    write_factory(empty.root, limits="relaxed", environment={"linkedServices": {"Store": "real"}})
    write_json(empty.root / ".pipeyard/layout/Main.json", {"positions": {"Call": {"x": 1, "y": 1}}})
    before = files_in(empty.root)
    assert bring(empty, read_path(shop.root)) == before
    assert bring(shop, read_path(empty.root), overwrite=True)[ENVIRONMENT] == b"{}"


def test_global_parameters_are_merged_into_the_factorys_own_file(shop):
    bring(shop, upload(factory_file("Elsewhere", PAUSE=1, extra=3)))
    with pytest.raises(ConflictError, match='factory "Shop"'):
        import_changes(shop, upload(factory_file(pause=9)))
    bring(shop, upload(factory_file(pause=9)), overwrite=True)
    assert [each.document for each in shop.snapshot().of_kind("factory")] == [
        factory_file(pause=9, other=2, extra=3)
    ]


def test_two_different_files_with_one_name_do_not_both_come():
    bundle = upload(pipeline("A", []), pipeline("A", []), pipeline("a", [wait("x")]))
    assert len(bundle.resources) == len(bundle.skipped) == 1


def test_a_name_cannot_lead_out_of_the_folder(empty):
    assert list(bring(empty, upload(pipeline("../../escape", [])))) == ["pipeline/0.json"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("arm.json", json.dumps(ARM).encode(), "no ADF resources"),
        ("values.json", b'{"parameters": {"a": {"value": 1}}}', "together with the template"),
        ("package.json", b'{"name": "tools"}', "not an ADF resource"),
        ("bad.json", b'{\n"a" 1}', "bad.json, line 2"),
        ("empty.zip", zip_of({}), "no ADF resources"),
        ("cut.zip", zip_of({"pipeline/Odd.json": ODD_BYTES})[:-30], "damaged"),
        ("two.zip", zip_of({"a/pipeline/x.json": b"", "b/dataset/x.json": b""}), "2 factories.*a, b"),
        ("up.zip", zip_of({"../pipeline/x.json": b""}), "leads out"),
        ("up.zip", zip_of({"a\\..\\..\\x.json": b""}), "leads out"),
        ("root.zip", zip_of({"/pipeline/x.json": b""}), "leads out"),
        ("drive.zip", zip_of({"C:/x.json": b""}), "leads out"),
        ("deep.zip", zip_of({"a/" * 40 + "x.json": b""}), "deeper"),
        ("clash.zip", zip_of({"x.json": b"", "x.json/y.json": b""}), "cannot be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_imported_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DocumentError, match=cause):
        read_uploads([(name, content)])
    with pytest.raises(DocumentError, match=cause):
        read_path(tmp_path / name)
    with pytest.raises(DocumentError, match=cause), open_folder(tmp_path / name):
        pass


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(DocumentError, match=r"nothing\.json cannot be read"):
        read_path(tmp_path / "nothing.json")


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_UNPACKED_SIZE"])
def test_a_zip_past_a_limit_is_refused(shop, monkeypatch, limit):
    monkeypatch.setattr(unpacking, limit, 5)
    with pytest.raises(DocumentError, match="more than the limit"):
        read_uploads([("shop.zip", zip_of(export_files(shop)))])


def test_a_zip_whose_unpacked_size_cannot_be_bounded_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("pipeline/Odd.json", ODD_BYTES)
    with pytest.raises(DocumentError, match="other than Deflate"):
        read_uploads([("shop.zip", buffer.getvalue())])


def test_a_zip_opens_whole_in_a_folder_that_is_then_removed(shop, tmp_path):
    files = files_in(shop.root) | {"data/in.csv": b"a,b"}
    (tmp_path / "shop.zip").write_bytes(zip_of({f"top/{file}": content for file, content in files.items()}))
    with open_folder(tmp_path / "shop.zip") as folder:
        assert files_in(folder.root) == files
    assert not folder.root.exists()


def test_a_folder_opens_in_place_and_a_file_by_itself(shop):
    with open_folder(shop.root) as folder:
        assert folder.root == shop.root
    with open_folder(shop.root / "pipeline/Odd.json") as folder:
        assert files_in(folder.root) == {"pipeline/Odd.json": ODD_BYTES}


def test_a_pipeline_exports_alone_or_with_all_that_it_refers_to(shop):
    assert export_files(shop, "odd") == {"pipeline/Odd.json": ODD_BYTES}
    files = export_files(shop, "Main", references=True)
    assert json.loads(files.pop("factory/Shop.json")) == factory_file(pause=1)
    unrelated = ("Odd.json", "Notes.json", "Shop.json")
    assert files == {
        file: content for file, content in portable(shop).items() if not file.endswith(unrelated)
    }
    assert "factory/Shop.json" not in export_files(shop, "Weblogs", references=True)
    with pytest.raises(DocumentError, match='Did you mean "Main"'):
        export_files(shop, "Mian")


def test_a_file_too_large_to_read_is_not_exported_cut_short(shop, monkeypatch):
    monkeypatch.setattr("runtime.documents.text.MAX_DOCUMENT_SIZE", 10)
    with pytest.raises(DocumentError, match="cannot be exported"):
        export_files(shop)


def test_writing_a_folder_never_overwrites_a_different_file(shop, tmp_path):
    files, out = export_files(shop), tmp_path / "out/here"
    write_folder(files, out)
    write_folder(files, out)
    with pytest.raises(DocumentError, match=r"different pipeline/Odd\.json"):
        write_folder({"pipeline/New.json": b"{}", "pipeline/Odd.json": b"{}"}, out)
    assert files_in(out) == portable(shop)
