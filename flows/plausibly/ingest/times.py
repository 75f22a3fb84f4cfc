"""Reading a column of dates and times, as people and programs write them."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest import checks
from plausibly.ingest.cells import Cells
from plausibly.ingest.headers import called
from plausibly.wording import quoted

_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MONTH = rf"(?<month>{'|'.join(_MONTHS)})[a-z]*"
_CLOCK = (
    r"(?:^|[\st_,]+|\sat\s)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?(?:(?<east>[+-]\d\d):?(?<and>\d\d)?)?$"
)
_FILLERS = r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|of)\b|(\d)(?:st|nd|rd|th)\b"
_YEAR = r"(?<year>\d{4}|\d\d)"
# Once every separator is a space, these can be read in only one way,
_CLEAR = (
    r"(?<year>\d{4}) (?<month>\d\d?)(?: (?<day>\d\d?))?",
    r"(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)",
    rf"(?<year>\d{{4}}) {_MONTH} (?<day>\d\d?)",
    rf"(?<day>\d\d?) ?{_MONTH} ?{_YEAR}",
    rf"{_MONTH} (?<day>\d\d?) {_YEAR}",
    rf"{_MONTH} (?<year>\d{{4}})(?<day>)",
)
# and 03/04/2024 in either of these.
_DAY_FIRST = rf"(?<day>\d\d?) (?<month>\d\d?) {_YEAR}"
_MONTH_FIRST = rf"(?<month>\d\d?) (?<day>\d\d?) {_YEAR}"
_REMEDY = "Write dates with the year first, as in 2024-03-31"


def read_times(cells: Cells, name: str) -> None:
    """Turn a column into times in UTC, to the second.

    One that was found by a header such as `time`, and mostly holds other things, is ignored.
    """
    if name not in cells.frame:
        return
    frame, header = cells.frame.with_columns(checks.unless_missing(name)), cells.headers[name]
    is_asked_for = name in cells.reading.column or bool(called(name, [header]))
    texts = frame[name].cast(pl.String).drop_nulls().unique(maintain_order=True)
    read = _readings(texts, counts_days=is_asked_for or "date" in header.lower())
    if not is_asked_for and 2 * read.select(pl.coalesce(read.columns).count()).item() <= len(read):
        cells.frame = frame.drop(name)
        cells.ignored.append(header)
        return
    times = pl.col(name).replace_strict(texts, _one_order(cells, name, texts, read), default=None)
    cause = f"is not a date. {_REMEDY}, or give --column {name}= to load without dates"
    cells.refuse(frame, checks.unless(name, times.is_not_null(), cause))
    cells.frame = frame.with_columns(times.cast(pl.Datetime))


def _one_order(cells: Cells, name: str, texts: pl.Series, read: pl.DataFrame) -> pl.Series:
    """Return the times in the one order of day and month that fits them all."""
    day_first, month_first = read["day_first"], read["month_first"]
    only_day, only_month = (
        texts.filter(one.is_not_null() & other.is_null())
        for one, other in ((day_first, month_first), (month_first, day_first))
    )
    unclear = texts.filter(day_first != month_first)
    if len(only_day) and len(only_month):
        cause = f"{quoted(only_day[0])} has the day first, and {quoted(only_month[0])} the month"
    elif len(unclear) and not (len(only_day) or len(only_month)):
        cause = f"{quoted(unclear[0])} could have the day first, or the month"
    else:
        return month_first if len(only_month) else day_first
    raise InputError(
        f"{cells.name}: in the column {quoted(cells.headers[name])}, {cause}. {_REMEDY}, or give "
        f"--column {name}= to load without dates."
    )


def _readings(texts: pl.Series, *, counts_days: bool) -> pl.DataFrame:
    """Read each text in both orders. With `counts_days`, also years and spreadsheets' numbers."""
    text, number, clock = pl.col("text"), pl.col("number"), pl.col("clock").struct
    rows = texts.to_frame("text").select(
        number=text.str.replace(",", ".").cast(pl.Float64, strict=False),
        text=text.str.normalize("NFKC").str.to_lowercase(),
    )
    rows = rows.with_columns(
        clock=text.str.extract_groups(_CLOCK), text=text.str.replace(_CLOCK, "")
    )
    # Seconds since 1970 have had nine or ten digits since 1973, and each finer unit adds three.
    instants = [
        pl.when(number.is_between(1e8 * unit, 1e10 * unit)).then(number / unit)
        for unit in (1, 1e3, 1e6, 1e9)
    ]
    if counts_days:
        instants.append(pl.when(number.is_between(10_000, 80_000)).then((number - 25_569) * 86_400))
    instant = pl.from_epoch((pl.coalesce(instants) + 1e-3).cast(pl.Int64), "s")

    hour, minute, second, east, beyond = (
        clock.field(part).cast(pl.Int64).fill_null(0)
        for part in ("hour", "minute", "second", "east", "and")
    )
    hour = pl.coalesce(hour % 12 + 12 * (clock.field("half") == "p").cast(pl.Int64), hour)
    beyond = pl.when(clock.field("east").str.starts_with("-")).then(-beyond).otherwise(beyond)
    since_midnight = pl.duration(hours=hour - east, minutes=minute - beyond, seconds=second)

    days = rows.filter(instant.is_null()).select(text.unique())
    rows = rows.join(_days(days, counts_days), on="text", how="left", maintain_order="left")
    return rows.select(
        pl.coalesce(pl.col(order).cast(pl.Datetime) + since_midnight, instant).alias(order)
        for order in ("day_first", "month_first")
    )


def _days(texts: pl.DataFrame, counts_days: bool) -> pl.DataFrame:
    """Add the day that each text names, in either order. With dots, the day is always first."""
    text = pl.col("text")
    words = text.str.replace_all(_FILLERS, "$1").str.replace_all(r"[\s,./\p{Pd}]+", " ")
    clear = [*map(_day, _CLEAR), *[_day(r"(?<year>[12]\d{3})(?<month>)(?<day>)")] * counts_days]
    is_dotted, is_short = text.str.contains(r"^\d+\.\s?\d+\."), text.str.contains(r"^\d+-\d+-\d\d$")
    # In 24-03-04 the year could be at either end.
    day_first, month_first = (pl.when(~is_short).then(_day(f)) for f in (_DAY_FIRST, _MONTH_FIRST))
    return texts.with_columns(words=words.str.strip_chars()).select(
        text,
        day_first=pl.coalesce(*clear, day_first),
        month_first=pl.coalesce(*clear, pl.when(is_dotted).then(day_first).otherwise(month_first)),
    )


def _day(form: str) -> pl.Expr:
    """Read the column `words` in one form. A missing day or month is the first."""
    parts = pl.col("words").str.extract_groups(f"^{form}$").struct
    year = parts.field("year").cast(pl.Int32)
    year += pl.when(year < 69).then(2000).when(year < 100).then(1900).otherwise(0)
    month = parts.field("month").replace(_MONTHS, [str(n) for n in range(1, 13)])
    month, day = (
        part.cast(pl.Int32, strict=False).fill_null(1) for part in (month, parts.field("day"))
    )
    return pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
