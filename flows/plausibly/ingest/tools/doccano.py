"""doccano: a file for each annotator, in a zip, or the one file of a collaborative project."""

from collections import defaultdict
from collections.abc import Collection

from plausibly.ingest.formats.records import NESTED, decoded
from plausibly.ingest.lists import labels_in
from plausibly.ingest.tools.export import Answer, Export, Record, ToolTask

_LABELS = "cats", "label", "labels"
_QUESTION = "label"


class Doccano(Export):
    """The file's name is the reader's. An example with no label is no vote."""

    name = title = "doccano"
    case_paths = ("id",)

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        is_named = headers & {"case_id", "reader_id", "annotator", "worker", "rater"}
        has_example = "id" in headers and headers & {"text", "data", "filename"}
        return bool(has_example and headers & {*_LABELS, "annotations"} and not is_named)

    @staticmethod
    def wrote(record: Record) -> bool:
        has_list = any(isinstance(record.get(key), list) for key in _LABELS)
        return has_list or bool(record.keys() & {"Comments", "annotation_approver"})

    @staticmethod
    def is_plain(headers: Collection[str]) -> bool:
        return "annotations" not in headers

    def task(self, record: Record, number: int) -> ToolTask:
        labels = defaultdict(list)
        # Early releases put all the annotators in one file.
        for annotation in decoded(record.get("annotations")) or ():
            if "start_offset" not in annotation:
                labels[annotation.get("user")].append(annotation["label"])
        value: object = next((record[key] for key in _LABELS if record.get(key) is not None), [])
        if not isinstance(value, list):
            listed = labels_in(str(value))
            value = str(value).split("#") if listed is None else listed
        # Only early releases write a user. In later ones that is a column of the project's own.
        user = record.get("user") if "annotation_approver" in record else None
        reader = user or (None if self.file.stem == "all" else self.file.stem)
        if chosen := [item for item in value if not isinstance(item, NESTED)]:  # others are spans
            labels[reader] += chosen
        is_final = not self.file.has_siblings and len(labels) == 1 and not user
        answers = [Answer(_QUESTION, name, [tie], is_gold=is_final) for name, tie in labels.items()]
        text = record.get("text", record.get("data"))
        return ToolTask(
            record["id"],
            text,
            answers,
            finished=self._finished(record, reader) if not labels else [],
        )

    def _finished(self, record: Record, reader: object) -> list[tuple[object, None]]:
        """An example with no label may have none that applies, or may not have been seen."""
        reading = self.reading
        if "rating" not in reading.table.answer or "" in reading.missing or "annotations" in record:
            return []
        self.warnings.add(
            f"{self.file.name}: an example with no label is read as one to which none applies, but "
            "doccano writes the same for one that nobody has seen. Export only the approved "
            "examples, or leave all such out with --missing ''."
        )
        return [(reader, None)]
