"""The real study, from its files to the views, with default settings."""

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("reliability", [1, 3])
def test_the_study_matches_the_reference(project, dermatology, reliability):
    project.ok("load", "labels", dermatology / "labels.csv")
    project.ok("load", "rankings", dermatology / "rankings.csv")
    assert "warning" not in project.run("--reliability", reliability).err

    assert project.sql("select count(*), avg(converged::int) >= 0.99 from case_labels") == [
        (1947, True)
    ]
    for column, mean, largest in [
        ("plausibility", 0.004, 0.03),
        ("sd", 0.004, 0.03),
        ("p_top1", 0.012, 1),
        ("p_top3", 0.012, 1),
    ]:
        errors = project.sql(f"""
            select abs(p.{column} - r.{column})
            from read_csv('{dermatology / "reference.csv"}', types = {{case_id: varchar}}) as r
            left join plausibilities as p using (case_id, label)
            where reliability = {reliability}
        """)
        assert len(errors) == 379
        assert sum(error for (error,) in errors) / len(errors) <= mean
        assert max(errors) <= (largest,)

    project.load("rankings", "case_id,reader_id,label,rank\n1026,4,Eczema,1\n")
    before = [row for row in project.numbers() if row[0] != "1026"]
    project.run("--reliability", reliability)
    assert project.last_run("cases_fitted, cases_reused") == (1, 1946)
    assert [row for row in project.numbers() if row[0] != "1026"] == before
