-- Each score of those cases with its label's weight. Monte Carlo conformal prediction would draw
-- labels by these weights; weighting them gives its average.
-- Reads: {cases}, {scores}, {targets}

select
    scored.score,
    judged.calibrated_on,
    coalesce(listed.weight, judged.unlisted_weight) as weight
from {{ scores }} as scored
inner join {{ cases }} as judged on scored.case_id = judged.case_id
left join {{ targets }} as listed on scored.case_id = listed.case_id and scored.label = listed.label
where scored.in_catalogue
