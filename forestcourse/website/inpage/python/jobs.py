"""What the page may ask of Python. A job's details come in as JSON, and its result goes out so."""

import json

from forestcourse.website.inpage.python import limits

limits.install()

from forestcourse.website.inpage.python.checking import check, stopped  # noqa: E402
from forestcourse.website.inpage.python.running import run  # noqa: E402
from forestcourse.website.inpage.python.uploads import take_apart  # noqa: E402

JOBS = {job.__name__: job for job in (check, stopped, run, take_apart)}


def handle(job: str, details: str) -> str:
    return json.dumps(JOBS[job](**json.loads(details)))
