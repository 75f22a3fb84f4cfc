-- From given_rankings and given_labels, all text, to staged_catalogue. A row with no label or no
-- rank is an abstention, and takes no part.

create temp view given_answers as
select * from given_rankings where label is not null and rank is not null;

create temp table staged_catalogue as
select label, min(description) as description, min(category) as category
from given_labels
where label is not null
group by label;

insert into staged_catalogue (label)
select first(label order by uses desc, label)
from (select label, count(*) as uses from given_answers group by label)
where not exists (from staged_catalogue)
group by folded(label);
