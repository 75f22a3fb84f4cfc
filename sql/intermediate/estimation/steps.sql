-- The steps that estimates and their differences share, and then the file `result` of this folder.
-- An older client works out a step anew for each use, so each is used as seldom as it can be.
-- Reads: _plausibly.scales, intermediate/estimation/bands, intermediate/estimation/corrected
-- Reads: intermediate/estimation/errors, intermediate/estimation/estimated
-- Reads: intermediate/estimation/members, intermediate/estimation/moments
-- Reads: intermediate/estimation/sizes, intermediate/estimation/{result}

with members as {{ ref('intermediate/estimation/members') }},
sizes as {{ ref('intermediate/estimation/sizes', members='members') }},
errors as {{ ref('intermediate/estimation/errors', members='members') }},
bands as {{ ref('intermediate/estimation/bands', errors='errors', sizes='sizes') }},
corrected as {{ ref('intermediate/estimation/corrected', errors='errors', bands='bands', members='members') }},
moments as {{ ref('intermediate/estimation/moments', corrected='corrected', bands='bands', sizes='sizes') }},
estimated as {{ ref('intermediate/estimation/estimated', moments='moments') }}

select
    result.*,
    case when question is null then item end as label,
    question,
    split_part(study, ':', 1) as source,
    coalesce(points[1], 0) as lowest,
    coalesce(points[-1] - points[1], 1) as span
from {{ ref('intermediate/estimation/' ~ result, estimated='estimated', corrected='corrected', members='members') }} as result
left join {{ published('scales') }} on study = 'ratings:' || question
