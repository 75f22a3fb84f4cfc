-- The standard deviation of a year's change in a rating, and the day of the last match.
alter table _plausibly.tournaments add column drift double;
alter table _plausibly.tournaments add column latest date;

create table _plausibly.past_ratings (
    since_run integer not null,
    board varchar not null,
    label varchar not null,
    period date not null,
    rating double not null,
    low double not null,
    high double not null
);

create table _plausibly.match_checks (
    since_run integer not null,
    name varchar not null,
    claimed double not null,
    observed double not null,
    se double not null,
    passed boolean,
    n_cases integer not null
);

-- A flag now decides what a judge's votes are worth, and so is stored. Earlier fits keep the flags
-- that their view gave them, and in those every vote counted alike.
create or replace table _plausibly.verdicts as
select
    verdicts.*,
    case
        when n_matches < 10 then null
        when
            n_habitual >= 0.95 * n_matches and count(*) over (partition by since_run) > 1
            and n_habitual - expected_habitual >= greatest(1.3 * sqrt(n_matches), 0.2 * n_matches)
            then 'constant'
        when slope < least(-2.326 * se, -0.1) then 'contrary'
        when slope < least(1 - 2.576 * se, greatest(1.645 * se, 0.2), 0.5) then 'guessing'
    end as flag,
    null::varchar as favourite,
    1::double as worth
from _plausibly.verdicts, lateral (
    select agreement / nullif(signal, 0) as slope, 1 / sqrt(nullif(signal, 0)) as se
);
