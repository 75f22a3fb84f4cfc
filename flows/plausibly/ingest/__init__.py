"""Files to checked rows.

A `Source` is parsed by its format's module, which gives `Cells`: the columns that `headers` picks,
as text. From there all formats share one path: a layout, `checks`, `rankings`, `rows`.
"""
