"""Documents' words, and what readers said of some, to a label for each under Naive Bayes."""

from plausibly.ingest.tables import DOCUMENTS, WORD_COUNTS
from plausibly.models.documents.embeddings import EMBEDDINGS
from plausibly.models.documents.forgetting import forget_withdrawn
from plausibly.models.documents.learning import CLASSIFICATIONS, CORPORA, WITHDRAWALS
from plausibly.models.documents.model_files import SUGGESTED, find_model
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.documents.stage import stage_documents
from plausibly.models.protocol import Batch, Model, Summary, Tables
from plausibly.runs import Run
from plausibly.warehouse.staging import Published, Staging
from plausibly.wording import counted, plural

_RAW = (
    "The documents' probabilities are uncalibrated, and likely too sure: --textbook hides no "
    "labels."
)
_TOO_FEW_TO_HIDE = (
    "The documents' probabilities are cautious, but unchecked: it takes 20 known labels of at "
    "least two classes, mostly two or more a class, to hide some and check."
)
_LEAST_CERTAIN = (
    "the least certain documents",
    "select document_id, label, probability from {schema}document_labels order by 3 limit 10",
)
_LIKELIEST_WRONG = (
    "the labels that are likeliest to be wrong",
    "select * exclude run_id from {schema}label_issues order by p_wrong desc limit 10",
)


class DocumentModel(Model[DocumentOptions]):
    """Learns from the documents together, and stores a classifier for the ones that come later."""

    options = DocumentOptions
    only = "documents"
    noun = "document"
    inputs = DOCUMENTS, WORD_COUNTS
    outputs = (
        *("document_labels", "document_label_probabilities", "label_words", "label_quality"),
        *("label_issues", "document_labels_at"),
    )
    history = EMBEDDINGS, CORPORA, WITHDRAWALS, CLASSIFICATIONS
    stage = staticmethod(stage_documents)
    forget = staticmethod(forget_withdrawn)

    def fingerprint_files(self, staging: Staging, options: DocumentOptions) -> str:
        is_named = options.embed and options.embed.lower() != "none"
        if is_named and staging.has_rows(DOCUMENTS):
            return find_model(str(options.embed)).digest()
        return ""

    def prepare(self, batch: Batch, options: DocumentOptions) -> Tables:
        from plausibly.models.documents.infer import embed_texts

        return embed_texts(batch, str(options.embed))

    def learn(self, batch: Batch, options: DocumentOptions) -> Tables:
        from plausibly.models.documents.infer import label_documents

        return label_documents(batch, options)

    def infer(self, batch: Batch, options: DocumentOptions) -> Tables:
        from plausibly.models.documents.infer import classify_documents

        return classify_documents(batch)

    def summarise(self, published: Published, options: DocumentOptions) -> Summary:
        n = published.row("summaries/documents")
        accuracy = n.estimated_accuracy
        record = {"documents_labelled": 0, "estimated_accuracy": accuracy}
        if not n.known + n.from_readers + n.from_words:
            return Summary(record=record)
        trust = "unchecked" if accuracy is None else f"about {accuracy:.0%} of them rightly"
        evidence = "words and embeddings" if n.concentration else "words alone"
        advice = None
        if n.embedder and not n.concentration:
            advice = "The embeddings were not used, as the hidden labels were better told without."
        elif not (n.embedder or options.embed or options.textbook):
            advice = (
                f"--embed {SUGGESTED} would weigh what English texts mean beside their words. On "
                "two public sets of requests, that halved the mistakes. It needs the extra embed."
            )
        lines = [
            (n.known, f"{plural(n.known, 'document')} with a known label"),
            (n.likely_wrong, "of those with a label that is likely wrong: see label_issues"),
            (n.from_readers, "labelled from their readers and their words"),
            (
                n.from_words,
                f"labelled from their {evidence}" + (f", {trust}" if n.from_words else ""),
            ),
        ]
        caveat = _RAW if options.textbook else _TOO_FEW_TO_HIDE
        suggestion = _LIKELIEST_WRONG if n.likely_wrong else _LEAST_CERTAIN
        return Summary(
            lines,
            caveats=[caveat] if accuracy is None else [],
            suggestion=suggestion,
            advice=advice,
            record=record,
        )

    def describe_run(self, run: Run) -> str | None:
        n = run.documents_labelled
        return f"{counted(n, 'document')} labelled" if n else None
