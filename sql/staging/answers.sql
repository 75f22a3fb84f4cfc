-- The rows of an input that say something. One that lacks any of the `columns` is an abstention.
-- Reads: {given}

from {{ given }} where {{ columns | join(' is not null and ') }} is not null
