import http.client
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from projects import COMMAND, LAB


@pytest.fixture
def url(project):
    project.write("../scale.txt", "4")
    lab = LAB.replace("4.0", "float(np.loadtxt('../../scale.txt'))")
    project.essay('<div style="height: 3000px"></div>\n\nOld {{ descent.x[1] }}.', lab)
    command = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.kill()


def test_edits_reload_the_page_and_errors_show_in_it(visit, project, url):
    page = visit(f"{url}essay/", "#rate=1.5")
    sentence = page.locator(".text > p")
    expect(sentence).to_have_text("Old -2.")
    page.evaluate("scrollTo(0, 1234)")
    project.edit("essay/index.md", "Old", "New")
    expect(sentence).to_have_text("New -2.")
    project.edit("essay/lab.py", "x - rate * x", "x - rat * x")
    expect(page.get_by_role("alert")).to_contain_text("content/essay/lab.py:7: NameError")
    project.edit("essay/lab.py", "x - rat * x", "x - rate * x")
    expect(page.get_by_role("alert")).to_have_count(0)
    project.write("../scale.txt", "8")
    expect(sentence).to_have_text("New -4.")
    project.write("../templates/style/custom.css", "p { color: rgb(1, 2, 3) }")
    expect(sentence).to_have_css("color", "rgb(1, 2, 3)")
    assert page.evaluate("scrollY") == 1234
    page.close()


def test_it_serves_only_the_site_and_only_to_this_machine(url):
    def status(path, **headers):
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert urlsplit(url).hostname == "127.0.0.1"
    assert status("/essay/") == 200
    assert {status(p) for p in ("/essay/lab.py", "/../scale.txt", "/content/essay/index.md")} == {
        404
    }
    assert status("/essay/", Host="example.org") == 403
