with cases as (
    select
        count(*) as cases,
        count(*) filter (certainty >= getvariable('clear') and n_rankings > 1) as clear,
        count(*) filter (certainty < getvariable('clear') and n_rankings > 1) as doubtful,
        count(*) filter (n_rankings = 1) as read_once,
        count(*) filter (not converged) as unconverged,
        coalesce(min(case_id, 5) filter (not converged), []) as first_unconverged
    from _plausibly.fits
    where analysis = getvariable('analysis') and until_run is null
),

documents as (
    select
        count(*) filter (source = 'known') as from_known,
        count(*) filter (source = 'readers') as from_readers,
        count(*) filter (source = 'model') as from_model,
        any_value(estimated_accuracy) as estimated_accuracy
    from _plausibly.documents
    inner join _plausibly.corpora using (since_run)
    where analysis = getvariable('analysis') and until_run is null
),

models as (
    select count(distinct model) as models
    from _plausibly.predictions
    where analysis = getvariable('analysis') and until_run is null and n_above = 0
)

from cases, documents, models
