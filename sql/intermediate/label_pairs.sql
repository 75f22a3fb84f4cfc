-- Where the prior is learned, every pair of labels, if there are at most 20.
-- Reads: _plausibly.catalogue, _plausibly.learnings

with labels as (
    select catalogue.label
    from _plausibly.catalogue
    where
        {{ held('catalogue') }}
        and exists (from _plausibly.learnings where {{ held('learnings') }} and learnings.weight is not null)
    qualify count(*) over () <= 20
)

select truth.label as true_label, given.label as given_label from labels as truth, labels as given
