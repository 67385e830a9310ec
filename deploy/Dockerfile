# Not yet built by the project. From the repository's root:
#     docker build --file deploy/Dockerfile --tag factsieve:0.5.0 .
# For an image several GB smaller, add --build-arg PIP_EXTRA_INDEX_URL=... with PyTorch's CPU index.
FROM python:3.14-slim

# OpenCV, which reads screenshots, needs the two libraries. KubeRay's probes need wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgl1 libglib2.0-0 wget \
    && rm -rf /var/lib/apt/lists/*

ARG PIP_EXTRA_INDEX_URL
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[cluster]" && rm -rf /source

RUN useradd --create-home --uid 1000 factsieve && install --directory --owner factsieve /data
USER factsieve
# The search index and the pretrained models, which can both be rebuilt.
ENV FACTSIEVE_HOME=/data/home XDG_CACHE_HOME=/data/cache RAY_USAGE_STATS_ENABLED=0
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["wget", "--quiet", "--output-document=-", "http://127.0.0.1:8000/healthz"]
CMD ["factsieve", "serve", "--host", "0.0.0.0"]
