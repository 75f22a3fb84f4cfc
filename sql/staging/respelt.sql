-- The spellings that were read as another label.
-- Reads: {matches}

select spelling, label from {{ matches }} where spelling != label order by spelling
