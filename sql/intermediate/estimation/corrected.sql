-- The cells in each of their segments.
-- Reads: {bands}, {errors}, {members}

-- Each cell's corrected prediction and its remaining error, measured from those of a cell that is 0.
select
    study, item, segment, cluster, band, members.is_gold, plain, errors.variance, shared_sd,
    predicted + (shift - lowest_shift) * (band >= 0)::integer as value,
    (error - shift + lowest_shift) * members.is_gold::integer as residual
from {{ errors }} as errors
inner join {{ bands }} as bands using (study, item, band)
inner join {{ members }} as members using (study, id)
