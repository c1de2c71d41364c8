"""The sizes of text past which a build refuses, each set above real use. See docs/markdown.md."""

# Levels of anything that nests: lists, quotes, HTML, notes, Jinja, TeX, settings, folders.
NESTING = 50
