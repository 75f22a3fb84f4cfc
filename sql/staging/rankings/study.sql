-- One row, with what every batch must know of the whole.
-- Reads: {catalogue}

select count(*) as n_labels from {{ catalogue }}
