-- Which model is best, and how sure is it that it beats its closest rival?
-- Reads: model_comparisons, model_scores

select
    scores.model,
    scores.accuracy,
    scores.low,
    scores.high,
    arg_min(pairs.rival, pairs.p_better) as closest_rival,
    min(pairs.p_better) as p_better
from model_scores as scores
left join model_comparisons as pairs using (model, k)
where scores.k = 1
group by all
order by scores.accuracy desc
