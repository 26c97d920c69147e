# Adds npm, and the compilers that native addons need.
ARG BASE_IMAGE=gvagent/base
FROM ${BASE_IMAGE}

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      g++ make python3 $(command -v npm >/dev/null || echo npm) \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
