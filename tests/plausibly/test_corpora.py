"""Real corpora, from their files to the views, with default settings."""

import pytest
from sklearn.metrics import normalized_mutual_info_score

pytestmark = pytest.mark.slow


def run_on(project, folder, *options):
    project.ok("load", "documents", folder / "documents.csv")
    project.run(*options)
    project.sql(f"""
        create table judged as
        select found.label, truth.label as truth, found.label = truth.label as is_right, probability
        from document_labels as found
        join read_csv('{folder / "truth.csv"}', all_varchar = true) as truth using (document_id)
        where source != 'known'
    """)


@pytest.mark.parametrize(
    ("name", "least_accuracy", "most_error"),
    [
        pytest.param("clinc150", 0.80, 0.05, marks=pytest.mark.drill),
        pytest.param("banking77", 0.60, 0.06, marks=pytest.mark.drill),
        ("reuters8", 0.82, 0.10),
    ],
)
def test_five_known_labels_a_class(project, public_data, name, least_accuracy, most_error):
    run_on(project, public_data / name)
    ((accuracy, n),) = project.sql("select avg(is_right::int), count(*) from judged")
    bins = project.sql("""
        select abs(sum(probability - is_right::int)) from judged
        group by least(floor(probability * 10), 9)
    """)
    assert accuracy >= least_accuracy
    assert sum(error for (error,) in bins) / n <= most_error
    if name != "reuters8":  # its 40 labels are too few to promise this
        assert project.last_run("estimated_accuracy")[0] == pytest.approx(accuracy, abs=0.06)


@pytest.mark.drill
def test_discovering_the_topics_of_tweets(project, public_data):
    run_on(project, public_data / "tweets", "--classes", 89)
    labels, truth = zip(*project.sql("select label, truth from judged"), strict=True)
    assert normalized_mutual_info_score(truth, labels) >= 0.85


@pytest.mark.drill
def test_embeddings_on_support_tickets(project, public_data):
    run_on(project, public_data / "banking77", "--embed", "Xenova/all-MiniLM-L6-v2")
    ((accuracy, claimed),) = project.sql("select avg(is_right::int), avg(probability) from judged")
    assert accuracy >= 0.79
    assert claimed == pytest.approx(accuracy, abs=0.05)
