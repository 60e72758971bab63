"""Start JupyterLab, set up for a learner."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from jupyter_server.services.contents.manager import ContentsManager
from jupyterlab.labapp import LabApp
from traitlets.config import Config

from forestcourse.lab.own_copy import RECORDS
from forestcourse.lab.welcome import ONLY_IN_THE_BOOK, WELCOME

SETTINGS = Path(__file__).with_name("settings")
MACHINERY = ["_build", "_config*.yml", "_toc*.yml", "checks", *ONLY_IN_THE_BOOK]


def open_own_copy(folder: Path, options: Sequence[str]) -> None:
    """Open the welcome page, and list only the learner's files. `options` have the last word."""
    config = Config()
    config.Application.log_level = "WARN"  # or the log would bury what the update has said
    config.LabApp.default_url = f"/lab/tree/{WELCOME}"
    config.LabApp.workspaces_dir = str(folder / RECORDS / "open-tabs")
    config.ContentsManager.hide_globs = [*ContentsManager().hide_globs, *MACHINERY]
    others = os.environ.get("JUPYTER_CONFIG_PATH")
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, [others, str(SETTINGS)]))
    open_folder(folder, options, config)


def open_folder(folder: Path, options: Sequence[str], config: Config | None = None) -> None:
    """Run JupyterLab until it is stopped."""
    os.chdir(folder)
    with _compiling_ahead():
        LabApp.initialize_server(argv=list(options), config=config or Config()).start()


@contextmanager
def _compiling_ahead() -> Iterator[None]:
    """Compile forestlib in another process, so that the first tree of a lesson need not wait."""
    command = [sys.executable, "-P", "-c", "import forestlib; forestlib.compile_ahead()"]
    # Whatever goes wrong there will do so again at the first fit, where the learner can see it.
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()
