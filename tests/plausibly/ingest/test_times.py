"""The dates of matches, as people and programs write them."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plausibly.errors import InputError
from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import read_table
from plausibly.ingest.tables import MATCHES

DAY, NOON = datetime(2024, 3, 4), datetime(2024, 3, 4, 12, 30)


def times(*texts, header="date"):
    rows = [{"label_a": "x", "label_b": "y", "winner": "a", header: text} for text in texts]
    return read_table("frame", rows, Reading.of(MATCHES)).frame["played_at"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-04", "2024/3/4", "20240304", "04.03.2024", "4. 3. 24", "45355", DAY.date()),
        *("4 March 2024", "04-Mar-24", "04MAR2024", "Monday, March 4th, 2024", "4th of Mar. 2024"),
    ],
)
def test_a_day(text):
    assert times(text, "N/A", None) == [DAY, None, None]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-04 12:30", "2024-03-04T12:30:00.250Z", "2024-03-04T18:00:00+05:30", NOON),
        *("2024-03-04 09:00:00-0330", "Mar 4, 2024 at 12:30 p.m.", "Mon, 04 Mar 2024 12:30:00 GMT"),
        *("1709555400", "1709555400.4", "1709555400000", 1709555400000000, "45355.5208333333"),
    ],
)
def test_a_time(text):
    assert times(text) == [NOON]


@given(
    st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)), max_size=4),
    st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y-%m-%dT%H:%M", "%b %d %Y %H:%M"]),
)
def test_one_late_day_settles_the_order_for_all(instants, form):
    instants = [NOON.replace(day=25), *(at.replace(second=0, microsecond=0) for at in instants)]
    assert times(*(at.strftime(form) for at in instants), header="timestamp") == instants


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["01/01/2024", "03/04/2024"], '"03/04/2024" could have the day first, or the month'),
        (["25/03/2024", "03/25/2024"], '"25/03/2024" has the day first, and "03/25/2024" the'),
        (["2024-03-04", "2024-03-05", "2024-02-30"], '3: played_at is "2024-02-30", which is not'),
    ],
)
def test_what_is_unclear_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        times(*texts)


@pytest.mark.parametrize("texts", [["12.5", "2019", "45355"], ["10:30", "11:45"], ["early"]])
def test_a_column_of_other_times_is_ignored_unless_it_was_asked_for(texts):
    assert times(*texts, header="time") == [None] * len(texts)
    with pytest.raises(InputError, match="is not a date"):
        times(*texts, header="Played at")


def test_dates_come_to_a_log_that_was_loaded_without_them(project):
    project.load("matches", "label_a,label_b,winner\nx,y,a\ny,x,a\n")
    assert "played_at" not in dict(project.sql("select column_name, 1 from (describe matches)"))
    log = "label_a,label_b,winner,tstamp\nx,y,a,1709555400\ny,x,a,1709555400\n"
    for rows in log, log + "x,y,b,\n", log + "x,y,b,\n":
        project.load("matches", rows)
    assert project.sql("select played_at from matches order by 1") == [(NOON,), (NOON,), (None,)]
