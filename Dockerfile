# Any Debian image with Python 3.11 or later will do as the base.
ARG BASE=docker.io/library/python:3.13-slim

FROM ${BASE} AS build
COPY . /source
RUN UV_COMPILE_BYTECODE=1 REQUIRE_MODEL=1 sh /source/scripts/install /opt/moss-review \
    && chmod -R a+rX /opt/moss-review

FROM ${BASE}
LABEL org.opencontainers.image.title="moss-review" org.opencontainers.image.licenses="MIT"
# A mounted checkout belongs to another user, whom git would distrust.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*'
COPY --from=build /opt/moss-review /opt/moss-review
COPY scripts/entrypoint /usr/local/bin/moss-review
# Nothing is kept under HOME, which GitHub replaces.
ENV HF_HOME=/opt/moss-review/models HF_HUB_OFFLINE=1
WORKDIR /repo
ENTRYPOINT ["/usr/local/bin/moss-review"]
