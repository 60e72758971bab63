"""The page in Firefox, which is driven through WebDriver BiDi."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest
from websocket import create_connection

from forestcourse.grader.key import read_key
from forestcourse.workspace import BOOK

pytestmark = pytest.mark.slow

HELPERS = """
  const until = async (find) => {
    while (!find()) await new Promise((resolve) => setTimeout(resolve, 50));
    return find();
  };
  const press = async (id, label) => {
    const widget = await until(() => document.getElementById(id));
    [...widget.querySelectorAll("button")].find((one) => one.textContent === label).click();
    await until(() => !widget.querySelector("[aria-busy]"));
    return widget.querySelector(".course-results").innerText;
  };
  const write = async (id, text) => {
    const editor = await until(() => document.querySelector(`#${id} .cm-content`));
    const { EditorView } = await import("@codemirror/view");
    const view = EditorView.findFromDOM(editor);
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
  };
"""


class Firefox:
    def __init__(self, connection):
        self.connection = connection
        self.ask("session.new", capabilities={})
        self.tab = self.ask("browsingContext.create", type="tab")["context"]

    def ask(self, method, **parameters):
        self.connection.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self.connection.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, address):
        self.ask("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def do(self, helper, *arguments):
        script = f"(() => {{ {HELPERS} return {helper}(...{json.dumps(arguments)}); }})()"
        target = {"context": self.tab}
        result = self.ask("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert result["type"] == "success", result
        return result["result"].get("value")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if not program:
        pytest.skip("Firefox is not installed.")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            connection = create_connection(f"{address}/session", 300, suppress_origin=True)
            with closing(connection):
                yield Firefox(connection)
        finally:
            process.terminate()


def test_blank_scores_nothing_and_solved_everything(firefox, site, reference, each_of_nine):
    points = read_key(BOOK / f"exercises/checks/{each_of_nine}.json").points
    firefox.open(f"{site}exercises/{each_of_nine}.html")
    assert f"Total: 0 of {points:g}" in firefox.do("press", "course-total", "Check all tasks")
    for task, answer in reference(each_of_nine).answers.items():
        firefox.do("write", f"task-{task}", answer)
    firefox.open(f"{site}exercises/{each_of_nine}.html")  # so the work comes from storage
    assert f"Total: {points:g} of" in firefox.do("press", "course-total", "Check all tasks")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: pass", "did not finish"),
        ("return [np.empty(10**7) for _ in range(10**6)]", "out of memory"),
        ("return sum(good_enough() for _ in [1])", "ecursion"),
    ],
)
def test_runaway_code_is_stopped(firefox, site, body, said):
    firefox.open(f"{site}exercises/04-pruning.html")
    firefox.do("write", "task-good_enough", f"def good_enough(*given):\n    {body}")
    assert said in firefox.do("press", "task-good_enough", "Check")
