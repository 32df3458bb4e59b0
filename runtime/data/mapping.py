"""Giving a source's batches the columns that the sink should have."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from runtime.access.errors import ActivityError
from runtime.data.batches import Batch, Documents, Tally, as_documents, as_text, json_objects, plain, table_of
from runtime.data.conversion.columns import Typed
from runtime.data.documents import dump
from runtime.data.interim import field_of, interim_type
from runtime.data.json_paths import follow, nest, parse_path
from runtime.data.links import Link, links_of
from runtime.data.retyping import Retyping, Target
from runtime.data.translator import Column, Translator
from runtime.data.unmatched import Trail, unmatched_paths
from runtime.expressions import Json, suggest
from runtime.expressions.errors import quoted

Values: TypeAlias = list[Json]

_OBJECTS_THAT_NAME_COLUMNS = 1000


class Mapper:
    """One for each sink file or table, since the first batch settles its columns."""

    def __init__(self, translator: Translator, tally: Tally, target: Target) -> None:
        self.translator, self.tally, self.target = translator, tally, target
        self.collection = parse_path(translator.collection_reference)
        self.links = links_of(translator)
        self.retypings = [self._retyping(link.source, link.sink) for link in self.links]
        self.trails = [Trail(link.source.path or link.source.name, link.source_path) for link in self.links]
        self.to_table = target.holds != "objects"
        self.names: list[str] = []
        self.kinds_at_collection: set[type] = set()
        self.rows_before = 0

    def map(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Those of one file or table, from whose start an error counts rows."""
        self.rows_before = 0
        if self.links:
            return map(self._by_links, batches)
        return map(self._by_name, _first_gathered(batches)) if self.to_table else iter(batches)

    def finish(self) -> list[str]:
        """Gives the paths that matched nothing. If no object had the collection, its path is wrong."""
        if self.kinds_at_collection and self.kinds_at_collection - {type(None)} != {list}:
            raise ActivityError(
                f"The mapping's collectionReference, {self.translator.collection_reference}, is not an array in "
                "the source. Check its spelling and case."
            )
        return unmatched_paths(self.trails)

    def _retyping(self, source: Column, sink: Column) -> Retyping:
        return Retyping(source, sink, self.translator.conversion, self.target)

    def _by_name(self, batch: Batch) -> pa.RecordBatch:
        if isinstance(batch, list):
            self._settle_names(list(dict.fromkeys(key for each in batch for key in each)), may_lack=True)
            if batch and not self.names:
                raise ActivityError("its first objects are empty, so they give no columns. Add a mapping.")
            batch = table_of(self.names, [self._flat(name, follow(batch, (name,))) for name in self.names])
        elif batch.num_columns and batch.schema.names != self._settle_names(batch.schema.names):
            batch = batch.select(self.names)
        if not self.translator.conversion.changes_text or not batch.num_columns:
            return batch
        self.retypings = self.retypings or [
            self._retyping(Column(), Column(name=each)) for each in self.names
        ]
        return self._retyped(batch, self.retypings)[0]

    def _settle_names(self, names: list[str], *, may_lack: bool = False) -> list[str]:
        self.names = self.names or names
        if odd := set(names) - set(self.names) if may_lack else set(names) ^ set(self.names):
            raise ActivityError(
                "its columns are not those that the sink started with. Add a mapping that lists the columns to "
                "copy. One that differs:",
                reply=min(odd),
            )
        return self.names

    def _by_links(self, batch: Batch) -> Batch:
        names = [link.name for link in self.links]
        reads_inside = self.collection or any(len(link.source_path) > 1 for link in self.links)
        if not (isinstance(batch, list) or reads_inside):
            table, _ = self._retyped(_selected(batch, self.links).rename_columns(names), self.retypings)
            is_flat = all(len(link.sink_path) == 1 for link in self.links)
            return table if self.to_table or is_flat else self._nested(table, {})
        found = self._from_documents(as_documents(batch))
        columns = {name: self._flat(name, values) for name, values in zip(names, found, strict=True)}
        if self.to_table:
            return self._retyped(table_of(names, columns.values()), self.retypings)[0]
        # A table would give all the values of a column one type, so only those that convert pass through it.
        retypings = {
            name: retyping
            for name, retyping in zip(names, self.retypings, strict=True)
            if retyping.is_declared and not _has_complex(columns[name])
        }
        typed = table_of(list(retypings), [columns.pop(name) for name in retypings])
        table, bad_rows = self._retyped(typed, list(retypings.values()))
        for name, values in columns.items() if bad_rows else ():
            columns[name] = [value for row, value in enumerate(values) if row not in bad_rows]
        return self._nested(table, columns)

    def _nested(self, table: pa.RecordBatch, others: dict[str, Values]) -> Documents:
        rows = as_documents(table)
        columns = others | {name: follow(rows, (name,)) for name in table.schema.names}
        paths = [link.sink_path for link in self.links]
        return [nest(paths, row) for row in zip(*(columns[link.name] for link in self.links), strict=True)]

    def _from_documents(self, documents: Documents) -> list[Values]:
        roots: Values = documents
        items: Values = documents
        if self.collection:
            roots, items = [], []
            for document, found in zip(documents, follow(documents, self.collection), strict=True):
                # XML cannot tell a list of one element from the element.
                found = [found] if type(found) is dict else found
                self.kinds_at_collection.add(type(found))
                if isinstance(found, list):
                    roots += [document] * len(found)
                    items += found
        if any(not link.source.path and not link.source.name for link in self.links):
            raise ActivityError("JSON has no ordinals. Map it by path, as in $['id'].")
        columns = []
        for link, trail in zip(self.links, self.trails, strict=True):
            starts = items if link.source.path and link.source.path[0] != "$" else roots
            trail.try_on(starts)
            columns.append(follow(starts, link.source_path))
        return columns

    def _flat(self, name: str, values: Values) -> Values:
        if not _has_complex(values):
            return values
        if self.translator.map_complex_values_to_string:
            return [dump(value).decode() if type(value) in (dict, list) else value for value in values]
        if self.to_table:
            raise ActivityError(
                "a column would hold an object or an array. Map the values inside it, or turn on the mapping's "
                "mapComplexValuesToString. The column:",
                reply=name,
            )
        return values

    def _retyped(self, table: pa.RecordBatch, retypings: list[Retyping]) -> tuple[pa.RecordBatch, set[int]]:
        """Also gives the rows that were left out."""
        fields, arrays = [], []
        faults: dict[int, tuple[str, str]] = {}
        for field, values, retyping in zip(table.schema, table.columns, retypings, strict=True):
            original = Typed(*_plain(field, values))
            try:
                converted = retyping.apply(original)
            except ActivityError as error:
                raise ActivityError(f'column "{field.name}": {error}') from None
            if converted.values.null_count > original.values.null_count:
                is_bad = pc.and_(pc.is_null(converted.values), pc.is_valid(original.values))
                problem = f'the value for column "{field.name}" {retyping.advice(original, converted)}'
                texts = as_text(values.filter(is_bad)).to_pylist()
                rows = pc.indices_nonzero(is_bad).to_pylist()
                faults = {row: (problem, text) for row, text in zip(rows, texts, strict=True)} | faults
            fields.append(field_of(field.name, converted.values.type, converted.kind))
            arrays.append(converted.values)
        retyped = pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields))
        if faults:
            self._reject(table, faults)
            retyped = retyped.filter(pa.array([row not in faults for row in range(len(table))], pa.bool_()))
        self.rows_before += len(table)
        return retyped, set(faults)

    def _reject(self, table: pa.RecordBatch, faults: dict[int, tuple[str, str]]) -> None:
        rows = sorted(faults)
        for row, whole in zip(rows, json_objects(table.take(rows)).to_pylist(), strict=True):
            problem, value = faults[row]
            message = f"in row {self.rows_before + row + 1}, {problem} The value:"
            self.tally.bad_row(ActivityError(message, reply=quoted(value)), whole)


def _plain(field: pa.Field, values: pa.Array) -> tuple[pa.Array, str]:
    if field.type != pa.string():
        values = plain(values)
        field = field.with_type(values.type)
    return values, interim_type(field)


def _selected(table: pa.RecordBatch, links: list[Link]) -> pa.RecordBatch:
    names = table.schema.names
    if not names:
        return table_of([link.name for link in links], [[] for _ in links])
    return table.select([_position(link, names) for link in links])


def _position(link: Link, names: list[str]) -> int:
    name, ordinal = str(link.source_path[0]) if link.source_path else "", link.source.ordinal
    if names.count(name) == 1:
        return names.index(name)
    if 0 < ordinal <= len(names):
        return ordinal - 1
    if name in names:
        raise ActivityError(f'two columns are named "{name}". Rename one, or map it by its ordinal.')
    wanted = f"column {ordinal}" if ordinal else f'the column "{link.source.name or link.source.path}"'
    raise ActivityError(
        f"the mapping reads {wanted}, which is not there. Check it, and the dataset's firstRowAsHeader.",
        reply=suggest(name, names).strip(),
    )


def _has_complex(values: Values) -> bool:
    return not {dict, list}.isdisjoint(map(type, values))


def _first_gathered(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Objects may leave out keys, so one alone says little about the columns."""
    remaining = iter(batches)
    first: Documents = []
    for batch in remaining:
        if not isinstance(batch, list):
            yield batch
            break
        first += batch
        if len(first) >= _OBJECTS_THAT_NAME_COLUMNS or len(dump(first)) > 2**20:
            break
    if first:
        yield first
    yield from remaining
