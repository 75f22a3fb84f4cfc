"""Text that a spreadsheet would run as a formula. Every CSV that Plausibly writes defuses it."""

# Text gets a leading apostrophe if it starts with the first and isn't wholly the second. Both
# patterns mean the same to Python and to DuckDB.
_SPACE = "[ \t-\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
FORMULA = f"{_SPACE}*[=+@-]|[\t\r]"
PLAIN_NUMBER = r"[+-][0-9]+(\.[0-9]+)?"
