"""How the input tables are cleaned."""

import pytest

GOOD = [f"({case}, 'r', 'flu', '1', null, null)" for case in range(1, 9)]


@pytest.fixture
def etl(project):
    def fill(*rows, labels=("flu", "cold", "US", "us", "Ménière")):
        project.sql(f"""
            create table rankings as
            from (values {", ".join([*GOOD, *rows])})
                t(case_id, reader_id, label, rank, weight, omitted);
            create table labels as select unnest({list(labels)}::text[]) as label
        """)
        return project

    return fill


UNUSABLE = [
    ("'flu', '2', null, null", 'label "flu" is at two ranks'),
    ("' FLU', '2', null, null", 'label "flu" is at two ranks'),
    (
        "'Cold.', '2', null, null",
        'label "Cold." is not in the catalogue; the nearest is "cold"',
    ),
    ("'Us', '2', null, null", 'label "Us" could be "US" or "us"'),
    ("'cold', 'last', null, null", 'rank "last" is not a finite number'),
    ("'cold', 'nan', null, null", 'rank "nan" is not a finite number'),
    ("'cold', '2', '-1', null", 'weight "-1" is not a whole number from 1 to 1,000,000,000'),
    ("'cold', '2', '2.5', null", 'weight "2.5" is not a whole number from 1 to 1,000,000,000'),
    ("'cold', '2', 'inf', null", 'weight "inf" is not a whole number from 1 to 1,000,000,000'),
    ("'cold', '2', '3', null", "its rows have different weights"),
    ("'cold', '2', null, 'above'", 'omitted "above" is neither below nor unseen'),
    ("'cold', '2', null, 'unseen'", "its rows have different values of omitted"),
]


def test_an_unusable_ranking_is_left_out_whole(etl):
    """The reader n has the nth fault, beside a sound row. Another ranking has no case."""
    project = etl(
        "(null, 'r', 'flu', '1', null, null)",
        *(f"(1, '{n}', 'flu', '1', '2', 'below')" for n in range(len(UNUSABLE))),
        *(f"(1, '{n}', {row})" for n, (row, _) in enumerate(UNUSABLE)),
    )
    before, reasons = project.sql("from rankings"), [reason for _, reason in UNUSABLE]
    refusal = project.refused("run", "--direct")
    assert all(reason in refusal for reason in reasons)
    assert reasons[0] in project.run("--max-loss", 1).err
    assert project.sql("from rejects order by try_cast(reader_id as int)") == [
        *((2, "ranking", "1", str(n), reason, None) for n, reason in enumerate(reasons)),
        (2, "ranking", None, "r", "case_id is blank", None),
    ]
    assert project.sql("select n_rankings, n_rejected from case_labels where case_id = '1'") == [
        (1, len(reasons))
    ]
    assert project.last_run("cases_fitted, rankings_rejected") == (8, len(reasons) + 1)
    assert project.sql("from rankings") == before


def test_spellings_match_the_catalogue(etl):
    project = etl(
        "(9, 'r', e'\\tME\u0301NIÈRE ', '1', null, null)", "(9, 'r', 'us', '2', null, null)"
    )
    assert 'as "Ménière"' in project.run().err
    labels = project.sql("select label from plausibilities where case_id = '9' order by rank")
    assert labels == [("Ménière",), ("us",)]


def test_spacing_quotes_and_the_type_of_an_id_make_no_difference(project):
    project.sql("""
        create table rankings as
        from (values (7::double, 1, 'Bell''s palsy', 1), (7, 2, '\uff22ell\u2019s\u00a0 palsy', 1))
            t(case_id, reader_id, label, rank)
    """)
    project.run()
    assert project.sql("select case_id, label from plausibilities") == [("7", "Bell's palsy")]


def test_with_no_catalogue_spellings_merge_under_the_commonest(etl):
    project = etl(
        "(9, 'r', 'FLU', '1', null, null)", "(9, 'r', 'gout', '2', null, null)", labels=[]
    )
    assert '"FLU" as "flu"' in project.run().err
    assert project.sql("select distinct label from all_plausibilities order by 1") == [
        ("flu",),
        ("gout",),
    ]


def test_abstentions_duplicates_and_silent_rankings_are_not_faults(etl):
    project = etl(
        GOOD[0],
        "(1, 'r', null, '2', null, null)",
        "(1, 'r', 'cold', ' ', null, null)",
        "(2, 's', 'flu', '1', null, 'unseen')",
        *["(3, null, 'flu', '1', null, null)"] * 3,
    )
    warnings = project.run("--strict").err
    assert "Skipped 2 rows" in warnings
    assert "Skipped 2 duplicate rows with no reader_id" in warnings
    assert "Learnt nothing from 1 ranking" in warnings
    assert project.sql("select n_rankings from case_labels where case_id = '1'") == [(1,)]


def test_a_teams_own_tables(study):
    study.run("--analysis", "usual", "--unlisted", "none")
    study.sql("""
        create schema etl;
        create view etl.Votes as
        select case_id as "CASE_ID", uuid() as noise, reader_id, label, rank * 10 as rank
        from rankings;
        alter table labels rename label to colour
    """)
    assert "--labels" in study.refused("run", "--direct", "--labels", "main.labels")
    study.run("--rankings", "etl.votes", "--labels", "none", "--unlisted", "none")
    assert study.numbers() == study.numbers("usual")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("delete from rankings where case_id in ('a', 'b')", "2 of 4 published cases would vanish"),
        ("update rankings set label = '?' where reader_id = 'r2'", "3 of 7 rankings can't be used"),
    ],
)
def test_broken_etl_leaves_the_last_results(published, change, cause):
    before = published.sql("from plausibilities order by all")
    published.sql(change)
    assert cause in published.refused("run", "--direct")
    assert published.sql("from plausibilities order by all") == before
    assert published.last_run("status") == ("failed",)
    assert cause in published.last_run("error")[0]
    published.run("--max-loss", 1)


def test_nothing_usable_is_an_error_whatever_the_loss_allowed(study):
    study.sql("update rankings set rank = 'nan'")
    assert "7 of 7 rankings" in study.refused("run", "--direct", "--max-loss", 1)


def test_uuid_ids_and_no_optional_columns(project):
    case = "00000000-0000-0000-0000-000000000007"
    project.sql(f"""
        create table rankings as
        select '{case}'::uuid as case_id, 2 ** 62 :: bigint + range as noise,
            9223372036854775806 + range as reader_id, range::tinyint as label, 1.0 as rank
        from range(2)
    """)
    project.run("--strict")
    assert project.sql("select case_id, label, n_rankings from case_labels") == [(case, "0", 2)]


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("labels", "'red' as colour"),
        ("labels", "'urgent' as label"),
        ("documents", "'a.pdf' as path"),
        ("documents", "1 as document_id, 'a.pdf' as path"),
    ],
)
def test_an_unrelated_table_gets_a_message_naming_the_option(study, table, columns):
    study.sql(f"create or replace table {table} as select {columns}")
    assert f"--{table} none" in study.call("run", "--direct").err
    assert "warning" not in study.run(f"--{table}", "none").err
