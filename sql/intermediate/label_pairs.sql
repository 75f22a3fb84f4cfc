-- Where the prior is learned, every pair of labels, if there are at most 20.
-- Reads: _plausibly.catalogue, _plausibly.learnings

with labels as (
    select label
    from {{ published('catalogue') }}
    where exists (from {{ published('learnings') }} where weight is not null)
    qualify count(*) over () <= 20
)

select truth.label as true_label, given.label as given_label from labels as truth, labels as given
