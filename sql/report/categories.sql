-- The labels that have a category.
-- Reads: _plausibly.catalogue

select label, category from {{ published('catalogue') }} where category is not null
