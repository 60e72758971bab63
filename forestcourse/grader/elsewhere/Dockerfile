FROM python:3.11-slim
COPY . /opt/setup
# Only root can pass through /course, so submissions cannot reach the folder that is mounted below it.
RUN bash /opt/setup/setup.sh && mkdir -p /course/files && chmod 700 /course
WORKDIR /course/files
ENTRYPOINT ["/opt/course/env/bin/course", "grade", "--in-container"]
