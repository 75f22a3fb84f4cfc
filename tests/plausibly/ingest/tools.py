"""Made-up exports, in the forms that each tool's documentation or source gives."""

import json

from tests.plausibly.ingest.formats import FORMATS


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def annotation(user, value, name="mood", **others):
    result = {"from_name": name, "to_name": "text", "type": "any", "value": value}
    return {"completed_by": user, "result": [result], "was_cancelled": False} | others


def task(id_, *annotations, **data):
    guess = {"result": annotation(0, {"choices": ["robot"]})["result"], "model_version": "m"}
    return {
        "id": id_,
        "data": {"text": f"Text {id_}"} | data,
        "annotations": [*annotations],
        "predictions": [guess],
        "drafts": [annotation(9, {"choices": ["draft"]})],
    }


STUDIO = [
    task(
        1,
        annotation(1, {"choices": ["glad"]}, ground_truth=True),
        annotation({"id": 2, "email": "b@example.org"}, {"choices": ["glad", "calm"]}),
        annotation(3, {"choices": ["sad"]}, was_cancelled=True),
        annotation(4, {"choices": ["sad"]}, reviews=[{"accepted": False}]),
        annotation(5, {"rating": 4}, "sureness"),
        annotation(6, {"start": 0, "end": 4, "choices": ["sad"]}),
    ),
    task(2, annotation(1, {"choices": ["sad"]}), annotation(1, {"choices": ["calm"]})),
    task(3),
]
FLAT = [
    ["id", "text", "mood", "annotator", "annotation_id", "lead_time"],
    [1, "What a day", "glad", 1, 10, 2.5],
    [1, "What a day", '{"choices": ["glad", "calm"]}', 2, 11, 3.5],
    [2, "Not again", None, 1, 12, 1.5],
]
PRODIGY = {"_input_hash": -5, "_task_hash": 1, "text": "What a day", "answer": "accept"}
OPTIONS = [{"id": name, "text": name.title()} for name in ("glad", "calm", "sad")]


def response(user, value, status="submitted"):
    return {"user_id": user, "value": value, "status": status}


def manifest(label, by_people="yes", **source):
    metadata = {"class-name": label, "human-annotated": by_people, "job-name": "labeling-job/moods"}
    return source | {
        "mood": 0,
        "mood-metadata": metadata | {"type": "groundtruth/text-classification"},
    }


def classifications(*rows):
    """Zooniverse's export. Each row is a user, a workflow, a subject, gold or not, and tasks."""
    header = ["user_name", "workflow_id", "subject_ids", "gold_standard", "annotations"]
    return FORMATS["csv"]([header, *([*row[:4], json.dumps(row[4:])] for row in rows)])


def asked(task_, value):
    return {"task": task_, "task_label": "Which?", "value": value}


def survey(*animals):
    return {"task": "T0", "value": [{"choice": a, "answers": {"COUNT": "1"}} for a in animals]}


def menu(label):
    return {"select_label": "Kind", "option": True, "value": "4f2a", "label": label}


ZOONIVERSE = classifications(
    ("r", 11, 501, "true", survey("OWL"), {"task": "T1", "value": "blurry", "task_label": "Say"}),
    ("not-logged-in-9f", 11, 501, "", survey("OWL", "FOX")),
    ("s", 11, 502, "NA", survey(), asked("T2", [{"x": 1, "y": 2, "tool_label": "Nest"}])),
)
TOLOKA = FORMATS["tsv"](
    [
        [
            *("INPUT:image", "OUTPUT:kind", "OUTPUT:comment", "GOLDEN:kind", "HINT:text"),
            *("ASSIGNMENT:assignment_id", "ASSIGNMENT:worker_id", "ASSIGNMENT:status"),
        ],
        ["a.png", "owl", "dark", "owl", "Look at the eyes", "p1", "r", "APPROVED"],
        ["b.png", "fox", "", "", "", "p1", "r", "APPROVED"],
        [""] * 8,
        ["a.png", "fox", "", "owl", "Look at the eyes", "p2", "s", "SUBMITTED"],
        [""] * 8,
        ["c.png", "owl", "", "fox", "", "p3", "t", "REJECTED"],
        ["b.png", "", "", "", "", "p4", "u", "EXPIRED"],
    ]
)
CROWDFLOWER = FORMATS["csv"](
    [
        [
            *("_unit_id", "_golden", "_tainted", "_trust", "_worker_id"),
            *("browser", "seen", "caption", "seen_gold", "seen_gold_reason"),
        ],
        [1, "true", "false", 0.9, "r", "lynx", "owl", "At dusk", "owl", "It hoots"],
        [1, "true", "false", 0.8, "s", "links", "owl\nfox", "At dusk", "owl", "It hoots"],
        [1, "true", "TRUE", 0.2, "t", "lynx", "hare", "At dusk", "owl", "It hoots"],
        [2, "true", "false", 0.9, "r", "lynx", "fox", "At dawn", "fox\nhare", ""],
        [3, "false", "false", 0.8, "s", "links", '["fox"]', "At noon", "owl", ""],
    ]
)
AGGREGATED = FORMATS["csv"](
    [
        ["_unit_id", "_golden", "_trusted_judgments", "seen", "seen:confidence", "place"],
        [1, "false", 3, "owl", 0.67, "wood"],
    ]
)


def pressed(worker, **content):
    return {"answers": [{"workerId": worker, "answerContent": content}]}


EXPORTS = {
    "label-studio": (
        json.dumps(STUDIO),
        "json",
        "1 1: glad; 1 b@example.org: calm = glad; 2 1: calm; 2 1: sad",
    ),
    "label-studio one task": (json.dumps(STUDIO[1]), "json", "2 1: calm; 2 1: sad"),
    "label-studio storage": (
        json.dumps(annotation(1, {"taxonomy": [["bird", "owl"]]}, task={"id": 8, "data": {}})),
        "json",
        "8 1: bird/owl",
    ),
    "label-studio csv": (FORMATS["csv"](FLAT), "csv", "1 1: glad; 1 2: calm = glad"),
    "label-studio json-min": (FORMATS["json"](FLAT), "json", "1 1: glad; 1 2: calm = glad"),
    "label-studio items": (
        json.dumps(
            [
                task(
                    1,
                    {
                        "completed_by": 1,
                        "result": [
                            {"from_name": "mood", "value": {"choices": [label]}, "item_index": n}
                            for n, label in enumerate("ab")
                        ],
                    },
                )
            ]
        ),
        "json",
        "1/0 1: a; 1/1 1: b",
    ),
    "label-studio ranker": (
        json.dumps(
            [
                task(1, annotation(1, {"ranker": {"mood": ["b", "a"]}})),
                task(2, annotation(1, {"ranker": ["a", "b"]})),
            ]
        ),
        "json",
        "1 1: b > a; 2 1: a > b",
    ),
    "label-studio pairwise": (
        json.dumps(
            [
                task(1, annotation(1, {"selected": "right"}), model_a="x", model_b="y"),
                task(2, annotation(1, {"selected": "left"})),
            ]
        ),
        "json",
        "1 1: y > x; 2 1: left > right",
    ),
    "label-studio questions": (
        json.dumps(
            [task(1, annotation(1, {"choices": ["a"]}), annotation(1, {"choices": ["b"]}, "topic"))]
        ),
        "json",
        "1/mood 1: a; 1/topic 1: b",
    ),
    "argilla": (
        json.dumps(
            [
                {
                    "id": "p",
                    "fields": {"text": "What a day"},
                    "suggestions": {"mood": {"value": "robot"}},
                    "responses": {
                        "mood": [response("u", "glad"), response("v", "sad", "discarded")],
                        "why": [response("u", "It sounds like a happy one")],
                    },
                }
            ]
        ),
        "json",
        "p u: glad",
    ),
    "argilla flat": (
        FORMATS["parquet"](
            [
                [
                    "id",
                    "text",
                    "order.responses",
                    "order.responses.users",
                    "order.responses.status",
                ],
                [
                    "p",
                    "Hi",
                    [["a", "b"], ["b", "a"], ["b", "a"]],
                    [*"uvw"],
                    ["submitted"] * 2 + ["draft"],
                ],
                ["q", "Ho", None, None, None],
            ]
        ),
        "parquet",
        "p u: a > b; p v: b > a",
    ),
    "argilla 1": (
        FORMATS["parquet"](
            [
                ["external_id", "order", "order-suggestion", "order-suggestion-metadata"],
                [
                    None,
                    [response("u", {"rank": [2, 1, 2], "value": [*"abc"]})],
                    "a",
                    {"agent": "m"},
                ],
            ]
        ),
        "parquet",
        "0 u: b > a = c",
    ),
    "argilla api": (
        lines(
            {
                "external_id": "p",
                "fields": {},
                "responses": [
                    {
                        "user_id": "u",
                        "status": "submitted",
                        "values": {"tags": {"value": ["a", "b"]}},
                    },
                    {"user_id": "v", "status": "submitted", "values": {"tags": {"value": ["a"]}}},
                    {"user_id": "w", "status": "discarded", "values": None},
                ],
            }
        ),
        "jsonl",
        "p u: a = b; p v: a",
    ),
    "prodigy choice": (
        lines(
            PRODIGY | {"_annotator_id": "a", "options": OPTIONS, "accept": ["glad", "calm"]},
            PRODIGY
            | {"_session_id": "b", "options": OPTIONS, "accept": ["sad"], "answer": "ignore"},
            PRODIGY
            | {"_session_id": "c", "options": OPTIONS, "accept": ["sad"], "answer": "reject"},
        ),
        "jsonl",
        "-5 a: calm = glad",
    ),
    "prodigy binary": (
        lines(
            PRODIGY | {"_annotator_id": "a", "label": "glad"},
            PRODIGY | {"_annotator_id": "b", "label": "glad", "answer": "reject"},
            PRODIGY | {"_annotator_id": "c", "label": "glad", "answer": "ignore"},
        ),
        "jsonl",
        "-5 a: glad; -5 b: not glad",
    ),
    "prodigy binary questions": (
        lines(PRODIGY | {"label": "glad"}, PRODIGY | {"label": "sad", "answer": "reject"}),
        "jsonl",
        "-5/glad -: glad; -5/sad -: not sad",
    ),
    "prodigy classes": (
        lines(PRODIGY | {"label": "glad"}, PRODIGY | {"label": "sad", "_input_hash": 1}),
        "jsonl",
        "-5 -: glad; 1 -: sad",
    ),
    "prodigy comparison": (
        lines(
            PRODIGY
            | {
                "accept": {},
                "reject": {},
                "mapping": {"x": "accept", "y": "reject"},
                "answer": "reject",
            },
            PRODIGY | {"_input_hash": 1, "options": OPTIONS[:2], "accept": ["calm"]},
            PRODIGY | {"_input_hash": 2, "options": OPTIONS[1:], "accept": ["sad"]},
        ),
        "jsonl",
        "-5 -: y > x; 1 -: calm > glad; 2 -: sad > calm",
    ),
    "doccano": (
        lines({"id": 1, "text": "Hi", "label": ["a", "b"]}, {"id": 2, "text": "Ho", "label": []}),
        "jsonl",
        "1 file: a = b",
    ),
    "doccano authors": (
        lines({"id": 1, "text": "Hi", "user": "@author", "label": ["a"], "Comments": []}),
        "jsonl",
        "1 file: a",
    ),
    "doccano csv": ("id,text,label,Comments\n1,Hi,a#b,\n2,Ho,,\n", "csv", "1 file: a = b"),
    "doccano early": (
        lines(
            {
                "id": 1,
                "text": "Hi",
                "annotations": [{"label": 7, "user": 2}],
                "annotation_approver": None,
            }
        ),
        "jsonl",
        "1 2: 7",
    ),
    "sagemaker": (
        lines(
            manifest("glad", source="Hi"),
            manifest("sad", "no", source="Ho"),
            manifest("calm", **{"source-ref": "s3://b/1.png"}),
            {"source": "Failed", "mood-metadata": {"failure-reason": "ClientError"}},
        ),
        "manifest",
        "moods/0 -: glad; s3://b/1.png -: calm",
    ),
    "sagemaker consolidation": (
        json.dumps(
            [
                {
                    "datasetObjectId": "3",
                    "dataObject": {"content": "Hi"},
                    "annotations": [
                        {
                            "workerId": "w",
                            "annotationData": {"content": '{"order": {"a": "2", "b": "1"}}'},
                        },
                        {
                            "workerId": "v",
                            "annotationData": {"content": '{"order": {"a": true, "b": false}}'},
                        },
                    ],
                }
            ]
        ),
        "json",
        "3 v: a; 3 w: b > a",
    ),
    "sagemaker radio buttons": (
        json.dumps(pressed("w", first={"cat": False}, second={"dog": True})),
        "json",
        "file w: dog",
    ),
    "sagemaker checkboxes": (
        json.dumps(pressed("w", cat={"on": True}, dog={"on": True}, fox={"on": False})),
        "json",
        "file w: cat = dog",
    ),
    "zooniverse survey": (ZOONIVERSE, "csv", "501 not-logged-in-9f: FOX = OWL; 501 r: OWL"),
    "zooniverse workflows": (
        classifications(
            ("r", 11, 501, "", asked("T0", "![round.png](https://example.org/1.png =60x) Round")),
            ("s", 11, 501, "", asked("T0", None)),
            ("t", 11, 501, "", asked("T0", "unknown answer label")),
            ("r", 12, 501, "", asked("T0", ["Ring", "![Bar](https://example.org/2.png)"])),
        ),
        "csv",
        "501/11/T0 r: Round; 501/12/T0 r: Bar = Ring",
    ),
    "zooniverse combo and dropdowns": (
        classifications(
            (
                *("r", 1, 5, ""),
                {"task": "T0", "task_label": None, "value": [asked("T1", "Yes")]},
                {"task": "T2", "value": [menu("Bird"), menu("Owl"), {"select_label": "Age"}]},
                {"task": "T3", "value": menu("Night")},
            )
        ),
        "csv",
        "5/1/T1 r: Yes; 5/1/T2.0 r: Bird; 5/1/T2.1 r: Owl; 5/1/T3 r: Night",
    ),
    "toloka": (TOLOKA, "tsv", "a.png r: owl; a.png s: fox; b.png r: fox"),
    "toloka task ids and checkboxes": (
        FORMATS["tsv"](
            [
                ["INPUT:text", "OUTPUT:kinds", "ASSIGNMENT:task_id", "ACCEPT:verdict"],
                ["It hoots", '{"owl": true, "fox": false, "bird": true}', "t1", "+"],
                ["It hoots", '{"owl": false, "fox": true, "bird": false}', "t1", "-"],
            ]
        ),
        "tsv",
        "t1 -: bird = owl",
    ),
    "crowdflower": (CROWDFLOWER, "csv", "1 r: owl; 1 s: fox = owl; 2 r: fox; 3 s: fox"),
    "mturk": (
        "HITId,WorkerId,AssignmentStatus,Input.text,Answer.kind.label,Answer.comments,Approve,Reject\n"
        "h,r,Approved,It hoots,owl,{}\nh,s,Rejected,It hoots,fox,{}\n"
        "h,t,Submitted,It hoots,fox,Hard\nh,u,Submitted,It hoots,fox,{},,Too quick\n",
        "csv",
        "h r: owl; h t: fox",
    ),
    "mturk buttons": (
        "HITId,WorkerId,Answer.kind.fox,Answer.kind.owl,Answer.sure.no.on,Answer.sure.yes.on\n"
        "h,r,false,true,TRUE,FALSE\n",
        "csv",
        "h/kind r: owl; h/sure r: no",
    ),
    "mturk json": (
        FORMATS["csv"](
            [
                ["HITId", "WorkerId", "Answer.taskAnswers"],
                ["h", "r", '[{"fox": {"on": false}, "owl": {"on": true}, "notes": "Hard"}]'],
            ]
        ),
        "csv",
        "h r: owl",
    ),
    "crowdflower aggregated": (AGGREGATED, "csv", "1 -: owl"),
}
