-- The cases, where those of one reader are hashed as having their certainty capped. One that was
-- fitted with no cap, and stayed under it, keeps its hash.
-- Reads: {cases}, {fits}

select cases.* replace (
    if(cases.is_lone and uncapped.case_id is null, md5(cases.content_hash), cases.content_hash) as content_hash
)
from {{ cases }} as cases
left join (from {{ fits }} where certainty <= {{ clear }}) as uncapped
    on cases.case_id = uncapped.case_id and cases.content_hash = uncapped.content_hash
