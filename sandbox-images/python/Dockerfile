# Adds Python, with pip and virtual environments.
ARG BASE_IMAGE=gvagent/base
FROM ${BASE_IMAGE}

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      python-is-python3 python3 python3-pip python3-venv \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
