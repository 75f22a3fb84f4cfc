"""SageMaker Ground Truth: the output manifest, and each worker's own responses."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PurePath

from plausibly.ingest.formats.records import NESTED, decoded
from plausibly.ingest.tools.export import (
    COMMENT,
    Answer,
    AnyPath,
    Export,
    Record,
    ToolTask,
    is_prose,
    ties_in,
    with_buttons_joined,
)
from plausibly.inputs import InputTable

_RESPONSES = "worker-response"
_MANIFEST = PurePath("manifests", "output", "output.manifest")


class SageMaker(Export):
    """What automated labelling chose, and an object whose task failed, are no votes."""

    name, title = "sagemaker", "SageMaker Ground Truth"
    case_paths = "source-ref", "dataObject.s3Uri", "humanLoopName"
    reader_paths = "answers[].workerId", "humanAnswers[].workerId", "annotations[].workerId"

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        has_job = any(header.endswith("-metadata") for header in headers)
        is_labelled = has_job and headers & {"source", "source-ref"}
        return bool(is_labelled or headers & {"answers", "humanAnswers", "datasetObjectId"})

    @staticmethod
    def wrote(record: Record) -> bool:
        text = json.dumps(record, default=str)
        return any(f'"{k}"' in text for k in ("human-annotated", "answerContent", "annotationData"))

    @staticmethod
    def pick_files(paths: list[AnyPath], table: InputTable) -> list[AnyPath]:
        """A job's folder holds each label several times over, and only responses name readers."""
        responses = [path for path in paths if _RESPONSES in path.parts]
        manifests = [path for path in paths if path.match(str(_MANIFEST))]
        return (responses if "reader_id" in table.unit else manifests) or manifests or paths

    def task(self, record: Record, number: int) -> ToolTask:
        if "datasetObjectId" in record:  # as it is sent to be consolidated
            given = [
                (annotation.get("workerId"), decoded(annotation["annotationData"]["content"]))
                for annotation in record["annotations"]
            ]
            thing = record.get("dataObject") or {}
            id_ = thing.get("s3Uri") or self._object(record["datasetObjectId"])
            return ToolTask(id_, thing.get("content"), [*_answers(given)])
        if (responses := record.get("answers", record.get("humanAnswers"))) is not None:
            given = [(answer.get("workerId"), answer["answerContent"]) for answer in responses]
            path = PurePath(self.file.origin)
            is_of_job = _RESPONSES in path.parts or path.parent.name.isdigit()
            id_ = self._object(path.parent.name) if is_of_job else self.file.stem
            return ToolTask(record.get("humanLoopName") or id_, None, [*_answers(given)])
        jobs = _jobs(record)
        by_people = [name for name, job in jobs.items() if job.get("human-annotated") == "yes"]
        answers = [
            Answer(name, None, [labels], is_gold=True)
            for name in by_people
            if (labels := _consolidated(record.get(name), jobs[name]))
        ]
        n_dropped = len(jobs) - len(by_people)
        return ToolTask(_id(record, number, self._job), record.get("source"), answers, n_dropped)

    @cached_property
    def _job(self) -> str:
        return _job_of(self.sample)

    def _object(self, number: object) -> object:
        """A worker's response has only its object's line in the job's manifest."""
        path, line = self.file.content, str(number)
        for folder in path.absolute().parents if isinstance(path, Path) else ():
            if folder.name == "annotations" and (manifest := folder.parent / _MANIFEST).is_file():
                return _ids(manifest, manifest.stat().st_mtime_ns).get(line, line)
        return line


def _jobs(record: Record) -> dict[str, Record]:
    return {
        key.removesuffix("-metadata"): job
        for key, value in record.items()
        if key.endswith("-metadata") and isinstance(job := decoded(value), dict)
    }


def _job_of(records: Sequence[Record]) -> str:
    names = (job.get("job-name") for record in records for job in _jobs(record).values())
    return str(next(filter(None, names), "")).rpartition("/")[2]


def _id(record: Record, number: int, job: str) -> object:
    return record.get("source-ref") or f"{job}/{number}".lstrip("/")


@lru_cache(maxsize=1)
def _ids(manifest: Path, version: int) -> dict[str, object]:
    records = [json.loads(line) for line in manifest.read_bytes().splitlines() if line.strip()]
    job = _job_of(records)
    return {str(number): _id(record, number, job) for number, record in enumerate(records)}


def _consolidated(value: object, metadata: Record) -> list[object]:
    if "class-name" in metadata:
        return [metadata["class-name"]]
    if "multilabel" in metadata.get("type", ""):
        return [metadata["class-map"][str(number)] for number in decoded(value)]
    is_custom = metadata.get("type") == "groundtruth/custom" and not isinstance(value, NESTED)
    return [value] if is_custom and value is not None else []


def _answers(given: list[tuple[object, Record]]) -> Iterator[Answer]:
    for worker, content in given:
        for question, value in with_buttons_joined(content).items():
            if (ties := ties_in(value)) is not None:
                is_comment = is_prose([value]) or bool(COMMENT.search(question))
                is_aside = is_comment and not isinstance(value, NESTED)
                yield Answer(question, worker, ties, len(ties) > 1, is_aside=is_aside)
