FROM python:3.13-slim-bookworm AS build
COPY requirements.txt /source/
RUN python -m venv /opt/agent-tutor \
    && /opt/agent-tutor/bin/pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN /opt/agent-tutor/bin/pip install --no-cache-dir --no-deps /source

# It has libseccomp, which the sandbox needs, because apt does.
FROM python:3.13-slim-bookworm
# The base image comes without bytecode, and a run cannot write any.
RUN python -m compileall -q -x site-packages /usr/local/lib/python3.13 \
    && useradd --system --uid 900 agent-tutor \
    && install -d -o agent-tutor -m 700 /data
COPY --from=build /opt/agent-tutor /opt/agent-tutor
ENV PATH=/opt/agent-tutor/bin:$PATH DATA_DIR=/data HOST=0.0.0.0
USER 900
EXPOSE 8000
ENTRYPOINT ["agent-tutor"]
CMD ["serve"]
