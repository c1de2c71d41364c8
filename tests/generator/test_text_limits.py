"""Text that would overflow the stack, hang or fill the memory is refused at its line."""

import pytest

from explorable.prose import text_limits
from projects import ROOT

DEEP = "nest more than 50 deep"
HUGE = "makes over 5,000,000"
STEPS = "over 300,000 steps"
TWICE = "{% set ns = namespace(x=START) %}{% for _ in range(99) %}{% set ns.x = NEXT %}{% endfor %}"


def doubling(start, step):
    return TWICE.replace("START", start).replace("NEXT", step)


REFUSED = {
    "quotes": (">" * 900 + " a", DEEP),
    "lists": ("1. - " * 900 + "a", DEEP),
    "html": ('<section markdown="1">' * 900 + "a" + "</section>" * 900, DEEP),
    "brackets": ("[" * 900 + "a" + "](#top)" * 900, DEEP),
    "stars": ("*a " * 30_000, "over 20,000 marks"),
    "spaces": ("# a" + " " * 30_000 + "b", "over 20,000 marks"),
    "parentheses": ("{{ " + "(" * 900 + "1" + ")" * 900 + " }}", DEEP),
    "blocks": ("{% if 1 %}" * 900 + "{% endif %}" * 900, DEEP),
    "tags": ("{{ 1 }} " * 30_000, "over 20,000 Jinja tags"),
    "sums": ("{{ 1" + " + 1" * 900 + " }}", DEEP),
    "filters": ("{{ 1" + " | abs" * 900 + " }}", DEEP),
    "nested loops": ("{% for a in [1] %}" * 30 + "{% endfor %}" * 30, "nested"),
    "recursion": ("{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}", DEEP),
    "branching": (
        "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(40) }}",
        STEPS,
    ),
    "loops": (
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        STEPS,
    ),
    "output": ("{% for a in range(200000) %}" + "word " * 999 + "{% endfor %}", STEPS),
    "repeated code": ("{% for a in range(9999) %}`" + "a" * 999 + "` {% endfor %}", "5,000,000"),
    "range": ("{{ range(10**30) | sum }}", HUGE),
    "text": ('{{ "a" * 10**10 }}', HUGE),
    "list": ("{{ 10**10 * [0] }}", HUGE),
    "power": ("{{ 9 ** (9 ** 99) }}", "10,000 digits"),
    "literal": ("{{ " + "9" * 9999 + " }}", "Cannot read"),
    "squares": (doubling("9", "ns.x * ns.x"), "10,000 digits"),
    "doubled text": (doubling('"a"', "ns.x ~ ns.x"), HUGE),
    "doubled list": (doubling('"a" * 999', "[ns.x, ns.x]"), HUGE),
    "replace": (doubling('"a"', 'ns.x | replace("a", "a" * 9999)'), HUGE),
    "join": ('{{ range(99999) | join("a" * 99999) }}', HUGE),
    "mapped": ('{{ ["a"] | map("center", 10**10) | list }}', HUGE),
    "method": ('{{ "a".zfill(10**10) }}', HUGE),
    "percent": ('{{ "%*d" % (10**10, 1) }}', HUGE),
    "format": ('{{ "{:9999999999}".format(1) }}', HUGE),
    "fmt": ('{{ 1.0 | fmt(".999999999f") }}', HUGE),
    "round": ("{{ 1 | round(10**9, 'ceil') }}", HUGE),
    "groups": ("$$" + "{" * 20_000 + "}" * 20_000 + "$$", "nests or expands too far"),
    "macros": (r"\def\a{" + "x" * 9999 + r"\a}$\a$", "expands too far"),
    "arguments": (r"\def\a#1{\a{#1#1}}$\a x$", "expands too far"),
    "columns": (r"\begin{alignat}{9999999999}a\end{alignat}", "columns"),
    "formula": ("$$" + "a+" * 30_000 + "$$", "over 50,000 characters"),
    "mixture": (r"$$\color{red" + "!50!red" * 900 + "} a$$", "too many colours"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_page_past_a_limit_is_refused_at_its_line(project, case):
    text, cause = REFUSED[case]
    (error,) = project.essay(f"Text\n\n{text}\n\nMore").errors()
    assert error.startswith("index.md:3: ")
    assert cause in error


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "".join("  " * n + "- a\n" for n in range(900)), "a.md:51: Lists"),
        ("a.md", "<div>\n" * 900, "a.md:51: HTML elements nest"),
        (
            "a.md",
            "[^0]\n\n" + "".join(f"[^{n}]: [^{n + 1}]\n" for n in range(900)),
            "a.md:53: Notes",
        ),
        ("a.md", "# a\n" * 20_000, "a.md:10001: This page has over 10,000 headings"),
        (
            "a.md",
            "---\n\ntitle: " + "{a: " * 900 + "}" * 900 + "\n---",
            "a.md:3: These settings nest",
        ),
        ("a.md", "---\n\ntitle: " + "a" * 200_000 + "\n---", "a.md:3: These settings are over"),
        ("site.toml", "#\nauthor = " + "[" * 900 + "]" * 900, "site.toml:2: These settings nest"),
        ("site.toml", "#\n" + "a." * 9000 + "b = 1", "site.toml:2: These settings nest"),
        ("site.toml", "title = " + "9" * 9000, "site.toml:1: This is not valid TOML"),
        ("a.bib", "\n@misc{a, title=" + "{" * 900 + "}" * 900 + "}", "a.bib:1: Bad BibTeX"),
        ("a.bib", '@string{a="x"}\n' + "@string{a=a#a}\n" * 99, "a.bib:23: This file's @strings"),
    ],
    ids=lambda value: value[:20],
)
def test_other_limits_name_their_line(project, name, text, expected):
    project.essay("[@a]" if name == "a.bib" else "Text").write(name, text)
    assert project.errors()[0].startswith(expected)


def test_aliases_in_front_matter_are_not_expanded(project):
    levels = "".join(f"  - &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99))
    (error,) = project.essay(f"---\nauthor:\n  - &a0 x\n{levels}---").errors()
    assert error.startswith("index.md:2: `author` is of the wrong kind")


def test_mistakes_stop_at_the_limit(project):
    assert len(project.essay("{{ + }}\n" * 5000).errors()) == 100


def test_large_ordinary_pages_build(project):
    row = "| {{ n }} | {{ n * n }} | [top](#top) |\n"
    table = "| n | n² | |\n|-|-|-|\n{% for n in range(3000) %}\n" + row + "{% endfor %}\n"
    steps = "".join("  " * n + f"- level {n}\n" for n in range(40))
    total = (
        "{% macro sum(n) %}{{ n }}{% if n %}+{{ sum(n - 1) }}{% endif %}{% endmacro %}{{ sum(40) }}"
    )
    text = project.essay(
        f"{table}\n{steps}\n{total} {{{{ 2 ** 100 }}}}\n\n" + "[0, 1) " * 99
    ).text()
    for part in ("2999 8994001 top", "level 39", "+2+1+0 1267650600228229401496703205376 [0, 1)"):
        assert part in text


def test_unclosed_links_stay_text_and_spare_the_next(project):
    text = project.essay("[a](" * 15_000 + " [b](#top)").text()
    assert text == "[a](" * 15_000 + " b"


def test_the_stated_limits_are_the_real_ones():
    stated = (ROOT / "docs/markdown.md").read_text().split("## Limits")[1]
    for name, limit in vars(text_limits).items():
        assert not name.isupper() or f"| {limit:,} |" in stated, name
