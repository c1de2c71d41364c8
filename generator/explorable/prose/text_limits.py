"""The sizes of text past which a build refuses, each set above real use. See docs/markdown.md."""

# Levels of anything that nests: lists, quotes, HTML, notes, Jinja, settings, folders.
NESTING = 50
# In a page, as written and again once its Jinja has run.
CHARACTERS = 5_000_000
LINES = 100_000
HEADINGS = 10_000
TABS = 1_000
FORMULAS = 50_000
# Characters that Markdown must stop at, such as brackets, stars and quotes.
MARKS_PER_PAGE = 500_000
MARKS_PER_PARAGRAPH = 20_000
FORMULA_CHARACTERS = 50_000
EXPANDED_SYMBOLS = 100_000
JINJA_TAGS = 20_000
# An expression, a call or a round of a loop is a step, and so is each 100 characters or items made.
JINJA_STEPS = 300_000
DIGITS = 10_000
# In front matter, or in site.toml.
SETTINGS_CHARACTERS = 100_000
# Reported in one file, after which the build stops reading it.
MISTAKES = 100
