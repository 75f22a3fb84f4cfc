-- Deal the cases to fit into batches of about `batch_rows` rows, by their content alone. Cases of
-- one shape stay together, unless they fill a batch themselves, so that they are sampled once.

create temp table staged_batches as
with counted as (
    select
        case_id,
        content_hash,
        bulk,
        sum(n_rows) over (order by shape, content_hash, case_id) - n_rows as rows_before,
        sum(n_rows) over (partition by shape order by content_hash, case_id) - n_rows as rows_alike
    from staged_cases
    where to_fit
)

select
    case_id,
    content_hash,
    bulk,
    ((rows_before - rows_alike % getvariable('batch_rows')) // getvariable('batch_rows'))::integer
        as batch
from counted;

create temp view staged_batch_rows as
select batches.batch, rankings.*
from staged_rankings as rankings
inner join staged_batches as batches on rankings.case_id = batches.case_id
where batches.batch % getvariable('parts') = getvariable('part')
order by batches.batch;

-- The bulkiest case goes first: if it is past a limit, the run stops before it has sampled others.
create temp view staged_batch_keys as
select batch, md5(sum(digest(content_hash || case_id))::varchar) as key, count(*) as n_cases
from staged_batches
group by batch
order by max(bulk) desc, batch;

-- The half that this run skips keeps its rejects. Predictions go with the rankings.
insert into staged_rejects by name
from published_rejects
where getvariable('only') = if(kind = 'document', 'rankings', 'documents');
