-- Each ballot, with any fault.
-- Reads: {given}

select *, case when question is null then 'no question' end as fault from {{ given }} where choice is not null
