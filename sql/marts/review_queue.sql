-- One row per case or document that is not clear, and so is worth another reader.
-- Reads: intermediate/documents, intermediate/scores, intermediate/standings
--   kind (key): Either case, document, or for a case whose score is in doubt, rating.
--   id (key): The case or the document.
--   label: Its label now, or the question on which its score is most in doubt.
--   certainty: That label's certainty or probability. For a known label, the chance that it is right. For a score, the chance that it is right to an eighth of the scale, or for a tag that its likelier answer is.
--   reason: Why another reader would help.
--   priority: Its place in the queue, from 1.

-- `need` is roughly the chance that another reader would change the label.
with cases as (
    select
        case_id,
        label,
        certainty,
        case
            when contradicted_by is not null then 2 + certainty
            when standing = 'read once' then greatest(1 - certainty, 0.5)
            when certainty >= {{ clear }} then 1 - {{ clear }}  -- it did not converge
            -- One more ranking moves a case that has many only a little.
            else (1 - certainty) / sqrt(greatest(n_rankings / 5, 1))
        end as need,
        concat_ws(
            ' ',
            case
                when contradicted_by is not null
                    then format('Its label contradicts its gold, "{}".', contradicted_by)
                when standing = 'read once' then 'Only one reader has ranked it, so it needs a second.'
                when certainty >= {{ clear }} then null
                when runner_up_certainty >= (1 - certainty) / 10 then format(
                    '{:,} rankings leave it open: it could be "{}" ({:.0f}%).',
                    n_rankings, runner_up, 100 * runner_up_certainty
                )
                else format('{:,} rankings leave it open among many labels.', n_rankings)
            end,
            case when tied then format('It is an exact tie with "{}".', runner_up) end,
            case when n_rejected > 0 then format('Rankings left out: {:,}.', n_rejected) end,
            case when not converged then 'Its sampling did not converge.' end
        ) as reason
    from {{ ref('intermediate/standings') }} as standings
    where standing != 'clear'
),

documents as (
    select
        documents.*,
        documents.typicality < median(documents.typicality) over () / 2 as is_atypical,
        documents.typicality is null and (
            documents.familiarity < least(median(documents.familiarity) over () / 2, 0.4)
            or documents.familiarity = 0
        ) as is_unfamiliar,
        max(documents.lesson) over () as n_informative
    from {{ ref('intermediate/documents') }} as documents
),

doubtful as (
    select
        *,
        1 - probability * case
            when is_atypical then greatest(typicality, 0) when is_unfamiliar then familiarity else 1
        end as doubt
    from documents
    where source != 'known' and (is_atypical or is_unfamiliar or probability < {{ clear }})
),

scores as (
    select
        *,
        case when n_heard < 2 then greatest(1 - certainty, 0.5) else (1 - certainty) / sqrt(greatest(n_heard / 5, 1)) end
            as need,
        count(*) over (partition by case_id) - 1 as n_more
    from {{ ref('intermediate/scores') }}
    where not is_clear
    qualify row_number() over (partition by case_id order by need desc, certainty, question) = 1
),

unclear as (
    select 'case' as kind, case_id as id, label, certainty, need, reason from cases

    union all

    select
        'rating', case_id, question, certainty, need,
        concat_ws(
            ' ',
            case
                when n_heard = 0 then 'Only flagged readers have rated it.'
                when n_heard = 1 then 'Only one reader''s rating counts, so it needs a second.'
                when certainty >= {{ clear }} then null
                when is_tag then format('{:,} readers leave it open: the chance of yes is {:.0f}%.', n_heard, 100 * p_high)
                else format('{:,} readers leave it between {:.3g} and {:.3g}.', n_heard, low, high)
            end,
            case when not converged then 'Its sampling did not converge.' end,
            case when n_more > 0 then format('Further questions in doubt: {:,}.', n_more) end
        )
    from scores

    union all

    -- A wrong known label misleads the model about other documents too, so these come first.
    select
        'document', document_id, label, 1 - p_wrong, 1 + p_wrong,
        format('Its known label may be wrong ({:.0f}%): the model reads it as "{}".', 100 * p_wrong, suggested_label)
    from documents
    where {{ is_likely_wrong() }}

    union all

    select
        'document', document_id, label, probability,
        -- First come those that would teach most, and then the rest by their doubt.
        -- A text in strange words is worth a look whatever it would teach.
        case
            when is_unfamiliar then 1 + doubt / 100
            else coalesce(1 - lesson / n_informative / 2, case when n_informative > 0 then doubt / 2 else doubt end)
        end,
        case
            when is_atypical then 'It may fit no class: its embedding is far from all of theirs.'
            when is_unfamiliar then format(
                'It is unlike any known document: {:.0f}% of its wording occurs in those.',
                100 * familiarity
            )
            else concat('The model is unsure', ': it could be "' || runner_up || '"', '.')
        end
    from doubtful
)

select *, row_number() over (order by need desc, certainty, kind, id) as priority from unclear
