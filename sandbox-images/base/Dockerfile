# What every sandbox needs. BASE_IMAGE is Debian or Ubuntu, or an image made from one.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}
USER root

# A Node that the base brings is kept.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      bash ca-certificates coreutils curl git procps ripgrep util-linux $(command -v node >/dev/null || echo nodejs) \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

RUN node -e 'process.exitCode = parseInt(process.versions.node) >= 18 ? 0 : 1' \
 || { echo "gvagent's runner needs Node 18 or later, and this base has $(node --version)"; exit 1; }

# The root is read-only and the user has no account, so home is in /tmp.
ENV HOME=/tmp LANG=C.UTF-8
ENTRYPOINT []
CMD ["bash"]
