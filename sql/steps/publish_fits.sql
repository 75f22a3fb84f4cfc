-- The sampled batches have one row a case and listed label, with the case's own figures on each.

insert into _plausibly.fitted_labels by name
select
    getvariable('run_id') as since_run,
    case_id, label, plausibility, sd, q05, q95, p_top1, p_top3, irn, mcse,
    rank() over (partition by case_id order by plausibility desc) as rank,
    draws
from ${sampled}
order by case_id, rank, label;

insert into _plausibly.fits by name
with winners as (
    select
        case_id, label, p_top1 as certainty, plausibility,
        n_unlisted, unlisted_plausibility, unlisted_p_top1, rhat, ess, converged
    from ${sampled}
    qualify row_number() over (partition by case_id order by p_top1 desc, label) = 1
),

runners_up as (
    select case_id, label as runner_up, p_top1 as runner_up_certainty
    from ${sampled}
    anti join winners using (case_id, label)
    qualify
        row_number() over (partition by case_id order by p_top1 desc, plausibility desc, label) = 1
)

select
    getvariable('analysis') as analysis,
    getvariable('run_id') as since_run,
    cases.content_hash,
    cases.n_rankings,
    winners.*,
    runners_up.runner_up,
    runners_up.runner_up_certainty
from winners
inner join ${cases} as cases using (case_id)
left join runners_up using (case_id)
order by case_id;
