import re

import pytest
from prose_page import errors, formulas, html, render, visible


def tags(markup):
    return re.findall(r"\((\w+)\)", visible(markup))


def test_numbering_follows_latex():
    page = html(r"""
\begin{equation} a \end{equation}
\begin{equation*} b \end{equation*}
$$ c $$
$$ d \label{d} $$
\begin{align} e &= \begin{cases} 1 \\ 2 \end{cases} \\ f \nonumber \\ g \tag{G} \\ h \\ \end{align}
\begin{gather*} i \\ j \end{gather*}
\begin{eqnarray} k &=& 1 \\[2pt] &=& 2 \end{eqnarray}
\begin{multline} l \\ m \end{multline}
""")
    assert tags(page) == ["1", "2", "3", "G", "4", "5", "6", "7"]
    assert "<mtext>(4)</mtext>" in page
    assert "eqn-num" not in page


def test_references_look_forwards_and_work_inside_math():
    prose = render(r"""\eqref{b}, \ref{a}, @eq:c, $\eqref{b}$

\begin{align} x \label{a} \\ y \label{b} \\ z \label{eq:c} \end{align}""")
    assert visible(prose.html).startswith("(2), 1, Equation 3, (2)")
    assert prose.html.count('class="cross-ref"') == 4
    assert '<div class="equation" id="a" tabindex="0">' in prose.html
    assert {"a", "b", "eq:c"} <= prose.ids


def test_display_math_survives_blank_lines_and_containers():
    page = html("- item\n\n  $$\n  a\n\n  - b\n  $$\n\n!!! note\n    touching\n    \\[ c \\]\n")
    assert re.search(r'<li>.*<div class="equation".*</li>', page, re.DOTALL)
    assert re.search(r'<p>touching\n<span class="equation"', page)
    assert len(formulas(page)) == 2


def test_double_dollars_inside_a_line_stay_inline():
    assert "equation" not in html("Let $$x$$ be small.")
    assert "equation" in html("$$x$$")


def test_bars_in_a_table_and_doubled_braces_are_tex():
    page = html("| a | b |\n|-|-|\n| $|x|$ | $x^{{2}} y^{{n}}$ |")
    assert formulas(page) == ["|x|", "x^{{2}} y^{{n}}"]


def test_definitions_last_for_the_page_and_no_further():
    page = html(r"""\newcommand{\R}{Q}
\newcommand{\pair}[2][u]{#1#2}

$$\def\half{h} \DeclareMathOperator*{\best}{best}$$

$\R \pair{v} \pair[w]{x} \half \best \mbox{ok}$""")
    assert visible(page) == "Quvwxhbestok"
    assert page.count("<p>") == 1
    assert "equation" not in page
    assert r"\half" in errors(r"$\half$")[0].cause


def test_site_macros_take_arguments_with_or_without_a_backslash():
    assert visible(html(r"$\a{x}\b$", macros={"a": "#1#1", r"\b": "y"})) == "xxy"


@pytest.mark.parametrize(
    ("tex", "css"),
    [
        (r"\color{blue} x", "color:var(--blue)"),
        (r"\textcolor{line-2}{x}", "color:var(--line-2)"),
        (r"\textcolor{BrickRed}{x}", "color:light-dark(#b6321c,"),
        (r"\color[rgb]{1, 0, 0} x", "color:light-dark(#ff0000,"),
        (r"\color{blue!30} x", "color:color-mix(in srgb,var(--blue) 30%,#ffffff)"),
        (r"\def\c#1{\color{#1}}\c{natural} x", "color:var(--natural)"),
    ],
)
def test_colours(tex, css):
    assert css in html(f"${tex}$")


def test_a_value_in_a_formula_can_be_replaced_in_both_halves():
    page = html(r"$x^\val{rate} \text{m} \val{word}$", names={"word": r"}\bad<b>"})
    assert '<span class="value formula-value" data-value="rate">0.5</span>' in page
    assert '<mn data-value="rate">0.5</mn>' in page
    assert visible(page) == r"x0.5m}\bad<b>"


def test_a_loop_gives_each_formula_its_own_value_and_number():
    loop = r"{% for i in [7, 8] %}\begin{equation}\val{i}\end{equation} {% endfor %}"
    assert visible(html(loop)) == "7(1) 8(2)"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("$$\na\n\\alpah\n$$", 3, r"Did you mean `\alpha`"),
        ("\n$x^{{ rate }}$", 2, r"\val{rate}"),
        ("$$\n\\val{rat}\n$$", 2, "Did you mean `rate`"),
        (r"$\color{BrickRad} x$", 1, "Did you mean `BrickRed`"),
        ("$$a\\label{eq:one}$$\n\\eqref{eq:on}", 2, "Did you mean `eq:one`"),
        ("$$a\\label{a}$$\n\n$$b\\label{a}$$", 3, "used twice"),
        (r"\begin{align*}a\label{a}\end{align*} \ref{a}", 1, "no number"),
        (r"$\href{javascript:alert(1)}{x}$", 1, "not allowed"),
        ("a\n\n$$ x", 3, "never closed"),
    ],
)
def test_mistakes(text, line, words):
    [error] = errors(text)
    assert error.line == line
    assert words in str(error)


def test_fields_are_plain_text_with_math():
    markup, plain = render("", {"title": (r"*x* <b> $y$ for $5", 2)}).fields["title"]
    assert markup.startswith("*x* &lt;b&gt; <span")
    assert plain == "*x* <b> y for $5"
