-- From given_rankings and given_labels, all text, to staged_catalogue and each spelling's label in
-- it. A row with no label or no rank is an abstention, and takes no part.

create temp view given_answers as
select * from given_rankings where label is not null and rank is not null;

create temp table given_spellings as
select label as spelling, folded(label) as folded, count(*) as uses
from given_answers
group by label;

create temp table staged_catalogue as
select label, min(description) as description, min(category) as category
from given_labels
where label is not null
group by label;

insert into staged_catalogue (label)
select first(spelling order by uses desc, spelling)
from given_spellings
where not exists (from staged_catalogue)
group by folded;

create temp table staged_matches as
with alike as (
    select folded(label) as folded, min(label) as label, max(label) as other
    from staged_catalogue
    group by all
)

select
    given.spelling,
    coalesce(exact.label, case when alike.label = alike.other then alike.label end) as label,
    alike.label is null as is_stray,
    case
        when exact.label is not null then null
        when alike.label is null then format('label "{}" is not in the catalogue', given.spelling)
        when alike.label != alike.other
            then format('label "{}" could be "{}" or "{}"', given.spelling, alike.label, alike.other)
    end as fault
from given_spellings as given
left join staged_catalogue as exact on given.spelling = exact.label
left join alike on given.folded = alike.folded;
