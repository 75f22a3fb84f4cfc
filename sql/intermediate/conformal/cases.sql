-- The cases that have a target, and which of them the macro's parameter `holdout` leaves in.
-- Reads: _plausibly.fits, {targets}

select
    fits.case_id,
    case target
        when 'plausibility' then {{ unlisted_share('fits.unlisted_plausibility') }}
        else 0
    end as unlisted_weight,
    -- md5 holds out the same cases in every release of DuckDB.
    ('0x' || left(md5(fits.case_id), 8))::bigint / 4294967296 >= holdout as calibrated_on
from _plausibly.fits
where
    {{ held('fits') }}
    and fits.case_id in (
        select listed.case_id from {{ targets }} as listed where listed.weight is not null
    )
