#!/usr/bin/env bash
# Install the grader in /opt/course, from the wheel and the versions beside this script. Run as root.
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
fi
python3 -m pip install --quiet --target /opt/course/uv uv
uv=/opt/course/uv/bin/uv

# uv fetches this Python if the system has another, to a place where the submissions' users can run it.
export UV_PYTHON_INSTALL_DIR=/opt/course/python
"$uv" venv --quiet --python "$(cat "$here/python-version.txt")" /opt/course/env
"$uv" pip install --quiet --no-cache --compile-bytecode --python /opt/course/env \
    "$here"/forestlib-*.whl --requirements "$here/requirements.txt"

/opt/course/env/bin/python -c "from forestcourse.grader.run.warm_up import use_every_model; use_every_model()"
for book in /opt/course/env/lib/python*/site-packages/forestcourse/book/exercises/solutions; do
    if [ -d "$book" ]; then chmod 700 "$book"; fi
done
chmod 700 "$here"
