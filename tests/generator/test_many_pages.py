"""A rebuild composes and lays out only some pages, and must still give what a fresh build gives."""

import shutil

import pytest

from explorable.cache.store import CACHE_FOLDER
from explorable.output import articles
from projects import LAB, contents_of


@pytest.fixture
def three(project):
    project.write("site.toml", 'url = "https://example.org/"')
    project.write("a.md", "---\ntitle: First\nabstract: Short.\n---\nSee [the last](c.md), $x$.")
    project.essay("# Middle\n\n{{ figure(position) }}", LAB, name="b")
    project.write("c.md", "# Last\n\n## Part\n\nWords.")
    project.build()
    return project


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.md", "First", "Renamed"),
        ("a.md", "Short.", "Longer.\norder: 1\ndate: 2027-01-02"),
        ("a.md", "$x$", "$y$"),
        ("c.md", "# Last", "---\norder: 1\n---\n# Last"),
        (
            "b/index.md",
            "{{ figure(position) }}",
            "{{ figure(position) }}\n\n{{ figure(position) }}",
        ),
        ("b/lab.py", "point=True", "point=False"),
        ("site.toml", '/"', '/"\ntitle = "Other"'),
    ],
)
def test_an_edit_reaches_every_page_that_shows_it(three, name, old, new):
    before = three.build()
    three.edit(name, old, new)
    assert before != three.build() == three.build(use_cache=False)


def test_a_sites_own_layout_may_show_anything_of_other_pages(three):
    three.write("../templates/index.html", "{% for e in essays %}{{ e.article.html }}{% endfor %}")
    three.build()
    three.edit("c.md", "Words.", "Others.")
    assert b"Others." in three.build()["index.html"]


def test_a_cached_page_may_not_link_to_one_that_is_gone(three):
    (three.root / "content/c.md").unlink()
    assert three.errors()[0].startswith("a.md:5: There is no page")


def test_the_index_alone_is_enough_to_write_the_site_again(three):
    whole = contents_of(three.publish())
    shutil.rmtree(three.out)
    for entry in (three.root / CACHE_FOLDER).iterdir():
        if entry.name != "index":
            entry.unlink()
    assert contents_of(three.publish()) == whole


@pytest.mark.also_spawned
def test_several_processes_give_the_same_pages_and_mistakes_as_one(project, monkeypatch):
    # What one page defines must not reach the next that its process reads.
    project.write("0.md", '[a]: https://example.org\n\n$\\gdef\\R{r}$ ~~b~~\n\n=== "T"\n    Tab.')
    for n in range(1, 30):
        project.write(f"{n}.md", f'[a] $\\R^{n}$ [on]({n - 1}.md)\n\n=== "T"\n    Tab.')
    alone = project.build(use_cache=False)
    assert b"[a]" in alone["1/index.html"]
    assert b"mathbb" in alone["1/index.html"]
    monkeypatch.setattr(articles, "CORES", 2)
    monkeypatch.setattr(articles, "PAGES_PER_PROCESS", 1)
    assert project.build(use_cache=False) == alone
    for n in (3, 25):
        project.write(f"{n}.md", "Fine.\n\n$\\nothing$")
    assert [error.split()[0] for error in project.errors()] == ["25.md:3:", "3.md:3:"]


def test_a_link_follows_a_page_that_becomes_a_file(project):
    project.write("a.md", "[x](demo/index.html) [y](b.html)")
    project.write("b.md", "A page.")
    page = project.write("demo/index.md", "A page.")
    project.build()
    page.rename(page.with_suffix(".html"))
    project.write("b.html", "A file.")
    assert project.build() == project.build(use_cache=False)
    assert project.build()["b.html"] == b"A file."


def test_links_that_lead_nowhere_are_passed_over(project):
    project.essay("Text.").write("../templates/head.html", "")
    (project.root / "templates/index.html").symlink_to("gone")
    (project.root / "content/loop").symlink_to("loop")
    assert project.text() == "Text."
