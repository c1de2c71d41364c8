import re

import pytest
from prose_page import errors, render, visible

BIBTEX = r"""
% Kept by me@example.org
Free text from you@example.org is a comment too.
@string{nc = "Neural Computation"}
@comment{not an entry}
@ARTICLE{amari, AUTHOR = {Amari, Shun-ichi}, TITLE = {{N}a\"{\i}ve \emph{steps} \& 100% more},
  JOURNAL = nc # " Letters", MONTH = feb, YEAR = 1998, PAGES = {1--2}, DOI = {10.1/a\_b}}
@misc{again, author = {Shun-ichi Amari}, title = {Other}, year = 1998, eprint = {1412.6980}}
@book{pair, author = {M{\"u}ller, J\'er\^ome and Laurens van der Maaten}, year = {2008}}
@online{who, author = {{Health and Safety Office} and others}, date = {2020-05-01},
  title = {</script> *x* $y$}, url = {javascript:alert(1)}}
@misc{bare, title = {No author}}
"""


@pytest.fixture
def bibliography(tmp_path):
    path = tmp_path / "references.bib"
    path.write_text(BIBTEX, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[see @amari, p. 3; @who]",
            "(see Amari 1998, p. 3; Health and Safety Office et al. 2020)",
        ),
        ("@pair.", "Müller and van der Maaten (2008)."),
        ("@amari [p. 3] says", "Amari (1998, p. 3) says"),
        ("Amari [-@amari]", "Amari (1998)"),
        ("[@again][@amari]", "(Amari 1998b)(Amari 1998a)"),
        ("[@bare]", "(No author n.d.)"),
        (r"me@amari, @someone, \@amari, [@amari](x)", "me@amari, @someone, @amari, @amari"),
    ],
)
def test_citations_read_as_in_pandoc(bibliography, text, expected):
    assert visible(render(text, bibliographies=[bibliography]).html) == expected


def test_references_list_what_is_cited_anywhere_in_order(bibliography):
    text = "@pair[^n] {% call figure() %}[@again]{% endcall %}\n\n## References\n\n[^n]: [@amari]"
    prose = render(text, bibliographies=[bibliography])
    assert re.findall('<li id="ref-(.*?)"', prose.references) == ["amari", "again", "pair"]
    entry = "Shun-ichi Amari. 1998a. Naïve steps & 100% more. Neural Computation Letters, 1–2."
    assert entry in visible(prose.references)
    links = re.findall('href="(.*?)"', prose.references)
    assert links == ["https://doi.org/10.1/a_b", "https://arxiv.org/abs/1412.6980"]
    assert not prose.headings


def test_bibliography_strings_stay_text(bibliography):
    references = render("[@who]", bibliographies=[bibliography]).references
    assert "&lt;/script&gt; *x* $y$" in references
    assert "javascript:alert(1)" in references
    assert "href" not in references


def test_an_unknown_key_suggests_a_known_one(bibliography):
    [error] = errors("[@pair;\n@amary]", bibliographies=[bibliography])
    assert (error.line, error.remedy) == (2, "Did you mean `amari`?")


def test_mistakes_in_bibtex_are_located_there(bibliography):
    bibliography.write_text(
        "@misc{a, title = {A}\n year = 1}\n@misc{b, journal = nowhere}\n@misc{c,}\n@misc{c,}\n"
        "@misc{d, title = {never closed\n\n"
    )
    found = errors("[@a]", bibliographies=[bibliography])
    assert [(error.path, error.line) for error in found] == [
        (bibliography, n) for n in (2, 3, 5, 6)
    ]


def test_a_mistyped_key_outside_brackets_is_refused_but_a_handle_is_not(tmp_path):
    (tmp_path / "a.bib").write_text("@misc{hinton2006, title={A}}")
    options = {"bibliographies": [tmp_path / "a.bib"]}
    found = errors("@hinton2007\n@other [p. 3]\n@hinton and @dave1984", **options)
    assert [(error.line, error.cause) for error in found] == [
        (1, "Unknown citation `@hinton2007`."),
        (2, "Unknown citation `@other`."),
    ]
