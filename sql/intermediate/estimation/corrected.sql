-- The cells in each of their segments.
-- Reads: {bands}, {errors}, {members}

-- Each cell's corrected prediction and its remaining error, measured from those of a cell that is 0.
select
    errors.study, errors.item, segment, cluster, cluster_size, cluster_gold, merged_band as band,
    members.is_gold, plain, errors.variance, shared_sd,
    predicted + (merged_shift - lowest_shift) * (merged_band >= 0)::integer as value,
    (error - merged_shift + lowest_shift) * members.is_gold::integer as residual
from {{ errors }} as errors
-- Every cell has a band. As an inner join, this may be planned as all the bands times all the members.
left join {{ bands }} as bands
    on errors.study = bands.study and errors.item = bands.item
    and case when errors.is_known then -1 else errors.band end = bands.band
inner join {{ members }} as members on errors.study = members.study and errors.id = members.id
