"""A page carries only what it can show, and the build says what that is."""

import base64
import re
import zlib

PEOPLE = """
import pandas as pd
PAY = np.arange(40) * 1013.5 + 7
TABLE = pd.DataFrame({"name": [f"person{n}x" for n in range(40)], "pay": PAY})
j, scale = Slider(0, 2), Slider(1, 2)
"""


def people_in(files):
    texts = list(files.values())
    pieces = (
        piece for text in files.values() for piece in re.findall(rb'Pieces.*"]="([^"]+)"', text)
    )
    texts += [zlib.decompress(base64.b64decode(piece)) for piece in pieces]
    return sorted({int(n) for text in texts for n in re.findall(rb"person(\d+)x", text)})


def test_an_index_publishes_only_the_elements_that_it_reaches(project):
    lab = """
@experiment
def fixed(): return {"t": TABLE}
@experiment
def moving(scale): return {"names": TABLE.name.to_numpy()[::scale]}
"""
    project.essay("{{ fixed.t.name[j] }} {{ moving.names[j] }}", PEOPLE + lab)
    assert people_in(project.build()) == [0, 1, 2, 4]
    assert "the quoted elements of names, t.name" in project.run("build").stdout


def test_an_order_of_categories_names_only_rows_that_are_drawn(project):
    lab = """
TABLE["name"] = pd.Categorical(TABLE.name, TABLE.name[::-1], ordered=True)
@experiment
def some(scale): return {"t": TABLE[5 : 6 + scale]}
@chart
def own(): return alt.Chart(TABLE.head(3)).mark_bar().encode(x="pay", y="name")
@chart
def theirs(some): return alt.Chart(some.t).mark_bar().encode(x="pay", y="name")
"""
    files = project.essay("{{ figure(own, theirs) }}", PEOPLE + lab).build()
    assert people_in(files) == [0, 1, 2, 5, 6, 7]
    assert b'"sort":["person7x","person6x","person5x"]' in files["essay/figure-1.vl.json"]


def test_the_summary_names_the_data_in_a_recording(project):
    lab = """
@experiment(live=True)
def named(scale): return {"mean": (scale * PAY).mean(), "unused": scale * TABLE.pay.sum()}
@experiment(live=True)
def inside(scale): return {"mean": (scale * np.sqrt(np.arange(2, 52) + 0.1)).mean()}
"""
    said = project.essay("{{ named.mean }} {{ inside.mean }}", PEOPLE + lab).run("build").stdout
    assert "essay/index.html carries\n" in said
    assert "the numbers of PAY, TABLE.pay" in said
    assert re.search(r"other data in the constants of inside \(5\d numbers\)", said)
